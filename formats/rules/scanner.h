// The words of a rule file. Each member that reads first skips blanks and comments.
#pragma once

#include <string>
#include <string_view>

#include "formats/config/text_position.h"
#include "support/result.h"

namespace dexmill::rules {

class Scanner {
 public:
  // Besides blanks and comments, these end a word.
  static constexpr std::string_view kPunctuation = ",;{}()@!=";

  // Both outlive the scanner.
  Scanner(std::string_view file_name, std::string_view text)
      : file_name_(file_name), text_(text), positions_(text) {}

  size_t position();  // Of what comes next.
  void go_to(size_t position) { at_ = position; }
  bool at_end() { return position() == text_.size(); }
  bool at_line_end();
  bool at_directive() { return at_end() || text_[at_] == '-' || text_[at_] == '@'; }
  bool next_is(char character) { return !at_end() && text_[at_] == character; }

  bool accept(char character);
  bool accept(std::string_view keyword);
  Status expect(char character);
  // Without its quotes, if it has any. Empty if punctuation or the end comes first.
  std::string_view word(std::string_view punctuation = kPunctuation);

  std::string describe(size_t position) const;
  Error error_at(size_t position, std::string_view message) const;
  Error expected(std::string_view what);

 private:
  std::string_view file_name_;
  std::string_view text_;
  config::TextPositions positions_;
  size_t at_ = 0;
};

}  // namespace dexmill::rules
