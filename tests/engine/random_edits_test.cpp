// Edits an app and its surroundings at random. Whatever the cache holds by then, a job must give
// what it gives without one.
#include <gmock/gmock.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <random>
#include <set>

#include "formats/dex/writer.h"
#include "storage/cache.h"
#include "tests/fixtures/jobs.h"
#include "tests/fixtures/packages.h"
#include "tests/fixtures/smali.h"

namespace dexmill::scheduler {
namespace {

using namespace fixtures;

constexpr size_t kVersions = 5;
// Each has a class for a callee, one for an override, one for a field's writer and one that uses
// them all.
constexpr size_t kFamilies = 3;
constexpr size_t kClasses = 4 * kFamilies;

// In these, {0} is the family's number and {1} the next one's.
constexpr std::array<std::string_view, kVersions> kCalleeBodies = {
    "const/4 v0, 7", "add-int/lit8 v0, p0, 1", "sput p0, Lp/Callee{0};->seen:I\nconst/4 v0, 7",
    "invoke-static {{p0}}, Lp/Callee{1};->compute(I)I\nmove-result v0",
    "invoke-static {{p0}}, Lp/Callee{1};->compute(I)I\nmove-result v0"};
constexpr std::array<std::string_view, kVersions> kOverrides = {
    "", ".method public size()I\n.registers 2\nconst/4 v0, 1\nreturn v0\n.end method",
    ".method public size()I\n.registers 2\nconst/4 v0, 2\nreturn v0\n.end method",
    ".method public size()I\n.registers 2\nconst/4 v0, 0\nthrow v0\n.end method", ""};
constexpr std::array<std::string_view, kVersions> kWriters = {
    "", "const/4 v0, 0\nsput v0, Lp/Writer{0};->mode:I",
    "const/4 v0, 3\nsput v0, Lp/Writer{0};->mode:I", "sput p0, Lp/Writer{0};->mode:I",
    "sput p0, Lp/Writer{0};->mode:I"};
constexpr std::array<std::string_view, kVersions> kArguments = {
    "const/4 v1, 0", "const/4 v1, 5", "move v1, p0", ".line 90\nconst/4 v1, 5", "move v1, p0"};

constexpr std::string_view kFamily = R"(
.class public Lp/Callee{0};
.super Ljava/lang/Object;
.field public static seen:I
.method public constructor <init>()V
  .registers 1
  invoke-direct {{p0}}, Ljava/lang/Object;-><init>()V
  return-void
.end method
.method public size()I
  .registers 2
  const/4 v0, 1
  return v0
.end method
.method public static compute(I)I
  .registers 2
  .line 10
  {1}
  return v0
.end method

.class public Lp/Override{0};
.super Lp/Callee{0};
.implements Llib/Listener;
.method public constructor <init>()V
  .registers 1
  invoke-direct {{p0}}, Lp/Callee{0};-><init>()V
  return-void
.end method
.method public listen()V
  .registers 1
  invoke-static {{}}, Llib/Log;->tick()V
  return-void
.end method
{2}

.class public Lp/Writer{0};
.super Ljava/lang/Object;
.field public static mode:I
.method public static write(I)V
  .registers 2
  .line 15
  {3}
  return-void
.end method

.class public Lp/User{0};
.super Ljava/lang/Object;
.method public static main(ILp/Callee{0};)I
  .registers 7
  .line 20
  {4}
  invoke-static {{v1}}, Lp/Writer{0};->write(I)V
  invoke-static {{v1}}, Lp/Callee{0};->compute(I)I
  invoke-static {{v1}}, Lp/Callee{0};->compute(I)I
  move-result v0
  .line 21
  new-instance v2, Lp/Override{0};
  invoke-direct {{v2}}, Lp/Override{0};-><init>()V
  invoke-static {{v2}}, Llib/Log;->log(Ljava/lang/Object;)V
  invoke-virtual {{p1}}, Lp/Callee{0};->size()I
  move-result v3
  add-int/2addr v0, v3
  sget v3, Llib/Log;->level:I
  sget v4, Llib/Log;->level:I
  add-int/2addr v3, v4
  add-int/2addr v0, v3
  sget v3, Lp/Writer{0};->mode:I
  if-eqz v3, :done
  {5}{5}{5}{5}
  :done
  return v0
.end method
)";

// For the outliner.
constexpr std::string_view kLogging = R"(
  new-instance v2, Ljava/lang/StringBuilder;
  invoke-direct {v2}, Ljava/lang/StringBuilder;-><init>()V
  invoke-virtual {v2, v0}, Ljava/lang/StringBuilder;->append(I)Ljava/lang/StringBuilder;
  invoke-virtual {v2, p0}, Ljava/lang/StringBuilder;->append(I)Ljava/lang/StringBuilder;
  invoke-virtual {v2}, Ljava/lang/StringBuilder;->toString()Ljava/lang/String;
  move-result-object v2
  invoke-static {v2}, Llib/Log;->log(Ljava/lang/Object;)V
)";

constexpr std::array<std::string_view, 5> kRules = {
    "-keep class p.Callee0 { *; }", "-keep class p.Writer1 { int mode; }",
    "-keep class p.Override2 { int size(); }", "-keep class p.Callee*", "-allowaccessmodification"};
constexpr std::array<std::string_view, 4> kProfileRows = {
    "Lp/User0;.main:(ILp/Callee0;)I", "Lp/Callee0;.compute:(I)I", "Lp/Callee0;.size:()I",
    "Lp/User1;.main:(ILp/Callee1;)I"};

