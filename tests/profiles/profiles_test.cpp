// Reading profiles, and keeping them true.
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "formats/package/zip.h"
#include "tests/fixtures/packages.h"
#include "tests/profiles/profiled_app.h"

namespace dexmill::fixtures {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

uint64_t matched(const std::string& profile) {
  return must(ProfiledJob{{profile}}.run()).report().profiles.at(0).matched;
}

TEST(Profiles, AreReadAsPeopleSaveThem) {
  for (const std::string& clean :
       {method_csv({{"top", 1}, {"absent", 1}}), std::string("HLp/A;->top(I)V\nLp/Absent;\n"),
        block_csv("top", "(1:1(1:1))"), std::string("p/A.class\np/Absent.class\n")}) {
    EXPECT_EQ(matched(clean), 1) << clean;
    EXPECT_EQ(matched("\xef\xbb\xbf" + boost::replace_all_copy(clean, "\n", "\r\n\r\n")), 1)
        << clean;
  }
}

TEST(Profiles, WildcardsNameManyMethods) {
  const Output output = must(ProfiledJob{{"HPLp/**->c2?(**)**\nSLp/A;->c*(I)V\n"}}.run());
  EXPECT_THAT(output.result.profile,
              AllOf(HasSubstr("HSPLp/A;->c20(I)V"), HasSubstr("\nSLp/A;->c240(I)V"),
                    Not(HasSubstr("loop"))));
}

TEST(Profiles, OneThatMatchesNothingFailsTheJobWithTheLikelyCause) {
  const Result<Output> output = ProfiledJob{{"HLshop/Cart;->total()I\n"}}.run();
  ASSERT_FALSE(output.ok());
  EXPECT_THAT(output.error().message, AllOf(HasSubstr("profile0"), HasSubstr("--mapping")));
}

// `start` inlines `tiny`, drops a parameter of `retyped`, and shares an outline with cold methods.
std::string app_whose_code_moves() {
  std::string shared;
  for (int call = 0; call < 12; ++call) shared += "invoke-static {}, Lp/Native;->effect()V\n";
  std::string text = R"(
.class public Lp/Native;
.super Ljava/lang/Object;
.method public static native effect()V
.end method
.class public Lp/A;
.super Ljava/lang/Object;
.field public static n:I
.method public static tiny(I)V
  .registers 1
  sput p0, Lp/A;->n:I
  return-void
.end method
.method public static retyped(IJ)V
  .registers 3
  :again
  sput p0, Lp/A;->n:I
  invoke-static {}, Lp/Native;->effect()V
  invoke-static {}, Lp/Native;->effect()V
  invoke-static {}, Lp/Native;->effect()V
  sget p0, Lp/A;->n:I
  if-nez p0, :again
  return-void
.end method
.method public static start(IJ)V
  .registers 3
  invoke-static {p0}, Lp/A;->tiny(I)V
  invoke-static {p0, p1, p2}, Lp/A;->retyped(IJ)V
  return-void
.end method
.method public static startAgain(IJ)V
  .registers 3
  RETYPED
  return-void
.end method
)";
  std::string calls;
  for (int call = 0; call < 12; ++call) {
    calls +=
        fmt::format("const-wide p1, {}\ninvoke-static {{p0, p1, p2}}, Lp/A;->retyped(IJ)V\n", call);
  }
  boost::replace_all(text, "RETYPED", calls);
  for (int copy = 0; copy < 8; ++copy) {
    text +=
        fmt::format(".method public static start{}()V\n.registers 0\n{}return-void\n.end method\n",
                    copy, shared);
  }
  return text;
}

TEST(Profiles, HotCodeIsInAHotMethodWhereverItMoved) {
  const Folder folder;
  ProfiledJob job{
      {"HLp/A;->tiny(I)V\nHSLp/A;->retyped(IJ)V\nHPLp/A;->start3()V\nSLp/A;->start4()V\n"}};
  job.job = {.config = given(folder, "config", R"({"outline": {"use_method_profiles": false}})"),
             .keep = {given(folder, "rules", "-keep class * { *** start*(...); <fields>; }")},
             .closed_world = true,
             .no_mapping = true,
             .renumber_lines = true};
  const Output output = must(job.run(assemble_smali(app_whose_code_moves())));
  EXPECT_THAT(output.result.profile,
              AllOf(HasSubstr("HLp/A;->start(IJ)V"), Not(HasSubstr("tiny")),
                    HasSubstr("HSLp/A;->retyped(I)V"), Not(HasSubstr("startAgain")),
                    ContainsRegex(R"(HSPLp/Outline\$[0-9a-f$]+;->a\(\)V)"),
                    ContainsRegex("(^|\n)Lp/Outline\\$[0-9a-f$]+;\n")));
}

