// Redex's profile files, and plain call counts, as data. Methods are spelled `Lp/A;.name:(I)V`.
// Messages give the line, but not the file's name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/result.h"

namespace dexmill::profile {

enum class TextKind : uint8_t { kArtRules, kMethodCsv, kCallCounts, kBlockCsv, kClassList };

// By its first lines.
TextKind kind_of_text(std::string_view text);

struct MethodRow {
  std::string name;
  std::string_view interaction;  // A part of the text. Empty if it names none.
  double calls = 0;
  float appear100 = 0;
  float rank100 = 0;
};

Result<std::vector<MethodRow>> read_method_csv(std::string_view text);
// Lines of a method and how often one run called it.
Result<std::vector<MethodRow>> read_call_counts(std::string_view text);

struct BlockToken {
  char sign = 0;  // `(`, which has the values, `)`, or an edge's letter.
  bool is_known = false;
  float hits = 0;
  float appear100 = 0;
};

struct BlockRow {
  std::string name;
  std::string_view interaction;
  std::vector<BlockToken> shape;
};

Result<std::vector<BlockRow>> read_block_csv(std::string_view text);

// A coldstart list's classes as `Lp/A;`, without its markers.
Result<std::vector<std::string>> read_class_list(std::string_view text);

}  // namespace dexmill::profile