Buffer version_of_every_class(size_t version) {
  std::string text;
  for (size_t family = 0; family < kFamilies; ++family) {
    const auto part = [&](const auto& versions) {
      return fmt::format(fmt::runtime(versions[version]), family, (family + 1) % kFamilies);
    };
    text += fmt::format(fmt::runtime(kFamily), family, part(kCalleeBodies), kOverrides[version],
                        part(kWriters), part(kArguments), kLogging);
  }
  // The last version is an earlier one, further down in its file.
  if (version + 1 == kVersions) boost::replace_all(text, ".line ", ".line 7");
  return assemble_smali(text);
}

Buffer library(bool is_newer) {
  return assemble_smali(fmt::format(
      ".class public Llib/Log;\n.super Ljava/lang/Object;\n.field public static {} level:I\n"
      ".class public interface abstract Llib/Listener;\n.super Ljava/lang/Object;\n{}",
      is_newer ? "volatile" : "",
      is_newer ? ".method public abstract listen()V\n.end method\n" : ""));
}

class Project {
 public:
  explicit Project(uint32_t seed) : random_(seed) {
    for (size_t version = 0; version < kVersions; ++version) {
      sources_.push_back(version_of_every_class(version));
    }
  }

  void edit() {
    switch (random_() % 8) {
      case 0: rules_ ^= 1 << random_() % kRules.size(); break;
      case 1: profile_rows_ ^= 1 << random_() % kProfileRows.size(); break;
      case 2: has_newer_library_ = !has_newer_library_; break;
      default: versions_[random_() % kClasses] = random_() % kVersions;
    }
  }

  // A class's version also decides its DEX file.
  Buffer app() const {
    LoadedProgram all = load_dex(sources_);
    std::vector<dex::TypeId> types;
    for (const dex::Class& owner : all.program.files[0].classes) types.push_back(owner.type);
    for (size_t version = 0; version < kVersions; ++version) {
      std::erase_if(all.program.files[version].classes, [&](const dex::Class& owner) {
        return versions_[std::ranges::find(types, owner.type) - types.begin()] != version;
      });
    }
    const dex::WrittenProgram written = must(dex::write_program(all.program, 26, serial_for));
    std::vector<Entry> entries;
    entries.reserve(written.files.size());
    for (const dex::WrittenFile& file : written.files) entries.push_back({file.name, file.bytes});
    return make_zip(entries);
  }

  api::JobOptions options(bool closed_world) const {
    std::string rules = "-keep class p.User* { *; }\n";
    for (size_t index = 0; index < kRules.size(); ++index) {
      if ((rules_ >> index & 1) != 0) rules += fmt::format("{}\n", kRules[index]);
    }
    std::string profile =
        "index,name,appear100,appear#,avg_call,avg_order,avg_rank100,min_api_level\n";
    for (size_t index = 0; index < kProfileRows.size(); ++index) {
      profile += fmt::format("1,{},100,1,{},1,1,21\n", kProfileRows[index],
                             (profile_rows_ >> index & 1) * 100'000);
    }
    return {.min_sdk = 26,
            .libraries = {given(folder_, "lib", as_text(libraries_[has_newer_library_]))},
            .keep = {given(folder_, "rules", rules)},
            .closed_world = closed_world,
            .no_mapping = true,
            .profiles = {given(folder_, "profile.csv", profile)},
            .speed_budget = 50};
  }

 private:
  std::mt19937 random_;
  Folder folder_;
  std::vector<Buffer> sources_;
  std::array<Buffer, 2> libraries_{library(false), library(true)};
  std::array<size_t, kClasses> versions_{};
  uint32_t rules_ = 0;
  uint32_t profile_rows_ = 0;
  bool has_newer_library_ = false;
};

struct Setting {
  bool closed_world;
  uint64_t cache_bytes;
};

class RandomEdits : public testing::TestWithParam<Setting> {};

TEST_P(RandomEdits, TheWarmCacheGivesWhatAColdRunGives) {
  constexpr std::array<unsigned, 3> kThreads = {1, 2, 16};
  constexpr uint32_t kEdits = 60;
  const auto [closed_world, cache_bytes] = GetParam();
  Project project(uint32_t(cache_bytes) + closed_world);
  const Folder folder;
  uint64_t hits = 0;
  std::set<Buffer> outputs;
  for (uint32_t edit = 0; edit < kEdits; ++edit, project.edit()) {
    const Buffer app = project.app();
    JobSpec spec{.options = project.options(closed_world)};
    const Output cold = must(try_job(app, spec));
    spec.options.verify_cache = edit % 2 * 100;
    const auto cache = must(storage::Cache::open(folder.path(), cache_bytes));
    Engine engine(kThreads[edit % kThreads.size()], cache.get());
    const Output warm = must(try_job(engine, app, spec));
    ASSERT_EQ(warm.bytes, cold.bytes) << "after edit " << edit;
    ASSERT_EQ(warm.result.mapping, cold.result.mapping) << "after edit " << edit;
    ASSERT_EQ(warm.report().methods.passed_through, 0);
    ASSERT_EQ(warm.report().cache.verified, edit % 2 * warm.report().cache.hits);
    ASSERT_EQ(warm.report().cache.differing, 0);
    hits += warm.report().cache.hits;
    outputs.insert(cold.bytes);
  }
  EXPECT_GT(hits, 5 * kEdits);
  EXPECT_GT(outputs.size(), kEdits / 3);
}

// The small cache evicts all the time.
INSTANTIATE_TEST_SUITE_P(, RandomEdits,
                         testing::Values(Setting{false, 1 << 30}, Setting{true, 1 << 30},
                                         Setting{true, 1 << 15}),
                         [](const testing::TestParamInfo<Setting>& info) {
                           return fmt::format("{}With{}Bytes",
                                              info.param.closed_world ? "Closed" : "Open",
                                              info.param.cache_bytes);
                         });

}  // namespace
}  // namespace dexmill::scheduler
