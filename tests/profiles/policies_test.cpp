// Each rule of the inliner's policies and of the outliner's guidance, on both sides of its
// threshold.
#include <gmock/gmock.h>

#include "tests/profiles/profiled_app.h"

namespace dexmill::fixtures {
namespace {

using Files = std::map<std::string, std::string>;

int64_t accepted_sites(std::vector<std::string> profiles, const std::string& options = "",
                       Files files = {}) {
  ProfiledJob job{std::move(profiles), "PerfMethodInlinePass", options, std::move(files)};
  return must(job.run())
      .report()
      .passes.at("inline-hot")
      .at("pgi_inline_callsite_choices_accepted");
}

int64_t by_profiles(const std::vector<Row>& rows) { return accepted_sites({method_csv(rows)}); }

TEST(MethodProfiles, BothMustBePopularAndWarm) {
  EXPECT_EQ(by_profiles({{"from19", 50, 80}, {"c19", 50, 80}}), 1);
  EXPECT_EQ(by_profiles({{"from19", 50, 79.9}, {"c19", 50}}), 0);
  EXPECT_EQ(by_profiles({{"from19", 50}, {"c19", 50, 79.9}}), 0);
  EXPECT_EQ(by_profiles({{"from19", 49}, {"c19", 49}}), 0);
}

TEST(MethodProfiles, OneMustBeSmallOrHotAndNeitherLarge) {
  EXPECT_EQ(by_profiles({{"from20", 99}, {"c20", 99}}), 0);
  EXPECT_EQ(by_profiles({{"from20", 100}, {"c20", 100}}), 1);
  EXPECT_EQ(by_profiles({{"from240", 100}, {"c240", 100}}), 1);
  EXPECT_EQ(by_profiles({{"from241", 100}, {"c241", 100}}), 0);
}

TEST(MethodProfiles, TheTopQuarterIsWarmAndTheTopTenthHot) {
  std::vector<Row> rows = {{"from19", 70}, {"c19", 60}};
  for (const char* other : {"c20", "c240", "c241", "gate", "loop"}) rows.push_back({other, 1});
  EXPECT_EQ(by_profiles(rows), 0);
  rows.push_back({"from241", 1});
  EXPECT_EQ(by_profiles(rows), 1);

  rows = {{"c19", 900}, {"from20", 500}, {"c20", 500}};
  for (const char* other : {"c240", "c241", "from240", "from241", "loop"})
    rows.push_back({other, 1});
  EXPECT_EQ(by_profiles(rows), 0);
  rows[0].calls = 500;
  EXPECT_EQ(by_profiles(rows), 1);
}

TEST(MethodProfiles, OneInteractionMustHaveBothAndArtsHotFlagCounts) {
  EXPECT_EQ(accepted_sites({method_csv({{"from19", 99}}), method_csv({{"c19", 99}}, "Other")}), 0);
  EXPECT_EQ(accepted_sites({"HLp/A;->from20(I)V\nHLp/A;->c20(I)V\n"}), 1);
  EXPECT_EQ(accepted_sites({"HLp/A;->from20(I)V\nSPLp/A;->c20(I)V\n"}), 0);
}

int64_t by_forest(std::vector<std::string> profiles, const std::string& options = "",
                  const std::string& trees = "(accf 1)") {
  return accepted_sites(std::move(profiles), R"("random_forest_file": "f", )" + options,
                        {{"f", "(forest " + trees + ")"}});
}

TEST(Forest, ChecksHitsAndAppearancesInTheChosenInteractions) {
  const std::string rows = method_csv({{"from19", 7, 30}, {"c19", 9, 20}});
  EXPECT_EQ(by_forest({rows}, R"("min_hits": 7, "min_appear": 20)"), 1);
  EXPECT_EQ(by_forest({rows}, R"("min_hits": 7.5)"), 0);
  EXPECT_EQ(by_forest({rows}, R"("min_appear": 21)"), 0);
  EXPECT_GT(by_forest({rows}, R"("min_hits": -1, "min_appear": -1)"), 1);
  const std::string other = method_csv({{"c20", 1}}, "Other");
  EXPECT_EQ(by_forest({rows, other}, R"("interactions": "Other,Use")"), 1);
  EXPECT_EQ(by_forest({rows, other}, R"("interactions": "Other")"), 0);
}

TEST(Forest, Votes) {
  const std::string rows = method_csv({{"from20", 5}, {"c20", 5}});
  EXPECT_EQ(by_forest({rows}, "", "(feat callee_insns 20 (accf 1) (accf 0))"), 1);
  EXPECT_EQ(by_forest({rows}, "", "(feat callee_insns 19 (accf 1) (accf 0))"), 0);
  EXPECT_EQ(by_forest({rows}, "", "(accf 0.5)"), 1);
  EXPECT_EQ(by_forest({rows}, "", "(accf 0.49)"), 0);
  EXPECT_EQ(by_forest({rows}, R"("accept_threshold": 0.25)", "(accf 0.25)"), 1);
  EXPECT_EQ(by_forest({rows}, R"("accept_threshold": 1.5)"), 0);
  EXPECT_EQ(by_forest({rows}, R"("accept_threshold": 1.5, "accept_over": false)"), 1);
  EXPECT_EQ(by_forest({rows}, R"("accept_threshold": 0.5, "accept_over": false)"), 0);
}

TEST(Forest, ForcesPairsAmongTheMostCalled) {
  const auto forced = [](const std::string& count, const std::string& more = "") {
    return by_forest({method_csv({{"c19", 9, 10}, {"from20", 8, 50}, {"c20", 7, 50}})},
                     R"("exp_force_top_x_entries": )" + count + more, "(accf 0)");
  };
  EXPECT_EQ(forced("3"), 1);
  EXPECT_EQ(forced("2"), 0);
  EXPECT_EQ(forced("2", R"(, "exp_force_top_x_entries_min_appear100": 11)"), 1);
  EXPECT_EQ(forced("2", R"(, "exp_force_top_x_entries_min_appear100": 10)"), 0);
  EXPECT_EQ(forced("3", R"(, "exp_force_top_x_entries_min_callee_size": 20)"), 1);
  EXPECT_EQ(forced("3", R"(, "exp_force_top_x_entries_min_callee_size": 21)"), 0);
  EXPECT_EQ(forced("3", R"(, "min_block_hits": 1000)"), 1);
}

TEST(Forest, ChecksTheBlockOfEachSite) {
  const std::string rows = method_csv({{"gate", 9}, {"c20", 3}});
  const std::string blocks = block_csv("gate", "(9:100 g(3:40 g(9:100(9:100))) b)");
  EXPECT_EQ(by_forest({rows, blocks}, R"("min_block_hits": 3, "min_block_appear": 40)"), 1);
  EXPECT_EQ(by_forest({rows, blocks}, R"("min_block_hits": 3.5)"), 0);
  EXPECT_EQ(by_forest({rows, blocks}, R"("min_block_appear": 41)"), 0);
  const std::string unknown = block_csv("gate", "(9:100 g(x g(9:100(9:100))) b)");
  EXPECT_EQ(by_forest({rows, unknown}), 1);
  EXPECT_EQ(by_forest({rows, unknown}, R"("min_block_hits": 0)"), 0);
}

TEST(Forest, BreaksChainsFromTheMostCalledCallee) {
  const std::string rows = method_csv({{"top", 1}, {"from19", 9}, {"c19", 5}});
  EXPECT_EQ(by_forest({rows}, R"("break_chains": false)"), 2);
  EXPECT_EQ(by_forest({rows}), 1);
  ProfiledJob job{{rows},
                  "PerfMethodInlinePass",
                  R"("random_forest_file": "f", "log_decisions": true)",
                  {{"f", "(forest (accf 1))"}}};
  EXPECT_THAT(must(job.run()).report().inline_decisions,
              testing::Contains(testing::MatchesRegex(".*top.*from19.*,1,1")));
}

TEST(CallerList, NeedsAListedCallerAndACalleeThatRuns) {
  const auto listed = [](const std::string& list, const std::string& options = "") {
    return accepted_sites({method_csv({{"c20", 4, 30}})}, R"("caller_list_file": "l", )" + options,
                          {{"l", list}});
  };
  const std::string from20 = "Lp/A;.from20:(I)V\n";
  EXPECT_EQ(listed(from20 + "Lp/A;.gate:(I)V\r\n"), 2);
  EXPECT_EQ(listed("Lp/A;.from19:(I)V\n"), 0);
  EXPECT_EQ(listed("p.A.from20\n", R"("caller_list_prefix": true)"), 1);
  EXPECT_EQ(listed(from20, R"("caller_list_callee_min_hits": 4)"), 1);
  EXPECT_EQ(listed(from20, R"("caller_list_callee_min_hits": 5)"), 0);
  EXPECT_EQ(listed(from20, R"("caller_list_callee_min_appear": 30)"), 1);
  EXPECT_EQ(listed(from20, R"("caller_list_callee_min_appear": 31)"), 0);
}

TEST(Budget, GoesToTheMostCallsForEachByte) {
  const auto spend = [](double percent) {
    ProfiledJob job{{method_csv({{"from19", 900}, {"c19", 900}, {"from240", 900}, {"c240", 900}})},
                    {},
                    {},
                    {},
                    {},
                    {.speed_budget = percent}};
    return must(job.run()).report().passes.at("inline-hot");
  };
  EXPECT_EQ(spend(0).at("pgi_inline_callsite_choices_accepted"), 0);
  EXPECT_EQ(spend(5).at("pgi_inline_callsite_choices_accepted"), 1);
  EXPECT_EQ(spend(100).at("pgi_inline_callsite_choices_accepted"), 2);
  EXPECT_LE(spend(5).at("spent_bytes"), spend(5).at("budget_bytes"));
}

// The verdicts other than `can_outline`, each as `name=count`.
std::string refusals(std::vector<std::string> profiles, const std::string& options = "") {
  ProfiledJob job{std::move(profiles), "InstructionSequenceOutlinerPass",
                  R"("outline_from_primary_dex": true, )" + options};
  const Output output = must(job.run());
  std::string text;
  for (const auto& [name, count] : output.report().passes.at("outline")) {
    if (count > 0 &&
        (name.starts_with("hot") || name.ends_with("loop") || name.starts_with("warm"))) {
      text += fmt::format("{}={}", name, count);
    }
  }
  return text;
}

TEST(Guidance, SparesHotMethodsAndWarmLoops) {
  EXPECT_EQ(refusals({}), "unprofiled_loop=1");
  EXPECT_EQ(refusals({method_csv({{"loop", 0.9}})}), "");
  EXPECT_EQ(refusals({method_csv({{"loop", 1}})}), "warm_loop=1");
  EXPECT_EQ(refusals({method_csv({{"loop", 10}})}), "warm_loop=1");
  EXPECT_EQ(refusals({method_csv({{"loop", 10.1}})}), "hot=2");
  EXPECT_EQ(refusals({method_csv({{"loop", 99, 1}})}), "hot=2");
  EXPECT_EQ(refusals({method_csv({{"loop", 99, 0.9}})}), "");
  EXPECT_EQ(refusals({method_csv({{"loop", 99}})}, R"("use_method_profiles": false)"), "");
}

TEST(Guidance, GoesByBlocksIfAsked) {
  const auto judged = [](double calls, const std::string& hits, const std::string& most) {
    const std::string shape = fmt::format("(1:1 g({0}({0})({0}) g(1:1) b))", hits);
    return refusals({method_csv({{"loop", calls}}), block_csv("loop", shape)},
                    R"("block_profiles_hits": )" + most);
  };
  EXPECT_EQ(judged(1, "5:100", "5"), "");
  // The method's entry, with its one hit, does not make the loop look cold.
  EXPECT_EQ(judged(1, "5:100", "4"), "warm_loop_exceeds_thresholds=1");
  EXPECT_EQ(judged(1, "x", "4"), "warm_loop_no_source_blocks=1");
  EXPECT_EQ(judged(99, "5:100", "5"), "");
  EXPECT_THAT(judged(99, "5:100", "4"), testing::StartsWith("hot_exceeds_thresholds="));
  EXPECT_THAT(judged(99, "x", "4"), testing::StartsWith("hot_no_source_blocks="));
}

TEST(Guidance, TreatsColdstartClassesAsTheOptionSays) {
  const auto with = [](const std::string& sensitivity, bool has_rows) {
    std::vector<std::string> profiles = {"p/A.class\n"};
    if (has_rows) profiles.push_back(method_csv({{"top", 0}}));
    return refusals(profiles, fmt::format(R"("perf_sensitivity": "{}")", sensitivity)).substr(0, 4);
  };
  EXPECT_EQ(with("never", false), "");
  EXPECT_EQ(with("always-hot", true), "hot=");
  EXPECT_EQ(with("always-warm", true), "warm");
  EXPECT_EQ(with("hot-when-no-profiles", false), "hot=");
  EXPECT_EQ(with("hot-when-no-profiles", true), "");
  EXPECT_EQ(with("warm-when-no-profiles", false), "warm");
  EXPECT_EQ(with("warm-when-no-profiles", true), "");
  EXPECT_THROW(with("sometimes", false), std::runtime_error);
}

}  // namespace
}  // namespace dexmill::fixtures
