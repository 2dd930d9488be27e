// The protocol buffers that a bundle has in place of binary XML. Reading a damaged one throws
// protozero::exception.
#pragma once

#include <cstdint>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <vector>

namespace dexmill::resources::proto {

// Field numbers of aapt2's Resources.proto.
inline constexpr uint32_t kNodeElement = 1;
inline constexpr uint32_t kNodeText = 2;
inline constexpr uint32_t kElementName = 3;
inline constexpr uint32_t kElementAttribute = 4;
inline constexpr uint32_t kElementChild = 5;
inline constexpr uint32_t kAttributeName = 2;
inline constexpr uint32_t kAttributeText = 3;
inline constexpr uint32_t kAttributeResourceId = 5;
inline constexpr uint32_t kAttributeItem = 6;
inline constexpr uint32_t kItemPrimitive = 7;
inline constexpr uint32_t kPrimitiveDecimal = 6;
inline constexpr uint32_t kPrimitiveHexadecimal = 7;

// Every value of a field that holds a string or a message.
inline std::vector<std::string_view> values_of(std::string_view message, uint32_t field) {
  std::vector<std::string_view> values;
  protozero::pbf_reader reader(message.data(), message.size());
  while (reader.next(field, protozero::pbf_wire_type::length_delimited)) {
    const protozero::data_view value = reader.get_view();
    values.emplace_back(value.data(), value.size());
  }
  return values;
}

inline std::string_view value_of(std::string_view message, uint32_t field) {
  const std::vector<std::string_view> values = values_of(message, field);
  return values.empty() ? std::string_view() : values.back();
}

inline std::optional<int32_t> number_of(std::string_view message, uint32_t field) {
  protozero::pbf_reader reader(message.data(), message.size());
  if (!reader.next(field, protozero::pbf_wire_type::varint)) return std::nullopt;
  return reader.get_int32();
}

}  // namespace dexmill::resources::proto
