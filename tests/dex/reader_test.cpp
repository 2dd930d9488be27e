#include <random>

#include "formats/dex/encoded_value.h"
#include "tests/dex/helpers.h"

namespace dexmill::dex {
namespace {

constexpr std::string_view kChoose = "Lp/A;.choose:(ILjava/util/List;)I";

Result<Program> read(Bytes bytes) {
  std::vector<std::string> warnings;
  return read_program(std::vector<DexInput>{{"app.dex", 0, bytes}}, serial_for, warnings);
}

std::string refusal(Bytes bytes) {
  const Result<Program> program = read(bytes);
  return program ? "accepted" : program.error().message;
}

uint32_t code_offset(std::string_view method) {
  return load_dex({sample_dex()}).find_method(method).layout_key;
}

template <class T>
Buffer sample_with(size_t offset, const T& record) {
  Buffer file = sample_dex();
  overwrite(file, offset, record);
  return file;
}

TEST(Reader, GivesClassesMembersAndCode) {
  LoadedProgram loaded = load_dex({sample_dex()});
  const Symbols& symbols = loaded.program.symbols;
  EXPECT_THAT(loaded.warnings, testing::IsEmpty());
  const Class& base = loaded.find_class("Lp/Base;");
  EXPECT_EQ(symbols.text(base.source_file), "Base.java");
  EXPECT_EQ(symbols.descriptor(base.interfaces[0]), "Ljava/lang/Runnable;");
  EXPECT_EQ(base.annotations.size(), 2);
  EXPECT_THAT(base.fields[0].initial_value.bytes, ElementsAre(uint8_t(ValueType::kInt), 7));
  EXPECT_EQ(base.fields.back().annotations.size(), 1);
  EXPECT_EQ(loaded.find_method("Lp/Base;.outside:(IJ)V").parameter_annotations[1].size(), 1);

  const Code& choose = *loaded.find_method(kChoose).code;
  EXPECT_TRUE(choose.debug_has_names);
  EXPECT_EQ(lines_of(choose), (Lines{{0, 10}, {8, 300}, {13, 7}}));
  ASSERT_EQ(choose.tries.size(), 1);
  EXPECT_THAT(
      choose.tries[0].catches,
      ElementsAre(Catch{symbols.find_type("Ljava/lang/RuntimeException;"), 13}, Catch{{}, 18}));

  const auto dynamic =
      instructions_of(*loaded.find_method("Lp/A;.dynamic:(Ljava/lang/invoke/MethodHandle;)V").code);
  EXPECT_EQ(symbols.spell(FieldId(symbols.method_handle(MethodHandleId(dynamic[0].ref)).member)),
            "Lp/Base;.a:I");
  EXPECT_EQ(symbols.spell(dynamic[2].proto), "(Lp/A;)V");
  EXPECT_EQ(symbols.call_site_proto(CallSiteId(dynamic[3].ref)), dynamic[2].proto);
  EXPECT_NE(dynamic[3].ref, dynamic[4].ref);
}

TEST(Reader, TakesBytesAtAnyAddress) {
  Buffer shifted = sample_dex();
  shifted.insert(shifted.begin(), 0);
  const Result<Program> program = read(Bytes(shifted).subspan(1));
  ASSERT_TRUE(program);
  EXPECT_EQ(write_all(*program), write_all(load_dex({sample_dex()}).program));
}

TEST(Reader, KeepsKnownVersionsAndNamesOthers) {
  for (const char* version : {"035", "037", "038", "039", "040"}) {
    const Buffer file = sample_with(4, std::array{version[0], version[1], version[2]});
    EXPECT_EQ(as_text(write_all(load_dex({file}).program)[0]).substr(4, 3), version);
  }
  EXPECT_THAT(refusal(sample_with(5, std::array{'3', '6'})), HasSubstr("version 036"));
  EXPECT_THAT(refusal(sample_with(5, std::array{'4', '2'})), HasSubstr("version 042"));
}

TEST(Reader, RefusesEveryTruncation) {
  const Buffer file = sample_dex();
  for (size_t size = 0; size < file.size(); ++size) ASSERT_FALSE(read(Bytes(file).first(size)));
  EXPECT_THAT(refusal(Bytes(file).first(500)),
              HasSubstr("app.dex: at offset 0x0: the file is truncated"));
  EXPECT_THAT(refusal(as_bytes("PK\3\4")), HasSubstr("not a DEX file"));
}

TEST(Reader, NamesTheOffsetAndCauseOfAFault) {
  Buffer damaged = sample_dex();
  const auto header = record_at<Header>(damaged, 0);
  damaged.back() ^= 1;
  EXPECT_THAT(refusal(damaged), HasSubstr("checksum"));
  EXPECT_THAT(refusal(sample_with(header.types.offset, uint32_t{9999})),
              HasSubstr(fmt::format("at offset {:#x}: string index 9999 is out of range",
                                    header.types.offset)));
  EXPECT_THAT(refusal(sample_with(offsetof(Header, methods), uint32_t{1} << 30)),
              HasSubstr("the method table overruns the file"));
  EXPECT_THAT(refusal(sample_with(header.strings.offset + 4,
                                  record_at<uint32_t>(damaged, header.strings.offset))),
              HasSubstr("strings are out of order"));
  EXPECT_THAT(refusal(sample_with(as_text(damaged).find("Base.java"), uint8_t{0xff})),
              HasSubstr("not MUTF-8"));
  EXPECT_THAT(refusal(sample_with(header.classes.offset + sizeof(ClassItem),
                                  record_at<ClassItem>(damaged, header.classes.offset))),
              HasSubstr("is defined twice"));
  EXPECT_THAT(refusal(sample_with(header.map_offset + 4, ItemType::kHiddenApi)),
              HasSubstr("hidden API flags"));
}

TEST(Reader, DropsDebugInformationThatIsOutOfBounds) {
  const size_t field = code_offset(kChoose) + offsetof(CodeHeader, debug_offset);
  for (const uint32_t offset : {uint32_t(sample_dex().size() - 1), UINT32_MAX}) {
    LoadedProgram loaded = load_dex({sample_with(field, offset)});
    EXPECT_THAT(
        loaded.warnings,
        ElementsAre(HasSubstr("classes.dex: dropped the debug information of Lp/A;.choose")));
    EXPECT_TRUE(loaded.find_method(kChoose).code->debug.empty());
    expect_art_accepts(write_all(loaded.program)[0]);
  }
}

TEST(Reader, ReplacesCodeThatCannotBeDecodedByCodeThatFailsToo) {
  struct Case {
    uint32_t pc;
    uint16_t unit;
    const char* cause;
  };
  for (const auto [pc, unit, cause] :
       {Case{0, 0x3e, "0x0: the opcode does not exist"},
        Case{7, 0xffff, "0x6: an index is out of range"},
        Case{1, 2, "0x0: the instruction does not lead to its payload"}, Case{8, 0x6071, "0x8: "},
        Case{23, 0xffff, "0x16: the instruction runs past the end"}}) {
    LoadedProgram loaded =
        load_dex({sample_with(code_offset(kChoose) + sizeof(CodeHeader) + 2 * pc, unit)});
    EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr(cause)));
    EXPECT_THAT(loaded.find_method(kChoose).code->units, ElementsAre(0));
    expect_art_accepts(write_all(loaded.program)[0]);
  }
}

