#include <map>
#include <thread>

#include "formats/dex/encoded_value.h"
#include "formats/dex/marker.h"
#include "tests/dex/helpers.h"

namespace dexmill::dex {
namespace {

namespace fs = std::filesystem;
using enum Opcode;

constexpr std::string_view kSecondFile = R"(
.class public Lp/A;
.super Ljava/lang/Object;
.field static a:Z = true
.field static b:I
.field static c:F = 2.0f
.field static d:I = 0x0
.method one()V
  .registers 1
  .line 5
  return-void
.end method
.method two()V
  .registers 1
  .line 5
  return-void
.end method
.method upOne()V
  .registers 1
  invoke-super {p0}, Ljava/lang/Object;->hashCode()I
  return-void
.end method
.method upTwo()V
  .registers 1
  invoke-super {p0}, Ljava/lang/Object;->hashCode()I
  return-void
.end method

.class public Lp/Strings;
.super Lp/A;
.field static a:I = 0x1
.field static b:I = 0x0
.method static plain(I)V
  .registers 2
  .line 7
  :top
  const-string v0, "zz"
  .line 8
  :start
  packed-switch p0, :cases
  const-string/jumbo v0, "A"
  .line 9
  const-string v0, "zzz"
  :end
  .catchall {:start .. :end} :out
  if-eqz p0, :top
  :out
  .line 10
  return-void
  :cases
  .packed-switch 0x0
    :out
  .end packed-switch
.end method
)";
constexpr std::string_view kPlain = "Lp/Strings;.plain:(I)V";

std::map<std::string, std::string> disassemble(const Buffer& file) {
  const fs::path folder = fs::temp_directory_path() / random_name();
  run_on(file, {"baksmali", "disassemble", "--jobs", "1", "-o", folder});
  std::map<std::string, std::string> classes;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) classes[entry.path().filename()] = read_text(entry);
  }
  fs::remove_all(folder);
  return classes;
}

LoadedProgram load_both() {
  return load_dex({sample_dex(), fixtures::assemble_smali(kSecondFile)});
}

// Defines `count` fields whose names sort before "zz" and after "A".
void add_fields(Program& program, Class& defined, size_t count) {
  Symbols& symbols = program.symbols;
  defined.fields = program.arenas.emplace_back(std::make_unique<Arena>())->array<Field>(count);
  for (size_t at = 0; at < count; ++at) {
    const StringId name = symbols.intern_string(fmt::format("f{}", at));
    defined.fields[at].id = symbols.intern_field({defined.type, name, defined.type});
  }
}

TEST(Writer, KeepsEverythingThatBaksmaliShows) {
  const Buffer output = write_all(load_both().program)[0];
  expect_art_accepts(output);
  const auto before = disassemble(sample_dex());
  EXPECT_EQ(before.size(), 3);
  EXPECT_EQ(disassemble(output), before);
  EXPECT_LE(output.size(), sample_dex().size());
}

TEST(Writer, GivesTheSameBytesWithAnyThreadsAndNeighbours) {
  const ParallelFor on_threads = [](size_t count, const std::function<void(size_t)>& body) {
    std::vector<std::jthread> threads;
    while (count > 0) threads.emplace_back(body, --count);
  };
  const LoadedProgram both = load_both();
  const Result<WrittenProgram> written = write_program(both.program, 21, on_threads);
  ASSERT_TRUE(written);
  EXPECT_EQ(written->files[0].bytes, write_all(load_dex({sample_dex()}).program)[0]);
  EXPECT_EQ(written->files[1].bytes, write_all(load_smali(kSecondFile).program)[0]);
}

TEST(Writer, KeepsFilesAndClassesInOrderAndTellsTheIndices) {
  const LoadedProgram before = load_both();
  const Result<WrittenProgram> written = write_program(before.program, 21, serial_for);
  const LoadedProgram after = load_dex({written->files[0].bytes, written->files[1].bytes});
  const Symbols& old_names = before.program.symbols;
  const Symbols& new_names = after.program.symbols;
  for (size_t file = 0; file < 2; ++file) {
    const DexFile& read = after.program.files[file];
    const WrittenTables& tables = written->tables[file];
    EXPECT_EQ(tables.checksum, read.checksum);
    ASSERT_EQ(read.classes.size(), before.program.files[file].classes.size());
    for (size_t at = 0; at < read.classes.size(); ++at) {
      EXPECT_EQ(tables.classes[at], before.program.files[file].classes[at].type);
      EXPECT_EQ(old_names.descriptor(tables.classes[at]),
                new_names.descriptor(read.classes[at].type));
    }
    const auto methods = (*read.indices)[size_t(RefKind::kMethod)];
    ASSERT_EQ(tables.methods.size(), methods.size());
    for (size_t at = 0; at < methods.size(); ++at) {
      EXPECT_EQ(old_names.spell(tables.methods[at]), new_names.spell(MethodId(methods[at])));
    }
    EXPECT_EQ(table_sizes(before.program, before.program.files[file]).types,
              input_table_sizes(read).types);
  }
}

