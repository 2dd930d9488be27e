// What is known by name alone of members of the platform.
#pragma once

#include <string_view>

namespace dexmill::passes {

// Classes are named by descriptor.

// A public class that every Android version has.
bool is_original_class(std::string_view descriptor);
// A public method of such a class, all of whose overloads every version has.
bool is_original_method(std::string_view owner, std::string_view name, std::string_view shorty);
// It may look at the class that calls it, or at that class's loader.
bool is_caller_sensitive(std::string_view owner, std::string_view name);

}  // namespace dexmill::passes
