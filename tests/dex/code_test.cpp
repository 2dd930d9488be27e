// Symbols, instructions, line tables and the assembler.
#include <random>

#include "formats/dex/marker.h"
#include "tests/dex/helpers.h"

namespace dexmill::dex {
namespace {

using enum Opcode;

TEST(Symbols, InternsAndFindsBySpelling) {
  Symbols symbols;
  const std::string spelling = "Lp/A;.run:(I[[Lp/B;J)[Z";
  EXPECT_FALSE(symbols.find_method(spelling));
  const MethodId method = symbols.intern_method(spelling);
  EXPECT_EQ(symbols.spell(method), spelling);
  EXPECT_EQ(symbols.intern_method(spelling), method);
  EXPECT_EQ(symbols.find_method(spelling), method);
  EXPECT_EQ(symbols.text(symbols.proto(symbols.method(method).proto).shorty), "LILJ");
  EXPECT_EQ(symbols.descriptor(symbols.component(symbols.find_type("[[Lp/B;"))), "[Lp/B;");
  EXPECT_FALSE(symbols.component(symbols.find_type("Lp/B;")));

  const FieldId field = symbols.intern_field("Lp/A;.x:I");
  const Symbols moved = std::move(symbols);
  EXPECT_EQ(moved.find_field("Lp/A;.x:I"), field);
  EXPECT_FALSE(moved.find_field("Lp/A;.x:J"));
}

TEST(Symbols, RefusesMalformedSpellings) {
  Symbols symbols;
  for (const char* text : {"", "Lp/A;", "Lp/A.f:()V", "Lp/A;.:()V", "Lp/A;.f:(", "Lp/A;.f:()",
                           "Lp/A;.f:(V)V", "Lp/A;.f:()[V", "Lp/A;.f:()VV", "Lp/A;.f:([)V"}) {
    EXPECT_FALSE(symbols.intern_method(text)) << text;
    EXPECT_FALSE(symbols.intern_field(text)) << text;
  }
}

TEST(Marker, GivesWhatTheCompilerRecorded) {
  const Marker marker =
      parse_marker(R"(~~R8{"compilation-mode":"release","min-api":24,"pg-map-id":"ab1"})")
          .value_or(Marker());
  EXPECT_EQ(marker.tool, "R8");
  EXPECT_EQ(marker.min_api, 24);
  EXPECT_EQ(marker.pg_map_id, "ab1");
  EXPECT_EQ(marker.compilation_mode, "release");
  EXPECT_EQ(parse_marker(R"(~~L8{"min-api":"x"})").value_or(marker).min_api, 0);
  EXPECT_FALSE(parse_marker("~~D8{"));
  EXPECT_FALSE(parse_marker("~~~{}"));
}

TEST(Instruction, DecodesOperands) {
  const std::vector<uint16_t> units = {0xf312,                  // const/4 v3, -1
                                       0x0119, 0x8000,          // const-wide/high16 v1
                                       0x5971, 0x0000, 0x4321,  // invoke-static {v1..v4, v9}
                                       0x01d8, 0xfe02,          // add-int/lit8 v1, v2, -2
                                       0x2132, 0xfff9};         // if-eq v1, v2, -7
  const std::vector<uint32_t> refs = {77};
  const auto all = instructions_of({.units = units, .refs = refs});
  ASSERT_EQ(all.size(), 5);
  EXPECT_EQ(all[0].regs[0], 3);
  EXPECT_EQ(all[0].literal, -1);
  EXPECT_EQ(all[1].literal, INT64_MIN);
  EXPECT_THAT(all[2].regs, ElementsAre(1, 2, 3, 4, 9));
  EXPECT_EQ(all[2].ref, 77);
  EXPECT_THAT(all[3].regs, ElementsAre(1, 2, 0, 0, 0));
  EXPECT_EQ(all[3].literal, -2);
  EXPECT_EQ(all[4].target, 1);
}

TEST(Instruction, EveryOpcodeEncodesToWhatItDecodesFrom) {
  std::mt19937 random(1);
  for (int round = 0; round < 256 * 20; ++round) {
    const auto opcode = Opcode(round % 256);
    if (info(opcode).format == Format::kUnused) continue;
    std::vector<uint16_t> units(5);
    for (uint16_t& unit : units) unit = random();
    units[0] = (units[0] & 0x5f00) | uint8_t(opcode);
    if (opcode == kConstStringJumbo) units[2] = 0;
    if (info(opcode).ref != RefKind::kNone) units[1] = 0, units[3] = 1;
    const std::vector<uint32_t> ids = {123456, 654321};
    const Instruction before = decode({.units = units, .refs = ids}, 0);

    std::vector<uint16_t> encoded;
    std::vector<uint32_t> refs;
    ASSERT_TRUE(encode(before, encoded, refs)) << info(opcode).name;
    ASSERT_EQ(encoded.size(), info(opcode).units);
    const Instruction after = decode({.units = encoded, .refs = refs}, 0);
    const auto operands = [](const Instruction& in) {
      const size_t regs = std::min<size_t>(in.reg_count, in.regs.size());
      return std::tuple(in.opcode, in.reg_count, in.ref, in.proto.index, in.literal,
                        std::vector(in.regs.begin(), in.regs.begin() + regs));
    };
    ASSERT_EQ(operands(after), operands(before)) << info(opcode).name;
  }
}

Lines decoded(const Buffer& item, size_t unit_count) {
  const std::vector<uint16_t> units(unit_count);
  return lines_of({.units = units, .debug = item});
}

constexpr uint8_t entry(int pc_step, int line_step) { return 14 + 15 * pc_step + line_step; }

TEST(LineTable, FirstEntryHoldsAtItsAddressAndLastOneAfterIt) {
  const Buffer item = {10,          0,           entry(0, 0), entry(0, 1), entry(0, 1),
                       entry(3, 1), entry(0, 1), entry(1, 1), entry(0, 1), 0};
  EXPECT_EQ(decoded(item, 9), (Lines{{0, 10}, {1, 12}, {3, 13}, {4, 15}, {5, 16}}));
  EXPECT_EQ(decoded(item, 4), (Lines{{0, 10}, {1, 12}, {3, 13}}));
}

TEST(LineTable, ReportsASwitchOfSourceFile) {
  LoadedProgram loaded = load_dex({sample_dex()});
  std::vector<LineEntry> lines;
  EXPECT_FALSE(decode_lines(*loaded.find_method("Lp/A;.choose:(ILjava/util/List;)I").code, lines));
  EXPECT_TRUE(decode_lines(*loaded.find_method("Lp/Base;.<init>:()V").code, lines));
}

TEST(LineTable, EncodesShortlyAndSkipsWhatHasNoLine) {
  Buffer item;
  encode_lines(std::vector<LineEntry>{{0, kNoLine}, {2, 5}, {3, 5}, {6, 4}, {7, 74}}, 1, item);
  EXPECT_EQ(item, (Buffer{5, 1, 0, entry(2, 0), entry(4, -1), 2, 60, entry(1, 10), 0}));
}

TEST(LineTable, SurvivesEncodingAndShifting) {
  std::mt19937 random(2);
  const auto step = [&random] { return 1 + random() % (1 << random() % 12); };
  for (int round = 0; round < 200; ++round) {
    std::vector<LineEntry> entries = {{uint32_t(random() % 3), uint32_t(random() % 200)}};
    while (entries.size() < 20) {
      const auto [pc, line] = entries.back();
      entries.push_back(
          {uint32_t(pc + step()), uint32_t(random() % 2 ? line + step() : line - step())});
    }
    Buffer item;
    encode_lines(entries, round % 3, item);
    Lines expected;
    for (LineEntry& each : entries)
      expected.emplace_back(each.pc, std::exchange(each.line, each.line + 500));
    ASSERT_EQ(decoded(item, entries.back().pc + 1), expected);

    Buffer shifted;
    shift_lines(item, 500, shifted);
    EXPECT_EQ(first_line(shifted), entries[0].line);
    encode_lines(entries, round % 3, item);
    ASSERT_EQ(shifted, item);
  }
}

class Assembly : public testing::Test {
 protected:
  void pad(size_t units) {
    for (size_t count = 0; count < units; ++count) code_.add({kNop});
  }
  void add_thrower() { code_.add({kArrayLength, 2}); }
  Label bound_label() {
    const Label label = code_.make_label();
    code_.bind(label);
    return label;
  }
  Code finish() {
    code_.add({kReturnVoid});
    return *code_.finish(1, 0);
  }
  // A branch over `units` of padding to the return, or back over them to the start.
  Code branch_over(Opcode opcode, int units) {
    code_.clear();
    const Label target = bound_label();
    if (units <= 0) pad(-units);
    code_.add_branch({opcode, 1, {3}}, target);
    if (units > 0) pad(units), code_.bind(target);
    return finish();
  }

