// A token is a file named by its id, of two lines: "DIGEST TEAM ROLE CREATED_AT", and the note.
#include <fstream>

#include "storage/data_folder.h"
#include "storage/token_store.h"
#include "support/temporary_file.h"

namespace dexmill::storage {
namespace {

namespace fs = std::filesystem;

class FileTokenStore final : public TokenStore {
 public:
  explicit FileTokenStore(fs::path folder) : folder_(std::move(folder)) {}

  Result<bool> ever_issued() const override {
    std::error_code error;
    const bool exists = fs::exists(folder_, error);
    if (error) return failure(error);
    return exists;
  }

 private:
  Error failure(const std::error_code& error) const {
    return Error::io("cannot use {}: {}", folder_.string(), error.message());
  }

  Status put(const TokenRecord& token) override {
    TRY(DataFolder::make(folder_.parent_path()).within(folder_.parent_path().string()));
    std::error_code error;
    fs::create_directory(folder_, error);
    if (error) return failure(error);
    TemporaryFile file = TRY(TemporaryFile::create(folder_));
    TRY(file.append(as_bytes(fmt::format("{} {} {} {}\n{}\n", token.digest, token.team,
                                         name_of(token.role), token.created_at, token.note))));
    TRY(sync_to_disk(file.path()));
    TRY(file.rename_to(folder_ / token.id()));
    TRY(sync_to_disk(folder_));
    return sync_to_disk(folder_ / "..");
  }

  Result<std::optional<TokenRecord>> get(const std::string& id) const override {
    std::ifstream file(folder_ / id);
    if (!file) {
      if (errno == ENOENT) return std::optional<TokenRecord>();
      return failure({errno, std::generic_category()});
    }
    TokenRecord token;
    std::string role_name;
    file >> token.digest >> token.team >> role_name >> token.created_at;
    std::getline(file.ignore(), token.note);
    const Result<Role> role = parse_role(role_name);
    if (!file || !role || !check_team(token.team) || token.id() != id) {
      return Error::io("{} is damaged. Delete it, and make a new token.", (folder_ / id).string());
    }
    token.role = *role;
    return std::optional(std::move(token));
  }

  Result<std::vector<std::string>> ids() const override {
    std::vector<std::string> names;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, error)) {
      names.push_back(entry.path().filename());
    }
    if (error && error != std::errc::no_such_file_or_directory) return failure(error);
    return names;
  }

  Status erase(const std::string& id) override {
    std::error_code error;
    fs::remove(folder_ / id, error);
    if (error) return failure(error);
    return sync_to_disk(folder_);
  }

  fs::path folder_;
};

}  // namespace

std::unique_ptr<TokenStore> open_file_token_store(const fs::path& data_folder) {
  return std::make_unique<FileTokenStore>(data_folder / DataFolder::kTokens);
}

}  // namespace dexmill::storage
