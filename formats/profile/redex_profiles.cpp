#include "formats/profile/redex_profiles.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <functional>
#include <span>

#include "formats/profile/text_lines.h"
#include "formats/profile/text_profile.h"
#include "support/number.h"

namespace dexmill::profile {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kShapeColumn = "profiled_srcblks_exprs";
constexpr std::string_view kClassEnding = ".class";
constexpr double kMostCalls = 1e19;

using Cells = std::vector<std::string_view>;

// No cell of these files holds a quote or a line break, though a spreadsheet may quote any.
void split(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  bool quoted = false;
  for (size_t start = 0, at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') quoted = !quoted;
    if (at < line.size() && (quoted || line[at] != separator)) continue;
    std::string_view cell = trimmed(line.substr(start, at - start));
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
      cell = trimmed(cell.substr(1, cell.size() - 2));
    }
    cells.push_back(cell);
    start = at + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

size_t column_of(const Cells& header, std::string_view name) {
  const auto found = std::ranges::find_if(header, [&](std::string_view cell) {
    return cell.size() == name.size() && boost::iequals(cell, name);
  });
  return found == header.end() ? kNowhere : size_t(found - header.begin());
}

// The separator with which the line has this cell, or 0.
char separator_around(std::string_view line, std::string_view cell) {
  Cells cells;
  for (const char separator : {',', ';', '\t', '|'}) {
    split(line, separator, cells);
    if (column_of(cells, cell) != kNowhere) return separator;
  }
  return 0;
}

// The rows of a table with a `name` column, each with the interaction that is named above its
// header or in its own cell. Several tables may follow each other.
class Table {
 public:
  // `columns` are wanted besides `name`. The first `required` of them must be there.
  Table(std::string_view text, std::span<const std::string_view> columns, size_t required)
      : lines_(text), names_(columns), required_(required) {
    for (TextLines lines(text); separator_ == 0 && lines.next();) {
      separator_ = separator_around(lines.untrimmed(), "name");
    }
  }

  Status for_each_row(const std::function<Status(std::string name)>& take) {
    if (separator_ == 0) {
      return Error::bad_input("it has no header line with the columns name and {}", names_[0]);
    }
    while (lines_.next()) {
      split(lines_.untrimmed(), separator_, cells_);
      if (cells_.empty()) continue;
      if (column_of(cells_, "name") != kNowhere) {
        TRY(read_header().within(lines_.place()));
      } else if (names_interaction_) {
        interaction_ = cells_[0];
        names_interaction_ = false;
      } else if (column_of(cells_, "interaction") == 0) {
        names_interaction_ = true;
      } else if (width_ != 0) {
        TRY(read_row(take).within(lines_.place()));
      }
    }
    return {};
  }

  std::string_view cell(size_t wanted) const { return at(columns_[wanted]); }
  std::string_view interaction() const {
    return at(interaction_column_).empty() ? interaction_ : at(interaction_column_);
  }

 private:
  std::string_view at(size_t column) const {
    return column < cells_.size() ? cells_[column] : std::string_view();
  }

  Status read_header() {
    width_ = cells_.size();
    names_interaction_ = false;
    name_column_ = column_of(cells_, "name");
    interaction_column_ = column_of(cells_, "interaction");
    columns_.clear();
    for (const std::string_view name : names_) {
      columns_.push_back(column_of(cells_, name));
      if (columns_.back() == kNowhere && columns_.size() <= required_) {
        return Error::bad_input("the header has no column \"{}\"", name);
      }
    }
    return {};
  }

  Status read_row(const std::function<Status(std::string name)>& take) const {
    if (cells_.size() > width_) {
      return Error::bad_input(
          "it has {} cells, and the header {}. Write numbers as 1234.5, and quote a cell that "
          "holds the separator.",
          cells_.size(), width_);
    }
    std::string name = method_spelling(at(name_column_));
    if (name.empty()) {
      return Error::bad_input("\"{}\" is not a method such as Lcom/example/A;.name:(I)V",
                              at(name_column_));
    }
    return take(std::move(name));
  }

  TextLines lines_;
  std::span<const std::string_view> names_;
  size_t required_;
  char separator_ = 0;
  Cells cells_;
  size_t width_ = 0;  // Zero above the first header, where a title may be.
  size_t name_column_ = kNowhere;
  size_t interaction_column_ = kNowhere;
  std::vector<size_t> columns_;
  std::string_view interaction_;
  bool names_interaction_ = false;  // The next line does.
};

Status read_values(std::string_view text, BlockToken& token) {
  if (text == "x") return {};
  const size_t colon = text.find(':');
  if (colon == kNowhere) return Error::bad_input("\"{}\" is neither hits:appear100 nor x", text);
  token.is_known = true;
  token.hits = float(TRY(parse_number(text.substr(0, colon), 0.0, kMostCalls)));
  token.appear100 = float(TRY(parse_number(text.substr(colon + 1), 0.0, kMostCalls)));
  return {};
}

Result<std::vector<BlockToken>> read_shape(std::string_view text) {
  std::vector<BlockToken> shape;
  int64_t depth = 0;
  while (!(text = trimmed(text)).empty()) {
    BlockToken token{text[0]};
    text = trimmed(text.substr(1));
    if (std::string_view("()gbt").find(token.sign) == kNowhere) {
      return Error::bad_input("a block has \"{}\" where (, ), g, b or t should be", token.sign);
    }
    depth += int(token.sign == '(') - int(token.sign == ')');
    if (token.sign == '(') {
      const std::string_view values = text.substr(0, text.find_first_of("() \t"));
      TRY(read_values(values, token));
      text.remove_prefix(values.size());
    }
    shape.push_back(token);
  }
  if (depth != 0 || shape.empty()) return Error::bad_input("its brackets do not pair up");
  return shape;
}

bool is_marker(std::string_view name) {
  constexpr std::array<std::string_view, 5> kMarkers = {
      "DexEndMarker", "ScrollSet", "BackgroundSet", "ColdStart20PctEnd", "ColdStart1PctEnd"};
  return name.find('/') == kNowhere &&
         std::ranges::any_of(kMarkers, [&](auto marker) { return name.starts_with(marker); });
}

}  // namespace

TextKind kind_of_text(std::string_view text) {
  constexpr int kLinesToSee = 20;
  TextLines lines(text);
  for (int seen = 0; seen < kLinesToSee && lines.next(); ++seen) {
    const std::string_view line = lines.line();
    if (separator_around(line, kShapeColumn) != 0) return TextKind::kBlockCsv;
    if (separator_around(line, "name") != 0) return TextKind::kMethodCsv;
    if (line.ends_with(kClassEnding)) return TextKind::kClassList;
    if (line.find(";.") == kNowhere || line.find("->") != kNowhere) continue;
    return line.find(',') == kNowhere ? TextKind::kCallCounts : TextKind::kMethodCsv;
  }
  return TextKind::kArtRules;
}

Result<std::vector<MethodRow>> read_method_csv(std::string_view text) {
  static constexpr std::array<std::string_view, 3> kColumns = {"appear100", "avg_call",
                                                               "avg_rank100"};
  std::vector<MethodRow> rows;
  Table table(text, kColumns, 2);
  const auto number = [&](size_t column) {
    return parse_number(table.cell(column), 0.0, kMostCalls).within(kColumns[column]);
  };
  TRY(table.for_each_row([&](std::string name) -> Status {
    MethodRow& row = rows.emplace_back(MethodRow{std::move(name), table.interaction()});
    row.appear100 = float(TRY(number(0)));
    row.calls = TRY(number(1));
    if (!table.cell(2).empty()) row.rank100 = float(TRY(number(2)));
    return {};
  }));
  return rows;
}

Result<std::vector<MethodRow>> read_call_counts(std::string_view text) {
  std::vector<MethodRow> rows;
  for (TextLines lines(text); lines.next();) {
    const std::string_view line = lines.line();
    const size_t gap = line.find_last_of(" \t");
    std::string name = method_spelling(trimmed(line.substr(0, gap)));
    if (gap == kNowhere || name.empty()) {
      return lines.is_not("a method and its count, such as Lcom/example/A;.name:(I)V 12");
    }
    const double calls =
        TRY(parse_number(line.substr(gap + 1), 0.0, kMostCalls).within(lines.place()));
    rows.push_back({.name = std::move(name), .calls = calls, .appear100 = calls > 0 ? 100.F : 0});
  }
  return rows;
}

Result<std::vector<BlockRow>> read_block_csv(std::string_view text) {
  std::vector<BlockRow> rows;
  Table table(text, {&kShapeColumn, 1}, 1);
  TRY(table.for_each_row([&](std::string name) -> Status {
    std::vector<BlockToken> shape = TRY(read_shape(table.cell(0)));
    rows.push_back({std::move(name), table.interaction(), std::move(shape)});
    return {};
  }));
  return rows;
}

Result<std::vector<std::string>> read_class_list(std::string_view text) {
  std::vector<std::string> classes;
  for (TextLines lines(text); lines.next();) {
    for (std::string_view rest = lines.line(); !rest.empty();) {
      std::string_view name = rest.substr(0, rest.find_first_of(" \t"));
      rest = trimmed(rest.substr(name.size()));
      if (!name.ends_with(kClassEnding)) return lines.is_not("a class such as com/example/A.class");
      name.remove_suffix(kClassEnding.size());
      if (!is_marker(name)) classes.push_back(fmt::format("L{};", name));
    }
  }
  return classes;
}

}  // namespace dexmill::profile
