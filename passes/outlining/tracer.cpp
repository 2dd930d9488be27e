// Turns steps into nodes. closing.cpp decides whether a sequence can end.
#include "passes/outlining/tracer.h"

#include <algorithm>

#include "ir/lower/machine.h"
#include "passes/outlining/repeats.h"

namespace dexmill::passes::outlining {
namespace {

using dex::Opcode;
using ir::Kind;
using ir::Op;

constexpr size_t kMaxJumps = 8;
constexpr size_t kMaxOperands = 32;
// Leaves room for the values of one more step, or of one more register at a label.
constexpr size_t kMaxValues = 255 - kMaxOperands - 2;

}  // namespace

void Tracer::set_caller(const Caller& caller, std::span<const Reach> reach) {
  const dex::Code& code = listing_.code();
  step_reach_ = reach;
  usable_ = registers_below(code.registers);
  if ((caller.method->flags & dex::kAccStatic) == 0) {
    usable_ &= ~registers_at(code.registers - code.ins);
  }
}

void Tracer::start(uint32_t step) {
  first_ = next_ = step;
  is_blocked_ = false;
  state_ = {};
  frame_.written = 0;
  values_.clear();
  jumps_.clear();
  nodes_.clear();
  operands_.clear();
  arguments_.clear();
  throwers_.clear();
}

bool Tracer::advance() {
  const std::span<const Step> steps = listing_.steps();
  while (!is_blocked_) {
    const Step& step = steps[next_];
    if (next_ + 1 == steps.size() || !take(step)) return false;
    ++next_;
    const Run& block = listing_.blocks()[steps[next_].block];
    bool joins = false;
    if (block.first == next_) {
      is_blocked_ =
          block.is_target() && (block.first_source < first_ || block.last_source >= next_);
      joins = std::ranges::count(jumps_, next_, &Jump::target) > 0;
      if (joins ? !join_paths() : !state_.falls_through) return false;
    }
    if (jumps_.empty() && state_.bare_objects == 0 && (joins || step.is_operation())) return true;
  }
  return false;
}

Tracer::ValueId Tracer::add_value(const Value& value) {
  values_.push_back(value);
  return values_.size() - 1;
}

Tracer::ValueId Tracer::read(const Frame& frame, uint32_t reg, Kind kind, const Held* held) {
  if (has(frame.written, reg)) return frame.values[reg];
  if (has(state_.read, reg)) return inputs_[reg];
  state_.read |= registers_at(reg);
  return inputs_[reg] = add_value({.held = held != nullptr ? *held : flow_.held_before(first_, reg),
                                   .reg = uint8_t(reg),
                                   .kind = kind});
}

void Tracer::write(uint32_t reg, ValueId value) {
  const Registers written = registers_at(reg, values_[value].kind);
  frame_.written |= written;
  state_.ever_written |= written;
  frame_.values[reg] = value;
  if (values_[value].kind == Kind::kWide) frame_.values[reg + 1] = kUpperHalf;
}

uint16_t Tracer::add_node(const Node& node, std::span<const uint16_t> operands) {
  Node& added = nodes_.emplace_back(node);
  added.operand_count = operands.size();
  uint64_t word = node.ref | uint64_t(node.opcode) << 32 | uint64_t(node.op) << 40;
  for (const uint16_t operand : operands) {
    operands_.push_back(operand);
    word = word * 0x100000001b3 + operand + 1;
  }
  state_.hash = mix(state_.hash + node.literal, word);
  return nodes_.size() - 1;
}

// Gives the operand that names the value, or kUnused if an outline could not use it so.
uint16_t Tracer::use(Value& value, dex::TypeId demand) {
  if (!demand) return kUnused;
  const Holdings& holdings = flow_.holdings();
  if (value.is_computed()) {
    // To judge anything but a match, the verifier loads the class.
    const dex::TypeId type = value.held.type;
    const bool passes =
        value.held.uses != ir::kAsReference
            ? (value.held.uses & ir::demanded_use(holdings.letter(demand))) != 0
            : type == demand || demand == cx_.core.object ||
                  (holdings.is_assignable(type, demand) && needs(type, state_.reach));
    return passes ? value.operand : kUnused;
  }
  if (value.operand != kUnused) {
    dex::TypeId& type = arguments_[value.operand - Node::kArgument].type;
    type = holdings.narrower(type, demand, value.held);
    return type ? value.operand : kUnused;
  }
  const Kind kind = ir::kind_of(holdings.letter(demand));
  if (arguments_.size() == kMaxArguments || ir::width(kind) != ir::width(value.kind))
    return kUnused;
  const auto operand = uint16_t(Node::kArgument + arguments_.size());
  arguments_.push_back({value.held.bits, demand, value.reg, kind, value.held.literal});
  if (value.held.literal != Literal::kNone) return operand;
  state_.variable_words += ir::width(kind);
  return state_.variable_words <= *cx_.options.max_args ? value.operand = operand : kUnused;
}

bool Tracer::take(const Step& step) {
  state_.instructions += step.has_move_result ? 2 : 1;
  state_.units += step.units;
  state_.reach = std::max(state_.reach, step_reach_[next_]);
  if (state_.reach == Reach::kNowhere || !flow_.is_known(next_) || values_.size() > kMaxValues ||
      state_.instructions > *cx_.options.max_insns_size) {
    return false;
  }
  if (dex::can_throw(step.code.opcode)) {
    if (state_.throws && !listing_.same_handlers(state_.covering, step.covering)) return false;
    state_.throws = true;
    state_.covering = step.covering;
  }
  if (step.op == Op::kMove) {
    const Operand& source = flow_.operands(next_)[0];
    const ValueId value = read(frame_, source.reg, source.kind, &source.held);
    if (value == kUpperHalf || ir::width(values_[value].kind) != ir::width(step.result))
      return false;
    write(step.destination, value);
    return true;
  }
  if (step.only_loads()) {
    write(step.destination, add_value({.held = flow_.result(next_), .kind = step.result}));
    return true;
  }
  return take_operation(step);
}

// An object and its constructor stay together.
bool Tracer::note_objects(const Step& step, Value& used, size_t position) {
  const bool constructs = position == 0 && step.op == Op::kInvoke &&
                          cx_.symbols.method(dex::MethodId(step.code.ref)).name == cx_.init;
  if (!constructs) {
    used.is_mutated |= step.op == Op::kInvoke || (step.op == Op::kFieldPut && position == 0);
    return !used.held.is_bare;
  }
  if (!used.is_new || !used.held.is_bare) return false;
  used.held.is_bare = false;
  --state_.bare_objects;
  return true;
}

bool Tracer::take_operation(const Step& step) {
  const std::span<const Operand> used = flow_.operands(next_);
  if (used.size() > kMaxOperands) return false;
  std::array<uint16_t, kMaxOperands> operands;
  const bool is_range =
      ir::is_range_form(step.code.opcode) && step.code.reg_count > ir::kMaxListedWords;
  for (size_t position = 0; position < used.size(); ++position) {
    const Operand& operand = used[position];
    const ValueId id = read(frame_, operand.reg, operand.kind, &operand.held);
    if (id == kUpperHalf || !note_objects(step, values_[id], position)) return false;
    operands[position] = use(values_[id], operand.demand);
    if (operands[position] == kUnused) return false;
    state_.body_units += is_range && values_[id].held.literal == Literal::kNone;
  }
  const ir::OpInfo& info = ir::op_info(step.code.opcode);
  const uint16_t node =
      add_node({step.code.literal, step.code.ref, step.op, info.plain, info.result},
               std::span(operands).first(used.size()));
  state_.body_units += step.units;
  state_.operations += step.is_operation();
  if (dex::can_throw(info.plain)) throwers_.push_back(next_);

  if (step.op == Op::kIf || step.op == Op::kGoto) {
    const uint32_t target = step.code.target;
    if (target <= next_ + 1 || target - first_ > *cx_.options.max_insns_size ||
        jumps_.size() == kMaxJumps || (step.op == Op::kGoto && jumps_.empty())) {
      return false;
    }
    jumps_.push_back({target, node, frame_});
    state_.falls_through = step.op == Op::kIf;
  } else if (step.result != Kind::kVoid) {
    const bool is_new = step.op == Op::kNewInstance;
    state_.bare_objects += is_new;
    write(
        step.destination,
        add_value(
            {.held = flow_.result(next_), .operand = node, .kind = step.result, .is_new = is_new}));
  }
  return true;
}

bool Tracer::join_register(uint32_t reg, std::span<const Frame* const> frames, Frame& joined) {
  const ValueId some = (*std::ranges::find_if(frames, [&](const Frame* frame) {
                         return has(frame->written, reg);
                       }))->values[reg];
  joined.values[reg] = some;
  if (some == kUpperHalf) return true;
  if (values_.size() > kMaxValues) return false;
  std::array<ValueId, kMaxJumps + 1> ids;
  bool differ = false;
  for (size_t index = 0; index < frames.size(); ++index) {
    ids[index] = read(*frames[index], reg, values_[some].kind, nullptr);
    if (ids[index] == kUpperHalf) return false;
    differ |= ids[index] != some;
  }
  if (!differ) return true;

  Value phi{.held = values_[some].held, .kind = values_[some].kind};
  std::array<uint16_t, kMaxJumps + 1> operands;
  for (size_t index = 0; index < frames.size(); ++index) {
    Value& value = values_[ids[index]];
    const Held& held = value.held;
    if (held.is_bare) return false;
    phi.held = flow_.holdings().join(phi.held, held);
    phi.is_new |= value.is_new;
    phi.is_mutated |= value.is_mutated;
    ++state_.body_units;
    if (held.literal == Literal::kString) {
      operands[index] =
          add_node({0, uint32_t(held.bits), Op::kConstRef, Opcode::kConstString, Kind::kRef}, {});
    } else if (held.literal == Literal::kNumber) {
      const bool is_wide = value.kind == Kind::kWide;
      operands[index] =
          add_node({held.bits, 0, Op::kConst, is_wide ? Opcode::kConstWide : Opcode::kConst,
                    is_wide ? Kind::kWide : Kind::kNarrow},
                   {});
    } else {
      if (held.type && !needs(held.type, state_.reach)) return false;
      operands[index] =
          value.is_computed() ? value.operand : use(value, flow_.holdings().declared_type(held));
      if (operands[index] == kUnused) return false;
    }
  }
  phi.held.literal = Literal::kNone;
  phi.held.bits = 0;
  phi.operand =
      add_node({.op = Op::kPhi, .kind = phi.kind == Kind::kWide ? Kind::kWide : Kind::kNarrow},
               std::span(operands).first(frames.size()));
  joined.values[reg] = add_value(phi);
  return true;
}

bool Tracer::join_paths() {
  std::array<const Frame*, kMaxJumps + 1> frames;
  std::array<uint16_t, kMaxJumps> sources;
  size_t count = 0;
  for (const Jump& jump : jumps_) {
    if (jump.target != next_) continue;
    sources[count] = jump.node;
    frames[count++] = &jump.frame;
  }
  add_node({.literal = state_.falls_through, .op = Node::kLabel}, std::span(sources).first(count));
  if (std::exchange(state_.falls_through, true)) frames[count++] = &frame_;

  Frame joined;
  for (size_t index = 0; index < count; ++index) joined.written |= frames[index]->written;
  joined.written &= flow_.live_before(next_);
  bool valid = true;
  for_each_register(joined.written, [&](uint32_t reg) {
    valid = valid && join_register(reg, std::span(frames).first(count), joined);
  });
  frame_ = joined;
  std::erase_if(jumps_, [&](const Jump& jump) { return jump.target == next_; });
  return valid;
}

}  // namespace dexmill::passes::outlining
