#include "formats/library/api_levels.h"

#include <expat.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <map>
#include <string>
#include <vector>

namespace dexmill::library {
namespace {

struct ApiClass {
  std::vector<std::string> supertypes;
  std::vector<std::string> members;  // Sorted.
};
using Classes = std::map<std::string, ApiClass, std::less<>>;

struct Reader {
  uint32_t min_sdk = 0;
  Classes classes;
  ApiClass* open = nullptr;
  bool saw_root = false;

  // A level that is no plain number, such as a preview's name, is above every minimum.
  bool is_reached(std::string_view level) const {
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(level.begin(), level.end(), number);
    return error == std::errc() && (end == level.end() ? number <= min_sdk : number < min_sdk);
  }

  void start(std::string_view element, const char** attributes) {
    std::string name;
    bool exists = true;
    for (; *attributes != nullptr; attributes += 2) {
      const std::string_view key = attributes[0];
      if (key == "name") name = attributes[1];
      if (key == "since") exists &= is_reached(attributes[1]);
      if (key == "removed") exists = false;
    }
    saw_root |= element == "api";
    if (element == "class") {
      open = exists ? &classes['L' + name + ';'] : nullptr;
    } else if (open != nullptr && exists) {
      if (element == "extends" || element == "implements")
        open->supertypes.push_back('L' + name + ';');
      if (element == "method" || element == "field") open->members.push_back(std::move(name));
    }
  }
};

}  // namespace

struct ApiLevels::State {
  Classes classes;
};

ApiLevels::ApiLevels() : state_(std::make_unique<State>()) {}
ApiLevels::ApiLevels(ApiLevels&&) noexcept = default;
ApiLevels& ApiLevels::operator=(ApiLevels&&) noexcept = default;
ApiLevels::~ApiLevels() = default;

Result<ApiLevels> ApiLevels::parse(std::string_view xml, uint32_t min_sdk) {
  if (xml.size() > INT_MAX) return Error::of(ErrorKind::kTooLarge, "it is larger than 2 GiB");
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser(XML_ParserCreate(nullptr),
                                                                       XML_ParserFree);
  Reader reader{min_sdk};
  XML_SetUserData(parser.get(), &reader);
  XML_SetStartElementHandler(parser.get(),
                             [](void* self, const char* name, const char** attributes) {
                               static_cast<Reader*>(self)->start(name, attributes);
                             });
  constexpr std::string_view kRemedy = "Give the SDK's platforms/android-NN/data/api-versions.xml.";
  if (XML_Parse(parser.get(), xml.data(), int(xml.size()), 1) != XML_STATUS_OK) {
    return Error::bad_input("line {}: {}. {}", XML_GetCurrentLineNumber(parser.get()),
                            XML_ErrorString(XML_GetErrorCode(parser.get())), kRemedy);
  }
  if (!reader.saw_root) return Error::bad_input("it has no <api> element. {}", kRemedy);
  for (auto& [name, each] : reader.classes) std::ranges::sort(each.members);
  ApiLevels levels;
  levels.state_->classes = std::move(reader.classes);
  return levels;
}

bool ApiLevels::has_class(std::string_view descriptor) const {
  return state_->classes.contains(descriptor);
}

bool ApiLevels::has_member(std::string_view descriptor, std::string_view member) const {
  std::vector<std::string_view> seen = {descriptor};
  for (size_t next = 0; next < seen.size(); ++next) {
    const auto found = state_->classes.find(seen[next]);
    if (found == state_->classes.end()) continue;
    if (std::binary_search(found->second.members.begin(), found->second.members.end(), member)) {
      return true;
    }
    if (member.starts_with('<')) break;
    for (const std::string& supertype : found->second.supertypes) {
      if (std::ranges::count(seen, supertype) == 0) seen.emplace_back(supertype);
    }
  }
  return false;
}

}  // namespace dexmill::library
