// Batch files as people save them.
#include "cli/batch_file.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace dexmill::cli {
namespace {

// One line for each row, or the error.
std::string parsed(std::string_view bytes) {
  const Result<std::vector<BatchRow>> rows = parse_batch_file(bytes, "ci");
  if (!rows) return rows.error().message;
  std::string text;
  for (const BatchRow& row : *rows) {
    const api::JobRequest& request = row.job.request;
    text += fmt::format("{}|{}|{}", row.job.app, request.input.name, row.job.labels.branch);
    for (const auto& [name, values] : request.texts) {
      text += fmt::format("|{}={}", name, fmt::join(values, "+"));
    }
    for (const auto& [name, files] : request.files) {
      for (const api::FileRef& file : files) text += fmt::format("|{}@{}", name, file.name);
    }
    text += '\n';
  }
  return text;
}

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(BatchFile, EveryWayOfSavingItGivesTheSameRows) {
  const std::u16string wide =
      u"\uFEFFapp\tinput\tclosed_world\r\nShöp\ta.apk\tTRUE\r\nmail\t\t\r\n";
  for (const std::string& file : std::vector<std::string>{
           "app,input,closed_world\nShöp,a.apk,true\nmail,,\n",
           "app,input,closed_world\r\nShöp,a.apk,true\r\nmail",
           "app,input,closed_world\rShöp,a.apk,yes\rmail\r",
           "\uFEFF\"App\",INPUT,\"Closed World\"\n\"Shöp\",\"a.apk\",\"TRUE\"\n\"mail\"\n",
           "\n\napp , input , --closed-world\n\n Shöp , \"a.apk\" , True \n,,\n \t\nmail\n\n",
           "sep=;\nApp;Input;closed-world;\nShöp;a.apk;true;\n;;;\nmail;;;\n",
           "Nightly \"run\", app, by app\n,,,\n,input,app,closed_world\n,a.apk,Shöp,true\n,,mail\n",
           "# app,input\napp,input,closed_world\n# \"old,b.apk\nShöp,a.apk,true\nmail\n",
           as_utf16(wide, false), as_utf16(wide, true)}) {
    EXPECT_EQ(parsed(file), "Shöp|ci/a.apk||closed_world=true\nmail||\n") << file;
  }
}

TEST(BatchFile, CellsKeepTheirTextAndListsRepeatTheirColumn) {
  EXPECT_EQ(parsed("app,branch,input,lib,lib,mapping,preset,exclude\n"
                   "\"#1, \"\"a\"\"; <b>\",=Fix,/abs.apk,a.jar,B.jar,None,Shrink,LA;*\n"),
            "#1, \"a\"; <b>|/abs.apk|=Fix|exclude=LA;*|mapping=none|preset=shrink"
            "|lib@ci/a.jar|lib@ci/B.jar\n");
}

TEST(BatchFile, AMistakeGivesItsLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"", "no line is a header"},
      {"shop,a.apk\n", "no line is a header"},
      {"PK\x03\x04", "Save it as CSV"},
      {"app,input\n\n", "no app is listed"},
      {"Title\napp,inptu\na,b\n", "line 2: in the header: .*Did you mean \"input\""},
      {"app,input,Input\na,b,c\n", "line 1: .*\"input\" twice"},
      {"app,input\r\n\r\na,b,c\r\n", "line 3: cell 3 .* is under no column"},
      {"app,input\na,b\nc,\"d\ne,f\n", "line 3: a quote is opened and never closed"},
      {"app,input\na,\"b\nc\"\n\"d\"e,f\n", "line 4: text follows a closing quote"},
      {"app,input\n,a.apk\n", "line 2: the app has no name"},
      {"app,input\na,b\n\na,c\n", "line 4: the app \"a\" is in line 2 too"},
      {"app,input\nSh\xF6p,b\n", "line 2: app .*not UTF-8"}};
  for (const auto& [file, message] : mistakes) {
    EXPECT_THAT(parsed(file), testing::ContainsRegex(message));
  }
}

}  // namespace
}  // namespace dexmill::cli
