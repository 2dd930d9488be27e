#include "scheduler/table_limits.h"

#include <gmock/gmock.h>

#include "tests/fixtures/files.h"
#include "tests/fixtures/smali.h"

namespace dexmill::scheduler {
namespace {

using namespace fixtures;

constexpr std::string_view kTwoMethods = R"(
.class public LA;
.super Ljava/lang/Object;
.method public static first()V
  .registers 1
  return-void
.end method
.method public static second()V
  .registers 1
  return-void
.end method
)";

// Stands for a rewrite: one instruction for each id, and a return.
void rewrite(MethodTask& task, dex::Opcode opcode, const std::vector<uint32_t>& ids, Arena& arena) {
  std::vector<uint16_t> units;
  for (size_t index = 0; index < ids.size(); ++index) {
    units.insert(units.end(), {uint16_t(opcode), uint16_t(index)});
  }
  units.push_back(uint16_t(dex::Opcode::kReturnVoid));
  task.method->code =
      arena.make(dex::Code{.registers = 1, .units = arena.copy(units), .refs = arena.copy(ids)});
  task.rewritten = true;
}

// Gives `first` this many new types or fields, and `second` only a type that the file has. Says
// whether `first` was undone.
bool is_undone(dex::RefKind kind, size_t count, uint32_t min_sdk) {
  LoadedProgram loaded = load_smali(kTwoMethods);
  dex::Symbols& symbols = loaded.program.symbols;
  WorkList work = make_work_list(loaded.program);
  const bool types = kind == dex::RefKind::kType;
  std::vector<uint32_t> ids(count);
  for (size_t index = 0; index < count; ++index) {
    ids[index] = types ? symbols.intern_type(fmt::format("LT{};", index)).index
                       : symbols.intern_field(fmt::format("LA;.f{}:I", index)).index;
  }
  // One method's positions are 16 bits wide, so a field beyond them is declared instead.
  Arena arena;
  dex::Field extra{symbols.intern_field("LA;.extra:LA;")};
  loaded.find_class("LA;").fields = {&extra, 1};
  rewrite(work.methods[0], types ? dex::Opcode::kConstClass : dex::Opcode::kSget, ids, arena);
  rewrite(work.methods[1], dex::Opcode::kConstClass, {symbols.find_type("LA;").index}, arena);

  api::Report report{.methods = {.rewritten = 2}};
  must(write_within_limits(loaded.program, work, min_sdk, serial_for, report));
  const bool undone = !work.methods[0].changed();
  EXPECT_TRUE(work.methods[1].changed());
  EXPECT_EQ(report.methods.rewritten, undone ? 1 : 2);
  EXPECT_EQ(report.warnings.size(), undone ? 1 : 0);
  return undone;
}

TEST(TableLimits, UndoesTheRewritesThatOverfillAFile) {
  EXPECT_FALSE(is_undone(dex::RefKind::kField, 65535, 26));
  EXPECT_TRUE(is_undone(dex::RefKind::kField, 65536, 26));
}

TEST(TableLimits, HalvesTheTypesBeforeAndroid8) {
  constexpr size_t kRoom = 32768 - 3;
  EXPECT_FALSE(is_undone(dex::RefKind::kType, kRoom, 25));
  EXPECT_TRUE(is_undone(dex::RefKind::kType, kRoom + 1, 25));
  EXPECT_FALSE(is_undone(dex::RefKind::kType, kRoom + 1, 26));
}

}  // namespace
}  // namespace dexmill::scheduler
