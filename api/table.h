// Rows of text, laid out for a terminal or as Markdown.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace dexmill::api {

struct Table {
  enum class Align : uint8_t { kLeft, kRight };
  struct Column {
    std::string title;
    Align align = Align::kLeft;
  };

  // With control characters replaced.
  std::string to_plain_text() const;
  // Cells are taken to be Markdown already.
  std::string to_markdown() const;

  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

}  // namespace dexmill::api
