#include "formats/config/forest.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "formats/config/text_position.h"
#include "support/suggest.h"

namespace dexmill::config {
namespace {

struct Token {
  enum Kind : uint8_t { kOpen, kClose, kAtom, kEnd, kInvalid };

  Kind kind = kEnd;
  size_t offset = 0;
  std::string_view text;
};

bool is_atom_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') ||
         std::string_view("_-/:.").find(letter) != std::string_view::npos;
}

}  // namespace

// It does not recurse, so a tree may be of any depth.
class ForestParser {
 public:
  ForestParser(std::string_view text, std::span<const std::string_view> features)
      : text_(text), features_(features.begin(), features.end()) {}

  Result<Forest> parse() {
    at_ = TRY(find_last_expression());
    if (at_ == text_.size()) return Forest();
    TRY(expect(Token::kOpen, "(forest"));
    if (const Token word = next(); word.text != "forest") return wanted(word, "\"forest\"");
    do {
      forest_.roots_.push_back(uint32_t(forest_.nodes_.size()));
      TRY(read_tree());
    } while (peek().kind != Token::kClose);
    return std::move(forest_);
  }

 private:
  Token next() {
    while ((at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size())) < text_.size() &&
           text_[at_] == ';') {
      at_ = text_.find_first_of("\r\n", at_);
    }
    const size_t start = at_;
    if (start == text_.size()) return {Token::kEnd, start};
    const char first = text_[at_++];
    if (first == '(' || first == ')') return {first == '(' ? Token::kOpen : Token::kClose, start};
    if (first == '"') {
      const size_t end = text_.find('"', at_);
      if (end == std::string_view::npos) return {Token::kInvalid, start};
      at_ = end + 1;
      return {Token::kAtom, start, text_.substr(start + 1, end - start - 1)};
    }
    if (!is_atom_letter(first)) return {Token::kInvalid, start};
    while (at_ < text_.size() && is_atom_letter(text_[at_])) ++at_;
    return {Token::kAtom, start, text_.substr(start, at_ - start)};
  }

  Token peek() {
    const Token token = next();
    at_ = token.offset;
    return token;
  }

  Error fault(const Token& token, std::string_view message) const {
    return Error::bad_input("{}: {}", TextPositions(text_).describe(token.offset), message);
  }
  Error wanted(const Token& token, std::string_view what) const {
    return fault(token, fmt::format("expected {}", what));
  }

  Status expect(Token::Kind kind, std::string_view what) {
    const Token token = next();
    if (token.kind != kind) return wanted(token, what);
    return {};
  }

  // Checks the syntax of all. Gives the text's size if there is none.
  Result<size_t> find_last_expression() {
    size_t last = text_.size();
    size_t depth = 0;
    for (Token token = next(); token.kind != Token::kEnd; token = next()) {
      if (token.kind == Token::kInvalid) {
        return fault(token, "unexpected character. Put a number such as 1e+06 in double quotes.");
      }
      if (depth == 0) last = token.offset;
      if (token.kind == Token::kOpen) ++depth;
      if (token.kind == Token::kClose && depth-- == 0) return fault(token, "this ) closes nothing");
    }
    if (depth != 0) return fault({.offset = last}, "this ( is never closed");
    return last;
  }

  template <class Number>
  Result<Number> number(std::string_view what) {
    const Token token = next();
    const char* end = token.text.data() + token.text.size();
    Number value{};
    const auto [stop, error] = std::from_chars(token.text.data(), end, value);
    if (error != std::errc() || stop != end || !std::isfinite(value)) return wanted(token, what);
    return value;
  }

  Status read_tree() {
    std::vector<uint32_t> open_tests;
    while (true) {
      TRY(expect(Token::kOpen, "(feat, (accf or (acc"));
      const Token word = next();
      if (word.text == "feat") {
        open_tests.push_back(uint32_t(forest_.nodes_.size()));
        TRY(read_test());
        continue;
      }
      TRY(read_leaf(word));
      for (; !open_tests.empty() && forest_.nodes_[open_tests.back()].second != 0;
           open_tests.pop_back()) {
        TRY(expect(Token::kClose, ") after a test's two branches"));
      }
      if (open_tests.empty()) return {};
      forest_.nodes_[open_tests.back()].second = uint32_t(forest_.nodes_.size());
    }
  }

  Status read_test() {
    const Token name = next();
    const auto feature = std::ranges::find(features_, name.text);
    if (feature == features_.end()) {
      return fault(name,
                   fmt::format("there is no feature \"{}\".{} The features are {}.", name.text,
                               did_you_mean(name.text, features_), fmt::join(features_, ", ")));
    }
    const Token place = peek();
    const float threshold = TRY(number<float>("a threshold"));
    if (threshold < 0) return fault(place, "a threshold cannot be negative");
    forest_.nodes_.push_back({threshold, uint32_t(feature - features_.begin())});
    return {};
  }

  Status read_leaf(const Token& word) {
    float vote = 0;
    if (word.text == "accf") {
      vote = TRY(number<float>("a number"));
    } else if (word.text == "acc") {
      const uint64_t accepted = TRY(number<uint64_t>("a count"));
      const uint64_t refused = TRY(number<uint64_t>("a count"));
      if (accepted == 0 && refused == 0) return fault(word, "a leaf's counts cannot both be 0");
      vote = accepted >= refused ? 1 : 0;
    } else {
      return wanted(word, "feat, accf or acc");
    }
    forest_.nodes_.push_back({vote});
    return expect(Token::kClose, ") at the end of a leaf");
  }

  std::string_view text_;
  std::vector<std::string> features_;
  size_t at_ = 0;
  Forest forest_;
};

Result<Forest> Forest::parse(std::string_view text, std::span<const std::string_view> features) {
  return ForestParser(TRY(plain_text(text)), features).parse();
}

float Forest::sum_of_votes(std::span<const float> values) const {
  float sum = 0;
  for (uint32_t at : roots_) {
    while (nodes_[at].second != 0) {
      at = values[nodes_[at].feature] <= nodes_[at].number ? at + 1 : nodes_[at].second;
    }
    sum += nodes_[at].number;
  }
  return sum;
}

}  // namespace dexmill::config
