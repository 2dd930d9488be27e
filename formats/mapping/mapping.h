// A ProGuard or R8 mapping file, as views into its text. Only classes are indexed: a mapping can be
// ten times the size of its app, so members are parsed each time that they are asked for.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/parallel.h"
#include "support/result.h"

namespace dexmill::mapping {

// Starts every mapping that dexmill writes.
inline constexpr std::string_view kOwnHeader =
    "# compiler: dexmill\n"
    "# {\"id\":\"com.android.tools.r8.mapping\",\"version\":\"2.2\"}\n";

struct LineRange {
  uint32_t first = 0;
  uint32_t last = 0;

  bool contains(uint32_t line) const { return first <= line && line <= last; }
  friend bool operator==(LineRange, LineRange) = default;
};

// A member as it was in the source, in Java's spelling.
struct Signature {
  std::string_view type;
  std::string_view owner;  // Empty unless it came from another class.
  std::string_view name;
  std::string_view parameters;  // With commas between them.

  friend bool operator==(const Signature&, const Signature&) = default;
};

// One line: `[a:b:]type [owner.]name[(parameters)][:c[:d]] -> new_name`.
struct Member {
  Signature original;
  std::string_view new_name;
  std::string_view comments;  // The lines that follow it.
  std::string_view text;      // Its own line and those, whole.
  std::optional<LineRange> range;
  std::optional<LineRange> original_range;
  bool is_method = false;

  // What a line of `range` stands for.
  uint32_t original_line(uint32_t line) const {
    if (!original_range) return line;
    if (!range || original_range->first == original_range->last) return original_range->first;
    return original_range->first + line - range->first;
  }
};

// Inlined frames, innermost first, then the method that exists. Or one member without a range.
using Stack = std::span<const Member>;

// Removes the first stack from `members`, which is not empty.
Stack take_stack(std::span<const Member>& members);

struct MappedClass {
  std::string_view original;  // Both in Java's spelling.
  std::string_view name;
  std::string_view head;  // Its own line and the comments that follow it, whole.
  std::string_view body;

  std::string_view source_file() const;  // Empty if the mapping does not say.
  std::vector<Member> members() const;
};

// Safe on any thread. "Input" names are the new ones: those of the code that the mapping came with.
class Mapping {
 public:
  // `text` outlives the mapping. An error names the line.
  static Result<Mapping> read(std::string_view text, const ParallelFor& parallel_for = serial_for);

  std::string_view text() const { return text_; }
  std::string_view header() const { return header_; }  // The comments before the first class.
  std::string_view map_id() const;                     // Empty if the header does not say.
  std::span<const MappedClass> classes() const { return classes_; }

  // By Java's spelling. Null if the class is not listed.
  const MappedClass* find(std::string_view name) const { return find_in(by_name_, name); }
  const MappedClass* find_original(std::string_view name) const {
    return find_in(by_original_, name);
  }

  // Translate every class in a type's or a method's descriptor, such as `([La;I)Lb;`.
  std::string original_descriptor(std::string_view input) const;
  std::string input_descriptor(std::string_view original) const;

 private:
  using Index = std::unordered_map<std::string_view, uint32_t>;

  const MappedClass* find_in(const Index& index, std::string_view name) const;
  std::string translate(std::string_view descriptor, const Index& from,
                        std::string_view MappedClass::*to) const;

  std::string_view text_;
  std::string_view header_;
  std::vector<MappedClass> classes_;
  Index by_name_;
  Index by_original_;
};

}  // namespace dexmill::mapping