TEST(Writer, DropsUnusedIdsButKeepsMarkers) {
  LoadedProgram loaded = load_dex({sample_dex()});
  loaded.find_class("Lp/A;").methods = {};
  loaded.program.files[0].markers = {loaded.program.symbols.intern_string(R"(~~D8{"min-api":28})")};
  const LoadedProgram after = rewritten(rewritten(loaded.program).program);
  expect_art_accepts(after.inputs[0]);
  EXPECT_FALSE(after.program.symbols.find_string("numbers"));
  EXPECT_EQ(after.program.symbols.count(RefKind::kCallSite), 0);
  EXPECT_EQ(markers_of(after.program).at(0).min_api, 28);
}

TEST(Writer, WritesAFileWithNoClasses) {
  Program program;
  program.files.emplace_back();
  EXPECT_TRUE(rewritten(program).program.files.at(0).classes.empty());
}

TEST(Writer, SortsLateStringsByUtf16CodeUnit) {
  LoadedProgram loaded = load_dex({sample_dex()});
  // In order: NUL, U+0001, U+00E9, a lone surrogate, U+E000.
  const std::vector<std::string> texts = {"\xc0\x80", "\x01", "\xc3\xa9", "\xed\xb0\x80",
                                          "\xee\x80\x80"};
  for (auto text = texts.rbegin(); text != texts.rend(); ++text) {
    loaded.program.files[0].markers.push_back(loaded.program.symbols.intern_string(*text));
  }
  const LoadedProgram after = rewritten(loaded.program);
  expect_art_accepts(after.inputs[0]);
  const Symbols& symbols = after.program.symbols;
  for (size_t at = 1; at < texts.size(); ++at) {
    EXPECT_LT(symbols.find_string(texts[at - 1]), symbols.find_string(texts[at]));
  }
}

TEST(Writer, SortsAddedMembersIntoTheirListsWithTheirValues) {
  LoadedProgram loaded = load_smali(kSecondFile);
  Symbols& symbols = loaded.program.symbols;
  Class& defined = loaded.find_class("Lp/A;");
  std::vector<Field> fields(defined.fields.begin(), defined.fields.end());
  fields.push_back({symbols.intern_field("Lp/A;.A:Lp/A;"), kAccStatic});
  fields.push_back({symbols.intern_field("Lp/A;.aa:J"), kAccStatic});
  fields.push_back({symbols.intern_field("Lp/A;.ab:J"), 0});
  defined.fields = fields;
  defined.methods[2].flags = kAccPrivate;

  LoadedProgram after = rewritten(loaded.program);
  expect_art_accepts(after.inputs[0]);
  const Class& read = after.find_class("Lp/A;");
  EXPECT_EQ(after.program.symbols.spell(read.methods[0].id), "Lp/A;.upOne:()V");
  EXPECT_EQ(after.program.symbols.spell(read.fields[1].id), "Lp/A;.a:Z");
  EXPECT_THAT(read.fields[0].initial_value.bytes, ElementsAre(0x1e));
  EXPECT_THAT(read.fields[1].initial_value.bytes, ElementsAre(0x3f));
  EXPECT_THAT(read.fields[2].initial_value.bytes, ElementsAre(0x06, 0));
}

TEST(Writer, DropsATrailingZeroOnlyIfNothingCanWriteTheFieldFirst) {
  LoadedProgram loaded = load_smali(kSecondFile);
  const Buffer zero = {uint8_t(ValueType::kInt), 0};
  for (Class& defined : loaded.program.files[0].classes)
    defined.fields.back().initial_value.bytes = zero;
  const Buffer negative_zero = {uint8_t(ValueType::kFloat), 0x80};
  loaded.find_class("Lp/A;").fields[2].initial_value.bytes = negative_zero;
  LoadedProgram after = rewritten(loaded.program);
  EXPECT_THAT(after.find_class("Lp/A;").fields[2].initial_value.bytes, ElementsAre(0x10, 0x80));
  EXPECT_TRUE(after.find_class("Lp/A;").fields[3].initial_value.bytes.empty());
  EXPECT_FALSE(after.find_class("Lp/Strings;").fields[1].initial_value.bytes.empty());
}

