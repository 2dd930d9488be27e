// Redex's JSON configuration, as plain data. Messages give the line, but not the file's name.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/result.h"

namespace dexmill::config {

// The first alternative stands for every value that no option takes.
using Value =
    std::variant<std::monostate, bool, int64_t, std::string, std::vector<std::string>, double>;

// A key whose value is null is left out, as if it were not there.
struct Setting {
  std::string key;
  std::string place;  // As `line 3, column 5`.
  Value value;
  bool is_object = false;
  std::vector<Setting> members;  // Of an object at the top.
};

const Setting* find(std::span<const Setting> settings, std::string_view key);
// Redex also takes 0 and 1.
std::optional<bool> as_flag(const Value& value);

struct ListedPass {
  std::string label;  // As listed. Its options are under this key.
  std::string name;   // With an alias resolved, and without `#suffix`.
  std::string place;
};

// Listing it only makes a job read its `profile_files`.
inline constexpr std::string_view kBlockProfilesPass = "InsertSourceBlocksPass";

struct Config {
  std::vector<Setting> settings;
  // Without the disabled ones. A configuration that has no list runs ShrinkerPass.
  std::vector<ListedPass> passes;
  bool has_list = false;

  // With `disabled`, if it is there.
  std::span<const Setting> options(std::string_view label) const;
  bool is_disabled(std::string_view label) const;
  // The forest file that a listed pass needs, or null.
  const Setting* forest_file(const ListedPass& pass) const;
  // Its options that name a file for the inliner.
  std::vector<const Setting*> inliner_files(const ListedPass& pass) const;
  // The method profiles, block profiles and coldstart list that it names.
  Result<std::vector<std::string>> profile_files() const;
};

Result<Config> parse_config(std::string_view text);

// The files that a job with this configuration reads, spelled as it spells them, each once.
Result<std::vector<std::string>> files_named_by(std::string_view text);

}  // namespace dexmill::config
