#include <gmock/gmock.h>

#include <boost/algorithm/string/erase.hpp>

#include "tests/moved_code/optimized.h"

namespace dexmill::fixtures {
namespace {

using testing::HasSubstr;
using testing::Not;

// `run` calls `get` of another class, which calls `read` there. It has an overload.
constexpr char kApp[] = R"(
.class public La/a;
.super Ljava/lang/Object;
.source "Main.java"
.method public static run(La/b;)I
  .registers 2
  .line 10
  invoke-static {}, La/b;->effect()V
  .line 11
  invoke-virtual {p0}, La/b;->get()I
  move-result v0
  return v0
.end method
.method public static run()V
  .registers 0
  .line 90
  invoke-static {}, La/b;->effect()V
  return-void
.end method

.class public final La/b;
.super Ljava/lang/Object;
.source "Box.kt"
.field public value:I
.method public static native effect()V
.end method
.method public static native deep()V
.end method
.method public get()I
  .registers 2
  .line 20
  invoke-virtual {p0}, La/b;->read()I
  move-result v0
  return v0
.end method
.method public read()I
  .registers 2
  .line 30
  iget v0, p0, La/b;->value:I
  .line 31
  invoke-static {}, La/b;->deep()V
  return v0
.end method
)";
constexpr char kRun[] = "La/a;.run:(La/b;)I";

// As R8 would have written it, with inlined frames of its own.
constexpr std::string_view kMapping = R"(# {"id":"com.android.tools.r8.mapping","version":"2.2"}
shop.Main -> a.a:
# {"id":"sourceFile","fileName":"Main.java"}
    10:10:int start(shop.Box):100:100 -> run
    11:11:int shop.Gone.peek(shop.Box):7:7 -> run
    11:11:int start(shop.Box):101 -> run
    90:500:void stop():200:200 -> run
shop.Box -> a.b:
# {"id":"sourceFile","fileName":"Box.kt"}
    int size -> value
    void effect() -> effect
    void deep() -> deep
    20:20:int outer():41:41 -> get
    30:31:int inner():52:53 -> read
shop.Gone -> R8$$REMOVED$$CLASS$$0:
# {"id":"sourceFile","fileName":"Helpers.kt"}
)";

// In a closed world a method with one caller is inlined.
api::JobOptions closed(const Folder& folder) {
  return {.keep = {given(folder, "rules.pro", "-keep class * { static *; <fields>; }")},
          .closed_world = true};
}

class Lines : public testing::TestWithParam<std::tuple<uint32_t, bool>> {
 protected:
  Lines() { std::tie(options.min_sdk, options.renumber_lines) = GetParam(); }

  Folder folder;
  api::JobOptions options = closed(folder);
};

TEST_P(Lines, InlinedFramesComeBack) {
  Optimized app(kApp, options);
  EXPECT_EQ(app.retraced(app.frames_at(kRun, ".deep:")),
            "\tat a.b.read(Box.kt:31)\n\tat a.b.get(Box.kt:20)\n\tat a.a.run(Main.java:11)\n");
  EXPECT_EQ(app.retraced(app.frames_at(kRun, ".effect:")), "\tat a.a.run(Main.java:10)\n");
  EXPECT_EQ(app.retraced(app.frames_at("La/a;.run:()V", ".effect:")),
            "\tat a.a.run(Main.java:90)\n");
}

TEST_P(Lines, ACallerWithoutLinesKeepsItsCalleesFrames) {
  std::string text =
      boost::erase_all_copy(boost::erase_all_copy(std::string(kApp), ".line 10"), ".line 11");
  Optimized app(text, options);
  EXPECT_THAT(
      app.retraced(app.frames_at(kRun, ".deep:")),
      testing::StartsWith("\tat a.b.read(Box.kt:31)\n\tat a.b.get(Box.kt:20)\n\tat a.a.run("));
}

TEST_P(Lines, OneMappingServesForBothTools) {
  options.mapping = given(folder, "mapping.txt", kMapping);
  Optimized app(kApp, options);
  EXPECT_EQ(app.retraced(app.frames_at(kRun, ".effect:")), "\tat shop.Main.start(Main.java:100)\n");
  EXPECT_EQ(app.retraced(app.frames_at("La/a;.run:()V", ".effect:")),
            "\tat shop.Main.stop(Main.java:200)\n");
  EXPECT_EQ(app.retraced(app.frames_at(kRun, ".deep:")),
            "\tat shop.Box.inner(Box.kt:53)\n\tat shop.Box.outer(Box.kt:41)\n"
            "\tat shop.Gone.peek(Helpers.kt:7)\n\tat shop.Main.start(Main.java:101)\n");
  EXPECT_THAT(app.output.result.mapping, HasSubstr("int size -> value"));
}

