#include "support/result.h"

#include <gtest/gtest.h>

#include "support/check.h"

namespace dexmill {
namespace {

Result<int> half(int number) {
  if (number % 2 != 0) return Error::bad_input("{} is odd", number);
  return number / 2;
}

Result<int> quarter(int number) { return half(TRY(half(number))); }

TEST(Result, TryPassesValuesOnAndReturnsErrors) {
  EXPECT_EQ(*quarter(8), 2);
  EXPECT_EQ(quarter(5).error().message, "5 is odd");
}

TEST(Result, ContextGoesInFront) {
  EXPECT_EQ(half(3).within("app.apk").error().message, "app.apk: 3 is odd");
}

TEST(Check, ThrowsInsteadOfAborting) { EXPECT_THROW(DEXMILL_CHECK(half(1)), BrokenInvariant); }

}  // namespace
}  // namespace dexmill
