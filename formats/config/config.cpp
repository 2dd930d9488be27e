#include "formats/config/config.h"

#include <algorithm>
#include <boost/json.hpp>
#include <map>

#include "formats/config/text_position.h"
#include "support/suggest.h"

namespace dexmill::config {
namespace {

namespace json = boost::json;

constexpr size_t kMaxPasses = 1000;
constexpr size_t kMaxKeys = 10'000;  // In one object.

// Blanks out comments, which Boost.JSON knows only in part, and notes where the strings are, which
// it does not tell at all.
class Source {
 public:
  explicit Source(std::string_view text) : text_(text), positions_(text) {}

  Status scan() {
    for (size_t at = 0; at < text_.size();) {
      const std::string_view rest = std::string_view(text_).substr(at);
      if (rest[0] == '"') {
        at = skip_string(at);
      } else if (rest[0] == '#' || rest.starts_with("//")) {
        at = blank(at, text_.find_first_of("\r\n", at));
      } else if (rest.starts_with("/*")) {
        const size_t end = text_.find("*/", at + 2);
        if (end == std::string::npos) {
          return Error::bad_input("{}: this comment has no end. Add */.", positions_.describe(at));
        }
        at = blank(at, end + 2);
      } else {
        note_punctuation(text_[at++]);
      }
    }
    return {};
  }

  Result<json::object> parse() const {
    if (text_.find_first_not_of(" \t\r\n") == std::string::npos) {
      return Error::bad_input("it is empty. A configuration is a JSON object, such as {{}}.");
    }
    json::parse_options options;
    options.max_depth = 64;
    options.allow_trailing_commas = true;
    json::stream_parser parser({}, options);
    json::error_code error;
    const size_t used = parser.write(text_.data(), text_.size(), error);
    if (!error) parser.finish(error);
    if (error) {
      return Error::bad_input("{}: this is not JSON ({}). Check the commas, quotes and brackets.",
                              positions_.describe(used), error.message());
    }
    json::value root = parser.release();
    if (!root.is_object()) return Error::bad_input("it must be a JSON object, in {{ and }}");
    return std::move(root.get_object());
  }

  // Of a string inside the top key `section`, or of that key itself.
  std::string place(std::string_view section, std::string_view text = {}) const {
    auto found = offsets_.find({section, text});
    if (found == offsets_.end()) found = offsets_.find({section, {}});
    return positions_.describe(found == offsets_.end() ? 0 : found->second);
  }

 private:
  size_t blank(size_t from, size_t to) {
    to = std::min(to, text_.size());
    std::fill_n(&text_[from], to - from, ' ');
    return to;
  }

  size_t skip_string(size_t start) {
    size_t end = start + 1;
    while (end < text_.size() && text_[end] != '"') end += text_[end] == '\\' ? 2 : 1;
    const std::string_view body = std::string_view(text_).substr(start + 1, end - start - 1);
    if (expects_top_key_) section_ = body;
    if (depth_ <= 3) offsets_.try_emplace({section_, expects_top_key_ ? "" : body}, start);
    expects_top_key_ = false;
    return end + 1;
  }

  void note_punctuation(char letter) {
    if (letter == '{' || letter == '[') ++depth_;
    if (letter == '}' || letter == ']') --depth_;
    if (letter == '{' || letter == ',') expects_top_key_ = depth_ == 1;
  }

  std::string text_;
  TextPositions positions_;
  int depth_ = 0;
  bool expects_top_key_ = false;
  std::string_view section_;
  std::map<std::pair<std::string_view, std::string_view>, size_t> offsets_;
};

Value plain_value(const json::value& value) {
  if (value.is_bool()) return value.get_bool();
  if (value.is_int64()) return value.get_int64();
  if (value.is_double()) return value.get_double();
  if (value.is_string()) return std::string(value.get_string());
  if (!value.is_array()) return {};
  std::vector<std::string> texts;
  for (const json::value& item : value.get_array()) {
    if (!item.is_string()) return {};
    texts.emplace_back(item.get_string());
  }
  return texts;
}

Result<std::vector<Setting>> read_settings(const json::object& root, const Source& source) {
  if (root.size() > kMaxKeys) {
    return Error::of(ErrorKind::kTooLarge, "it has more than {} keys at the top", kMaxKeys);
  }
  std::vector<Setting> settings;
  for (const auto& [key, value] : root) {
    if (value.is_null()) continue;
    Setting setting{key, source.place(key), plain_value(value), value.is_object()};
    if (value.is_object()) {
      if (value.get_object().size() > kMaxKeys) {
        return Error::of(ErrorKind::kTooLarge, "{}: this has more than {} keys", setting.place,
                         kMaxKeys);
      }
      for (const auto& [name, member] : value.get_object()) {
        if (member.is_null()) continue;
        setting.members.push_back(
            {name, source.place(key, name), plain_value(member), member.is_object()});
      }
    }
    settings.push_back(std::move(setting));
  }
  return settings;
}

Result<std::string> resolve_label(const json::value& root, const std::string& label,
                                  const Source& source) {
  json::error_code ignored;
  const json::value* aliases = root.find_pointer("/pass_manager/pass_aliases", ignored);
  if (aliases == nullptr || aliases->is_null()) return label.substr(0, label.find('#'));
  const json::value* target =
      aliases->is_object() ? aliases->get_object().if_contains(label) : aliases;
  if (target == nullptr) return label.substr(0, label.find('#'));
  if (target == aliases || !target->is_string()) {
    return Error::bad_input(
        "{}: \"pass_aliases\" must be an object that gives a pass's name for each alias",
        source.place("pass_manager", "pass_aliases"));
  }
  return std::string(target->get_string());
}

Result<std::vector<std::string>> read_labels(const Config& config) {
  if (const Setting* stray = find(config.settings, "passes")) {
    return Error::bad_input("{}: \"passes\" belongs inside \"redex\"", stray->place);
  }
  const Setting* redex = find(config.settings, "redex");
  if (redex != nullptr && !redex->is_object) {
    return Error::bad_input("{}: \"redex\" must be an object that has \"passes\"", redex->place);
  }
  const Setting* list = find(config.options("redex"), "passes");
  if (list == nullptr) {
    const std::string known[] = {"passes"};
    for (const Setting& member : config.options("redex")) {
      if (!nearest_name(member.key, known)) continue;
      return Error::bad_input("{}: \"redex\" has no key \"{}\".{}", member.place, member.key,
                              did_you_mean(member.key, known));
    }
    return std::vector<std::string>{"ShrinkerPass"};
  }
  const auto* labels = std::get_if<std::vector<std::string>>(&list->value);
  if (labels == nullptr)
    return Error::bad_input("{}: \"passes\" must be a list of strings", list->place);
  if (labels->size() > kMaxPasses) {
    return Error::of(ErrorKind::kTooLarge, "{}: more than {} passes are listed", list->place,
                     kMaxPasses);
  }
  return *labels;
}

// Adds those of a setting's paths that are new. One string may join several by `separators`.
Status add_paths(const Setting* setting, std::vector<std::string>& files,
                 std::string_view separators = {}) {
  if (setting == nullptr) return {};
  std::vector<std::string> paths;
  if (const auto* list = std::get_if<std::vector<std::string>>(&setting->value)) {
    paths = *list;
  } else if (const auto* text = std::get_if<std::string>(&setting->value)) {
    for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
      end = text->find_first_of(separators, start);
      paths.push_back(text->substr(start, end - start));
    }
  } else {
    return Error::bad_input("{}: \"{}\" must be a file's name or a list of them", setting->place,
                            setting->key);
  }
  for (std::string& path : paths) {
    if (!path.empty() && std::ranges::count(files, path) == 0) files.push_back(std::move(path));
  }
  return {};
}

}  // namespace

