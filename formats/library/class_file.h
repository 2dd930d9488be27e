// Reads the little that dexmill needs of a Java class file. Its access flags are those of DEX, and
// its names are in the same MUTF-8.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/bytes.h"

namespace dexmill::library {

// The access flags of the fields that a class declares, by `field_key`.
using FieldFlags = std::unordered_map<std::string, uint32_t>;

inline std::string field_key(std::string_view name, std::string_view type) {
  return std::string(name).append(";").append(type);  // No name has a semicolon.
}

// Gives the class's access flags, and its fields unless `fields` is null. Nothing if the bytes are
// not a class file that defines `name`, such as `java/lang/Object`.
std::optional<uint32_t> read_class_file(Bytes bytes, std::string_view name, FieldFlags* fields);

struct DeclaredMethod {
  std::string name;
  std::string descriptor;  // Such as `(ILp/A;)V`.
  uint32_t flags = 0;
};

// A class's place in the hierarchy and the methods that it declares. Types are descriptors.
struct ClassOutline {
  uint32_t flags = 0;
  std::string superclass;  // Empty for Object.
  std::vector<std::string> interfaces;
  std::vector<DeclaredMethod> methods;
};

// Nothing if the bytes are not a class file that defines `name`.
std::optional<ClassOutline> read_class_outline(Bytes bytes, std::string_view name);

}  // namespace dexmill::library
