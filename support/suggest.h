// "Did you mean": the known name that a mistyped one was probably meant to be.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace dexmill {

// The first of the names nearest to `typed`, if it is within a third of `typed`'s length in edits,
// and within `max_edits`. Letter case, and `-` for `_`, cost nothing.
std::optional<std::string> nearest_name(std::string_view typed, std::span<const std::string> known,
                                        size_t max_edits = 4);

// ` Did you mean "NAME"?`, to follow a sentence, or nothing if no name is near.
std::string did_you_mean(std::string_view typed, std::span<const std::string> known);

}  // namespace dexmill
