#include "formats/rules/scanner.h"

#include <algorithm>

namespace dexmill::rules {
namespace {

// Rules copied from a web page have no-break spaces, and joined files have byte order marks.
size_t blank_length(std::string_view text) {
  if (uint8_t(text[0]) <= ' ') return 1;
  if (text.starts_with("\xc2\xa0")) return 2;
  return text.starts_with("\xef\xbb\xbf") ? 3 : 0;
}

}  // namespace

size_t Scanner::position() {
  while (at_ < text_.size()) {
    if (text_[at_] == '#') {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    } else if (const size_t length = blank_length(text_.substr(at_))) {
      at_ += length;
    } else {
      break;
    }
  }
  return at_;
}

bool Scanner::at_line_end() {
  const size_t from = at_;
  return at_end() || text_.substr(from, at_ - from).find_first_of("\r\n") != std::string_view::npos;
}

bool Scanner::accept(char character) {
  if (!next_is(character)) return false;
  ++at_;
  return true;
}

bool Scanner::accept(std::string_view keyword) {
  const size_t start = position();
  if (text_.substr(start).starts_with(keyword) && word() == keyword) return true;
  at_ = start;
  return false;
}

Status Scanner::expect(char character) {
  if (accept(character)) return {};
  return expected(fmt::format("\"{}\"", character));
}

std::string_view Scanner::word(std::string_view punctuation) {
  const size_t start = position();
  if (next_is('"') || next_is('\'')) {
    const size_t end = text_.find_first_of(std::string{text_[start], '\r', '\n'}, start + 1);
    if (end != std::string_view::npos && text_[end] == text_[start]) {
      at_ = end + 1;
      return text_.substr(start + 1, end - start - 1);
    }
  }
  while (at_ < text_.size() && text_[at_] != '#' && blank_length(text_.substr(at_)) == 0 &&
         punctuation.find(text_[at_]) == std::string_view::npos) {
    ++at_;
  }
  return text_.substr(start, at_ - start);
}

std::string Scanner::describe(size_t position) const {
  return fmt::format("{}, {}", file_name_, positions_.describe(position));
}

Error Scanner::error_at(size_t position, std::string_view message) const {
  return Error::bad_input("{}: {}", describe(position), message);
}

Error Scanner::expected(std::string_view what) {
  const size_t start = position();
  if (at_end()) return error_at(start, fmt::format("expected {}, but the file ends", what));
  const std::string_view found = word();
  return error_at(start, fmt::format("expected {}, not \"{:.100}\"", what,
                                     found.empty() ? text_.substr(start, 1) : found));
}

}  // namespace dexmill::rules
