#include "api/request_json.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value_from.hpp>

#include "api/json.h"
#include "storage/digest.h"

namespace dexmill::api {
namespace {

// The first key is required.
Result<const json::object*> request_part(const json::value& value,
                                         const std::vector<std::string>& keys) {
  for (const json::key_value_pair& member : *TRY(object_of(value))) {
    const std::string_view key = member.key();
    if (!find_job_option(key)) continue;
    return Error::bad_input("unknown key \"{}\". It belongs under \"options\".", key);
  }
  const json::object* object = TRY(object_with(value, keys));
  if (!object->contains(keys.front())) return Error::bad_input("\"{}\" is missing", keys.front());
  return object;
}

Result<std::string> text_of(const json::value& value) {
  if (value.is_string()) return std::string(value.get_string());
  if (value.is_number() || value.is_bool()) return json::serialize(value);
  return Error::bad_input("expected text or a number, not {:.100}", json::serialize(value));
}

Result<FileRef> file_of(const json::value& value, std::string_view role) {
  if (!value.is_object()) {
    std::string digest = TRY(storage::parse_digest(TRY(text_of(value))));
    std::string name = fmt::format("{} {:.12}", role, digest);
    return FileRef{std::move(name), std::move(digest)};
  }
  const json::object* object = TRY(request_part(value, {"sha256", "name"}));
  FileRef file = TRY(file_of(json::value(TRY(text_of(object->at("sha256")))), role));
  if (const json::value* name = object->if_contains("name")) file.name = TRY(text_of(*name));
  return file;
}

Status add_value(JobRequest& request, const OptionSpec& option, const json::value& value) {
  const std::string name(option.name);
  if (option.names_file(value.is_string() ? std::string_view(value.get_string()) : "")) {
    FileRef file = TRY(file_of(value, name).within(name));
    request.files[name].push_back(std::move(file));
  } else {
    std::string text = TRY(text_of(value).within(name));
    request.texts[name].push_back(std::move(text));
  }
  return {};
}

Status add_options(JobRequest& request, const json::value& options) {
  for (const json::key_value_pair& member : *TRY(object_of(options).within("options"))) {
    const OptionSpec* option = TRY(find_job_option(member.key()));
    if (const json::array* values = member.value().if_array()) {
      for (const json::value& value : *values) TRY(add_value(request, *option, value));
    } else if (!member.value().is_null()) {
      TRY(add_value(request, *option, member.value()));
    }
  }
  return {};
}

json::value to_json(const FileRef& file) { return {{"sha256", file.sha256}, {"name", file.name}}; }

}  // namespace

std::string request_to_json(const JobRequest& request) {
  json::object options;
  for (const auto& [name, texts] : request.texts) options[name] = json::value_from(texts);
  for (const auto& [name, files] : request.files) {
    json::array& list = options[name].emplace_array();
    for (const FileRef& file : files) list.push_back(to_json(file));
  }
  json::object config_files;
  for (const auto& [spelling, file] : request.config_files) config_files[spelling] = to_json(file);
  return to_text(
      {{"input", to_json(request.input)}, {"options", options}, {"config_files", config_files}});
}

Status add_from_json(JobRequest& request, std::string_view text) {
  const json::value document = TRY(parse_json(text));
  const json::object* top = TRY(request_part(document, {"input", "options", "config_files"}));
  request.input = TRY(file_of(top->at("input"), "input").within("input"));
  if (const json::value* options = top->if_contains("options")) TRY(add_options(request, *options));
  if (const json::value* files = top->if_contains("config_files")) {
    for (const json::key_value_pair& member : *TRY(object_of(*files).within("config_files"))) {
      FileRef file = TRY(file_of(member.value(), member.key()).within("config_files"));
      request.config_files[member.key()] = std::move(file);
    }
  }
  return {};
}

Status add_query_option(JobRequest& request, std::string_view name, std::string_view value,
                        std::vector<std::string> other_names) {
  const OptionSpec* option = TRY(find_job_option(name, std::move(other_names)));
  return add_value(request, *option, json::value(json::string_view(value)));
}

}  // namespace dexmill::api
