// The ordered key-value store under the job journal and the history. RocksDB stays in database.cpp.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/page.h"
#include "support/result.h"

namespace dexmill::storage {

enum class Column : uint8_t { kJobs, kHistory };

// Changes that happen together or not at all, in order.
struct Writes {
  struct Change {
    Column column;
    std::string key;
    std::optional<std::string> value;  // Nothing removes the key.
  };

  void put(Column column, std::string key, std::string value) {
    changes.push_back({column, std::move(key), std::move(value)});
  }
  void remove(Column column, std::string key) { changes.push_back({column, std::move(key), {}}); }

  std::vector<Change> changes;
};

// Sixteen hexadecimal digits, which sort as the numbers do. Give `~number` for the largest first.
inline std::string sortable(uint64_t number) { return fmt::format("{:016x}", number); }

// Safe on any thread.
class Database {
 public:
  static Result<std::unique_ptr<Database>> open(const std::filesystem::path& folder);
  // Makes a new database in `to` that holds what the one in `from` held at one moment. Another
  // process may be writing to that one.
  static Status copy(const std::filesystem::path& from, const std::filesystem::path& to);
  ~Database();

  Result<std::optional<std::string>> get(Column column, std::string_view key) const;

  // Gets what follows the prefix in the key, and says whether to go on.
  using Visit = std::function<Result<bool>(std::string_view suffix, std::string_view value)>;
  // Visits in order the keys that start with `prefix`, from `prefix + from` on.
  Status scan(Column column, const std::string& prefix, std::string_view from,
              const Visit& visit) const;

  // A page of the keys that start with `prefix`. `load` makes a Result<Item> of a value.
  template <class Item, class Load>
  Result<Page<Item>> page(Column column, const std::string& prefix, const PageRequest& request,
                          const Load& load) const {
    Page<Item> page;
    const auto visit = [&](std::string_view suffix, std::string_view value) -> Result<bool> {
      if (page.items.size() == request.limit) {
        page.next_cursor = suffix;
        return false;
      }
      page.items.push_back(TRY(load(value)));
      return true;
    };
    TRY(scan(column, prefix, request.cursor, visit));
    return page;
  }

  // What succeeds survives a power cut. After a full disk, it works again once there is room.
  Status commit(const Writes& writes);

 private:
  struct State;
  explicit Database(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace dexmill::storage
