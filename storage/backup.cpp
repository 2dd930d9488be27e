#include "storage/backup.h"

#include <algorithm>

#include "storage/data_folder.h"
#include "storage/digest.h"
#include "support/mapped_file.h"

namespace dexmill::storage {
namespace {

namespace fs = std::filesystem;

Status check_target(const fs::path& from, const fs::path& to) {
  const fs::path source = fs::canonical(from);
  const fs::path target = fs::weakly_canonical(fs::absolute(to));
  if (std::ranges::mismatch(source, target).in1 == source.end()) {
    return Error::bad_input("it is inside {}. Name a folder elsewhere.", from.string());
  }
  if (fs::exists(to) && (!fs::is_directory(to) || !fs::is_empty(to))) {
    return Error::bad_input("it is not empty, and nothing is overwritten. Name a new folder.");
  }
  return {};
}

// With its permissions and its time, by which retention goes. A file that has gone since it was
// listed is skipped: retention removed it, or its token was revoked.
Result<bool> copy_if_there(const fs::path& from, const fs::path& to) {
  fs::create_directories(to.parent_path());
  std::error_code error;
  const fs::file_time_type time = fs::last_write_time(from, error);
  if (!error) fs::copy_file(from, to, error);
  if (error == std::errc::no_such_file_or_directory) return false;
  if (error) return Error::io("cannot copy {}: {}", from.string(), error.message());
  fs::last_write_time(to, time);
  TRY(sync_to_disk(to));
  return true;
}

Status copy_shelf(const fs::path& from, const fs::path& to, Copied& copied) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    const std::string digest = entry.path().filename();
    const fs::path copy = to / entry.path().lexically_relative(from);
    if (!parse_digest(digest) || !TRY(copy_if_there(entry, copy))) continue;
    const MappedFile file = TRY(MappedFile::open(copy).within(copy.string()));
    if (digest_of(file.bytes()) != digest) {
      return Error::io(
          "{} is damaged: its name is not its SHA-256. Replace it from a backup, or delete it.",
          entry.path().string());
    }
    ++copied.blobs;
    copied.bytes += file.bytes().size();
  }
  return {};
}

Status copy_tokens(const fs::path& from, const fs::path& to) {
  if (!fs::exists(from)) return {};
  fs::create_directory(to, from);
  for (const fs::path& file : fs::directory_iterator(from)) {
    TRY(copy_if_there(file, to / file.filename()));
  }
  return {};
}

Status sync_folders(const fs::path& top) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(top)) {
    if (entry.is_directory()) TRY(sync_to_disk(entry));
  }
  return sync_to_disk(top);
}

}  // namespace

Result<Copied> copy_data_folder(const fs::path& from, const fs::path& to, Packages packages) try {
  TRY(DataFolder::check_format(from).within(from.string()));
  TRY(check_target(from, to).within(to.string()));
  fs::create_directories(to);
  fs::permissions(to, fs::status(from).permissions() | fs::perms::owner_all);

  // The journal first: a blob is stored before any job names it.
  TRY(Database::copy(from / DataFolder::kJobs, to / DataFolder::kJobs));
  Copied copied;
  for (const Shelf shelf : {Shelf::kRecords, Shelf::kPackages}) {
    if (shelf == Shelf::kPackages && packages == Packages::kLeaveOut) continue;
    const fs::path folder = fs::path(DataFolder::kBlobs) / folder_of(shelf);
    fs::create_directories(to / folder);
    if (fs::exists(from / folder)) TRY(copy_shelf(from / folder, to / folder, copied));
  }
  TRY(copy_tokens(from / DataFolder::kTokens, to / DataFolder::kTokens));
  TRY(sync_folders(to));

  // Last, since it makes the copy a data folder.
  TRY(copy_if_there(from / DataFolder::kFormatFile, to / DataFolder::kFormatFile));
  TRY(sync_to_disk(to));
  TRY(sync_to_disk(to / ".."));
  return copied;
} catch (const fs::filesystem_error& error) {
  return Error::io("{}: {}", error.path1().string(), error.code().message());
}

}  // namespace dexmill::storage
