// What a mapping says of the lines of one class's methods.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/mapping/mapping.h"

namespace dexmill::mapping {

// R8 ends a range here to mean "whatever the line".
inline constexpr uint32_t kLastLineOfCatchAll = 65535;

inline constexpr std::string_view kNullPointer = "Ljava/lang/NullPointerException;";

// Where this exception starts, that many inner frames were never entered.
struct HiddenFrames {
  std::string_view thrown;  // A descriptor.
  uint32_t count = 0;

  friend bool operator==(const HiddenFrames&, const HiddenFrames&) = default;
};

// A stack, with what its notes say.
struct Entry {
  Stack stack;
  HiddenFrames hidden;
  std::string_view positions;  // Not empty if it calls an outline.
  // Among the entries of its name, the first of the run that describes the same method.
  uint32_t method = 0;
  bool is_synthesized = false;  // Both hold for a whole run, though only one entry has the note.
  bool is_outline = false;

  const Member& outermost() const { return stack.back(); }
  // The line to retrace instead, when the outline that it calls was at `carried`.
  std::optional<uint32_t> spare_line(uint32_t carried) const;
};

// The entries that share a name in the code.
class NameLines {
 public:
  std::span<const Entry> entries() const { return entries_; }  // In the mapping's order.

  // Calls `visit(entry)` for each entry whose range has the line.
  template <class Visit>
  void for_each_at(uint32_t line, Visit visit) const {
    for (size_t end = starting_up_to(line); end > 0 && by_line_[end - 1].reach >= line; --end) {
      const Slot& slot = by_line_[end - 1];
      if (slot.range.last >= line) visit(*slot.entry);
    }
  }

 private:
  friend class ClassLines;

  struct Slot {
    LineRange range;
    uint32_t reach = 0;  // The highest line of this and of all slots before it.
    const Entry* entry = nullptr;
  };

  size_t starting_up_to(uint32_t line) const;

  std::span<const Entry> entries_;
  std::span<const Slot> by_line_;
};

class ClassLines {
 public:
  explicit ClassLines(const MappedClass& mapped);
  ClassLines(const ClassLines&) = delete;
  ClassLines& operator=(const ClassLines&) = delete;

  std::span<const Member> members() const { return members_; }
  NameLines named(std::string_view name) const;  // In UTF-8.

 private:
  void index(std::span<Entry> entries);

  std::vector<Member> members_;
  std::vector<Entry> entries_;  // By name.
  std::vector<NameLines::Slot> slots_;
  std::vector<NameLines> names_;
};

}  // namespace dexmill::mapping
