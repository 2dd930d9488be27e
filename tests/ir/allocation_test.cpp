// Properties of both allocators on random methods, and the limits that only a long method reaches.
#include <gmock/gmock.h>

#include "ir/lower/check_allocation.h"
#include "ir/parse.h"
#include "tests/fixtures/files.h"
#include "tests/ir/random_method.h"
#include "tests/ir/runner/listing.h"
#include "tests/ir/runner/text_test.h"
#include "tests/ir/runner/workbench.h"

namespace dexmill::text_tests {
namespace {

using dex::Opcode;
using fixtures::must;

// The checker confirms the registers. Running the method before and after also covers what comes
// later: merged tails, the order of blocks and the encodings.
void check_random_methods(const std::string& passes, uint32_t variables, uint32_t methods) {
  fixtures::LoadedProgram world = load_world();
  dex::Symbols& symbols = world.program.symbols;
  for (const uint32_t min_sdk : {19, 30}) {
    // One for all seeds, so that stale scratch memory would show.
    Workbench bench(world, to_requests(passes), {.min_sdk = min_sdk});
    uint32_t refused = 0;
    for (uint32_t seed = 0; seed < methods; ++seed) {
      SCOPED_TRACE(fmt::format("seed {} at minimum SDK {}", seed, min_sdk));
      Arena arena;
      must(bench.lift(random_method(seed, variables, symbols, arena)));
      const std::vector<int64_t> expected = observe(bench.method);
      bench.run_passes();
      ASSERT_EQ(observe(bench.method), expected);
      const dex::Code& code = bench.lower();
      ASSERT_EQ(observe(bench.method), expected) << listing(code, symbols);
      refused += bench.refusal.find("overlap") != std::string::npos ? 1 : 0;
      if (min_sdk == 30) {
        ASSERT_EQ(bench.refusal, "");
      }
    }
    // Only a long that is copied within reach of its instruction can land on half of another.
    EXPECT_LE(refused, variables < 8 ? 0 : (methods + 9) / 10);
  }
}

class Allocator : public testing::TestWithParam<const char*> {};

TEST_P(Allocator, KeepsTheMeaningOfMethodsWithFewValues) {
  check_random_methods(GetParam(), 6, 60);
}
TEST_P(Allocator, KeepsTheMeaningPast16Registers) { check_random_methods(GetParam(), 24, 20); }
TEST_P(Allocator, KeepsTheMeaningPast256Registers) { check_random_methods(GetParam(), 300, 1); }

INSTANTIATE_TEST_SUITE_P(Random, Allocator,
                         testing::Values("reg-alloc allocator=fast",
                                         "copy-prop, reg-alloc allocator=fast",
                                         "copy-prop, reg-alloc allocator=thorough", "shrink"));

// v2 = v0 - v1, with the parameters arriving in registers 1 and 2.
std::string complaint_about(const std::vector<ir::MachineInst>& insts) {
  dex::Symbols symbols;
  Arena arena;
  ir::Method method;
  must(ir::parse_method("method static LT;.f:(II)I {\nv2 = sub-int v0 v1\nreturn v2\n}", symbols,
                        arena, method));
  ir::MachineCode code;
  code.registers = 3;
  code[code.add_block(0, ir::Method::kEntry)].insts = insts;
  const Status checked = ir::check_allocation(method, code);
  return checked ? "" : checked.error().message;
}

TEST(AllocationChecker, FindsAValueThatIsNotWhereItIsRead) {
  const auto subtract = [](uint16_t to, uint16_t left, uint16_t right) {
    return ir::MachineInst{{Opcode::kSubInt, 3, {to, left, right}}, ir::InstId(2)};
  };
  const auto move = [](uint16_t to, uint16_t from) {
    return ir::MachineInst{{Opcode::kMove, 2, {to, from}}};
  };
  const ir::MachineInst give_back{{Opcode::kReturn, 1, {0}}, ir::InstId(3)};
  EXPECT_EQ(complaint_about({subtract(0, 1, 2), give_back}), "");
  EXPECT_EQ(complaint_about({move(0, 1), subtract(1, 0, 2), move(0, 1), give_back}), "");
  EXPECT_EQ(complaint_about({subtract(0, 2, 1), give_back}),
            "allocation: sub-int cannot find v0 in register 2");
  EXPECT_EQ(complaint_about({move(2, 1), subtract(0, 1, 2), give_back}),
            "allocation: sub-int cannot find v1 in register 2");
  EXPECT_EQ(complaint_about({subtract(1, 1, 2), give_back}),
            "allocation: return cannot find v2 in register 0");
}

// `line` once for each number from `first` on, which stands in for its `{0}`.
std::string repeated(std::string_view line, int first, int count) {
  std::string text;
  for (int number = first; number < first + count; ++number) {
    text += fmt::format(fmt::runtime(line), number);
  }
  return text;
}

void expect_passes(const std::string& text) {
  for (const Failure& failure : run_text_test(text, false)) {
    ADD_FAILURE() << failure.message.substr(0, 2000);
  }
}

TEST(Lowering, InvertsAnIfAroundAGotoWhenItCannotReach) {
  expect_passes(R"(
    // DEX: L0 if-nez v0 L5
    // DEX-NEXT: goto/32 L33005
    method static LT;.f:(I)V {
      if-eq v0 b2 else b1
    b1:
    )" + repeated("invoke-static LT;.effect:()V\n", 0, 11000) +
                "goto b2\nb2:\nsput v0 LT;.count:I\nreturn-void\n}");
}

TEST(Lowering, BringsHighValuesWithinReachOfEachFormat) {
  for (const auto& [values, move] : {std::pair(20, "move/from16"), std::pair(270, "move/16")}) {
    expect_passes(fmt::format("// DEX: {}\nmethod LT;.f:()V {{\n", move) +
                  repeated("v{0} = iget v0 LT;.i:I\n", 1, values) +
                  repeated("iput v0 v{0} LT;.j:I\n", 1, values) + "return-void\n}");
  }
}

TEST(Lowering, PassesTheLongestRangeInAnyOrder) {
  const std::string ints(255, 'I');
  expect_passes(
      fmt::format("// DEX: ins 255 outs 255\n// DEX: invoke-static/range\n"
                  "method static LT;.f:({0})V {{\n"
                  "invoke-static {1} v0 LT;.g:({0})V\nreturn-void\n}}",
                  ints, repeated(" v{0}", 1, 254)));
}

TEST(Verifier, TracksNoMoreThan32Locks) {
  const auto nested = [](int depth) {
    return "method LT;.f:()V {\n" + repeated("monitor-enter v0\n", 0, depth) +
           repeated("monitor-exit v0\n", 0, depth) + "return-void\n}\n";
  };
  expect_passes(nested(32) + "// FRAGILE: nest too deeply\n" + nested(33));
}

}  // namespace
}  // namespace dexmill::text_tests
