#include "storage/cache.h"

#include <gmock/gmock.h>

#include "tests/fixtures/files.h"

namespace dexmill::storage {
namespace {

using fixtures::must;
using testing::ElementsAre;
using testing::HasSubstr;

void put(Cache& cache, uint8_t key, const std::string& value) {
  cache.put(CacheColumn::kCode, std::vector<CacheEntry>{{{key}, value}});
}

std::string get(Cache& cache, uint8_t key, CacheColumn column = CacheColumn::kCode) {
  return cache.get(column, std::vector<CacheKey>{{key}}).at(0);
}

class CacheTest : public testing::Test {
 protected:
  std::unique_ptr<Cache> open(uint64_t max_bytes = Cache::kDefaultMaxBytes) {
    return must(Cache::open(folder_.path(), max_bytes));
  }

  fixtures::Folder folder_;
};

TEST_F(CacheTest, KeepsEntriesByColumnAcrossARestart) {
  open()->put(CacheColumn::kCode, std::vector<CacheEntry>{{{3}, "three"}, {{1}, "one"}});
  const auto cache = open();
  EXPECT_THAT(cache->get(CacheColumn::kCode, std::vector<CacheKey>{{3}, {2}, {1}}),
              ElementsAre("three", "", "one"));
  EXPECT_EQ(get(*cache, 1, CacheColumn::kSummaries), "");
}

TEST_F(CacheTest, ADamagedEntryIsAMissAndCanBeWrittenAgain) {
  put(*open(), 1, std::string(10'000, 'x'));
  fixtures::damage_files(folder_.path(), ".sst", 1 << 20);
  EXPECT_EQ(get(*open(), 1), "");
  put(*open(), 1, "again");
  EXPECT_EQ(get(*open(), 1), "again");
}

TEST_F(CacheTest, ADamagedDatabaseStartsAgainAndSparesOtherFiles) {
  for (const char* part : {"MANIFEST", ".sst", ""}) {
    put(*open(), 1, "one");
    fixtures::damage_files(folder_.path(), part, 7);
    fixtures::write_file(folder_ / "notes", as_bytes("mine"));
    EXPECT_EQ(get(*open(), 1), "") << part;
    put(*open(), 2, "two");
    EXPECT_EQ(get(*open(), 2), "two") << part;
    EXPECT_EQ(as_text(fixtures::read_file(folder_ / "notes")), "mine");
  }
}

TEST_F(CacheTest, ADamagedFileThatCannotBeMergedDoesNotBlockWritesForGood) {
  constexpr uint8_t kRuns = 24;
  for (uint8_t key = 1; key <= kRuns; ++key) {
    put(*open(), key, std::string(10'000, 'x'));
    if (key == 3) fixtures::damage_files(folder_.path(), ".sst", 1 << 20);
  }
  EXPECT_NE(get(*open(), kRuns), "");
}

TEST_F(CacheTest, ASecondUserReadsButDoesNotWrite) {
  put(*open(), 1, "one");
  const auto first = open();
  const auto second = open();
  EXPECT_EQ(first->read_only_reason(), "");
  EXPECT_THAT(second->read_only_reason(), HasSubstr("another process"));
  put(*second, 2, "two");
  second->save();
  EXPECT_EQ(get(*second, 1), "one");
  EXPECT_EQ(get(*second, 2), "");
}

TEST_F(CacheTest, DropsTheOldestEntriesToStayWithinItsSize) {
  constexpr uint64_t kLimit = 1 << 20;
  constexpr uint8_t kRuns = 30;
  for (uint8_t key = 1; key <= kRuns; ++key) put(*open(kLimit), key, std::string(100'000, 'x'));
  const auto cache = open(kLimit);
  uint64_t held = 0;
  for (uint8_t key = 1; key <= kRuns; ++key) held += get(*cache, key).size();
  EXPECT_LE(held, kLimit);
  EXPECT_EQ(get(*cache, 1), "");
  EXPECT_NE(get(*cache, kRuns), "");
}

TEST_F(CacheTest, KeepsAnOldEntryThatIsStillRead) {
  constexpr uint64_t kLimit = 1 << 20;
  put(*open(kLimit), 1, "in use");
  put(*open(kLimit), 2, "forgotten");
  for (uint8_t key = 3; key < 40; ++key) {
    const auto cache = open(kLimit);
    ASSERT_EQ(get(*cache, 1), "in use") << +key;
    put(*cache, key, std::string(100'000, 'x'));
  }
  EXPECT_EQ(get(*open(kLimit), 2), "");
}

TEST_F(CacheTest, LosesNothingOverManyShortRunsAndMergesTheirFiles) {
  constexpr uint8_t kRuns = 40;
  for (uint8_t key = 1; key <= kRuns; ++key) {
    const auto cache = open();
    put(*cache, key, "code");
    cache->put(CacheColumn::kSummaries, std::vector<CacheEntry>{{{key}, "summary"}});
  }
  const auto cache = open();
  for (uint8_t key = 1; key <= kRuns; ++key) {
    EXPECT_EQ(get(*cache, key) + get(*cache, key, CacheColumn::kSummaries), "codesummary") << +key;
  }
  const std::filesystem::recursive_directory_iterator files(folder_.path());
  EXPECT_LT(std::distance(begin(files), end(files)), kRuns);
}

TEST_F(CacheTest, SaysWhyTheFolderCannotBeMade) {
  fixtures::write_file(folder_ / "file", {});
  const auto cache = Cache::open(folder_ / "file");
  ASSERT_FALSE(cache);
  EXPECT_THAT(cache.error().message, HasSubstr("cannot make the cache folder"));
}

}  // namespace
}  // namespace dexmill::storage
