#include "server/openapi.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>

#include "api/job_request.h"
#include "api/json.h"

namespace dexmill::server {
namespace {

namespace json = api::json;

// One value of the option, in the source's notation.
json::value value_schema(const api::OptionSpec& option, const char* file) {
  if (option.take_file != nullptr && option.take_text == nullptr) return file;
  if (option.take_file != nullptr) {
    return json::object{{"anyOf", json::array{file, json::object{{"const", "none"}}}}};
  }
  if (option.value_name.empty()) return json::object{{"type", json::array{"boolean", "string"}}};
  return json::object{{"type", json::array{"string", "number"}}};
}

json::value list_of(const json::value& item) { return json::array(1, item); }

json::object options_schema() {
  json::object fields;
  for (const api::OptionSpec& option : api::job_option_table()) {
    const json::value one = value_schema(option, "BlobReference");
    fields[fmt::format("{}?", option.name)] =
        json::object{{"description", option.help}, {"anyOf", json::array{one, list_of(one)}}};
  }
  return {{"fields", std::move(fields)}};
}

class Writer {
 public:
  explicit Writer(json::value source) : source_(std::move(source)) {
    source_.at("schemas").as_object()["Options"] = options_schema();
  }

  Result<json::value> document(const std::vector<Route>& routes) const {
    json::object paths;
    for (const Route& route : routes) {
      json::value& item = paths.emplace(route.path, json::object()).first->value();
      item.as_object()[boost::to_lower_copy(route.method)] = TRY(operation(route));
    }
    if (source_.at("operations").as_object().size() != routes.size()) {
      return Error::of(ErrorKind::kInternal, "openapi_source.json has an operation of no route");
    }
    json::object schemas;
    for (const json::key_value_pair& entry : source_.at("schemas").as_object()) {
      schemas[entry.key()] = schema(entry.value());
    }
    const json::object bearer = {{"type", "http"}, {"scheme", "bearer"}};
    json::object components = {{"securitySchemes", json::object{{"token", bearer}}},
                               {"schemas", std::move(schemas)}};
    return json::value(json::object{{"openapi", "3.1.0"},
                                    {"info", json::object{{"title", "dexmill"}, {"version", "1"}}},
                                    {"paths", std::move(paths)},
                                    {"components", std::move(components)}});
  }

 private:
  void add_fields(const json::object& source, json::object& properties,
                  json::array& required) const {
    for (const json::key_value_pair& field : source.at("fields").as_object()) {
      std::string_view name = field.key();
      if (name.ends_with('?')) {
        name.remove_suffix(1);
      } else {
        required.emplace_back(name);
      }
      properties[name] = schema(field.value());
    }
    if (const json::value* base = source.if_contains("extends")) {
      add_fields(source_.at("schemas").at(base->as_string()).as_object(), properties, required);
    }
  }

  json::object schema(const json::value& source) const {
    if (const json::string* name = source.if_string()) {
      return {{"$ref", fmt::format("#/components/schemas/{}", std::string_view(*name))}};
    }
    if (source.is_array()) return {{"type", "array"}, {"items", schema(source.at(0))}};
    json::object out = source.as_object();
    if (const json::value* value = out.if_contains("map")) {
      return {{"type", "object"}, {"additionalProperties", schema(*value)}};
    }
    if (out.contains("fields")) {
      json::object properties;
      json::array required;
      add_fields(out, properties, required);
      return {{"type", "object"}, {"properties", properties}, {"required", required}};
    }
    if (json::value* choices = out.if_contains("anyOf")) {
      for (json::value& choice : choices->as_array()) choice = schema(choice);
    }
    return out;
  }

  // From {"application/json": SCHEMA, ...}.
  json::object content(const json::value& source) const {
    json::object out;
    for (const json::key_value_pair& type : source.as_object()) {
      out[type.key()] = json::object{{"schema", schema(type.value())}};
    }
    return out;
  }

  json::object parameter(std::string_view name, std::string_view place, json::object out) const {
    out["name"] = name;
    out["in"] = place;
    out["schema"] = schema(out.at("schema"));
    if (place == "path") out["required"] = true;
    return out;
  }

  // An operation's own description of a parameter goes before the common one.
  Result<json::object> declared(const json::value& operation, const std::string& name) const {
    for (const json::value* scope : {&operation, &source_}) {
      json::error_code absent;
      const json::value* found = scope->find_pointer("/parameters/" + name, absent);
      if (found != nullptr) return found->as_object();
    }
    return Error::of(ErrorKind::kInternal, "openapi_source.json lacks the parameter {}", name);
  }

  Result<json::array> parameters(const Route& route, const json::object& source) const {
    json::array out;
    std::vector<std::string> pieces;  // Every second one is a name.
    boost::split(pieces, route.path, [](char c) { return c == '{' || c == '}'; });
    for (size_t index = 1; index < pieces.size(); index += 2) {
      out.push_back(parameter(pieces[index], "path", TRY(declared(source, pieces[index]))));
    }
    for (const std::string& name : route.parameters) {
      out.push_back(parameter(name, "query", TRY(declared(source, name))));
    }
    if (route.takes_other_parameters) {
      for (const api::OptionSpec& option : api::job_option_table()) {
        const json::value one = value_schema(option, "Digest");
        out.push_back(parameter(
            option.name, "query",
            {{"description", option.help}, {"schema", option.repeats ? list_of(one) : one}}));
      }
    }
    if (source.contains("idempotent")) {
      out.push_back(
          parameter("Idempotency-Key", "header",
                    {{"description",
                      "A request with a key that was used before gives the first one's result."},
                     {"schema", "Name"}}));
    }
    return out;
  }

  json::object responses(const json::object& source) const {
    json::object out;
    for (const json::key_value_pair& reply : source.at("replies").as_object()) {
      const api::Problem status{static_cast<unsigned>(std::stoul(reply.key_c_str()))};
      out[reply.key()] =
          json::object{{"description", title_of(status)}, {"content", content(reply.value())}};
    }
    out["default"] = json::object{
        {"description", "The cause and the remedy. 429 and 503 come with Retry-After."},
        {"content", content(json::object{{"application/problem+json", "Problem"}})}};
    return out;
  }

  Result<json::object> operation(const Route& route) const {
    const std::string key = route.method + " " + route.path;
    const json::value* found = source_.at("operations").as_object().if_contains(key);
    if (found == nullptr)
      return Error::of(ErrorKind::kInternal, "openapi_source.json lacks {}", key);
    const json::object& source = found->as_object();
    json::object out = {{"operationId", source.at("id")}, {"summary", source.at("summary")}};
    json::array& security = out["security"].emplace_array();
    if (route.role != Role::kAnyone) {
      security.push_back(json::object{{"token", list_of(json::value(name_of(route.role)))}});
    }
    out["parameters"] = TRY(parameters(route, source));
    if (const json::value* body = source.if_contains("body")) {
      out["requestBody"] = json::object{{"required", true}, {"content", content(*body)}};
    }
    out["responses"] = responses(source);
    return out;
  }

  json::value source_;
};

}  // namespace

Result<std::string> openapi_document(const std::vector<Route>& routes) {
  const Writer writer(TRY(api::parse_json(openapi_files().at("openapi_source.json"))));
  return api::to_text(TRY(writer.document(routes)));
}

}  // namespace dexmill::server
