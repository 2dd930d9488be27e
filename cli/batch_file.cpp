#include "cli/batch_file.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>
#include <optional>

#include "cli/csv.h"

namespace dexmill::cli {
namespace {

namespace fs = std::filesystem;
using Cells = std::vector<std::string>;

constexpr std::array<std::string_view, 5> kNameColumns = {"app", "build", "commit", "branch",
                                                          "variant"};

struct Header {
  Cells columns;  // Spelled as in the API. A column without a name must stay empty.
  char separator = ',';
  std::string_view rest;  // The text from its line on.
};

std::string column_name(std::string cell) {
  cell.erase(0, cell.find_first_not_of('-'));
  std::ranges::replace_if(
      cell, [](char c) { return c == '-' || c == ' '; }, '_');
  return boost::to_lower_copy(cell);
}

Status check_columns(const Cells& columns) {
  Cells own = {"input", "r8_outputs"};
  own.insert(own.end(), kNameColumns.begin(), kNameColumns.end());
  for (const std::string& column : columns) {
    if (column.empty()) continue;
    const bool repeats = std::ranges::count(own, column) == 0 &&
                         TRY(api::find_job_option(column, own).within("in the header"))->repeats;
    if (!repeats && std::ranges::count(columns, column) > 1) {
      return Error::bad_input("the header has the column \"{}\" twice. Remove one.", column);
    }
  }
  return {};
}

// The line at the front of `text`, if it could be the header.
std::optional<Header> header_at(std::string_view text) {
  if (text.starts_with('#')) return std::nullopt;
  for (const char separator : {',', ';', '\t'}) {
    std::string_view line = text.substr(0, text.find('\n'));
    Result<Cells> cells = take_csv_row(line, separator);
    if (!cells) continue;
    std::ranges::transform(*cells, cells->begin(), column_name);
    if (std::ranges::count(*cells, "app") > 0) return Header{*std::move(cells), separator, text};
  }
  return std::nullopt;
}

void skip_line(std::string_view& text) {
  const size_t end = text.find('\n');
  text.remove_prefix(end == text.npos ? text.size() : end + 1);
}

// A title may hold the word "app" too, so a line of known columns goes before an earlier one.
Result<Header> find_header(std::string_view text) {
  std::optional<Header> faulty;
  for (; !text.empty(); skip_line(text)) {
    std::optional<Header> header = header_at(text);
    if (header && check_columns(header->columns)) return *std::move(header);
    if (!faulty) faulty = std::move(header);
  }
  if (faulty) return *std::move(faulty);
  return Error::bad_input(
      "no line is a header with the column \"app\". Save it as CSV, starting with a line such as "
      "app,input,build");
}

// Spreadsheets capitalize words, and write TRUE for true.
std::string option_text(const api::OptionSpec& option, const std::string& cell) {
  const std::string lower = boost::to_lower_copy(cell);
  if (option.value_name.empty()) return lower == "yes" ? "true" : lower == "no" ? "false" : lower;
  return option.name == "preset" || lower == "none" ? lower : cell;
}

Status add_cell(api::Submission& job, const std::string& column, const std::string& cell,
                const fs::path& folder) {
  if (std::ranges::count(kNameColumns, column) > 0) return api::set_field(job, column, cell);
  if (column == "input") {
    job.request.input.name = folder / cell;
  } else if (column == "r8_outputs") {
    job.request.r8_outputs = folder / cell;
  } else {
    const api::OptionSpec* option = TRY(api::find_job_option(column));
    std::string text = option_text(*option, cell);
    if (option->names_file(text)) {
      job.request.files[column].push_back({.name = folder / cell});
    } else {
      job.request.texts[column].push_back(std::move(text));
    }
  }
  return {};
}

// Nothing for a comment or a blank row.
Result<std::optional<BatchRow>> take_row(std::string_view& text, const Header& header,
                                         const fs::path& folder) {
  std::optional<BatchRow> row;
  if (text.starts_with('#')) {
    skip_line(text);
    return row;
  }
  const Cells cells = TRY(take_csv_row(text, header.separator));
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].empty()) continue;
    if (i >= header.columns.size() || header.columns[i].empty()) {
      return Error::bad_input(
          "cell {} ({:?}) is under no column of the header. Put quotes around a cell with a {:?}.",
          i + 1, cells[i], header.separator);
    }
    if (!row) row.emplace();
    TRY(add_cell(row->job, header.columns[i], cells[i], folder));
  }
  if (row && row->job.app.empty()) return Error::bad_input("the app has no name. Give it one.");
  return row;
}

}  // namespace

Result<std::vector<BatchRow>> parse_batch_file(std::string_view bytes, const fs::path& folder) {
  const std::string whole = normalized_text(bytes);
  const Header header = TRY(find_header(whole));
  std::string_view text = header.rest;
  const auto line = [&] { return 1 + std::count(whole.data(), text.data(), '\n'); };
  TRY(check_columns(header.columns).within(fmt::format("line {}", line())));
  skip_line(text);

  std::vector<BatchRow> rows;
  std::map<std::string, size_t> lines_by_app;
  while (!text.empty()) {
    const size_t start = line();
    std::optional<BatchRow> row =
        TRY(take_row(text, header, folder).within(fmt::format("line {}", start)));
    if (!row) continue;
    row->line = start;
    if (const auto [first, is_new] = lines_by_app.emplace(row->job.app, start); !is_new) {
      return Error::bad_input("line {}: the app \"{}\" is in line {} too. List it once.", start,
                              row->job.app, first->second);
    }
    rows.push_back(*std::move(row));
  }
  if (rows.empty()) return Error::bad_input("no app is listed under the header. Add a row.");
  return rows;
}

}  // namespace dexmill::cli
