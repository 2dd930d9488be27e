#include "scheduler/engine.h"

#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <random>
#include <set>
#include <thread>

#include "api/report_json.h"
#include "formats/package/compression.h"
#include "formats/package/zip.h"
#include "formats/profile/binary_profile.h"
#include "storage/cache.h"
#include "tests/fixtures/jobs.h"
#include "tests/fixtures/packages.h"
#include "tests/fixtures/smali.h"

namespace dexmill::scheduler {
namespace {

using namespace fixtures;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Each method but those of Helper has something to remove. The call in `calls` can go for as long
// as `answer` has no effect.
constexpr std::string_view kApp = R"(
.class public Lshop/Cart;
.super Ljava/lang/Object;
.method public static folds([I)I
  .registers 4
  .line 10
  const/16 v0, 20
  const/16 v1, 22
  add-int v2, v0, v1
  .line 12
  aget v0, p0, v2
  return v0
.end method
.method public static calls()V
  .registers 2
  const/16 v1, 100
  invoke-static {}, Lshop/Helper;->answer()I
  return-void
.end method
.method public static catches(Ljava/lang/Object;)Ljava/lang/String;
  .registers 4
  .param p0, "thing"
  .line 30
  const-wide v1, 0x123456789L
  :start
  invoke-virtual {p0}, Ljava/lang/Object;->toString()Ljava/lang/String;
  :end
  .catch Ljava/lang/RuntimeException; {:start .. :end} :handler
  .catchall {:start .. :end} :any
  move-result-object v0
  return-object v0
  :handler
  const-string v0, "failed"
  return-object v0
  :any
  const/4 v0, 0
  return-object v0
.end method

.class public Lshop/Helper;
.super Ljava/lang/Object;
.field public static count:I
.method public static answer()I
  .registers 1
  const/16 v0, 42
  # effect
  return v0
.end method
)";
constexpr uint64_t kMethods = 4;

using Edit = std::pair<std::string, std::string>;

Buffer app(const std::vector<Edit>& edits = {}) {
  std::string text(kApp);
  for (const auto& [from, to] : edits) boost::replace_all(text, from, to);
  return assemble_smali(text);
}

Edit effect_in_helper() { return {"# effect", "sput v0, Lshop/Helper;->count:I"}; }

// Enough code for several shards, and for one class to span several groups.
Buffer large_app() {
  std::mt19937 random(1);
  std::string text;
  for (int owner = 0; owner < 40; ++owner) {
    text += fmt::format(".class public Lbig/Class{};\n.super Ljava/lang/Object;\n", owner);
    for (int method = 0; method < (owner == 7 ? 1500 : 25); ++method) {
      text += fmt::format(
          ".method public static m{}(I)I\n.registers 3\n.line {}\nconst v0, {}\nconst v1, 5\n"
          "invoke-static {{v0}}, Lbig/Class{};->m{}(I)I\ndiv-int/2addr v0, p0\nreturn v0\n"
          ".end method\n",
          method, 5 * method + 1, random() % 1000, random() % 40, random() % 25);
    }
  }
  return assemble_smali(text);
}

Output run(Bytes input, const JobSpec& spec = {}) { return must(try_job(input, spec)); }

std::vector<std::string> rewritten(Bytes input, JobSpec spec = {}) {
  spec.probe.list_rewritten = true;
  std::vector<std::string> names;
  for (const RewrittenMethod& method : run(input, spec).result.rewritten) {
    const size_t dot = method.name.find('.');
    names.push_back(method.name.substr(dot + 1, method.name.find(':') - dot - 1));
  }
  return names;
}

Buffer entry_of(Bytes archive, std::string_view name) {
  const package::Zip zip = must(package::Zip::open(archive));
  return must(zip.read(*zip.find(name)));
}

// All of a report that must not depend on the cache or on the threads.
std::string substance_of(const api::Report& report) {
  std::string text = fmt::format("{} {} {} {}", report.methods.optimized, report.methods.rewritten,
                                 report.methods.left_alone, report.methods.passed_through);
  for (const auto& [pass, metrics] : report.passes) {
    for (const auto& [metric, value] : metrics) {
      if (metric != "time_us") text += fmt::format(" {}.{}={}", pass, metric, value);
    }
  }
  for (const api::PassedThrough& method : report.passed_through) {
    text += fmt::format(" {}: {}", method.method, method.reason);
  }
  return text;
}

TEST(Engine, ShrinksAndReports) {
  std::vector<double> fractions;
  const Buffer input = app();
  const Output output =
      run(input, {.on_progress = [&](const Progress& at) { fractions.push_back(at.fraction); }});
  const api::Report& report = output.report();
  EXPECT_EQ(report.input_kind, "dex");
  EXPECT_EQ(report.methods.total, kMethods);
  EXPECT_EQ(report.methods.optimized, kMethods);
  EXPECT_EQ(report.methods.rewritten, kMethods - 1);
  EXPECT_EQ(report.dex_bytes.before, input.size());
  EXPECT_EQ(report.dex_bytes.after, output.bytes.size());
  EXPECT_LT(output.bytes.size(), input.size());
  EXPECT_THAT(report.phase_seconds, Contains(testing::Key("optimize")));
  EXPECT_THAT(output.result.mapping, HasSubstr("com.android.tools.r8.mapping"));
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_EQ(fractions.back(), 1);
}

TEST(Engine, PresetNoneLeavesEveryMethodAlone) {
  const Output output = run(app(), {.options = {.preset = api::Preset::kNone}});
  EXPECT_EQ(output.report().methods.left_alone, kMethods);
  EXPECT_EQ(run(output.bytes).bytes, run(app()).bytes);
}

TEST(Engine, OptimizesEveryModuleAndCarriesTheProfileAndTheMapping) {
  const std::string metadata = "BUNDLE-METADATA/com.android.tools.build.";
  const Buffer dex = app();
  const std::vector<profile::DexProfile> rules{
      {"classes.dex", package::crc32(dex), Buffer(kMethods + 1, profile::kHot), {}}};
  const Output output = run(make_zip(
      {{"base/manifest/AndroidManifest.xml", make_proto_manifest({MinSdk::kNumber, 28})},
       {"base/dex/classes.dex", dex},
       {"more/manifest/AndroidManifest.xml", make_proto_manifest({})},
       {"more/dex/classes.dex", app({effect_in_helper()})},
       {metadata + "profiles/baseline.prof", encode_profile(rules)},
       {metadata + "obfuscation/proguard.map", buffer_of("shop.Basket -> shop.Cart:\n")}}));
  EXPECT_EQ(output.report().min_sdk, 28);
  EXPECT_EQ(output.report().methods.optimized, 2 * kMethods);
  EXPECT_THAT(output.report().warnings, IsEmpty());
  EXPECT_EQ(output.result.mapping, "shop.Basket -> shop.Cart:\n");
  EXPECT_EQ(as_text(entry_of(output.bytes, metadata + "obfuscation/proguard.map")),
            output.result.mapping);
  EXPECT_LT(entry_of(output.bytes, "more/dex/classes.dex").size(), dex.size());
  const Buffer profile = entry_of(output.bytes, metadata + "profiles/baseline.prof");
  EXPECT_EQ(must(profile::decode_profile(profile)).at(0).checksum,
            package::crc32(entry_of(output.bytes, "base/dex/classes.dex")));
}

TEST(Engine, ExcludesByAnySpelling) {
  for (const char* pattern : {"Lshop/Cart;.folds:([I)I", "Lshop/Cart;->folds([I)I",
                              "shop.Cart.folds", "*.fol*", "Lshop/Cart;.folds"}) {
    EXPECT_THAT(rewritten(app(), {.options = {.exclude = {pattern}}}),
                ElementsAre("calls", "catches"))
        << pattern;
  }
  const Output output = run(app(), {.options = {.exclude = {"shop.Cart", "shop.Car?"}}});
  EXPECT_EQ(output.report().methods.left_alone, 3);
  EXPECT_EQ(output.report().passes.at("exclude").at("methods"), 3);
  EXPECT_THAT(output.report().warnings, ElementsAre(HasSubstr("\"shop.Car?\" matches no method")));
}

TEST(Engine, SkipsAPassAndSuggestsOneThatWasMisspelt) {
  const std::string pass = run(app()).result.passes.at(0);
  EXPECT_THAT(run(app(), {.options = {.skip_passes = {pass}}}).result.passes,
              testing::Not(Contains(pass)));
  EXPECT_THAT(try_job(app(), {.options = {.skip_passes = {pass + "x"}}}).error().message,
              HasSubstr("Did you mean \"" + pass));
}

TEST(Engine, ProbesARunOfMethodsAndExplainsOne) {
  EXPECT_THAT(rewritten(app(), {.probe = {.first_method = 1, .end_method = 2}}),
              ElementsAre("catches"));
  const Output output = run(app(), {.probe = {.explain = "shop.Cart.folds"}});
  EXPECT_THAT(output.result.explanation, HasSubstr("==== Lshop/Cart;.folds:([I)I"));
  EXPECT_THAT(output.result.explanation, HasSubstr("Outcome: rewritten"));
  EXPECT_THAT(output.result.explanation, testing::Not(HasSubstr("catches")));
  EXPECT_THAT(output.bytes, IsEmpty());
  EXPECT_THAT(try_job(app(), {.probe = {.explain = "nothing"}}).error().message,
              HasSubstr("matches no method"));
}

TEST(Engine, NamesTheInputInErrorsAndStopsWhenCancelled) {
  EXPECT_THAT(try_job(as_bytes("text")).error().message, testing::StartsWith("app: not a zip"));
  std::stop_source stop;
  const auto stop_at_optimize = [&](const Progress& at) {
    if (at.phase == "optimize") stop.request_stop();
  };
  EXPECT_EQ(
      try_job(app(), {.on_progress = stop_at_optimize, .cancel = stop.get_token()}).error().kind,
      ErrorKind::kCancelled);
}

TEST(Engine, TracesItsStepsAndEachThread) {
  const Buffer input = large_app();
  EXPECT_THAT(run(input).report().trace, IsEmpty());
  Engine engine(2, nullptr);
  const Output output = must(try_job(engine, input, {.options = {.trace = true}}));
  std::map<uint32_t, double> ends;
  std::set<std::string_view> parallel_steps;
  for (const api::TraceEvent& event : output.report().trace) {
    EXPECT_LE(event.track, 2);
    EXPECT_GE(event.start + 0.01, std::exchange(ends[event.track], event.start + event.duration));
    if (event.track > 0) parallel_steps.insert(event.name);
  }
  EXPECT_THAT(parallel_steps, Contains("optimize"));
  EXPECT_THAT(api::report_to_json(output.report()),
              testing::ContainsRegex("^.\\s*\"traceEvents\""));
}

class CachedEngine : public testing::Test {
 protected:
  // Runs as a new process would, checks the result against a run without a cache, and gives the
  // number of misses.
  uint64_t misses(Bytes input, const JobSpec& spec = {}, unsigned threads = 2) {
    const Output expected = run(input, spec);
    const auto cache = must(storage::Cache::open(folder_.path()));
    Engine engine(threads, cache.get());
    const Output output = must(try_job(engine, input, spec));
    EXPECT_EQ(output.bytes, expected.bytes);
    EXPECT_EQ(output.result.mapping, expected.result.mapping);
    EXPECT_EQ(substance_of(output.report()), substance_of(expected.report()));
    const api::Report& report = output.report();
    EXPECT_EQ(report.cache.hits + report.cache.misses, report.methods.optimized);
    return report.cache.misses;
  }

