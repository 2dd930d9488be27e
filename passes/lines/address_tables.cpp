#include "passes/lines/address_tables.h"

#include <algorithm>

#include "formats/dex/lines.h"

namespace dexmill::passes::lines {
namespace {

// Of a typical table. A shared one takes a byte for each unit, in each file.
constexpr int64_t kUnitsPerOwnByte = 6;

size_t best_length(std::vector<uint32_t>& lengths, int64_t files) {
  std::ranges::sort(lengths);
  int64_t saved = 0;
  int64_t best_gain = 0;
  size_t best = 0;
  for (const uint32_t length : lengths) {
    saved += 1 + length / kUnitsPerOwnByte;
    if (saved - files * length <= best_gain) continue;
    best_gain = saved - files * length;
    best = length;
  }
  return best;
}

}  // namespace

AddressTables::AddressTables(const dex::Program& program, uint32_t min_sdk, Arena& arena)
    : needs_item_(min_sdk < dex::kFirstSdkWithAddressLines) {
  if (!needs_item_) return;
  const dex::Symbols& symbols = program.symbols;
  std::vector<std::vector<uint32_t>> lengths;
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) {
      for (const dex::Method& method : owner.methods) {
        if (method.code == nullptr) continue;
        const size_t parameters = symbols.proto(symbols.method(method.id).proto).parameters.size();
        lengths.resize(std::max(lengths.size(), parameters + 1));
        lengths[parameters].push_back(method.code->units.size());
      }
    }
  }
  std::vector<dex::LineEntry> lines;
  Buffer item;
  for (size_t parameters = 0; parameters < lengths.size(); ++parameters) {
    lines.resize(best_length(lengths[parameters], std::ssize(program.files)));
    for (uint32_t pc = 0; pc < lines.size(); ++pc) lines[pc] = {pc, pc + first_line()};
    dex::encode_lines(lines, parameters, item);
    tables_.push_back({lines.size(), arena.copy(item)});
  }
}

std::optional<Bytes> AddressTables::item_for(size_t parameters, size_t units) const {
  if (!needs_item_) return Bytes();
  if (units > tables_[parameters].units) return std::nullopt;
  return tables_[parameters].item;
}

}  // namespace dexmill::passes::lines
