#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "tests/moved_code/optimized.h"

namespace dexmill::fixtures {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

constexpr int kCopies = 24;

// `#` is the number of the copy. `RUN` stands for calls that make any sequence worth outlining.
struct Case {
  std::string name;
  std::string marker;  // Part of the name of the member whose use may or may not move.
  bool moves = false;
  std::string body;
};

const std::vector<Case>& cases() {
  static const std::vector<Case> all = {
      {"plain", ".b_", true, "RUN"},
      {"constants", ".take:", true,
       "const/16 v0, 10#\n invoke-virtual {p1, v0}, Lp/Sink;->take(I)V\n RUN"},
      {"result", ".count:", true,
       "RUN\n iget v0, p1, Lp/Sink;->count:I\n add-int/lit8 v0, v0, 3\n add-int/lit8 v0, v0, #\n"
       "invoke-virtual {p1, v0}, Lp/Sink;->take(I)V"},
      {"branch", ".take:", true,
       "RUN\n iget v0, p1, Lp/Sink;->count:I\n if-eqz v0, :skip\n"
       "invoke-virtual {p1, v0}, Lp/Sink;->take(I)V\n :skip"},
      {"in_package", ".hidden:", true, "invoke-virtual {p1}, Lp/Sink;->hidden()V\n RUN"},
      {"private_field", ".own:", false,
       "RUN\n iget v0, p0, Lp/A;->own:I\n invoke-virtual {p1, v0}, Lp/Sink;->take(I)V\n RUN"},
      {"super_call", ".hashCode:", false,
       "RUN\n invoke-super {p0}, Ljava/lang/Object;->hashCode()I\n RUN"},
      {"unknown_api", ".fresh:", false,
       "RUN\n invoke-static {}, Landroid/os/Fresh;->fresh()V\n RUN"},
      {"caller_sensitive", ".forName:", false,
       "RUN\n const-string v0, \"x\"\n"
       "invoke-static {v0}, Ljava/lang/Class;->forName(Ljava/lang/String;)Ljava/lang/Class;\n RUN"},
      {"reads_stack", ".b_", false,
       "RUN\n const/4 v0, 0\n if-nez p1, :skip\n"
       "invoke-virtual {v0}, Ljava/lang/Thread;->getStackTrace()[Ljava/lang/StackTraceElement;\n"
       ":skip"},
      {"loop", ".b_", false, ":again\n RUN\n iget v0, p1, Lp/Sink;->count:I\n if-nez v0, :again"},
      {"same_handler", ".b_", true,
       ":from\n RUN\n :to\n .catch Ljava/lang/Error; {:from .. :to} :caught\n return-void\n"
       ":caught\n const/4 v0, 1\n invoke-virtual {p1, v0}, Lp/Sink;->take(I)V"},
      // The handler must see how far the sequence got.
      {"seen_by_handler", ".count:", false,
       "const/4 v0, 0\n :from\n iget v0, p1, Lp/Sink;->count:I\n RUN\n :to\n"
       ".catch Ljava/lang/Error; {:from .. :to} :caught\n return-void\n"
       ":caught\n invoke-virtual {p1, v0}, Lp/Sink;->take(I)V"},
  };
  return all;
}

std::string app() {
  std::string text = R"(
.class public Lp/Sink;
.super Ljava/lang/Object;
.field public count:I
.method public native take(I)V
.end method
.method native hidden()V
.end method
)";
  for (const Case& each : cases()) {
    text += fmt::format(
        ".method public native a_{0}()V\n.end method\n"
        ".method public native b_{0}()V\n.end method\n",
        each.name);
  }
  text += R"(
.class public Lp/A;
.super Ljava/lang/Object;
.source "A.java"
.field private own:I
)";
  int line = 0;
  for (const Case& each : cases()) {
    for (int copy = 0; copy < kCopies; ++copy) {
      std::string body = boost::replace_all_copy(each.body, "#", std::to_string(copy));
      std::string run;
      for (const char* name : {"a", "a", "b", "a", "a", "a"}) {
        run += fmt::format(".line {}\n invoke-virtual {{p1}}, Lp/Sink;->{}_{}()V\n", ++line, name,
                           each.name);
      }
      boost::replace_all(body, "RUN", run);
      text += fmt::format(
          ".method public {}{}(Lp/Sink;)V\n.registers 4\n.line 1\n{}\nreturn-void\n.end method\n",
          each.name, copy, body);
    }
  }
  return text;
}

std::string method(const std::string& name, int copy = 1) {
  return fmt::format("Lp/A;.{}{}:(Lp/Sink;)V", name, copy);
}

class Outlining : public testing::TestWithParam<std::tuple<uint32_t, bool>> {
 protected:
  Optimized optimized{
      app(), {.min_sdk = std::get<0>(GetParam()), .renumber_lines = std::get<1>(GetParam())}};
};

TEST_P(Outlining, MovesOnlyWhatMay) {
  EXPECT_THAT(optimized.output.report().passed_through, IsEmpty());
  EXPECT_EQ(optimized.output.report().passes.at("outline").at("outlines_refused"), 0);
  for (const Case& each : cases()) {
    const std::string frames = optimized.frames_at(method(each.name), each.marker);
    ASSERT_NE(frames, "") << each.name;
    EXPECT_EQ(frames.find("Outline$") != std::string::npos, each.moves) << each.name;
  }
}

TEST_P(Outlining, EachCallerRetracesToItsOwnLine) {
  for (int copy = 0; copy < kCopies; ++copy) {
    const std::string frames = optimized.frames_at(method("plain", copy), ".b_");
    EXPECT_THAT(frames, HasSubstr("Outline$"));
    EXPECT_EQ(optimized.retraced(frames),
              fmt::format("\tat p.A.plain{}(A.java:{})\n", copy, 6 * copy + 3));
  }
}

INSTANTIATE_TEST_SUITE_P(BySdkAndRenumbering, Outlining,
                         testing::Combine(testing::Values(21, 26), testing::Bool()));

TEST(Outliner, GivesTheSameBytesOnAnyNumberOfThreads) {
  const Buffer input = assemble_smali(app());
  scheduler::Engine many(4, nullptr);
  const Output alone = must(try_job(input));
  const Output together = must(try_job(many, input));
  EXPECT_GT(alone.report().passes.at("outline").at("bytes_saved"), 0);
  EXPECT_EQ(alone.bytes, together.bytes);
  EXPECT_EQ(alone.result.mapping, together.result.mapping);
}

}  // namespace
}  // namespace dexmill::fixtures
