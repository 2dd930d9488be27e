// A mapping's metadata: JSON in comments, each about the line above. R8's own examples have single
// quotes and bare keys, which a JSON parser would refuse.
#pragma once

#include <string_view>

#include "formats/mapping/text.h"

namespace dexmill::mapping {

inline constexpr std::string_view kVersionNote = "com.android.tools.r8.mapping";
inline constexpr std::string_view kSourceFileNote = "sourceFile";
inline constexpr std::string_view kSynthesizedNote = "com.android.tools.r8.synthesized";
inline constexpr std::string_view kRewriteFrameNote = "com.android.tools.r8.rewriteFrame";
inline constexpr std::string_view kOutlineNote = "com.android.tools.r8.outline";
inline constexpr std::string_view kOutlineCallNote = "com.android.tools.r8.outlineCallsite";
inline constexpr std::string_view kResidualNote = "com.android.tools.r8.residualsignature";

// Removes the first item, or the first key, from the inside of an array or object. A value comes
// without its quotes or brackets, and with its escapes.
std::string_view take_value(std::string_view& items);

// Of the inside of an object. Empty if it has no such key.
std::string_view value_of(std::string_view note, std::string_view key);

// Removes the first of these comment lines. Gives the inside of its object, if it has one.
std::string_view take_note(std::string_view& comments);

// The inside of the first note with this id, or nothing.
std::string_view find_note(std::string_view comments, std::string_view id);

}  // namespace dexmill::mapping
