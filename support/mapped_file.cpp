#include "support/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace dexmill {
namespace {

Error last_error() {
  return Error::bad_input("cannot be read: {}", std::system_category().message(errno));
}

Result<Bytes> map(int descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return last_error();
  if (S_ISDIR(status.st_mode)) return Error::bad_input("is a folder, not a file");
  if (!S_ISREG(status.st_mode)) {
    return Error::bad_input("is a pipe or a device; save its content to a file first");
  }
  if (status.st_size == 0) return Bytes();
  void* address = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (address == MAP_FAILED) return last_error();
  return Bytes(static_cast<const uint8_t*>(address), status.st_size);
}

}  // namespace

Result<MappedFile> MappedFile::open(const std::filesystem::path& path) {
  // Without O_NONBLOCK, opening a pipe would wait for its writer.
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return last_error();
  Result<Bytes> bytes = map(descriptor);
  close(descriptor);
  MappedFile file;
  file.bytes_ = TRY(std::move(bytes));
  return file;
}

void MappedFile::release_pages() const {
  if (!bytes_.empty()) madvise(const_cast<uint8_t*>(bytes_.data()), bytes_.size(), MADV_DONTNEED);
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
}

}  // namespace dexmill