TEST(Writer, TellsEmptyParameterAnnotationsFromAbsentOnes) {
  LoadedProgram loaded = load_dex({sample_dex()});
  Method& outside = loaded.find_method("Lp/Base;.outside:(IJ)V");
  const std::vector<AnnotationSet> sets = {{}, outside.annotations.first(0), outside.annotations};
  outside.parameter_annotations = sets;
  loaded.find_method("Lp/Base;.run:()V").parameter_annotations = std::span(sets).first(0);

  LoadedProgram after = rewritten(loaded.program);
  expect_art_accepts(after.inputs[0]);
  const auto read = after.find_method("Lp/Base;.outside:(IJ)V").parameter_annotations;
  ASSERT_EQ(read.size(), 3);
  EXPECT_EQ(read[0].data(), nullptr);
  EXPECT_NE(read[1].data(), nullptr);
  EXPECT_EQ(read[2].data(), after.find_class("Lp/Base;").fields.back().annotations.data());
  EXPECT_NE(after.find_method("Lp/Base;.run:()V").parameter_annotations.data(), nullptr);
  EXPECT_EQ(after.find_method("Lp/A;.run:()V").parameter_annotations.data(), nullptr);
}

TEST(Writer, SharesCodeOnlyFromApi31AndNeverWithInvokeSuper) {
  const LoadedProgram loaded = load_smali(kSecondFile);
  for (const uint32_t min_sdk : {30, 31}) {
    LoadedProgram after = rewritten(loaded.program, min_sdk);
    expect_art_accepts(after.inputs[0]);
    const auto methods = after.find_class("Lp/A;").methods;
    EXPECT_EQ(methods[0].code->units.data() == methods[1].code->units.data(), min_sdk == 31);
    EXPECT_NE(methods[2].code->units.data(), methods[3].code->units.data());
    EXPECT_TRUE(methods[0].code->debug_shared && methods[1].code->debug_shared);
  }
}

TEST(Writer, KeepsTheOrderOfCodeOfOneShape) {
  LoadedProgram loaded = load_smali(kSecondFile);
  const auto methods = loaded.find_class("Lp/A;").methods;
  for (const bool reversed : {false, true}) {
    methods[0].layout_key = reversed ? 2 : 0;
    methods[1].layout_key = 1;
    LoadedProgram after = rewritten(loaded.program);
    const auto read = after.find_class("Lp/A;").methods;
    EXPECT_EQ(read[0].layout_key > read[1].layout_key, reversed);
  }
}

// One file with exactly `count` ids of the kind.
Program with_ids(RefKind kind, size_t count) {
  Program program;
  Symbols& symbols = program.symbols;
  Arena& arena = *program.arenas.emplace_back(std::make_unique<Arena>());
  Class defined{symbols.intern_type("LA;"), symbols.intern_type("Ljava/lang/Object;")};
  const auto type = [&](size_t number) {
    return symbols.intern_type(fmt::format("LT{};", number));
  };
  if (kind == RefKind::kField) {
    add_fields(program, defined, count);
  } else if (kind == RefKind::kType) {
    add_fields(program, defined, count - 2);
    for (size_t at = 0; at < defined.fields.size(); ++at) {
      defined.fields[at].id =
          symbols.intern_field({defined.type, symbols.intern_string("f"), type(at)});
    }
  } else {
    defined.methods = arena.array<Method>(count);
    for (size_t at = 0; at < count; ++at) {
      const size_t signature = kind == RefKind::kProto ? at : 0;
      const ProtoId proto =
          symbols.intern_proto(type(signature / 256), std::vector{type(signature % 256)});
      const StringId name = symbols.intern_string(fmt::format("m{}", at - signature));
      defined.methods[at] = {symbols.intern_method({defined.type, name, proto}), kAccNative};
    }
  }
  program.files.push_back({.name = "full.dex", .classes = {defined}});
  return program;
}

TEST(Writer, FillsEachTableToItsLimitAndNoFurther) {
  const std::map<RefKind, size_t> limits = {{RefKind::kType, 65535},
                                            {RefKind::kProto, 65535},
                                            {RefKind::kField, 65536},
                                            {RefKind::kMethod, 65536}};
  for (const auto& [kind, limit] : limits) {
    for (const size_t count : {limit - 1, limit}) {
      const Program program = with_ids(kind, count);
      EXPECT_TRUE(table_sizes(program, program.files[0]).fit());
      const LoadedProgram after = rewritten(program);
      EXPECT_EQ(after.program.symbols.count(kind), count);
      expect_art_accepts(after.inputs[0]);
    }
    const Program program = with_ids(kind, limit + 1);
    EXPECT_FALSE(table_sizes(program, program.files[0]).fit());
    const Result<WrittenProgram> written = write_program(program, 21, serial_for);
    ASSERT_FALSE(written);
    EXPECT_EQ(written.error().kind, ErrorKind::kTooLarge);
    EXPECT_THAT(written.error().message, HasSubstr("full.dex: "));
  }
}

