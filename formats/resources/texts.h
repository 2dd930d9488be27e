// The texts in a package's manifest, resources and service files by which Android may find code.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "formats/package/package.h"

namespace dexmill::resources {

enum class Role : uint8_t {
  kTag,
  kValue,        // Of an attribute. It may be a class's name without its package.
  kText,         // It may have whole names of classes in it.
  kHandler,      // The name of a method that takes the clicked view or menu item.
  kMethod,       // The name of any method.
  kProperty,     // What follows `set` and `get` in the names of methods. Empty if a table has it.
  kTableString,  // Attributes may refer to it, so it may have any of the roles above.
  kService,      // The whole name of a service or of its provider.
};

// The text is UTF-8, but may have surrogates, and lasts only for the call.
using OnText = std::function<void(Role, std::string_view)>;

std::vector<const package::ZipEntry*> files_that_may_name_code(const package::Package& package);

// For one of those. Gives false for a damaged file, whose bytes are then passed as plain text.
Result<bool> read_texts(const package::Package& package, const package::ZipEntry& file,
                        const OnText& on_text);

}  // namespace dexmill::resources