// `Box.get` reads a private field, and a subclass overrides it.
TEST(Profiles, AHotCallIsGuardedAndOpensOnlyWhatItNeedsToItsPackage) {
  const Buffer input = assemble_smali(R"(
.class public Lp/Box;
.super Ljava/lang/Object;
.field private hot:I
.field private cold:I
.method public get()I
  .registers 2
  iget v0, p0, Lp/Box;->hot:I
  return v0
.end method
.method public keptSwap(I)I
  .registers 3
  iget v0, p0, Lp/Box;->cold:I
  iput p1, p0, Lp/Box;->cold:I
  iput p1, p0, Lp/Box;->hot:I
  return v0
.end method
.class public Lp/Other;
.super Lp/Box;
.method public get()I
  .registers 2
  const/4 v0, 7
  return v0
.end method
.class public Lp/Main;
.super Ljava/lang/Object;
.method public static keptRun(Lp/Box;)I
  .registers 2
  invoke-virtual {p0}, Lp/Box;->get()I
  move-result v0
  return v0
.end method
)");
  const Folder folder;
  const auto flags_with = [&](std::vector<std::string> profiles, int64_t guards) {
    ProfiledJob job{std::move(profiles)};
    job.job = {.keep = {given(folder, "rules", "-keep class * { *** kept*(...); }")},
               .closed_world = true,
               .no_mapping = true,
               .speed_budget = 50};
    Output output = must(job.run(input));
    EXPECT_EQ(output.result.report.passes["inline"]["guards_added"], guards);
    LoadedProgram loaded = load_dex({output.bytes});
    std::map<std::string, uint32_t> flags;
    for (const dex::Field& field : loaded.find_class("Lp/Box;").fields) {
      flags[loaded.program.symbols.spell(field.id)] = field.flags;
    }
    return std::pair(flags.at("Lp/Box;.hot:I"), flags.at("Lp/Box;.cold:I"));
  };
  using Flags = std::pair<uint32_t, uint32_t>;
  EXPECT_EQ(flags_with({}, 0), Flags(dex::kAccPrivate, dex::kAccPrivate));
  EXPECT_EQ(flags_with({"Lp/Box;.get:()I 900\nLp/Main;.keptRun:(Lp/Box;)I 900\n"}, 1),
            Flags(0, dex::kAccPrivate));
}

TEST(Profiles, APackageWithoutOneGetsABinaryOneThatSaysTheSame) {
  const Buffer apk = make_zip({{"AndroidManifest.xml", make_binary_manifest({MinSdk::kNumber, 26})},
                               {"classes.dex", profiled_app()}});
  const Output first = must(ProfiledJob{{"HSLp/A;->loop(I)V\nLp/A;\n"}}.run(apk));
  const package::Zip zip = must(package::Zip::open(first.bytes));
  ASSERT_NE(zip.find("assets/dexopt/baseline.profm"), nullptr);
  EXPECT_EQ(zip.find("assets/dexopt/baseline.prof")->method, package::ZipEntry::kStored);
  EXPECT_THAT(first.result.profile, HasSubstr("HSLp/A;->loop(I)V"));
  EXPECT_EQ(must(ProfiledJob{}.run(first.bytes)).result.profile, first.result.profile);
}

TEST(Startup, ItsClassesComeFirstAndItsCodeLiesTogether) {
  const auto classes = [](char letter) {
    std::string text;
    for (int number = 0; number < 20; ++number) {
      text += fmt::format(".class public Lp/{}{};\n.super Ljava/lang/Object;\n", letter, number);
      text += ".method public static go()V\n.registers 1\n";
      text += fmt::format("const-string v0, \"{}{:02}{:x<{}}\"\n", letter, number, "",
                          number % 2 == 0 ? 5000 : 1);
      text += "invoke-static {v0}, Lp/X;->use(Ljava/lang/String;)V\nreturn-void\n.end method\n";
    }
    return assemble_smali(text);
  };
  ProfiledJob job{.startup_profile = "Lp/B7;->go()V\nLp/A1;->go()V\nLp/A9;->go()V\n"};
  const Output output =
      must(job.run(make_zip({{"classes.dex", classes('A')}, {"classes2.dex", classes('B')}})));
  const package::Zip zip = must(package::Zip::open(output.bytes));
  const LoadedProgram first = load_dex({must(zip.read(*zip.find("classes.dex")))});
  std::vector<std::string_view> names;
  for (const dex::Class& owner : std::span(first.program.files[0].classes).first(3)) {
    names.push_back(first.program.symbols.descriptor(owner.type));
  }
  EXPECT_THAT(names, testing::UnorderedElementsAre("Lp/B7;", "Lp/A1;", "Lp/A9;"));
  const auto& pages = output.report().passes.at("pack");
  EXPECT_LT(pages.at("startup_pages_after"), pages.at("startup_pages_before"));
}

}  // namespace
}  // namespace dexmill::fixtures
