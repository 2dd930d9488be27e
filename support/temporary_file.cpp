#include "support/temporary_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "support/check.h"

namespace dexmill {
namespace {

Error failure(std::string_view action, const std::filesystem::path& path) {
  return Error::io("cannot {} {}: {}", action, path.string(),
                   std::generic_category().message(errno));
}

}  // namespace

TemporaryFile::TemporaryFile(std::filesystem::path path, int descriptor)
    : path_(std::move(path)), descriptor_(descriptor) {}

TemporaryFile::TemporaryFile(TemporaryFile&& other) noexcept
    : path_(std::exchange(other.path_, {})), descriptor_(std::exchange(other.descriptor_, -1)) {}

TemporaryFile::~TemporaryFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!path_.empty()) unlink(path_.c_str());
}

Result<TemporaryFile> TemporaryFile::create(const std::filesystem::path& folder) {
  // Not mkstemp, whose mode of 0600 would stay with the finished file.
  std::filesystem::path path = folder / (".dexmill-" + random_name());
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) return failure("create a file in", folder);
  return TemporaryFile(std::move(path), descriptor);
}

Status TemporaryFile::append(Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) return failure("write to", path_.parent_path());
    bytes = bytes.subspan(written);
  }
  return {};
}

Status TemporaryFile::rename_to(const std::filesystem::path& target) {
  if (rename(path_.c_str(), target.c_str()) != 0) return failure("write", target);
  path_.clear();
  return {};
}

Status sync_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return failure("open", path);
  Status status = fsync(descriptor) == 0 ? Status() : failure("sync", path);
  close(descriptor);
  return status;
}

std::string random_name() {
  uint64_t bits = 0;
  DEXMILL_CHECK(getentropy(&bits, sizeof bits) == 0);
  return fmt::format("{:016x}", bits);
}

}  // namespace dexmill
