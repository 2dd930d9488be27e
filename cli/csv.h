// CSV as spreadsheets and editors save it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/result.h"

namespace dexmill::cli {

// As UTF-8 with "\n" for every line end. It knows UTF-16 by its byte-order mark.
std::string normalized_text(std::string_view bytes);

// Takes one row, and its line end, from the front of normalized text. Blanks around a cell are
// dropped. A cell in quotes may hold separators, line ends and doubled quotes.
Result<std::vector<std::string>> take_csv_row(std::string_view& text, char separator);

}  // namespace dexmill::cli
