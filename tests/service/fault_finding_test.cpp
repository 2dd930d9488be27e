// `dexmill explain` and `dexmill bisect`, through the real binary.
#include <gmock/gmock.h>

#include "tests/fixtures/smali.h"
#include "tests/service/harness.h"

namespace dexmill::harness {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Method mN loads the string "unusedN" for nothing. A command that looks for that string in the
// candidate therefore fails exactly when mN has lost its dead code.
class FaultFinding : public testing::Test {
 protected:
  FaultFinding() {
    std::string text = ".class public Lshop/Cart;\n.super Ljava/lang/Object;\n";
    for (int method = 0; method < 9; ++method) {
      text += fmt::format(
          ".method public static m{0}()V\n.registers 1\nconst-string v0, \"unused{0}\"\n"
          "return-void\n.end method\n",
          method);
    }
    fixtures::write_file(work_ / "in.dex", fixtures::assemble_smali(text));
  }

  Outcome dexmill(const std::string& command, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {DEXMILL_BINARY, command, "in.dex"});
    return Process(arguments, work_.path()).wait();
  }

 private:
  Folder work_;
};

TEST_F(FaultFinding, ExplainShowsOneMethodThroughThePasses) {
  const Outcome outcome = dexmill("explain", {"shop.Cart.m4"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("unused4"), HasSubstr("// after "),
                                 HasSubstr("Outcome: rewritten"), Not(HasSubstr("unused5"))));
  EXPECT_EQ(dexmill("explain", {"shop.Basket"}).status, 2);
}

TEST_F(FaultFinding, BisectNamesAMethodAndAPass) {
  for (const std::string method : {"0", "5", "8"}) {
    const Outcome outcome = dexmill("bisect", {"--", "grep", "-q", "unused" + method});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, testing::ContainsRegex("^Method   Lshop/Cart;.m" + method +
                                                    ":\\(\\)V\nPass     [a-z-]+\n"));
  }
}

TEST_F(FaultFinding, BisectNamesBothMethodsOfAFaultThatNeedsTwo) {
  EXPECT_THAT(dexmill("bisect", {"--", "sh", "-c", "grep -q -e unused2 -e unused6 '{}'"}).out,
              HasSubstr("Method   Lshop/Cart;.m6:()V\nWith     Lshop/Cart;.m2:()V\n"));
}

TEST_F(FaultFinding, BisectRefusesACommandThatTellsNothing) {
  for (const auto& [command, message] :
       {std::pair("true", "no fault to find"), std::pair("false", "even with no method changed"),
        std::pair("./absent", "cannot run ./absent")}) {
    const Outcome outcome = dexmill("bisect", {"--", command});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace dexmill::harness
