// Files that appear whole or not at all.
#pragma once

#include <filesystem>
#include <string>

#include "support/bytes.h"
#include "support/result.h"

namespace dexmill {

// Removes itself unless it was renamed.
class TemporaryFile {
 public:
  static Result<TemporaryFile> create(const std::filesystem::path& folder);
  TemporaryFile(TemporaryFile&& other) noexcept;
  ~TemporaryFile();

  const std::filesystem::path& path() const { return path_; }
  Status append(Bytes bytes);
  // `target` is on the same file system, and is replaced if it exists.
  Status rename_to(const std::filesystem::path& target);

 private:
  TemporaryFile(std::filesystem::path path, int descriptor);

  std::filesystem::path path_;
  int descriptor_;
};

// Makes a file's bytes, or a folder's names, survive a power cut.
Status sync_to_disk(const std::filesystem::path& path);

// Sixteen hexadecimal digits that nobody can guess.
std::string random_name();

}  // namespace dexmill
