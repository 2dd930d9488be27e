#include "formats/package/manifest.h"

#include <androidfw/ResourceTypes.h>

#include <algorithm>
#include <charconv>
#include <string_view>

#include "formats/resources/proto.h"

namespace dexmill::package {
namespace {

using namespace resources::proto;

constexpr uint32_t kMinSdkVersionId = 0x0101020c;

Error not_a_number() { return Error::bad_input("minSdkVersion is a codename or a reference"); }
Error damaged() { return Error::bad_input("it is damaged or not compiled"); }

void lower_to(int32_t level, std::optional<uint32_t>& lowest) {
  lowest = std::min<uint32_t>(lowest.value_or(UINT32_MAX), std::max(level, 1));
}

bool is_uses_sdk(const android::ResXMLTree& tree) {
  size_t length = 0;
  const char16_t* name = tree.getElementName(&length);
  return name != nullptr && std::u16string_view(name, length) == u"uses-sdk";
}

std::optional<int32_t> proto_attribute_number(std::string_view attribute) {
  const std::string_view primitive = value_of(value_of(attribute, kAttributeItem), kItemPrimitive);
  for (const uint32_t field : {kPrimitiveDecimal, kPrimitiveHexadecimal}) {
    if (const std::optional<int32_t> number = number_of(primitive, field)) return number;
  }
  // Early versions of aapt2 encoded primitives in another way, but always kept the source text.
  const std::string_view text = value_of(attribute, kAttributeText);
  int32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

Result<std::optional<uint32_t>> min_sdk_of_binary_xml(Bytes manifest) {
  using Parser = android::ResXMLParser;
  android::ResXMLTree tree;
  if (manifest.size() < sizeof(android::ResXMLTree_header) ||
      manifest[0] != android::RES_XML_TYPE ||
      tree.setTo(manifest.data(), manifest.size(), true) != android::NO_ERROR) {
    return damaged();
  }
  std::optional<uint32_t> lowest;
  int depth = 0;
  for (Parser::event_code_t event{}; (event = tree.next()) != Parser::END_DOCUMENT;) {
    if (event == Parser::BAD_DOCUMENT) return damaged();
    if (event == Parser::END_TAG) --depth;
    if (event != Parser::START_TAG || ++depth != 2 || !is_uses_sdk(tree)) continue;
    for (size_t index = 0; index < tree.getAttributeCount(); ++index) {
      if (tree.getAttributeNameResID(index) != kMinSdkVersionId) continue;
      const int32_t type = tree.getAttributeDataType(index);
      if (type != android::Res_value::TYPE_INT_DEC && type != android::Res_value::TYPE_INT_HEX) {
        return not_a_number();
      }
      lower_to(tree.getAttributeData(index), lowest);
    }
  }
  return lowest;
}

Result<std::optional<uint32_t>> min_sdk_of_proto_xml(Bytes manifest) try {
  const std::string_view root = value_of(as_text(manifest), kNodeElement);
  if (root.empty()) return damaged();
  std::optional<uint32_t> lowest;
  for (const std::string_view child : values_of(root, kElementChild)) {
    const std::string_view element = value_of(child, kNodeElement);
    if (value_of(element, kElementName) != "uses-sdk") continue;
    for (const std::string_view attribute : values_of(element, kElementAttribute)) {
      if (number_of(attribute, kAttributeResourceId) != int32_t{kMinSdkVersionId}) continue;
      const std::optional<int32_t> level = proto_attribute_number(attribute);
      if (!level) return not_a_number();
      lower_to(*level, lowest);
    }
  }
  return lowest;
} catch (const protozero::exception&) {
  return damaged();
}

}  // namespace dexmill::package
