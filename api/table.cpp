#include "api/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/escapes.h"

namespace dexmill::api {
namespace {

size_t characters_in(const std::string& utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string Table::to_plain_text() const {
  std::vector<std::vector<std::string>> lines(1);
  for (const Column& column : columns) lines.front().push_back(column.title);
  lines.insert(lines.end(), rows.begin(), rows.end());
  std::vector<size_t> widths(columns.size());
  for (std::vector<std::string>& line : lines) {
    for (size_t index = 0; index < line.size(); ++index) {
      line[index] = printable(line[index]);
      widths.at(index) = std::max(widths.at(index), characters_in(line[index]));
    }
  }

  std::string text;
  for (const std::vector<std::string>& line : lines) {
    std::string padded;
    for (size_t index = 0; index < line.size(); ++index) {
      const std::string gap(widths[index] - characters_in(line[index]), ' ');
      padded += columns[index].align == Align::kRight ? gap + line[index] : line[index] + gap;
      padded += "  ";
    }
    text += padded.substr(0, padded.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string Table::to_markdown() const {
  std::string titles = "|";
  std::string rule = "|";
  for (const Column& column : columns) {
    titles += fmt::format(" {} |", column.title);
    rule += column.align == Align::kRight ? "--:|" : "---|";
  }
  std::string text = fmt::format("{}\n{}\n", titles, rule);
  for (const std::vector<std::string>& row : rows) {
    text += fmt::format("| {} |\n", fmt::join(row, " | "));
  }
  return text;
}

}  // namespace dexmill::api
