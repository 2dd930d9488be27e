// Whether a sequence can end where the tracer is, and what its caller then has left to do.
#include "passes/outlining/repeats.h"
#include "passes/outlining/tracer.h"

namespace dexmill::passes::outlining {
namespace {

using ir::Kind;

// The first release of Android 12 can lose a write to an object that a small method makes and
// returns. It compiles no StringBuilder that way.
constexpr uint32_t kLastSdkToLoseWrites = 32;
constexpr std::string_view kStringBuilder = "Ljava/lang/StringBuilder;";

}  // namespace

// Sorts the registers that are read later into the one result and the leftovers.
bool Tracer::find_result(Registers live) {
  const Value* result = nullptr;
  leftovers_ = result_registers_ = 0;
  for (Registers left = frame_.written & live; left != 0; left &= left - 1) {
    const uint32_t reg = lowest(left);
    if (frame_.values[reg] == kUpperHalf) continue;
    const Value& value = values_[frame_.values[reg]];
    if (!value.is_computed()) {
      if (value.reg != reg) leftovers_ |= registers_at(reg);
    } else if (std::exchange(result, &value) == nullptr) {
      result_registers_ = registers_at(reg, value.kind);
    } else {
      return false;
    }
  }
  result_ = result != nullptr ? result->operand : Sequence::kNoResult;
  result_type_ = result != nullptr ? flow_.holdings().declared_type(result->held)
                                   : flow_.holdings().primitive('V');
  if (result == nullptr) return true;
  if (!needs(result_type_, closed_reach_)) return false;
  if (result->is_new && result->is_mutated && cx_.devices.min_sdk <= kLastSdkToLoseWrites &&
      cx_.symbols.descriptor(result_type_) != kStringBuilder) {
    return false;
  }
  const int form = int(ir::kind_of(flow_.holdings().letter(result_type_))) - 1;
  surroundings_.after.push_back(
      {dex::Opcode::kMoveResult + form, 1, {uint16_t(lowest(result_registers_))}});
  return true;
}

// Each goes before the call, where it may serve as an argument, unless it would overwrite one.
bool Tracer::keep_leftovers(Registers live) {
  const auto source_of = [&](uint32_t reg) {
    const Value& value = values_[frame_.values[reg]];
    const bool is_reference = value.held.uses == ir::kAsReference;
    const bool is_copy = value.held.literal == Literal::kNone;
    return Argument{value.held.bits,
                    {},
                    is_copy ? value.reg : Argument::kNoRegister,
                    is_reference ? Kind::kRef : value.kind,
                    value.held.literal};
  };
  Registers sources = 0;
  for (const Argument& argument : arguments_) sources |= registers_at(argument.reg, argument.kind);
  Registers overwritten = result_registers_;
  bool valid = true;
  for_each_register(leftovers_, [&](uint32_t reg) {
    const Argument source = source_of(reg);
    sources |= registers_at(source.reg, source.kind);
    overwritten |= registers_at(reg, source.kind);
    // Which move copies it depends on a type that is in doubt.
    const uint16_t uses = values_[frame_.values[reg]].held.uses;
    valid &= source.literal != Literal::kNone || source.kind != Kind::kNarrow ||
             (uses != 0 && (uses & ir::kAsReference) == 0);
  });
  for_each_register(leftovers_, [&](uint32_t reg) {
    const Argument source = source_of(reg);
    if ((registers_at(reg, source.kind) & sources) != 0) {
      valid &= (registers_at(source.reg, source.kind) & overwritten) == 0 &&
               !cx_.devices.read_index_early() && listing_.steps()[next_].op != ir::Op::kInstanceOf;
      surroundings_.after.push_back(load(source, reg));
      return;
    }
    surroundings_.before.push_back(load(source, reg));
    for (size_t index = 0; index < arguments_.size(); ++index) {
      const Argument& argument = arguments_[index];
      const bool is_same = source.literal != Literal::kNone ? source.is_same_literal(argument)
                                                            : source.reg == argument.reg;
      if (is_same && reg < passed_[index].reg) passed_[index].reg = reg;
    }
  });
  surroundings_.free = usable_ & ~(live & ~result_registers_) & ~sources;
  return valid;
}

bool Tracer::close() {
  const Registers in_handlers = flow_.live_in_handlers(state_.covering);
  // A call where nothing could throw before would add an edge to a handler, or escape one.
  if ((!state_.throws && !listing_.code().tries.empty()) ||
      (state_.ever_written & in_handlers) != 0 ||
      state_.instructions < *cx_.options.min_insns_size) {
    return false;
  }
  const Registers live = flow_.live_before(next_);
  closed_reach_ = state_.reach;
  surroundings_.before.clear();
  surroundings_.after.clear();
  if (!find_result(live)) return false;
  shape_ = mix(state_.hash, uint64_t{result_} << 32 | result_type_.index);
  for (const Argument& argument : arguments_) {
    if (!needs(argument.type, closed_reach_)) return false;
    shape_ = mix(shape_, argument.type.index);
  }
  passed_ = arguments_;
  if (!keep_leftovers(live)) return false;
  surroundings_.free &= ~in_handlers;
  surroundings_.units = 0;
  for (const auto* side : {&surroundings_.before, &surroundings_.after}) {
    for (const dex::Instruction& code : *side) surroundings_.units += dex::info(code.opcode).units;
  }
  return true;
}

}  // namespace dexmill::passes::outlining
