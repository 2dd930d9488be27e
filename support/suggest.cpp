#include "support/suggest.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace dexmill {
namespace {

char fold(char letter) {
  if (letter == '-') return '_';
  return letter >= 'A' && letter <= 'Z' ? char(letter - 'A' + 'a') : letter;
}

// Insertions, deletions, replacements and swaps of neighbours.
size_t edits_between(std::string_view left, std::string_view right) {
  std::vector<size_t> two_back(right.size() + 1), one_back(two_back), row(two_back);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= left.size(); ++i) {
    two_back.swap(one_back);
    one_back.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= right.size(); ++j) {
      const bool same = fold(left[i - 1]) == fold(right[j - 1]);
      row[j] = std::min({one_back[j] + 1, row[j - 1] + 1, one_back[j - 1] + (same ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && fold(left[i - 1]) == fold(right[j - 2]) &&
                           fold(left[i - 2]) == fold(right[j - 1]);
      if (swapped) row[j] = std::min(row[j], two_back[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> nearest_name(std::string_view typed, std::span<const std::string> known,
                                        size_t max_edits) {
  std::optional<std::string> nearest;
  size_t to_beat = std::min(max_edits, std::max<size_t>(1, typed.size() / 3)) + 1;
  for (const std::string& name : known) {
    // Also keeps a huge `typed` from costing anything.
    if (typed.size() >= name.size() + to_beat || name.size() >= typed.size() + to_beat) continue;
    const size_t edits = edits_between(typed, name);
    if (edits >= to_beat) continue;
    to_beat = edits;
    nearest = name;
  }
  return nearest;
}

std::string did_you_mean(std::string_view typed, std::span<const std::string> known) {
  const std::optional<std::string> nearest = nearest_name(typed, known);
  return nearest ? fmt::format(" Did you mean \"{}\"?", *nearest) : "";
}

}  // namespace dexmill
