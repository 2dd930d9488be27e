#pragma once

#include <filesystem>
#include <utility>

#include "support/bytes.h"
#include "support/result.h"

namespace dexmill {

// A whole file, read only. Its bytes stay where they are when this is moved.
class MappedFile {
 public:
  // The error says why, but does not name the file.
  static Result<MappedFile> open(const std::filesystem::path& path);

  MappedFile() = default;
  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MappedFile();

  Bytes bytes() const { return bytes_; }
  // Takes the pages that were read out of this process's memory. They are mapped again on use.
  void release_pages() const;

 private:
  Bytes bytes_;
};

}  // namespace dexmill