const Setting* find(std::span<const Setting> settings, std::string_view key) {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  return found == settings.end() ? nullptr : &*found;
}

std::optional<bool> as_flag(const Value& value) {
  if (const bool* flag = std::get_if<bool>(&value)) return *flag;
  const int64_t* number = std::get_if<int64_t>(&value);
  if (number != nullptr && (*number == 0 || *number == 1)) return *number == 1;
  return std::nullopt;
}

std::span<const Setting> Config::options(std::string_view label) const {
  const Setting* section = find(settings, label);
  return section == nullptr ? std::span<const Setting>() : section->members;
}

bool Config::is_disabled(std::string_view label) const {
  const Setting* disabled = find(options(label), "disabled");
  return disabled != nullptr && as_flag(disabled->value) == true;
}

const Setting* Config::forest_file(const ListedPass& pass) const {
  const Setting* thorough = find(options(pass.label), "run_reg_alloc");
  const Setting* file = find(options(pass.label), "reg_alloc_random_forest");
  if (pass.name != "ShrinkerPass" || file == nullptr || thorough == nullptr ||
      as_flag(thorough->value) != true) {
    return nullptr;
  }
  const std::string* path = std::get_if<std::string>(&file->value);
  return path == nullptr || path->empty() || *path == "none" ? nullptr : file;
}

std::vector<const Setting*> Config::inliner_files(const ListedPass& pass) const {
  std::vector<const Setting*> files;
  for (const char* key : {"random_forest_file", "caller_list_file"}) {
    const Setting* file = find(options(pass.label), key);
    if (pass.name != "PerfMethodInlinePass" || file == nullptr) continue;
    const std::string* path = std::get_if<std::string>(&file->value);
    if (path != nullptr && !path->empty()) files.push_back(file);
  }
  return files;
}

Result<std::vector<std::string>> Config::profile_files() const {
  std::vector<std::string> files;
  TRY(add_paths(find(settings, "agg_method_stats_files"), files));
  TRY(add_paths(find(settings, "block_profiles_files"), files));
  for (const ListedPass& pass : passes) {
    if (pass.name != kBlockProfilesPass) continue;
    TRY(add_paths(find(options(pass.label), "profile_files"), files, ":"));
  }
  const size_t before = files.size();
  TRY(add_paths(find(settings, "coldstart_classes"), files));
  if (files.size() == before) TRY(add_paths(find(settings, "default_coldstart_classes"), files));
  return files;
}

Result<Config> parse_config(std::string_view text) {
  Source source(TRY(plain_text(text)));
  TRY(source.scan());
  const json::value root = TRY(source.parse());
  Config config;
  config.settings = TRY(read_settings(root.get_object(), source));
  const std::vector<std::string> labels = TRY(read_labels(config));
  config.has_list = find(config.options("redex"), "passes") != nullptr;
  for (const std::string& label : labels) {
    if (config.is_disabled(label)) continue;
    std::string name = TRY(resolve_label(root, label, source));
    config.passes.push_back({label, std::move(name), source.place("redex", label)});
  }
  return config;
}

Result<std::vector<std::string>> files_named_by(std::string_view text) {
  const Config config = TRY(parse_config(text));
  std::vector<std::string> files = TRY(config.profile_files());
  for (const ListedPass& pass : config.passes) {
    TRY(add_paths(config.forest_file(pass), files));
    for (const Setting* file : config.inliner_files(pass)) {
      TRY(add_paths(file, files));
    }
  }
  return files;
}

}  // namespace dexmill::config