TEST(Reader, BoundsTheNestingOfValues) {
  const auto walks = [](size_t depth) {
    Buffer value;
    for (size_t level = 0; level < depth; ++level)
      value.insert(value.end(), {uint8_t(ValueType::kArray), 1});
    value.push_back(uint8_t(ValueType::kNull));
    ByteReader in(value);
    return walk_encoded(Encoding::kValue, in, [](const EncodedIndex&) {});
  };
  EXPECT_TRUE(walks(256));
  EXPECT_FALSE(walks(1'000'000));
}

TEST(Reader, RefusesASmallFileThatStandsForAHugeProgram) {
  LoadedProgram loaded = load_dex({sample_dex()});
  const std::vector<uint16_t> units(100'000);
  const Code code{.units = units};
  for (const size_t sharers : {20, 400}) {
    std::vector<Method> methods(sharers);
    for (size_t at = 0; at < sharers; ++at) {
      methods[at] = {loaded.program.symbols.intern_method(fmt::format("Lp/A;.m{}:()V", at)),
                     kAccStatic, &code};
    }
    loaded.find_class("Lp/A;").methods = methods;
    EXPECT_THAT(refusal(write_all(loaded.program, 31)[0]),
                HasSubstr(sharers == 20 ? "accepted" : "shared or overlapping"));
  }
}

// Does to the code what the layers above do, relying on what the reader promises.
void use_code(const Symbols& symbols, const Code& code) {
  for (uint32_t pc = 0; pc < code.units.size(); pc += length_at(code.units, pc)) {
    const Instruction instruction = decode(code, pc);
    const OpcodeInfo& op = info(instruction.opcode);
    ASSERT_LE(pc + length_at(code.units, pc), code.units.size());
    ASSERT_TRUE(op.ref == RefKind::kNone || instruction.ref < symbols.count(op.ref));
    ASSERT_TRUE(op.format != Format::k31t || is_payload(code.units[instruction.target]));
  }
  for (const auto& [pc, line] : lines_of(code)) ASSERT_LT(pc, code.units.size());
}

TEST(Reader, AcceptsOnlyWhatCanBeUsedAndWrittenHoweverCorrupt) {
  const Buffer original = sample_dex();
  std::mt19937 random(3);
  constexpr int kRounds = 30'000;
  int accepted = 0;
  for (int round = 0; round < kRounds; ++round) {
    Buffer file = original;
    for (int count = 1 + round % 3; count > 0; --count) {
      const size_t at = random() % (file.size() - 4);
      switch (random() % 4) {
        case 0: overwrite(file, at, uint8_t(random())); break;
        case 1: overwrite(file, at, uint8_t(file[at] + 1 - 2 * (random() % 2))); break;
        case 2: overwrite(file, at, ~uint32_t(random() % 4)); break;
        default: overwrite(file, at & ~3, uint32_t(random() % file.size() & ~3));
      }
    }
    const Result<Program> program = read(file);
    if (!program) {
      ASSERT_TRUE(program.error().message.starts_with("app.dex: ")) << round;
      continue;
    }
    ++accepted;
    for (const Class& defined : program->files[0].classes) {
      for (const Method& method : defined.methods) {
        if (method.code != nullptr) use_code(program->symbols, *method.code);
      }
    }
    ASSERT_EQ(refusal(write_all(*program)[0]), "accepted") << round;
  }
  EXPECT_GT(accepted, kRounds / 20);
  EXPECT_LT(accepted, kRounds / 2);
}

}  // namespace
}  // namespace dexmill::dex