  Folder folder_;
};

TEST_F(CachedEngine, GivesTheSameBytesColdWarmAndDamagedOnAnyThreads) {
  const Buffer input = large_app();
  const uint64_t all = misses(input, {}, 16);
  EXPECT_GT(all, 2000);
  EXPECT_EQ(misses(input, {}, 1), 0);
  damage_files(folder_.path(), ".sst", 1 << 20);
  EXPECT_THAT(misses(input, {}, 3), testing::AllOf(testing::Gt(0), testing::Lt(all)));
  EXPECT_EQ(misses(input), 0);
  damage_files(folder_.path(), "", 50);
  EXPECT_EQ(misses(input), all);
}

TEST_F(CachedEngine, SurvivesMovedLinesRenamedLocalsAndNewIndices) {
  EXPECT_EQ(misses(app()), kMethods);
  EXPECT_EQ(misses(app({{".line 1", ".line 501"},
                        {".line 30", ".line 3"},
                        {"thing", "object"},
                        {".field public", ".field public static a:La/First;\n.field public"}})),
            0);
}

TEST_F(CachedEngine, SurvivesMovingACallerOrTheCalleeThatItInlines) {
  const auto at_lines = [](int caller, int callee) {
    return assemble_smali(fmt::format(
        ".class public Lshop/Helper;\n.super Ljava/lang/Object;\n"
        ".method public static caller([I)I\n.locals 0\n.line {}\n"
        "invoke-static {{p0}}, Lshop/Helper;->size([I)I\nmove-result p0\nreturn p0\n.end method\n"
        ".method public static size([I)I\n.locals 0\n.line {}\n"
        "array-length p0, p0\nreturn p0\n.end method\n",
        caller, callee));
  };
  const JobSpec spec{.options = {.renumber_lines = true}};
  ASSERT_THAT(run(at_lines(20, 40), spec).result.mapping, HasSubstr("size(int[]):40:40 -> caller"));
  misses(at_lines(20, 40), spec);
  EXPECT_EQ(misses(at_lines(2000, 40), spec), 0);
  EXPECT_EQ(misses(at_lines(20, 4000), spec), 0);
}

TEST_F(CachedEngine, MissesOnAnyChangeToTheCodeItself) {
  misses(app());
  for (const Edit& edit : std::vector<Edit>{{"v1, 22", "v1, 23"},
                                            {"failed", "lost"},
                                            {"RuntimeException", "Error"},
                                            {".line 12", ".line 13"},
                                            {"public static folds", "private static folds"}}) {
    EXPECT_EQ(misses(app({edit})), 1) << edit.second;
  }
}

TEST_F(CachedEngine, MissesWhenAFactThatWasReadChangesAndKeepsBothVariants) {
  misses(app());
  // The caller has looked at the body, to see whether to inline it.
  EXPECT_EQ(misses(app({{"v0, 42", "v0, 43"}})), 2);
  EXPECT_EQ(misses(app({effect_in_helper()})), 2);
  EXPECT_EQ(misses(app()), 0);
  EXPECT_EQ(misses(app({effect_in_helper()})), 0);
}

TEST_F(CachedEngine, KeepsOptionsApart) {
  misses(app());
  EXPECT_EQ(misses(app(), {.options = {.min_sdk = 30}}), kMethods);
  EXPECT_EQ(misses(app(), {.options = {.skip_passes = {run(app()).result.passes.at(0)}}}),
            kMethods);
  EXPECT_EQ(misses(app(), {.options = {.exclude = {"*.folds"}}}), 0);
}

TEST_F(CachedEngine, KeepsScopesApart) {
  misses(app(), {.cache_scope = "one"});
  EXPECT_EQ(misses(app(), {.cache_scope = "other"}), kMethods);
  EXPECT_EQ(misses(app(), {.cache_scope = "one"}), 0);
}

TEST_F(CachedEngine, ALineOfMinusOneIsNoLine) {
  const Buffer input = app({{".line 10", ".line 4294967295"}});
  EXPECT_EQ(run(input).report().methods.optimized, kMethods);
  misses(input);
  EXPECT_EQ(misses(app({{".line 10", ".line 1"}, {".line 12", ".line 14"}})), 1);
}

TEST_F(CachedEngine, RemembersWhyAMethodWasPassedThrough) {
  const Buffer invalid = app({{"const/16 v0, 20", "nop"}});
  const Output output = run(invalid);
  ASSERT_EQ(output.report().passed_through.size(), 1);
  EXPECT_EQ(output.report().passed_through[0].method, "Lshop/Cart;.folds:([I)I");
  EXPECT_TRUE(output.report().passed_through[0].input_fault);
  misses(invalid);
  EXPECT_EQ(misses(invalid), 0);
}

TEST_F(CachedEngine, JobsAtOnceDoNotDisturbEachOther) {
  const std::vector<Buffer> inputs{large_app(), app(), app({effect_in_helper()})};
  std::vector<Buffer> outputs(2 * inputs.size());
  {
    const auto cache = must(storage::Cache::open(folder_.path()));
    Engine engine(3, cache.get());
    std::vector<std::jthread> jobs(outputs.size());
    for (size_t job = 0; job < jobs.size(); ++job) {
      jobs[job] =
          std::jthread([&, job] { outputs[job] = must(try_job(engine, inputs[job / 2])).bytes; });
    }
  }
  for (size_t job = 0; job < outputs.size(); ++job)
    EXPECT_EQ(outputs[job], run(inputs[job / 2]).bytes);
}

}  // namespace
}  // namespace dexmill::scheduler
