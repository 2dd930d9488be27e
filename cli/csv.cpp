#include "cli/csv.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/encoding_utf.hpp>

namespace dexmill::cli {
namespace {

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (; bytes.size() >= 2; bytes.remove_prefix(2)) {
    const auto high = static_cast<uint8_t>(bytes[big_endian ? 0 : 1]);
    const auto low = static_cast<uint8_t>(bytes[big_endian ? 1 : 0]);
    units += static_cast<char16_t>(high << 8 | low);
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

void skip_blanks(std::string_view& text, char separator) {
  const std::string_view blanks = separator == '\t' ? " " : " \t";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
}

// `text` starts with the opening quote.
Result<std::string> take_quoted(std::string_view& text) {
  std::string cell;
  while (true) {
    const size_t quote = text.find('"', 1);
    if (quote == text.npos) return Error::bad_input("a quote is opened and never closed.");
    cell += text.substr(1, quote - 1);
    text.remove_prefix(quote + 1);
    if (!text.starts_with('"')) return cell;
    cell += '"';
  }
}

// Leaves the separator or line end that follows it.
Result<std::string> take_cell(std::string_view& text, char separator) {
  const std::string ends = {separator, '\n'};
  skip_blanks(text, separator);
  if (!text.starts_with('"')) {
    const std::string_view cell = text.substr(0, text.find_first_of(ends));
    text.remove_prefix(cell.size());
    return std::string(cell);
  }
  std::string cell = TRY(take_quoted(text));
  skip_blanks(text, separator);
  if (text.empty() || text.find_first_of(ends) == 0) return cell;
  return Error::bad_input("text follows a closing quote. Inside quotes, write a quote twice.");
}

}  // namespace

std::string normalized_text(std::string_view bytes) {
  const bool big_endian = bytes.starts_with("\xFE\xFF");
  std::string text = big_endian || bytes.starts_with("\xFF\xFE") ? from_utf16(bytes, big_endian)
                                                                 : std::string(bytes);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

Result<std::vector<std::string>> take_csv_row(std::string_view& text, char separator) {
  std::vector<std::string> cells;
  for (bool more = true; more;) {
    cells.push_back(boost::trim_copy(TRY(take_cell(text, separator))));
    more = text.starts_with(separator);
    if (!text.empty()) text.remove_prefix(1);
  }
  return cells;
}

}  // namespace dexmill::cli
