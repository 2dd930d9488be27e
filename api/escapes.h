// Keeps a name that a user chose from meaning anything to the program that shows it.
#pragma once

#include <string>
#include <string_view>

namespace dexmill::api {

// For a terminal: UTF-8, with U+FFFD for each control character.
std::string printable(std::string_view text);

// By RFC 4180. What a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_field(std::string_view text);

// As code, in which Markdown's renderers find no markup, links or mentions. Safe in a table's cell.
std::string markdown_code(std::string_view text);

}  // namespace dexmill::api
