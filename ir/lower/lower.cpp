#include "ir/lower/lower.h"

#include <algorithm>

#include "ir/copies.h"
#include "ir/lower/check_allocation.h"
#include "support/check.h"

namespace dexmill::ir {
namespace {

// Words of occupancy that one attempt may store, and that it may touch.
constexpr uint64_t kMaxTable = uint64_t{1} << 24;
constexpr uint64_t kMaxWork = uint64_t{1} << 29;
// Room for the copies that one instruction can need.
constexpr uint32_t kSpareRegisters = 8;

uint32_t code_units(MachineCode& code, const Devices& devices) {
  uint32_t units = 0;
  for (const MachineBlock& block : code.blocks()) {
    for (const MachineInst& inst : block.insts) {
      units += dex::info(encode(inst.code, devices).opcode).units;
    }
  }
  // Each block on an edge needs a goto.
  return units + code.block_limit();
}

}  // namespace

Result<dex::Code> Lowerer::lower(const LowerOptions& options) {
  options_ = options;
  uint32_t ins = 0;
  for (uint32_t index = 0; index < method_.parameter_count(); ++index) {
    ins += width(kind_of(method_.symbols().letter(method_.parameter_type(index))));
  }
  infer_phi_kinds(method_, cfg_.order());
  bundles_.build(options.devices);
  TRY(allocate(ins));
  return linearizer_.write(best_, tidier_.tidy(best_, method_, options), ins, options.devices);
}

bool Lowerer::try_frame(Frame frame) {
  if (!assignment_.assign(frame) || !emitter_.emit(options_.devices, attempt_)) return false;
  emitter_.compact(attempt_);
  if (options_.checked) {
    const Status checked = check_allocation(method_, attempt_);
    if (!checked) throw BrokenInvariant(checked.error().message);
  }
  if (!has_best_ || code_units(attempt_, options_.devices) < code_units(best_, options_.devices)) {
    std::swap(best_, attempt_);
  }
  return has_best_ = true;
}

Status Lowerer::allocate(uint32_t ins) {
  has_best_ = false;
  const uint32_t least = std::max(bundles_.pressure(), ins);
  // With only low registers nothing is ever out of reach, so this is hard to beat.
  if (least <= kLowRegisters && try_frame({kLowRegisters})) return {};

  uint32_t longest_call = 0;
  for (const InstId call : bundles_.range_calls()) {
    longest_call = std::max(longest_call, argument_words(method_, call));
  }
  // A tight frame leaves some parameters in low registers.
  for (uint32_t size = std::max(least, kLowRegisters + 1), tries = 0;
       options_.thorough && size < ins + kLowRegisters && tries < 3; size += 2) {
    if (try_frame({size})) ++tries;
  }
  uint32_t roomy = std::max(least, kLowRegisters) + ins + longest_call + kSpareRegisters;
  for (; roomy <= kAllRegisters; roomy += roomy / 2) {
    const uint64_t words = (roomy + 63) / 64;
    if (bundles_.live().position_limit() * words > kMaxTable ||
        bundles_.total_length() * words > kMaxWork) {
      break;
    }
    bool fits = try_frame({roomy, true});
    if (longest_call > 0 && options_.thorough) fits |= try_frame({roomy, false});
    if (fits) break;
  }
  if (has_best_) return {};
  return Error::of(ErrorKind::kTooLarge, "{} live registers exceed the allocator's budget", least);
}

}  // namespace dexmill::ir