// `plain` has a jumbo string that need not be one, and two that must be once the file is crowded.
class Jumbo : public testing::Test {
 protected:
  const Code& written(bool crowded) {
    loaded_.find_method(kPlain).code = &code_;
    if (crowded) add_fields(loaded_.program, loaded_.find_class("Lp/A;"), 65530);
    after_ = rewritten(loaded_.program);
    expect_art_accepts(after_.inputs[0]);
    return *after_.find_method(kPlain).code;
  }
  // As R8's shared item, with each address plus one as its line.
  void use_address_lines() {
    std::vector<LineEntry> entries(100);
    for (uint32_t pc = 0; pc < entries.size(); ++pc) entries[pc] = {pc, pc + 1};
    encode_lines(entries, 1, debug_);
    code_.debug = debug_;
  }

  LoadedProgram loaded_ = load_smali(kSecondFile);
  Code code_ = *loaded_.find_method(kPlain).code;
  Buffer debug_;
  LoadedProgram after_;
};

TEST_F(Jumbo, WideningMovesBranchesTriesAndLines) {
  const Code& code = written(true);
  const auto all = instructions_of(code);
  EXPECT_EQ(all[0].opcode, kConstStringJumbo);
  EXPECT_EQ(all[2].opcode, kConstString);
  EXPECT_EQ(after_.program.symbols.text(StringId(all[3].ref)), "zzz");
  EXPECT_EQ(all[4].target, 0);
  EXPECT_EQ(SwitchPayload(code, 3, all[1]).target(0), 13);
  ASSERT_EQ(code.tries.size(), 1);
  EXPECT_EQ(std::pair(code.tries[0].start, code.tries[0].end), std::pair(6U, 11U));
  EXPECT_EQ(code.tries[0].catches[0].address, 13);
  EXPECT_EQ(lines_of(code), (Lines{{0, 7}, {3, 8}, {8, 9}, {13, 10}}));
}

TEST_F(Jumbo, WideningKeepsOldAddressesAsLines) {
  code_.debug = {};
  EXPECT_EQ(lines_of(written(true)), (Lines{{0, 0}, {6, 5}, {8, 8}}));
  use_address_lines();
  EXPECT_EQ(lines_of(written(true)), (Lines{{0, 1}, {6, 6}, {8, 9}}));
}

TEST_F(Jumbo, NarrowsOnlyWhereLinesAreNotAddresses) {
  EXPECT_EQ(lines_of(written(false)), (Lines{{0, 7}, {2, 8}, {7, 9}, {11, 10}}));
  code_.debug_shared = true;
  EXPECT_EQ(decode(written(false), 5).opcode, kConstStringJumbo);
  code_.debug_shared = false;
  use_address_lines();
  EXPECT_EQ(decode(written(false), 5).opcode, kConstStringJumbo);
  code_.debug = {};
  EXPECT_EQ(decode(written(false), 5).opcode, kConstStringJumbo);
}

TEST(Container, SharesTheLastFilesStringsAndReadsBack) {
  LoadedProgram loaded = load_both();
  const std::vector<Buffer> apart = write_all(loaded.program);
  for (DexFile& file : loaded.program.files) file.version = 41, file.input = 0;
  const std::vector<Buffer> together = write_all(loaded.program);
  ASSERT_EQ(together.size(), 1);

  const Buffer& bytes = together[0];
  const auto first = record_at<Header>(bytes, 0);
  const auto second = record_at<Header>(bytes, first.file_size);
  const auto place = record_at<ContainerHeader>(bytes, first.file_size + sizeof(Header));
  EXPECT_EQ(first.header_size, 0x78);
  EXPECT_EQ(first.data.offset + first.data.size, 0);
  EXPECT_EQ(first.file_size + second.file_size, bytes.size());
  EXPECT_EQ(place.container_size, bytes.size());
  EXPECT_EQ(place.header_offset, first.file_size);
  EXPECT_EQ(first.strings.offset, second.strings.offset);
  EXPECT_GT(first.strings.offset, first.file_size);

  LoadedProgram after = load_dex(together);
  ASSERT_EQ(after.program.files.size(), 2);
  after.program.files[0].version = 39;
  after.program.files[1].version = 38;
  EXPECT_EQ(write_all(after.program), write_all(load_dex(apart).program));
  EXPECT_THROW(load_dex({Buffer(bytes.begin(), bytes.begin() + first.file_size)}),
               std::runtime_error);
}

}  // namespace
}  // namespace dexmill::dex
