#include "formats/mapping/trace_text.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "formats/mapping/text.h"

namespace dexmill::mapping {
namespace {

constexpr size_t kAbsent = std::string_view::npos;

bool is_name_byte(char byte) {
  return uint8_t(byte) >= 0x80 || std::isalnum(byte) != 0 ||
         std::string_view("_$.-").find(byte) != kAbsent;
}

// The name with which `text` starts, if nothing or a message follows it.
std::string_view leading_name(std::string_view text) {
  text = trimmed(text);
  const std::string_view name = take_until(text, ':');
  const bool is_name = !name.empty() && std::ranges::all_of(name, is_name_byte);
  return is_name ? name : std::string_view();
}

std::optional<FrameText> parse_call(std::string_view text) {
  const size_t open = text.find('(');
  const size_t close = text.find(')', open);
  if (close == kAbsent) return std::nullopt;
  std::string_view place = text.substr(open + 1, close - open - 1);
  FrameText frame{.file = place, .rest = text.substr(close + 1)};
  text = trimmed(text.substr(0, open));
  const size_t dot = text.rfind('.');
  if (dot == kAbsent) return std::nullopt;
  const size_t start = text.rfind('/', dot) + 1;
  frame.module = text.substr(0, start);
  frame.owner = text.substr(start, dot - start);
  frame.name = text.substr(dot + 1);
  if (std::ranges::any_of(text.substr(0, dot), is_blank)) return std::nullopt;
  if (const size_t colon = place.rfind(':'); colon != kAbsent) {
    frame.file = place.substr(0, colon);
    place.remove_prefix(colon + 1);
    frame.line = take_number(place);
  }
  return frame;
}

}  // namespace

std::optional<FrameText> parse_frame(std::string_view line) {
  constexpr std::string_view kAt = "at ";
  constexpr size_t kLongestMargin = 1024;
  for (size_t at = line.find(kAt); at <= kLongestMargin; at = line.find(kAt, at + 1)) {
    if (at > 0 && is_name_byte(line[at - 1]) && uint8_t(line[at - 1]) < 0x80) continue;
    std::optional<FrameText> frame = parse_call(line.substr(at + kAt.size()));
    if (!frame) continue;
    frame->margin = line.substr(0, at);
    return frame;
  }
  return std::nullopt;
}

std::optional<std::string_view> parse_elision(std::string_view line) {
  constexpr std::string_view kDots = "... ";
  const size_t at = line.rfind(kDots);
  if (at == kAbsent) return std::nullopt;
  std::string_view rest = line.substr(at + kDots.size());
  if (!take_number(rest) || trimmed(rest) != "more") return std::nullopt;
  return line.substr(0, at);
}

std::string_view announced_exception(std::string_view line) {
  constexpr std::string_view kThread = "Exception in thread \"";
  constexpr std::array<std::string_view, 4> kMarks = {
      "Caused by: ", "Suppressed: ", "Fatal Exception: ", "Non-fatal Exception: "};
  if (const size_t at = line.find(kThread); at != kAbsent) {
    line.remove_prefix(at + kThread.size());
    take_until(line, '"');
    return leading_name(line);
  }
  for (const std::string_view mark : kMarks) {
    if (const size_t at = line.find(mark); at != kAbsent) {
      return leading_name(line.substr(at + mark.size()));
    }
  }
  return {};
}

// Logcat's margin has the same width on each line, or is left out on all but the first.
std::string_view leading_exception(std::string_view line, std::string_view margin) {
  constexpr size_t kNarrowestColumns = 20;
  take_prefix(line, "\xef\xbb\xbf");
  const std::string_view tag = trimmed(margin);
  if (!tag.empty()) {
    const size_t width = tag.end() - margin.begin();
    const bool has_margin = line.size() > width && line[width - 1] == tag.back();
    if (has_margin) line.remove_prefix(width);
  } else if (margin.size() >= kNarrowestColumns && line.size() >= margin.size()) {
    // The frames are indented from the column in which the first line's text starts.
    const size_t gap = line.rfind("  ", margin.size() - 2);
    if (gap != kAbsent) line.remove_prefix(gap);
  }
  return leading_name(line);
}

}  // namespace dexmill::mapping
