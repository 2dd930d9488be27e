// The lines of a stack trace, as Java and logcat print them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace dexmill::mapping {

// `\tat a.b.c(SourceFile:12)`. Every view points into the line.
struct FrameText {
  std::string_view margin;  // What stands before `at`: white space, or logcat's time and tag.
  std::string_view module;  // Such as `app//`.
  std::string_view owner;
  std::string_view name;
  std::string_view file;
  std::optional<uint32_t> line;
  std::string_view rest;  // What follows the closing bracket.
};
std::optional<FrameText> parse_frame(std::string_view line);

// The margin of `\t... 12 more`, which ends a trace that may have no frame of its own.
std::optional<std::string_view> parse_elision(std::string_view line);

// The class that follows `Caused by: `, `Suppressed: ` and the like. Empty if there is none.
std::string_view announced_exception(std::string_view line);

// The class with which a line starts, as in `a.b: message`, if frames with this margin follow it.
// Empty if it starts otherwise.
std::string_view leading_exception(std::string_view line, std::string_view margin);

}  // namespace dexmill::mapping