TEST_P(Lines, ANullReceiverShowsNoFrameOfTheCallee) {
  options.mapping = given(folder, "mapping.txt", kMapping);
  Optimized app(kApp, options);
  EXPECT_EQ(app.retraced("java.lang.NullPointerException\n" + app.frames_at(kRun, ".value:")),
            "java.lang.NullPointerException\n\tat shop.Gone.peek(Helpers.kt:7)\n"
            "\tat shop.Main.start(Main.java:101)\n");
}

INSTANTIATE_TEST_SUITE_P(BySdkAndRenumbering, Lines,
                         testing::Combine(testing::Values(21, 26), testing::Bool()));

TEST(KeptLines, NewNumbersLieAboveAllThatTheNameHad) {
  const Folder folder;
  api::JobOptions options = closed(folder);
  Optimized plain(kApp, options);
  EXPECT_EQ(plain.frames_at(kRun, ".effect:"), "\tat a.a.run(SourceFile:10)\n");
  EXPECT_EQ(plain.frames_at(kRun, ".value:"), "\tat a.a.run(SourceFile:91)\n");
  EXPECT_EQ(plain.output.report().lines, "added");
  options.mapping = given(folder, "mapping.txt", kMapping);
  Optimized mapped(kApp, options);
  EXPECT_EQ(mapped.frames_at(kRun, ".value:"), "\tat a.a.run(SourceFile:501)\n");
}

// Addresses and lines happen to advance together here, but not within a line.
TEST(RenumberedLines, EveryCallOnALineKeepsIt) {
  Optimized app(R"(
.class public La/c;
.super Ljava/lang/Object;
.source "C.java"
.method public static run()V
  .registers 0
  .line 10
  invoke-static {}, La/x;->one()V
  invoke-static {}, La/x;->two()V
  .line 16
  invoke-static {}, La/x;->three()V
  invoke-static {}, La/x;->four()V
  return-void
.end method
)",
                {.min_sdk = 26, .renumber_lines = true});
  EXPECT_TRUE(app.loaded.find_method("La/c;.run:()V").code->debug.empty());
  EXPECT_EQ(app.retraced(app.frames_at("La/c;.run:()V", ".two:")), "\tat a.c.run(C.java:10)\n");
  EXPECT_EQ(app.retraced(app.frames_at("La/c;.run:()V", ".four:")), "\tat a.c.run(C.java:16)\n");
}

TEST(KeptLines, TheInputsMappingStandsIfNothingMoved) {
  const Folder folder;
  Optimized app(kApp, {.preset = api::Preset::kShrink, .mapping = given(folder, "m", kMapping)});
  EXPECT_EQ(app.output.result.mapping, kMapping);
  EXPECT_EQ(app.output.report().lines, "unchanged");
}

TEST(InputMapping, IsRefusedIfItWasCutShort) {
  const Folder folder;
  const std::string header = "# pg_map_hash: SHA-256 " + std::string(64, '0') + "\n";
  const auto run_with = [&](std::string_view text) {
    return try_job(assemble_smali(kApp),
                   {.options = {.mapping = given(folder, "m", header + std::string(text))}});
  };
  EXPECT_TRUE(run_with(kMapping).ok());
  const Result<Output> cut = run_with(kMapping.substr(0, kMapping.find("shop.Box -> ")));
  ASSERT_FALSE(cut.ok());
  EXPECT_THAT(cut.error().message, HasSubstr("does not list the class a.b"));
}

std::string retraced(std::string_view trace) {
  return must(mapping::retrace(must(mapping::Mapping::read(kMapping)), trace));
}

TEST(Retrace, ReadsJavasAndLogcatsSpellings) {
  EXPECT_EQ(retraced("Exception in thread \"main\" a.b: no\r\n\tat a.b.get(Unknown Source:20)\r\n"),
            "Exception in thread \"main\" shop.Box: no\r\n\tat shop.Box.outer(Box.kt:41)\r\n");
  const std::string tag = "01-02 03:04:05.678  123  123 E AndroidRuntime: ";
  EXPECT_EQ(retraced(tag + "Caused by: a.b\n" + tag + "\tat a.a.run(SourceFile:11)\n"),
            tag + "Caused by: shop.Box\n" + tag + "\tat shop.Gone.peek(Helpers.kt:7)\n" + tag +
                "\tat shop.Main.start(Main.java:101)\n");
}

TEST(Retrace, LeavesWhatItDoesNotKnowAndShowsWhatIsAmbiguous) {
  const std::string foreign = "note a.b\n\tat java.lang.Thread.run(Thread.java:1)\n\t... 3 more";
  EXPECT_EQ(retraced(foreign), foreign);
  const std::string either = retraced("\tat a.a.run(Unknown Source)\n");
  EXPECT_THAT(either, HasSubstr("at shop.Main.start(Main.java)\n\t<OR> at shop.Main.stop"));
  EXPECT_THAT(either, Not(HasSubstr("peek")));
}

}  // namespace
}  // namespace dexmill::fixtures
