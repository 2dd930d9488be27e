// What is known by name alone of members of the platform.
#pragma once

#include <cstdint>
#include <string_view>

namespace dexmill::passes {

// Classes are named by descriptor.

// A public class that every supported Android version has.
bool is_original_class(std::string_view descriptor, uint32_t min_sdk);
// A public method of such a class, all of whose overloads every such version has.
bool is_original_method(std::string_view owner, std::string_view name, std::string_view shorty,
                        uint32_t min_sdk);
// It may look at the class that calls it, or at that class's loader.
bool is_caller_sensitive(std::string_view owner, std::string_view name);

}  // namespace dexmill::passes
