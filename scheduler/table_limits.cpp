#include "scheduler/table_limits.h"

#include <array>

#include "formats/dex/references.h"

namespace dexmill::scheduler {
namespace {

// Before Android 8, ART takes a type index as a signed 16-bit number in places.
constexpr uint32_t kFirstApiWithFullTypeTable = 26;
constexpr uint32_t kMaxTypesBeforeThat = 32768;

bool has_too_many_types(size_t types, const dex::DexFile& file, uint32_t min_sdk) {
  return min_sdk < kFirstApiWithFullTypeTable && types > kMaxTypesBeforeThat &&
         dex::input_table_sizes(file).types <= kMaxTypesBeforeThat;
}

// The names in the tables of one input file.
class InputNames {
 public:
  InputNames(const dex::Symbols& symbols, const dex::DexFile& file) {
    for (size_t kind = 0; kind < dex::kRefKinds; ++kind) {
      present_[kind].resize(symbols.count(dex::RefKind(kind)));
      for (const uint32_t id : (*file.indices)[kind]) present_[kind][id] = true;
    }
  }

  bool has_all_of(const dex::Code& code) const {
    bool all = true;
    dex::for_each_operand_index(code.units, [&](dex::RefKind kind, uint32_t index, uint32_t) {
      all &= kind == dex::RefKind::kString || present_[size_t(kind)][code.resolve(kind, index)];
    });
    for (const dex::Try& range : code.tries) {
      for (const dex::Catch& handler : range.catches) {
        all &= !handler.type || present_[size_t(dex::RefKind::kType)][handler.type.index];
      }
    }
    return all;
  }

 private:
  std::array<std::vector<bool>, dex::kRefKinds> present_;
};

void undo_new_names(const dex::Program& program, uint32_t file, WorkList& work,
                    api::Report& report) {
  const InputNames names(program.symbols, program.files[file]);
  uint64_t undone = 0;
  for (MethodTask& task : work.methods) {
    if (task.file != file || !task.rewritten || names.has_all_of(*task.method->code)) continue;
    task.method->code = task.input;
    task.rewritten = false;
    ++undone;
  }
  report.methods.rewritten -= undone;
  report.warnings.push_back(fmt::format(
      "{} has no room for more references, so {} methods that needed one are as they were",
      program.files[file].name, undone));
}

}  // namespace

// Counting a file's names costs much of what writing it does, and few files are full. So this
// writes first, and counts only when that shows the need.
Result<dex::WrittenProgram> write_within_limits(const dex::Program& program, WorkList& work,
                                                uint32_t min_sdk, const ParallelFor& parallel_for,
                                                api::Report& report) {
  Result<dex::WrittenProgram> written = dex::write_program(program, min_sdk, parallel_for);
  if (!written && written.error().kind != ErrorKind::kTooLarge) return written;
  bool undid = false;
  for (uint32_t index = 0; index < program.files.size(); ++index) {
    const dex::DexFile& file = program.files[index];
    const dex::TableSizes sizes =
        written ? dex::TableSizes{.types = uint32_t(written->tables[index].types.size())}
                : dex::table_sizes(program, file);
    if (sizes.fit() && !has_too_many_types(sizes.types, file, min_sdk)) continue;
    undo_new_names(program, index, work, report);
    undid = true;
  }
  if (!undid) return written;
  return dex::write_program(program, min_sdk, parallel_for);
}

}  // namespace dexmill::scheduler
