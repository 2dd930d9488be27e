#include "formats/mapping/class_lines.h"

#include <algorithm>

#include "formats/mapping/notes.h"

namespace dexmill::mapping {
namespace {

std::string_view name_of(const Entry& entry) { return entry.outermost().new_name; }

// Of `name(argument)`.
std::string_view argument_of(std::string_view call, std::string_view name) {
  const bool is_call = take_prefix(call, name) && take_prefix(call, "(");
  return is_call ? take_until(call, ')') : std::string_view();
}

HiddenFrames hidden_frames(std::string_view note) {
  std::string_view conditions = value_of(note, "conditions");
  std::string_view actions = value_of(note, "actions");
  std::string_view count = argument_of(take_value(actions), "removeInnerFrames");
  return {argument_of(take_value(conditions), "throws"), take_number(count).value_or(0)};
}

Entry make_entry(Stack stack) {
  Entry entry{stack};
  for (const Member& frame : stack) {
    for (std::string_view comments = frame.comments; !comments.empty();) {
      const std::string_view note = take_note(comments);
      const std::string_view id = value_of(note, "id");
      if (id == kRewriteFrameNote) entry.hidden = hidden_frames(note);
      if (id == kOutlineCallNote) entry.positions = value_of(note, "positions");
      if (&frame != &stack.back()) continue;
      entry.is_synthesized |= id == kSynthesizedNote;
      entry.is_outline |= id == kOutlineNote;
    }
  }
  return entry;
}

// R8 can make several methods of one, and then starts each with its residual signature.
bool continues(const Entry& first, const Entry& next) {
  if (first.outermost().original != next.outermost().original) return false;
  const std::string_view residual = find_note(next.outermost().comments, kResidualNote);
  return residual.empty() || residual == find_note(first.outermost().comments, kResidualNote);
}

void find_runs(std::span<Entry> entries) {
  for (uint32_t first = 0, end = 0; first < entries.size(); first = end) {
    Entry& head = entries[first];
    for (end = first + 1; end < entries.size() && continues(head, entries[end]); ++end) {
      head.is_synthesized |= entries[end].is_synthesized;
      head.is_outline |= entries[end].is_outline;
    }
    for (Entry& entry : entries.subspan(first, end - first)) {
      entry.method = first;
      entry.is_synthesized = head.is_synthesized;
      entry.is_outline = head.is_outline;
    }
  }
}

}  // namespace

std::optional<uint32_t> Entry::spare_line(uint32_t carried) const {
  for (std::string_view rest = positions; !rest.empty();) {
    std::string_view key = take_value(rest);
    std::string_view value = take_value(rest);
    if (take_number(key) == carried) return take_number(value);
  }
  return std::nullopt;
}

size_t NameLines::starting_up_to(uint32_t line) const {
  const auto first_line = [](const Slot& slot) { return slot.range.first; };
  return std::ranges::upper_bound(by_line_, line, {}, first_line) - by_line_.begin();
}

ClassLines::ClassLines(const MappedClass& mapped) : members_(mapped.members()) {
  for (std::span<const Member> rest = members_; !rest.empty();) {
    const Stack stack = take_stack(rest);
    if (stack.back().is_method) entries_.push_back(make_entry(stack));
  }
  if (!std::ranges::is_sorted(entries_, {}, name_of)) {
    std::ranges::stable_sort(entries_, {}, name_of);
  }
  slots_.reserve(entries_.size());  // Views of it stay valid.
  for (auto first = entries_.begin(); first != entries_.end();) {
    const auto end = std::ranges::upper_bound(first, entries_.end(), name_of(*first), {}, name_of);
    index({first, end});
    first = end;
  }
}

void ClassLines::index(std::span<Entry> entries) {
  find_runs(entries);
  const size_t start = slots_.size();
  for (const Entry& entry : entries) {
    if (const auto& range = entry.outermost().range) slots_.push_back({*range, 0, &entry});
  }
  const std::span<NameLines::Slot> slots = std::span(slots_).subspan(start);
  std::ranges::sort(slots, {},
                    [](const auto& slot) { return std::pair(slot.range.first, slot.entry); });
  uint32_t reach = 0;
  for (NameLines::Slot& slot : slots) slot.reach = reach = std::max(reach, slot.range.last);
  NameLines& lines = names_.emplace_back();
  lines.entries_ = entries;
  lines.by_line_ = slots;
}

NameLines ClassLines::named(std::string_view name) const {
  const auto name_in = [](const NameLines& lines) { return name_of(lines.entries_[0]); };
  const auto found = std::ranges::lower_bound(names_, name, {}, name_in);
  return found != names_.end() && name_in(*found) == name ? *found : NameLines();
}

}  // namespace dexmill::mapping
