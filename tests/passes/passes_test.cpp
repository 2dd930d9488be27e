#include <gmock/gmock.h>

#include "tests/ir/runner/text_test.h"

namespace dexmill::text_tests {
namespace {

const size_t kPassFiles = register_text_tests("Passes", TEST_DATA);
const size_t kHazardFiles = register_text_tests("Hazards", TEST_DATA "/hazards");

TEST(TextTests, AreFound) {
  EXPECT_GT(kPassFiles, 0);
  EXPECT_GT(kHazardFiles, 0);
}

}  // namespace
}  // namespace dexmill::text_tests
