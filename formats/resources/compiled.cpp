#include "formats/resources/compiled.h"

#include <androidfw/ResourceTypes.h>

#include <span>
#include <string>

#include "formats/resources/proto.h"
#include "support/byte_io.h"

namespace dexmill::resources {
namespace {

using namespace proto;

constexpr uint32_t kPlatformPackage = 0x01;
constexpr uint32_t kOnClickId = 0x0101026f;
constexpr uint32_t kPropertyNameId = 0x010102e1;
constexpr uint32_t kPropertyXNameId = 0x01010474;
constexpr uint32_t kPropertyYNameId = 0x01010475;

// Android goes by an attribute's id. MotionLayout's have no fixed id, and a shrinker may have
// removed their names. `value` is empty or starts with `@` or `?` if it refers to a resource.
void read_attribute(uint32_t id, std::string_view name, std::string_view value,
                    const OnText& on_text) {
  if (value.starts_with('@') || value.starts_with('?')) value = "";
  const bool is_of_platform = id >> 24 == kPlatformPackage;
  const bool is_nameless = !is_of_platform && name.empty() && !value.empty();
  if (id == kPropertyNameId || id == kPropertyXNameId || id == kPropertyYNameId || is_nameless ||
      name == "propertyName" || name == "attributeName") {
    on_text(Role::kProperty, value);
  }
  if (value.empty()) return;
  on_text(Role::kValue, value);
  if (id == kOnClickId || name == "onClick") on_text(Role::kHandler, value);
  if (is_nameless || name == "methodName" || (name.starts_with("on") && name.ends_with("Cross"))) {
    on_text(Role::kMethod, value);
  }
}

// Empty if there is no such string. The view may be of `buffer`.
std::string_view string_at(const android::ResStringPool& pool, uint32_t index,
                           std::string& buffer) {
  size_t length = 0;
  if (index >= pool.size()) return "";
  if (pool.isUTF8()) {
    const char* text = pool.string8At(index, &length);
    return text == nullptr ? "" : std::string_view(text, length);
  }
  const char16_t* units = pool.stringAt(index, &length);
  buffer.clear();
  for (const char16_t unit : std::span(units, units == nullptr ? 0 : length)) {
    if (unit >= 0x800) {
      buffer += {char(0xe0 | unit >> 12), char(0x80 | (unit >> 6 & 0x3f))};
    } else if (unit >= 0x80) {
      buffer += char(0xc0 | unit >> 6);
    }
    buffer += char(unit >= 0x80 ? 0x80 | (unit & 0x3f) : unit);
  }
  return buffer;
}

// The values at the end of a path of field numbers.
std::vector<std::string_view> values_at(std::vector<std::string_view> messages,
                                        std::initializer_list<uint32_t> path) {
  for (const uint32_t field : path) {
    std::vector<std::string_view> inner;
    for (const std::string_view message : messages) {
      for (const std::string_view value : values_of(message, field)) inner.push_back(value);
    }
    messages = std::move(inner);
  }
  return messages;
}

std::string_view text_of_item(std::string_view item) {
  constexpr uint32_t kString = 2;
  constexpr uint32_t kStyledString = 4;  // A raw string is between the two.
  for (uint32_t field = kString; field <= kStyledString; ++field) {
    if (const std::string_view text = value_of(value_of(item, field), 1); !text.empty())
      return text;
  }
  return "";
}

}  // namespace

bool read_binary_xml(Bytes bytes, const OnText& on_text) {
  using Parser = android::ResXMLParser;
  android::ResXMLTree tree;
  if (bytes.size() < sizeof(android::ResXMLTree_header) ||
      tree.setTo(bytes.data(), bytes.size(), true) != android::NO_ERROR) {
    return false;
  }
  const android::ResStringPool& pool = tree.getStrings();
  std::string name;
  std::string value;
  for (Parser::event_code_t event{}; (event = tree.next()) != Parser::END_DOCUMENT;) {
    if (event == Parser::BAD_DOCUMENT) return false;
    if (event == Parser::TEXT) on_text(Role::kText, string_at(pool, tree.getTextID(), value));
    if (event != Parser::START_TAG) continue;
    on_text(Role::kTag, string_at(pool, tree.getElementNameID(), name));
    for (size_t index = 0; index < tree.getAttributeCount(); ++index) {
      const bool is_string = tree.getAttributeDataType(index) == android::Res_value::TYPE_STRING;
      read_attribute(
          tree.getAttributeNameResID(index), string_at(pool, tree.getAttributeNameID(index), name),
          is_string ? string_at(pool, tree.getAttributeData(index), value) : "", on_text);
    }
  }
  return true;
}

bool read_proto_xml(Bytes bytes, const OnText& on_text) try {
  constexpr uint32_t kItemReference = 1;
  if (value_of(as_text(bytes), kNodeElement).empty()) return false;
  for (std::vector<std::string_view> nodes{as_text(bytes)}; !nodes.empty();) {
    const std::string_view element = value_of(nodes.back(), kNodeElement);
    on_text(Role::kText, value_of(nodes.back(), kNodeText));
    nodes.pop_back();
    on_text(Role::kTag, value_of(element, kElementName));
    for (const std::string_view attribute : values_of(element, kElementAttribute)) {
      const std::string_view item = value_of(attribute, kAttributeItem);
      std::string_view value = text_of_item(item);
      if (value.empty() && value_of(item, kItemPrimitive).empty() &&
          value_of(item, kItemReference).empty()) {
        value = value_of(attribute, kAttributeText);
      }
      read_attribute(number_of(attribute, kAttributeResourceId).value_or(0),
                     value_of(attribute, kAttributeName), value, on_text);
    }
    for (const std::string_view child : values_of(element, kElementChild)) nodes.push_back(child);
  }
  return true;
} catch (const protozero::exception&) {
  return false;
}

// The values of all resources are in the table's first pool.
bool read_binary_table(Bytes bytes, const OnText& on_text) {
  ByteReader table(bytes);
  if (table.u16() != android::RES_TABLE_TYPE) return false;
  for (uint64_t at = table.u16(), size = 0; at < bytes.size(); at += size) {
    ByteReader chunk(bytes, at);
    const uint16_t type = chunk.u16();
    chunk.u16();
    size = chunk.u32();
    if (size < sizeof(android::ResChunk_header) || size > bytes.size() - at) return false;
    if (type != android::RES_STRING_POOL_TYPE) continue;
    android::ResStringPool pool;
    if (pool.setTo(bytes.data() + at, size, at % 4 != 0) != android::NO_ERROR) return false;
    std::string buffer;
    for (size_t index = 0; index < pool.size(); ++index) {
      on_text(Role::kTableString, string_at(pool, index, buffer));
    }
    break;
  }
  return true;
}

bool read_proto_table(Bytes bytes, const OnText& on_text) try {
  // A package, a type, an entry, a configuration and its value.
  const std::vector<std::string_view> values = values_at({as_text(bytes)}, {2, 3, 3, 6, 2});
  // The items of plain values, of styles and of arrays.
  for (const std::vector<std::string_view>& items :
       {values_at(values, {4}), values_at(values, {5, 2, 3, 4}), values_at(values, {5, 4, 1, 3})}) {
    for (const std::string_view item : items) on_text(Role::kTableString, text_of_item(item));
  }
  return true;
} catch (const protozero::exception&) {
  return false;
}

}  // namespace dexmill::resources
