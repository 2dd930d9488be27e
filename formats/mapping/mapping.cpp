#include "formats/mapping/mapping.h"

#include <algorithm>

#include "formats/mapping/java_names.h"
#include "formats/mapping/notes.h"
#include "formats/mapping/text.h"

namespace dexmill::mapping {
namespace {

constexpr size_t kMaxMegabytes = 2048;
constexpr size_t kClassesPerTask = 128;
constexpr size_t kAbsent = std::string_view::npos;

bool is_comment_or_blank(std::string_view line) { return line.empty() || line[0] == '#'; }

std::string_view take_comments(std::string_view& text) {
  const char* start = text.data();
  while (!text.empty()) {
    const char* mark = std::ranges::find_if_not(text, is_blank);
    if (mark != text.end() && *mark != '#') break;
    text = {mark, text.end()};
    take_until(text, '\n');
  }
  return {start, text.data()};
}

// Leaves in `line` what stands before the arrow, and gives what stands after it.
std::string_view take_new_name(std::string_view& line) {
  const size_t arrow = line.rfind("->");
  if (arrow == kAbsent) return {};
  const std::string_view name = trimmed(line.substr(arrow + 2));
  line = trimmed(line.substr(0, arrow));
  return line.empty() ? line : name;
}

// `a` or `a:b`.
std::optional<LineRange> take_range(std::string_view& text) {
  const std::optional<uint32_t> first = take_number(text);
  if (!first) return std::nullopt;
  std::string_view rest = text;
  const std::optional<uint32_t> last = take_prefix(rest, ":") ? take_number(rest) : std::nullopt;
  if (last) text = rest;
  return LineRange{*first, last.value_or(*first)};
}

bool parse_member(std::string_view line, Member& member) {
  member.new_name = take_new_name(line);
  member.range = take_range(line);
  if (member.new_name.empty() || (member.range && !take_prefix(line, ":"))) return false;
  if (member.range && member.range->first > member.range->last) {
    std::swap(member.range->first, member.range->last);
  }
  Signature& original = member.original;
  line = trimmed(line);
  original.type = take_until(line, ' ');
  member.is_method = line.find('(') != kAbsent;
  original.name = trimmed(take_until(line, '('));
  if (const size_t dot = original.name.rfind('.'); dot != kAbsent) {
    original.owner = original.name.substr(0, dot);
    original.name.remove_prefix(dot + 1);
  }
  if (original.name.empty()) return false;
  if (!member.is_method) return !member.range;
  if (line.find(')') == kAbsent) return false;
  original.parameters = take_until(line, ')');
  if (take_prefix(line, ":")) member.original_range = take_range(line);
  return line.empty();
}

// Gives the first line that is not a member's, if there is one.
template <class OnMember>
std::string_view parse_members(std::string_view body, OnMember on_member) {
  while (!body.empty()) {
    const char* start = body.data();
    const std::string_view line = trimmed(take_until(body, '\n'));
    Member member;
    if (!parse_member(line, member)) return line;
    member.comments = take_comments(body);
    member.text = {start, body.data()};
    on_member(member);
  }
  return {};
}

std::string_view take_body(std::string_view& text) {
  const char* start = text.data();
  for (std::string_view rest = text; !rest.empty(); text = rest) {
    const std::string_view line = trimmed(take_until(rest, '\n'));
    if (line.ends_with(':') && !is_comment_or_blank(line)) break;
  }
  return {start, text.data()};
}

Error bad_line(std::string_view file, std::string_view line, std::string_view expected) {
  constexpr size_t kShownBytes = 200;
  return Error::bad_input("line {}: \"{}\" is not {}. Give the mapping.txt that R8 wrote, whole.",
                          std::count(file.data(), line.data(), '\n') + 1,
                          line.substr(0, kShownBytes), expected);
}

Status check_encoding(std::string_view text) {
  constexpr size_t kSampleBytes = 4096;
  if (text.size() > kMaxMegabytes << 20) {
    return Error::of(ErrorKind::kTooLarge, "it is larger than the limit of {} MiB", kMaxMegabytes);
  }
  const std::string_view sample = text.substr(0, kSampleBytes);
  if (sample.find('\0') != kAbsent) {
    return Error::bad_input("it is binary or UTF-16. Save it as UTF-8 text.");
  }
  if (trimmed(take_until(text, '\n')).find('\r') != kAbsent) {
    return Error::bad_input("its lines end in CR alone. Save it with LF or CRLF.");
  }
  return {};
}

// The first malformed line of these classes' members, if there is one.
std::string_view first_fault(std::span<const MappedClass> classes,
                             const ParallelFor& parallel_for) {
  std::vector<std::string_view> faults((classes.size() + kClassesPerTask - 1) / kClassesPerTask);
  parallel_for(faults.size(), [&](size_t task) {
    const size_t end = std::min(classes.size(), (task + 1) * kClassesPerTask);
    for (size_t index = task * kClassesPerTask; index < end && faults[task].empty(); ++index) {
      faults[task] = parse_members(classes[index].body, [](const Member&) {});
    }
  });
  const auto fault = std::ranges::find_if_not(faults, &std::string_view::empty);
  return fault == faults.end() ? std::string_view() : *fault;
}

}  // namespace

Stack take_stack(std::span<const Member>& members) {
  const Member& first = members.front();
  size_t size = 1;
  while (first.range && size < members.size() && members[size].range == first.range &&
         members[size].new_name == first.new_name) {
    ++size;
  }
  const Stack stack = members.first(size);
  members = members.subspan(size);
  return stack;
}

std::string_view MappedClass::source_file() const {
  return value_of(find_note(head, kSourceFileNote), "fileName");
}

std::vector<Member> MappedClass::members() const {
  std::vector<Member> members;
  parse_members(body, [&](const Member& member) { members.push_back(member); });
  return members;
}

Result<Mapping> Mapping::read(std::string_view text, const ParallelFor& parallel_for) {
  TRY(check_encoding(text));
  take_prefix(text, "\xef\xbb\xbf");
  const std::string_view file = text;
  Mapping mapping;
  mapping.text_ = text;
  mapping.header_ = take_comments(text);
  while (!text.empty()) {
    const char* start = text.data();
    const std::string_view line = trimmed(take_until(text, '\n'));
    MappedClass mapped{.original = line.substr(0, line.size() - 1)};
    mapped.name = take_new_name(mapped.original);
    if (!line.ends_with(':') || mapped.name.empty()) {
      return bad_line(file, line, "a class's line, such as \"shop.Cart -> a.b:\"");
    }
    take_comments(text);
    mapped.head = {start, text.data()};
    mapped.body = take_body(text);
    const auto index = uint32_t(mapping.classes_.size());
    mapping.by_name_.emplace(mapped.name, index);
    mapping.by_original_.emplace(mapped.original, index);
    mapping.classes_.push_back(mapped);
  }
  if (const std::string_view fault = first_fault(mapping.classes_, parallel_for); !fault.empty()) {
    return bad_line(file, fault, "a member's line, such as \"1:2:int total():12:13 -> c\"");
  }
  return mapping;
}

std::string_view Mapping::map_id() const {
  for (std::string_view rest = header_; !rest.empty();) {
    std::string_view line = trimmed(take_until(rest, '\n'));
    if (take_prefix(line, "# pg_map_id:")) return trimmed(line);
  }
  return {};
}

const MappedClass* Mapping::find_in(const Index& index, std::string_view name) const {
  const auto found = index.find(name);
  return found == index.end() ? nullptr : &classes_[found->second];
}

std::string Mapping::translate(std::string_view descriptor, const Index& from,
                               std::string_view MappedClass::*to) const {
  std::string translated;
  std::string name;
  while (!descriptor.empty()) {
    const size_t end = descriptor[0] == 'L' ? descriptor.find(';') : kAbsent;
    const std::string_view piece = descriptor.substr(0, end == kAbsent ? 1 : end + 1);
    descriptor.remove_prefix(piece.size());
    const MappedClass* mapped = nullptr;
    if (end != kAbsent) {
      name.clear();
      append_java_type(name, piece);
      mapped = find_in(from, name);
    }
    if (mapped != nullptr) {
      append_descriptors(translated, mapped->*to);
    } else {
      translated += piece;
    }
  }
  return translated;
}

std::string Mapping::original_descriptor(std::string_view input) const {
  return translate(input, by_name_, &MappedClass::original);
}

std::string Mapping::input_descriptor(std::string_view original) const {
  return translate(original, by_original_, &MappedClass::name);
}

}  // namespace dexmill::mapping