  Assembler code_;
};

TEST_F(Assembly, ChoosesTheShortestGoto) {
  const std::vector<std::pair<int, Opcode>> cases = {
      {126, kGoto},    {127, kGoto16},    {32765, kGoto16},  {32766, kGoto32}, {-128, kGoto},
      {-129, kGoto16}, {-32768, kGoto16}, {-32769, kGoto32}, {0, kGoto32}};
  for (const auto& [units, opcode] : cases) {
    const Code code = branch_over(kGoto, units);
    const Instruction jump = decode(code, std::max(-units, 0));
    EXPECT_EQ(jump.opcode, opcode) << units;
    EXPECT_EQ(jump.target, units > 0 ? code.units.size() - 1 : 0) << units;
  }
}

TEST_F(Assembly, InvertsAnIfThatCannotReach) {
  EXPECT_EQ(decode(branch_over(kIfLtz, 32765), 0).target, 32767);
  for (const int units : {32766, -32769, 0}) {
    const Code code = branch_over(kIfLtz, units);
    const uint32_t pc = std::max(-units, 0);
    EXPECT_EQ(decode(code, pc).opcode, kIfGez);
    EXPECT_EQ(decode(code, pc).regs[0], 3);
    EXPECT_EQ(decode(code, pc).target, pc + 2 + length_at(code.units, pc + 2));
    EXPECT_EQ(decode(code, pc + 2).target, units > 0 ? code.units.size() - 1 : 0);
  }
}

// Each goto just reaches its target until the next one, which it jumps over, is widened.
TEST_F(Assembly, WidensGotosToAFixedPoint) {
  for (const int count : {5, 100}) {
    code_.clear();
    Label pending = code_.make_label();
    for (int index = 0; index < count; ++index) {
      const Label target = code_.make_label();
      code_.add_branch({kGoto}, target);
      pad(25);
      code_.bind(std::exchange(pending, target));
      code_.add({kConst16, 1, {}, 0, {}, 0, index - 1});
      pad(73);
    }
    pad(200);
    code_.bind(pending);
    code_.add({kConst16, 1, {}, 0, {}, 0, count - 1});
    const Code code = finish();
    int index = 0;
    for (const Instruction& each : instructions_of(code)) {
      if ((info(each.opcode).flags & kBranches) == 0) continue;
      EXPECT_NE(each.opcode, kGoto);
      EXPECT_EQ(decode(code, each.target).literal, index++);
    }
    EXPECT_EQ(index, count);
  }
}

TEST_F(Assembly, ChoosesTheSmallerSwitchAndAlignsPayloads) {
  const Label start = bound_label();
  pad(1);
  const std::vector<uint16_t> array = {kArrayPayload, 1, 2, 0, 0x0201};
  code_.add_fill_array_data(0, array);
  code_.add_switch(0, std::vector<SwitchCase>{{-1, start}, {0, start}, {2, start}});
  code_.add_switch(0, std::vector<SwitchCase>{{INT32_MIN, start}, {INT32_MAX, start}});
  const Code code = finish();
  const auto all = instructions_of(code);
  for (int user = 1; user <= 3; ++user) EXPECT_EQ(all[user].target % 2, 0);
  EXPECT_THAT(array_payload(code, all[1]), testing::ElementsAreArray(array));

  const auto cases_of = [&code](uint32_t pc) {
    const SwitchPayload payload(code, pc, decode(code, pc));
    std::vector<std::pair<int32_t, uint32_t>> cases;
    cases.reserve(payload.size());
    for (uint32_t at = 0; at < payload.size(); ++at)
      cases.emplace_back(payload.key(at), payload.target(at));
    return cases;
  };
  using testing::Pair;
  EXPECT_EQ(all[2].opcode, kPackedSwitch);
  EXPECT_THAT(cases_of(4), ElementsAre(Pair(-1, 0), Pair(0, 0), Pair(1, 7), Pair(2, 0)));
  EXPECT_EQ(all[3].opcode, kSparseSwitch);
  EXPECT_THAT(cases_of(7), ElementsAre(Pair(INT32_MIN, 0), Pair(INT32_MAX, 0)));
}

TEST_F(Assembly, CoversThrowersWithFewTries) {
  const std::vector<Handler> handlers = {{TypeId(), bound_label()}};
  for (const bool covered : {true, true, false, true}) {
    code_.set_handlers(covered ? code_.make_handlers(handlers) : HandlerListId());
    add_thrower();
    code_.set_handlers({});
    pad(1);
  }
  const Code code = finish();
  ASSERT_EQ(code.tries.size(), 2);
  EXPECT_EQ(std::pair(code.tries[0].start, code.tries[0].end), std::pair(0U, 3U));
  EXPECT_EQ(std::pair(code.tries[1].start, code.tries[1].end), std::pair(6U, 7U));
}

TEST_F(Assembly, SplitsATryOfMoreThan65535Units) {
  for (const size_t length : {65535, 65536}) {
    code_.clear();
    code_.set_handlers(code_.make_handlers(std::vector<Handler>{{TypeId(), bound_label()}}));
    add_thrower();
    pad(length - 2);
    add_thrower();
    const Code code = finish();
    EXPECT_EQ(code.tries.size(), length == 65535 ? 1 : 2);
    EXPECT_EQ(code.tries.back().end, length);
  }
}

TEST_F(Assembly, RefusesHandlersBeyond16BitOffsets) {
  for (const bool distinct : {false, true}) {
    code_.clear();
    const Label target = bound_label();
    for (size_t index = 0; index < 20000; ++index) {
      const TypeId type(distinct ? index : index % 2);
      code_.set_handlers(code_.make_handlers(std::vector<Handler>{{type, target}}));
      add_thrower();
    }
    EXPECT_EQ(code_.finish(1, 0).ok(), !distinct);
  }
}

TEST_F(Assembly, RefusesOperandsThatDoNotFit) {
  const auto fits = [this](const Instruction& instruction) {
    code_.clear();
    code_.add(instruction);
    return code_.finish(300, 0).ok();
  };
  EXPECT_TRUE(fits({kIget, 2, {15, 15}}));
  EXPECT_FALSE(fits({kIget, 2, {15, 16}}));
  EXPECT_TRUE(fits({kAddInt, 3, {255, 255, 255}}));
  EXPECT_FALSE(fits({kAddInt, 3, {0, 0, 256}}));
  EXPECT_FALSE(fits({kInvokeStatic, 2, {0, 16}}));
  EXPECT_FALSE(fits({kInvokeStatic, 6}));
  EXPECT_TRUE(fits({.opcode = kConst4, .literal = -8}));
  EXPECT_FALSE(fits({.opcode = kConst4, .literal = 8}));
  EXPECT_FALSE(fits({.opcode = kConstHigh16, .literal = 0x10001}));
}

TEST_F(Assembly, ComputesOutsAndLinesAndOutlivesTheAssembler) {
  code_.add({kFilledNewArrayRange, 9});
  code_.set_line(4);
  code_.add({kInvokeStaticRange, 7, {}, 42});
  code_.set_line(4);
  code_.add({kInvokeStatic, 2});
  code_.set_line(9);
  Arena arena;
  const Code* code = keep_code(finish(), arena);
  ASSERT_EQ(code_.lines().size(), 2);
  EXPECT_EQ(code_.lines()[0].pc, 3);
  EXPECT_EQ(code_.lines()[1].pc, 9);
  branch_over(kGoto, 10);
  EXPECT_EQ(code->outs, 7);
  EXPECT_EQ(decode(*code, 3).ref, 42);
}

TEST_F(Assembly, EstimatesAJumboStringAsAPlainOne) {
  for (Opcode opcode : {kConstString, kConstStringJumbo}) {
    code_.clear();
    code_.add({opcode, 1});
    EXPECT_EQ(estimated_size(finish()), sizeof(CodeHeader) + 6);
  }
}

}  // namespace
}  // namespace dexmill::dex
