#include "storage/backup.h"

#include <fmt/core.h>

#include "cli/commands.h"

namespace dexmill::cli {
namespace {

Status copy(const std::string& from, const std::string& to, storage::Packages packages) {
  const storage::Copied copied = TRY(storage::copy_data_folder(from, to, packages));
  fmt::print("Copied the jobs, history and tokens of {}, and {} files of {:.1f} MB, to {}.\n", from,
             copied.blobs, double(copied.bytes) / 1e6, to);
  return {};
}

}  // namespace

Status backup(const BackupArguments& arguments) {
  return copy(arguments.data, arguments.backup,
              arguments.without_packages ? storage::Packages::kLeaveOut : storage::Packages::kCopy);
}

Status restore(const BackupArguments& arguments) {
  return copy(arguments.backup, arguments.data, storage::Packages::kCopy);
}

}  // namespace dexmill::cli
