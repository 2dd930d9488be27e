#include "passes/outlining/call_site.h"

#include "ir/lower/machine.h"
#include "passes/outlining/costs.h"

namespace dexmill::passes::outlining {
namespace {

using dex::Opcode;
using ir::Kind;

constexpr uint32_t kNoWay = UINT32_MAX;

// One way to make the call: a register for each argument that is passed.
struct Placement {
  uint32_t units = kNoWay;
  bool is_range = false;
  std::array<uint8_t, kMaxArguments> regs;
};

Opcode load_opcode(const Argument& value, uint32_t reg) {
  if (value.literal == Literal::kNone) return ir::shortest_move(value.kind, reg, value.reg);
  if (value.literal == Literal::kString) return Opcode::kConstString;
  return ir::shortest_const(value.kind, value.bits, reg);
}

// A constant that is in a register already may be shorter to copy.
Argument cheapest_source(Argument value, uint32_t reg) {
  if (value.literal == Literal::kNone || value.reg == Argument::kNoRegister) return value;
  const Opcode move = ir::shortest_move(value.kind, reg, value.reg);
  if (dex::info(move).units < dex::info(load_opcode(value, reg)).units)
    value.literal = Literal::kNone;
  return value;
}

uint32_t load_units(const Argument& value, uint32_t reg) {
  return value.reg == reg ? 0 : dex::info(load_opcode(cheapest_source(value, reg), reg)).units;
}

// Where a value of this kind can start.
Registers starts_in(Registers free, Kind kind) {
  return kind == Kind::kWide ? free & free >> 1 : free;
}

Placement place_listed(std::span<const Argument* const> passed, Registers free) {
  Placement placement{kCallUnits};
  free &= registers_below(ir::kLowRegisters);
  for (size_t index = 0; index < passed.size(); ++index) {
    const Argument& value = *passed[index];
    placement.regs[index] = value.reg;
    if (value.reg + ir::width(value.kind) <= ir::kLowRegisters) continue;
    const Registers starts = starts_in(free, value.kind);
    if (starts == 0) return {};
    placement.regs[index] = lowest(starts);
    free &= ~registers_at(placement.regs[index], value.kind);
    placement.units += load_units(value, placement.regs[index]);
  }
  return placement;
}

// Tries each start that leaves some argument where it is, and the lowest of the others.
Placement place_in_range(std::span<const Argument* const> passed, Registers free) {
  Registers possible = ~Registers{0};
  Registers promising = 0;
  uint32_t offset = 0;
  for (const Argument* value : passed) {
    const Registers in_place = registers_at(value->reg) >> offset;
    possible &= starts_in(free, value->kind) >> offset | in_place;
    promising |= in_place;
    offset += ir::width(value->kind);
  }
  Placement best;
  if (possible == 0) return best;
  for_each_register((possible & promising) | registers_at(lowest(possible)), [&](uint32_t reg) {
    Placement placement{kCallUnits, true};
    for (size_t index = 0; index < passed.size(); reg += ir::width(passed[index++]->kind)) {
      placement.regs[index] = reg;
      placement.units += load_units(*passed[index], reg);
    }
    if (placement.units < best.units) best = placement;
  });
  return best;
}

void emit(std::span<const Argument* const> passed, const Placement& placement,
          std::vector<dex::Instruction>& out) {
  dex::Instruction call{placement.is_range ? Opcode::kInvokeStaticRange : Opcode::kInvokeStatic};
  for (size_t index = 0; index < passed.size(); ++index) {
    const uint32_t reg = placement.regs[index];
    if (passed[index]->reg != reg) out.push_back(load(cheapest_source(*passed[index], reg), reg));
    for (uint32_t half = 0; half < ir::width(passed[index]->kind); ++half, ++call.reg_count) {
      if (!placement.is_range || call.reg_count == 0) call.regs[call.reg_count] = reg + half;
    }
  }
  out.push_back(call);
}

}  // namespace

dex::Instruction load(const Argument& value, uint32_t reg) {
  dex::Instruction code{load_opcode(value, reg), 1, {uint16_t(reg)}};
  switch (value.literal) {
    case Literal::kNone: code.regs[code.reg_count++] = value.reg; break;
    case Literal::kNumber: code.literal = value.bits; break;
    case Literal::kString: code.ref = uint32_t(value.bits); break;
  }
  return code;
}

uint32_t passed_words(std::span<const Argument> arguments, ArgumentSet built_in) {
  uint32_t words = 0;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if ((built_in >> index & 1) == 0) words += ir::width(arguments[index].kind);
  }
  return words;
}

std::optional<uint32_t> plan_call(std::span<const Argument> arguments, ArgumentSet built_in,
                                  Registers free, std::vector<dex::Instruction>* out) {
  std::array<const Argument*, kMaxArguments> storage;
  size_t count = 0;
  uint32_t words = 0;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if ((built_in >> index & 1) != 0) continue;
    storage[count++] = &arguments[index];
    words += ir::width(arguments[index].kind);
  }
  const std::span<const Argument* const> passed(storage.data(), count);
  Placement best = words <= ir::kMaxListedWords ? place_listed(passed, free) : Placement();
  if (best.units > kCallUnits) {
    const Placement in_range = place_in_range(passed, free);
    if (in_range.units < best.units) best = in_range;
  }
  if (best.units == kNoWay) return std::nullopt;
  if (out != nullptr) emit(passed, best, *out);
  return best.units;
}

}  // namespace dexmill::passes::outlining
