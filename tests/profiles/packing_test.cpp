#include <gmock/gmock.h>

#include "formats/dex/reader.h"
#include "passes/packing/packer.h"
#include "scheduler/table_limits.h"
#include "tests/fixtures/files.h"
#include "tests/fixtures/packages.h"
#include "tests/fixtures/smali.h"

namespace dexmill::fixtures {
namespace {

using dex::Opcode;
using dex::RefKind;

Buffer dex_with(std::initializer_list<char> classes) {
  std::string text;
  for (const char name : classes) {
    text += fmt::format(".class public L{};\n.super Ljava/lang/Object;\n", name) +
            ".method public static run()V\n.registers 1\nreturn-void\n.end method\n";
  }
  return assemble_smali(text);
}

class Packing {
 public:
  explicit Packing(Buffer input)
      : input_(std::move(input)),
        package_(must(package::Package::open(input_, serial_for, warnings_))),
        program_(must(dex::read_program(package_.code(), serial_for, warnings_))) {}

  // Stands for what passes did: the first file's two classes come to name this many in all.
  Packing& fill(RefKind kind, size_t total) {
    dex::Symbols& symbols = program_.symbols;
    const dex::TableSizes sizes = dex::table_sizes(program_, program_.files[0]);
    size_t next = kind == RefKind::kType    ? sizes.types
                  : kind == RefKind::kField ? sizes.fields
                                            : sizes.methods;
    const size_t half = (next + total) / 2;
    for (dex::Class& owner : program_.files[0].classes) {
      std::vector<uint16_t> units;
      std::vector<uint32_t> ids;
      for (const size_t end = next < half ? half : total; next < end; ++next) {
        const auto index = uint16_t(ids.size());
        if (kind == RefKind::kType) {
          units.insert(units.end(), {uint16_t(Opcode::kConstClass), index});
          ids.push_back(symbols.intern_type(fmt::format("LT{};", next)).index);
        } else if (kind == RefKind::kField) {
          units.insert(units.end(), {uint16_t(Opcode::kSgetObject), index});
          ids.push_back(symbols.intern_field(fmt::format("LA;.f{}:LA;", next)).index);
        } else {
          units.insert(units.end(), {uint16_t(Opcode::kInvokeStatic), index, 0});
          ids.push_back(symbols.intern_method(fmt::format("LA;.m{}:()V", next)).index);
        }
      }
      units.push_back(uint16_t(Opcode::kReturnVoid));
      owner.methods[0].code = arena_.make(
          dex::Code{.registers = 1, .units = arena_.copy(units), .refs = arena_.copy(ids)});
    }
    return *this;
  }

  // The number of files, or 0 if there is no room.
  size_t pack(uint32_t min_sdk) {
    passes::Packing packing =
        passes::pack_program(program_, package_, {}, {min_sdk, true}, serial_for);
    if (packing.overfull) return 0;
    return must(dex::write_program(program_, min_sdk, serial_for, std::move(packing.plan)))
        .files.size();
  }

 private:
  Buffer input_;
  std::vector<std::string> warnings_;
  package::Package package_;
  dex::Program program_;
  Arena arena_;
};

size_t files_for(RefKind kind, size_t total, uint32_t min_sdk) {
  return Packing(make_zip({{"classes.dex", dex_with({'A', 'B'})}})).fill(kind, total).pack(min_sdk);
}

TEST(Packer, SplitsAFileOnlyAboveALimit) {
  for (const auto& [kind, limit, min_sdk] : {std::tuple{RefKind::kField, 65536, 26},
                                             {RefKind::kMethod, 65536, 26},
                                             {RefKind::kType, 65535, 26},
                                             {RefKind::kType, 32768, 25}}) {
    EXPECT_EQ(files_for(kind, limit - 1, min_sdk), 1) << limit;
    EXPECT_EQ(files_for(kind, limit, min_sdk), 1) << limit;
    EXPECT_EQ(files_for(kind, limit + 1, min_sdk), 2) << limit;
  }
}

TEST(Packer, MergesFilesButNeverTheMainDexOfOldDevices) {
  const Buffer three = make_zip({{"classes.dex", dex_with({'A', 'B'})},
                                 {"classes2.dex", dex_with({'C'})},
                                 {"classes3.dex", dex_with({'D'})}});
  EXPECT_EQ(Packing(three).pack(21), 1);
  EXPECT_EQ(Packing(three).pack(20), 2);
  EXPECT_EQ(files_for(RefKind::kField, 65537, 20), 0);
  EXPECT_EQ(Packing(dex_with({'A', 'B'})).fill(RefKind::kField, 65537).pack(26), 0);
}

TEST(TableLimits, AJobWithNoRoomRunsAgainWithLess) {
  using namespace scheduler;
  const auto warnings_if = [](auto fits) {
    return must(run_within_limits({},
                                  [&](const JobSpec& attempt) -> Result<JobResult> {
                                    if (!fits(attempt.options)) throw NoRoom{"classes.dex"};
                                    return JobResult();
                                  }))
        .report.warnings;
  };
  EXPECT_THAT(warnings_if([](auto&) { return true; }), testing::IsEmpty());
  EXPECT_THAT(warnings_if([](auto& options) { return !options.skip_passes.empty(); }),
              testing::ElementsAre(testing::HasSubstr("did not run: inline")));
  EXPECT_THAT(warnings_if([](auto& options) { return options.preset == api::Preset::kNone; }),
              testing::ElementsAre(testing::HasSubstr("no pass ran")));
  EXPECT_THROW(warnings_if([](auto&) { return false; }), std::runtime_error);
}

}  // namespace
}  // namespace dexmill::fixtures
