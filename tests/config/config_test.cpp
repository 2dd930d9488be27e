#include "formats/config/config.h"

#include <gmock/gmock.h>

#include <array>

#include "formats/config/forest.h"
#include "passes/config/plan.h"
#include "passes/config/redex_table.h"

namespace dexmill::passes {
namespace {

using config::Forest;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kForest = "(forest (feat caller_insns 10 (accf 0) (accf 1)))";

// The pipeline here is this file's own, so that the real one may change.
Result<Plan> make_plan(std::string_view text) {
  const std::vector<PassInfo> own = {
      {"const-prop", "", {{"rounds", int64_t{2}, ""}}},
      {"cse"},
      {"local-dce"},
      {"simplify-cfg"},
      {"block-layout"},
      {"reg-alloc", "", {{"allocator", std::string("auto"), ""}, {"forest", std::string(), ""}}}};
  const std::vector<PassRequest> shrink = {
      {"const-prop"}, {"local-dce"}, {"cse"}, {"local-dce"}, {"reg-alloc"}};
  const auto read_file = [](const std::string& name) -> Result<std::string> {
    return std::string(name == "good.forest" ? kForest : "(forest (feat caller_insn 1))");
  };
  return plan_from_config(text, read_file, own, shrink);
}

// The passes with their options, or the error.
std::string planned(std::string_view text) {
  const Result<Plan> plan = make_plan(text);
  if (!plan) return plan.error().message;
  std::string out;
  for (const PassRequest& pass : plan->passes) {
    out += (out.empty() ? "" : " ") + pass.name;
    for (const auto& [name, value] : pass.options) {
      out += std::visit(
          [&, name = name](const auto& held) { return fmt::format("[{}={}]", name, held); }, value);
    }
  }
  return out;
}

std::string with(std::string_view passes, std::string_view rest = "") {
  return fmt::format("{{\"redex\": {{\"passes\": [{}]}},\n{}}}", passes, rest);
}

std::string shrinker(std::string_view options) {
  return with("\"ShrinkerPass\"", fmt::format("\"ShrinkerPass\": {{{}}}", options));
}

TEST(Config, TakesFilesAsPeopleSaveThem) {
  EXPECT_EQ(
      planned(
          "\xef\xbb\xbf# it's \"odd\r\n{ // a \" and a #\r\n /* # \r\n */ \"x\": \"#\\\" //\",\r\n"
          "\"redex\": {\"passes\": [\"cse\",],},\r\n} # no newline"),
      "cse reg-alloc");
}

TEST(Config, SaysWhereAndWhyItIsNotOne) {
  EXPECT_THAT(planned("{\r\n /* a\r\n b */ \"x\": 1 \"y\": 2}"),
              HasSubstr("line 3, column 14: this is not JSON"));
  EXPECT_THAT(planned("{\n/* open"), HasSubstr("line 2, column 1: this comment has no end"));
  EXPECT_THAT(planned("{\"x\": \"open\\"), HasSubstr("not JSON"));
  EXPECT_THAT(planned(" # nothing"), HasSubstr("empty"));
  EXPECT_THAT(planned("[]"), HasSubstr("must be a JSON object"));
  EXPECT_THAT(planned(std::string_view("\xff\xfe{\0}\0", 6)), HasSubstr("UTF-16"));
  EXPECT_THAT(planned(std::string(100'000, '[')), HasSubstr("too deep"));
  EXPECT_THAT(planned(with("1")), HasSubstr("must be a list of strings"));
  EXPECT_THAT(planned(R"({"passes": []})"), HasSubstr("belongs inside \"redex\""));
}

TEST(Config, ShrinkerPassIsTheDefaultOrderLessWhatIsOff) {
  EXPECT_EQ(planned("{}"), "const-prop local-dce cse local-dce reg-alloc");
  EXPECT_EQ(planned(shrinker(R"("run_local_dce": false, "run_cse": true)")),
            "const-prop cse reg-alloc");
  EXPECT_EQ(planned(R"({"ShrinkerPass": {"run_local_dce": 0}, "cse": {"disabled": true}})"),
            "const-prop reg-alloc");
  EXPECT_EQ(planned(with("")), "reg-alloc");
}

TEST(Config, StandAlonePassesRunInOrderAndAllocationLast) {
  EXPECT_EQ(
      planned(with(R"("RegAllocPass", "ReduceGotosPass", "LocalDcePass", "const-prop")",
                   R"("const-prop": {"rounds": 5})")),
      "simplify-cfg block-layout local-dce const-prop[rounds=5] reg-alloc[allocator=thorough]");
  EXPECT_EQ(planned(with(R"("reg-alloc", "cse")", R"("reg-alloc": {"allocator": "fast"})")),
            "cse reg-alloc[allocator=fast]");
}

TEST(Config, ASuffixOrAliasHasOptionsOfItsOwn) {
  EXPECT_EQ(planned(with(R"("ShrinkerPass#2", "late", "LocalDcePass")", R"(
    "pass_manager": {"pass_aliases": {"late": "CommonSubexpressionEliminationPass"}},
    "ShrinkerPass": {"run_const_prop": false},
    "ShrinkerPass#2": {"run_local_dce": false, "run_cse": false},
    "LocalDcePass": {"disabled": true})")),
            "const-prop cse reg-alloc");
}

TEST(Config, WhatWeLackIsNamedOnceInAWarning) {
  const Result<Plan> plan =
      make_plan(with(R"("SingleImplPass", "PeepholePassV2", "SingleImplPass", "RegAllocPass")", R"(
    "SingleImplPass": {"anything": [1]}, "inliner": {"throws": true}, "keep_methods": [],
    "RegAllocPass": {"retired": 1, "live_range_splitting": true})"));
  ASSERT_TRUE(plan) << plan.error().message;
  EXPECT_THAT(plan->warnings, ElementsAre(HasSubstr("SingleImplPass"), HasSubstr("PeepholePassV2"),
                                          HasSubstr("retired has no effect"),
                                          HasSubstr("live_range_splitting has no effect")));
}

TEST(Config, AMisspellingIsAnErrorWithASuggestion) {
  EXPECT_THAT(
      planned(shrinker(R"("run_ces": false)")),
      HasSubstr(
          "line 2, column 18: ShrinkerPass has no option \"run_ces\". Did you mean \"run_cse\"?"));
  EXPECT_THAT(planned(with("\"LocalDCEPass\"")), HasSubstr("Did you mean \"LocalDcePass\"?"));
  EXPECT_THAT(planned(with("\"Shrinker\"")), HasSubstr("Did you mean \"ShrinkerPass\"?"));
  EXPECT_THAT(planned(with("\"const_prop\"")), HasSubstr("Did you mean \"const-prop\"?"));
  EXPECT_THAT(planned(with("\"RegAllocPass\"", R"("RegAllocPass": {"disable": true})")),
              HasSubstr("Did you mean \"disabled\"?"));
  EXPECT_THAT(planned(R"({"pure_method": []})"), HasSubstr("Did you mean \"pure_methods\"?"));
  EXPECT_THAT(planned(R"({"ShrinkerPas": {}})"), HasSubstr("Did you mean \"ShrinkerPass\"?"));
  EXPECT_THAT(planned(R"({"redex": {"pases": []}})"), HasSubstr("Did you mean \"passes\"?"));
  EXPECT_THAT(planned(shrinker(R"("run_cse": "no")")), HasSubstr("must be true or false"));
}

TEST(Config, FillsTheOptionsOfFacts) {
  const Result<Plan> plan =
      make_plan(R"({"pure_methods": ["Lp/A;.f:()I"], "finalish_field_names": ["mX"],
    "no_optimizations_annotations": ["Lp/Keep;"], "no_optimizations_blocklist": ["Lp/"],
    "ShrinkerPass": {"compute_pure_methods": false, "analyze_constructors": true}})");
  ASSERT_TRUE(plan) << plan.error().message;
  EXPECT_THAT(plan->facts.pure_methods, ElementsAre("Lp/A;.f:()I"));
  EXPECT_THAT(plan->facts.finalish_field_names, ElementsAre("mX"));
  EXPECT_THAT(plan->facts.no_optimizations_annotations, ElementsAre("Lp/Keep;"));
  EXPECT_THAT(plan->facts.no_optimizations_blocklist, ElementsAre("Lp/"));
  EXPECT_FALSE(plan->facts.compute_pure_methods);
  EXPECT_TRUE(plan->facts.analyze_constructors);
  EXPECT_THAT(planned(R"({"no_optimizations_blocklist": ["com.example"]})"),
              HasSubstr("in the form \"Lcom/example/\""));
}

TEST(Config, AForestIsReadOnlyForTheThoroughAllocator) {
  const auto config = [](std::string_view flag, std::string_view file) {
    return shrinker(fmt::format(R"("{}": true, "reg_alloc_random_forest": "{}")", flag, file));
  };
  EXPECT_THAT(*config::files_named_by(config("run_reg_alloc", "good.forest")),
              ElementsAre("good.forest"));
  EXPECT_THAT(*config::files_named_by(config("run_reg_alloc", "none")), ElementsAre());
  EXPECT_THAT(*config::files_named_by(config("run_fast_reg_alloc", "good.forest")), ElementsAre());
  EXPECT_THAT(planned(config("run_reg_alloc", "good.forest")),
              HasSubstr(fmt::format("[allocator=thorough][forest={}]", kForest)));
  EXPECT_THAT(planned(config("run_fast_reg_alloc", "bad.forest")),
              testing::EndsWith("[allocator=fast]"));
  EXPECT_THAT(
      planned(config("run_reg_alloc", "bad.forest")),
      HasSubstr(
          "bad.forest: line 1, column 15: there is no feature \"caller_insn\". Did you mean"));
}

TEST(Config, TheRealPipelineHasEveryPassThatTheTableNames) {
  std::vector<PassRequest> requests;
  for (const RedexPass& pass : redex_passes()) {
    for (const std::string& name : pass.runs) requests.push_back({name});
    for (const RedexOption& option : pass.options) {
      for (const std::string& name : option.switches) requests.push_back({name});
    }
    if (!pass.allocator.empty()) requests.push_back({"reg-alloc", {{"allocator", pass.allocator}}});
  }
  requests.push_back({"reg-alloc", {{"forest", std::string(kForest)}}});
  const Result<Pipeline> pipeline = Pipeline::make(requests);
  EXPECT_TRUE(pipeline) << pipeline.error().message;
}

Result<Forest> forest(std::string_view text) {
  return Forest::parse(text, config::kAllocatorFeatures);
}
std::array<float, 4> features(float instructions, float registers = 0) {
  return {instructions, registers, 0, 0};
}

TEST(Forest, AcceptsFromHalfOfTheVotesUp) {
  const Result<Forest> trees = forest(R"((ignored) ; The last expression counts.
    (forest (feat "caller_insns" 12 (accf 0.75) (feat caller_regs "2e+01" (acc 1 9) (acc 7 7))) (accf 0.25)))");
  ASSERT_TRUE(trees) << trees.error().message;
  EXPECT_EQ(trees->sum_of_votes(features(12)), 1);
  EXPECT_TRUE(trees->accepts(features(12)));
  EXPECT_FALSE(trees->accepts(features(13, 20)));
  EXPECT_EQ(trees->sum_of_votes(features(13, 21)), 1.25);
  EXPECT_TRUE(forest(" ; empty\r\n")->accepts(features(0)));
}

TEST(Forest, RefusesWhatIsMalformed) {
  for (const char* text :
       {"(forest)", "(tree (accf 1))", "(forest (accf 1)", "(forest (accf 1)))",
        "(forest (acc 0 0))", "(forest (accf nan))", "(forest (accf 1 2))", "(forest (accf \"1))",
        "forest", "(forest (feat caller_regs -1 (accf 0) (accf 1)))",
        "(forest (feat caller_regs 1e+06 (accf 0) (accf 1)))",
        "(forest (feat caller_regs 1 (accf 0)))",
        "(forest (feat caller_regs 1 (accf 0) (accf 0) (accf 0)))"}) {
    const Result<Forest> refused = forest(text);
    ASSERT_FALSE(refused) << text;
    EXPECT_THAT(refused.error().message, HasSubstr("line 1, column "));
  }
}

TEST(Forest, MayBeOfAnyDepth) {
  constexpr int kDepth = 20'000;
  std::string text = "(forest";
  for (int depth = 0; depth < kDepth; ++depth) text += "(feat caller_insns 1 (accf 0)";
  const Result<Forest> deep = forest(text + "(accf 1)" + std::string(kDepth + 1, ')'));
  ASSERT_TRUE(deep) << deep.error().message;
  EXPECT_TRUE(deep->accepts(features(2)));
  EXPECT_FALSE(deep->accepts(features(1)));
}

}  // namespace
}  // namespace dexmill::passes
