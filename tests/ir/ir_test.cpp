// The parser, the structure checker, and the runner of text tests itself.
#include <gmock/gmock.h>

#include "ir/check_structure.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "tests/ir/runner/text_test.h"

namespace dexmill::ir {
namespace {

using testing::HasSubstr;

const size_t kFiles = text_tests::register_text_tests("Ir", TEST_DATA);

struct Parsed {
  explicit Parsed(std::string_view text) : status(parse_method(text, symbols, arena, method)) {}

  dex::Symbols symbols;
  Arena arena;
  Method method;
  Status status;
};

constexpr std::string_view kSample = R"(method LT;.f:(J[I)I {
b0:
  v7 = param #0
  v1 = param #1
  v2 = param #2
  v3 = const-string "a // \22b\5c\c3\a9" @4
  v4 = const-wide #-9223372036854775808
  fill-array-data v2 0300,0004,0001,0000,0007,0000 @5
  v5 = init-class LT;.w:J
  v6 = array-length v2 @6
  goto b4
  catch Ljava/lang/Error; b9
  catch * b9
b2:
  v20 = phi b9:v21 b4:v6
  v22 = sub-int v20 #-3
  return v22
b4:
  switch v6 -1:b2 8:b2 else b4
b9:
  v21 = const #0
  if-lt v21 b2 else b2
}
)";

TEST(Parse, GivesBackTheSameText) {
  const Parsed parsed(kSample);
  ASSERT_TRUE(parsed.status) << parsed.status.error().message;
  EXPECT_EQ(print(parsed.method), kSample);
  EXPECT_EQ(parsed.symbols.text(dex::StringId(parsed.method[InstId(3)].ref)), "a // \"b\\\xc3\xa9");
  EXPECT_EQ(parsed.method[InstId(5)].opcode, Opcode::kSgetWide);
}

TEST(Parse, TakesCommentsCrlfAndHexadecimal) {
  const Parsed parsed(
      "// Above.\r\nmethod static LT;.f:()F { // Beside.\r\n\r\nb0:\r\n"
      "\tv0 = const #0xbf800000\r\n return v0\r\n}");
  ASSERT_TRUE(parsed.status) << parsed.status.error().message;
  EXPECT_EQ(parsed.method[InstId(0)].literal, -1082130432);
}

TEST(Parse, NamesTheLineAndTheFault) {
  const std::pair<std::string, std::string> cases[] = {
      {"frob v0", "expected an instruction, not `frob`"},
      {"v1 = add-int/2addr v0 v0", "expected the plain form `add-int`"},
      {"v1 = neg-int v9", "there is no value v9"},
      {"v0 = const #1", "v0 is defined twice"},
      {"v1 const #1", "expected `=`"},
      {"v1 = const #2147483648", "expected a number of 32 bits"},
      {"v1 = const", "expected a number of 32 bits such as #1 before the end of the line"},
      {"v1 = const #1 #2", "expected the end of the line, not `#2`"},
      {"v99999999 = const #1", "v99999999 is past the limit"},
      {"v1 = param #1", "there is no parameter #1"},
      {"v1 = const-method-handle #0", "there is no method handle #0"},
      {"v1 = const-string \"open", "expected a string in quotes"},
      {R"(v1 = const-string "\q")", "expected two hexadecimal digits"},
      {"v1 = new-instance T", "expected a type"},
      {"v1 = sget LT;.count", "expected a field"},
      {"v1 = sput v0 LT;.count:I", "v1 names an instruction that has no value"},
      {"fill-array-data v0 0300,0004,0002,0000", "expected a whole array payload"},
      {"v1 = phi b0:v0", "the phi needs one operand for each predecessor of b0"},
      {"goto b3", "there is no block b3"},
      {"if-eq v0 b0", "expected `else`"},
      {"switch v0 b0 else b0", "expected a case"},
      {"b0:", "b0 is defined twice"},
  };
  for (const auto& [line, message] : cases) {
    const Parsed parsed("method static LT;.f:(I)V {\nb0:\nv0 = param #0\n" + line + "\n}\n");
    ASSERT_FALSE(parsed.status) << line;
    EXPECT_THAT(parsed.status.error().message, HasSubstr("line 4: " + message));
  }
}

TEST(Parse, RefusesEveryTruncation) {
  for (size_t length = 0; length < kSample.rfind('}'); ++length) {
    EXPECT_FALSE(Parsed(kSample.substr(0, length)).status) << length;
  }
}

// The faults that text cannot express. The others are in structure.ir.
TEST(CheckStructure, FindsDamageToTheLinks) {
  const auto fault_after = [](void (*damage)(Method&)) {
    Parsed parsed(kSample);
    damage(parsed.method);
    Cfg cfg(parsed.method);
    const Status checked = check_structure(parsed.method, cfg);
    return checked ? "" : checked.error().message;
  };
  const auto without_other_throwers = [](Method& method) {
    for (const InstId id : method.insts(Method::kEntry)) {
      if (method[id].can_throw() && id != InstId(6)) method.unlink(id);
    }
  };
  EXPECT_EQ(fault_after(without_other_throwers), "");
  EXPECT_THAT(fault_after([](Method& method) { method[BlockId(2)].preds.pop_back(); }),
              HasSubstr("b2: its predecessors"));
  EXPECT_THAT(fault_after([](Method& method) { method[BlockId(4)].preds.emplace_back(4); }),
              HasSubstr("b4: its predecessors"));
  EXPECT_THAT(fault_after([](Method& method) { method[InstId(1)].previous = {}; }),
              HasSubstr("list of instructions is broken"));
}

std::string failures_of(const std::string& directives) {
  std::string all;
  const std::string text = directives + R"(
    method static LT;.f:(I)I {
    b0:
      v0 = param #0
      v1 = move v0
      v12 = neg-int v1
      return v12
    })";
  for (const text_tests::Failure& failure : text_tests::run_text_test(text, false)) {
    all += failure.message;
  }
  return all;
}

TEST(TextTests, PassOnlyWhatHolds) {
  EXPECT_GT(kFiles, 0);
  for (const char* holds : {
           "// CHECK: $a = move $b\n// CHECK-NEXT: neg* $a\n// CHECK-NOT: move\n// UNCHANGED",
           "// RUN: copy-prop\n// METRIC: copy-prop.instructions_eliminated_copy_prop = 1",
           "// MIN-SDK: 21 30\n// DEX[30]: neg-int\n// DEX-NEXT[30]: return",
       }) {
    EXPECT_EQ(failures_of(holds), "");
  }
  for (const char* fails : {
           "// CHECK: return v1",
           "// CHECK: return\n// CHECK: move",
           "// CHECK: param\n// CHECK-NEXT: neg-int",
           "// CHECK-NOT: move\n// CHECK: return",
           "// CHECK: move\n// CHECK-NOT: return",
           "// CHECK: $a = move $a",
           "// CHECK: $a = move\n// CHECK: neg-int $b",
           "// RUN: copy-prop\n// UNCHANGED",
           "// RUN: copy-prop\n// METRIC: copy-prop.instructions_eliminated_copy_prop = 2",
           "// RUN: no-such-pass",
           "// MIN-SDK: 21 30\n// DEX[30]: throw",
           "// DEX[30]: return",
           "// INVALID: type",
           "// FRAGILE: lock",
           "// BROKEN: phi",
           "// REFUSED: device",
           "// OUTCOME: kept",
       }) {
    EXPECT_NE(failures_of(fails), "") << fails;
  }
  EXPECT_THROW(failures_of("// CHEKC: return"), std::runtime_error);
}

}  // namespace
}  // namespace dexmill::ir
