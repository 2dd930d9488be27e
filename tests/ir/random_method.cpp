#include "tests/ir/random_method.h"

#include <array>
#include <random>

#include "formats/dex/assembler.h"
#include "passes/local/fold.h"
#include "tests/fixtures/files.h"

namespace dexmill::text_tests {
namespace {

using enum dex::Opcode;
using dex::Label;
using ir::InstId;
using ir::Op;

// Variables and loop counters lie above 16 working registers, and the parameters are variables.
class Generator {
 public:
  Generator(uint32_t seed, uint32_t variables, dex::Symbols& symbols)
      : random_(seed), symbols_(symbols) {
    for (uint32_t index = 0; index < variables; ++index) {
      const bool wide = index < 2 ? index == 1 : pick(3) == 0;
      variables_.push_back({std::exchange(registers_, registers_ + (wide ? 2 : 1)), wide});
    }
  }

  dex::Method method(Arena& arena) {
    const size_t locals = variables_.size() - pick(std::min<size_t>(variables_.size(), 12));
    std::string signature;
    uint16_t ins = 0;
    for (size_t index = 0; index < variables_.size(); ++index) {
      const Variable& variable = variables_[index];
      if (index < locals) {
        call(variable.wide ? "J" : "I", {});
        take_result(variable);
      } else {
        signature += variable.wide ? 'J' : 'I';
        ins += variable.wide ? 2 : 1;
      }
    }
    for (int count = 0; count < 6; ++count) statement(0);
    for (const Variable& variable : variables_) call("V", {variable});
    out_.add({kReturnVoid});
    return {.id = symbols_.intern_method("LT;.random:(" + signature + ")V"),
            .flags = dex::kAccStatic,
            .code = dex::keep_code(fixtures::must(out_.finish(registers_, ins)), arena)};
  }

 private:
  static constexpr uint16_t kFirstCounter = 16;
  static constexpr uint16_t kMaxDepth = 3;
  struct Variable {
    uint16_t reg = 0;
    bool wide = false;
  };

  uint32_t pick(size_t count) { return random_() % count; }
  Variable any() { return variables_[pick(variables_.size())]; }
  Variable any(bool wide) {
    Variable variable = any();
    while (variable.wide != wide) variable = any();
    return variable;
  }
  void move(uint16_t to, uint16_t from, bool wide) {
    out_.add({wide ? kMoveWide16 : kMove16, 2, {to, from}});
  }
  void load(uint16_t reg, Variable from) { move(reg, from.reg, from.wide); }
  void store(Variable to, uint16_t reg) { move(to.reg, reg, to.wide); }
  void constant(uint16_t reg, bool wide) {
    constexpr std::array<int64_t, 6> kBits = {0, 1, -3, 300, 1 << 20, 123456789};
    out_.add({.opcode = wide ? kConstWide : kConst,
              .reg_count = 1,
              .regs = {reg},
              .literal = kBits[pick(kBits.size())]});
  }

  void call(const std::string& result, const std::vector<Variable>& arguments) {
    std::string signature;
    uint8_t words = 0;
    for (const Variable& argument : arguments) {
      pick(6) == 0 && arguments.size() > 1 ? constant(words, argument.wide) : load(words, argument);
      signature += argument.wide ? 'J' : 'I';
      words += argument.wide ? 2 : 1;
    }
    const dex::MethodId callee = symbols_.intern_method("LMissing;.f:(" + signature + ")" + result);
    out_.add({.opcode = kInvokeStaticRange, .reg_count = words, .ref = callee.index});
  }
  void take_result(Variable to) {
    out_.add({to.wide ? kMoveResultWide : kMoveResult, 1, {0}});
    store(to, 0);
  }

  void simple_statement() {
    const Variable to = any();
    switch (pick(7)) {
      case 0: constant(0, to.wide); break;
      case 1: load(0, any(to.wide)); break;
      case 2: {
        const Variable other = any(to.wide);
        load(0, other);
        move(other.reg, to.reg, to.wide);
        break;
      }
      case 3:
        load(2, any(!to.wide));
        out_.add({to.wide ? kIntToLong : kLongToInt, 2, {0, 2}});
        break;
      case 4: {
        std::vector<Variable> arguments(pick(8));
        for (Variable& argument : arguments) argument = any();
        call(to.wide ? "J" : "I", arguments);
        return take_result(to);
      }
      default: {
        constexpr std::array kOpcodes = {kAddInt, kSubInt, kMulInt, kOrInt, kXorInt};
        load(2, any(to.wide));
        pick(4) == 0 ? constant(4, to.wide) : load(4, any(to.wide));
        const dex::Opcode opcode = kOpcodes[pick(kOpcodes.size())];
        out_.add({opcode + (to.wide ? kAddLong - kAddInt : 0), 3, {0, 2, 4}});
      }
    }
    store(to, 0);
  }

  void block(uint16_t depth) {
    for (uint32_t count = pick(4); count > 0; --count) statement(depth + 1);
  }

  // A block that is entered only at `label`, after one that then goes to `end`.
  void alternative(Label label, Label end, uint16_t depth) {
    out_.add_branch({kGoto}, end);
    out_.bind(label);
    block(depth);
  }

  void statement(uint16_t depth) {
    const uint32_t kind = depth < kMaxDepth ? pick(9) : 8;
    if (kind > 3) return simple_statement();
    const Label other = out_.make_label();
    const Label end = out_.make_label();
    if (kind == 0) {
      load(0, any(false));
      load(1, any(false));
      out_.add_branch({kIfEq + int(pick(6)), 2, {0, 1}}, other);
      block(depth);
      alternative(other, end, depth);
    } else if (kind == 1) {
      load(0, any(false));
      out_.add({.opcode = kAndIntLit8, .reg_count = 2, .regs = {0, 0}, .literal = 3});
      out_.add_switch(0, std::array<dex::SwitchCase, 3>{{{0, other}, {1, end}, {3, other}}});
      block(depth);
      alternative(other, end, depth);
    } else if (kind == 2) {
      const uint16_t counter = kFirstCounter + depth;
      out_.add({.opcode = kConst16, .reg_count = 1, .regs = {counter}, .literal = 3});
      out_.bind(other);
      block(depth);
      out_.add({.opcode = kAddIntLit8, .reg_count = 2, .regs = {counter, counter}, .literal = -1});
      out_.add_branch({kIfGtz, 1, {counter}}, other);
    } else {
      const dex::HandlerListId outer = handlers_;
      out_.set_handlers(handlers_ = out_.make_handlers(std::array{dex::Handler{{}, other}}));
      for (int count = 0; count < 2; ++count) {
        call("V", {any()});
        block(depth);
      }
      out_.set_handlers(handlers_ = outer);
      alternative(other, end, depth);
    }
    out_.bind(end);
  }

  std::mt19937 random_;
  dex::Symbols& symbols_;
  dex::Assembler out_;
  dex::HandlerListId handlers_;
  std::vector<Variable> variables_;
  uint16_t registers_ = kFirstCounter + kMaxDepth;
};

class Interpreter {
 public:
  Interpreter(const ir::Method& method, uint32_t seed, std::vector<int64_t>& seen)
      : method_(method), values_(method.inst_limit()), state_(seed), seen_(seen) {}

  void run() {
    for (ir::BlockId block = ir::Method::kEntry; block;) {
      const ir::BlockId next = run_block(block);
      if (next) enter(block, next);
      block = next;
    }
  }

 private:
  int64_t note(int64_t number, ir::Kind kind) {
    seen_.push_back(number);
    state_ = (state_ ^ (state_ >> 29) ^ number) * 0x9e3779b97f4a7c15 + 1;
    return kind == ir::Kind::kWide ? int64_t(state_) : int32_t(state_ >> 32);
  }

  void enter(ir::BlockId from, ir::BlockId to) {
    std::vector<std::pair<InstId, int64_t>> arriving;
    for (const InstId phi : method_.phis(to)) {
      arriving.emplace_back(phi, values_[method_.arg(phi, method_.pred_index(to, from))]);
    }
    for (const auto& [phi, value] : arriving) values_[phi] = value;
  }

  static bool holds(dex::Opcode branch, int64_t left, int64_t right) {
    const std::array outcomes = {left == right, left != right,  (left < right),
                                 left >= right, (left > right), left <= right};
    return outcomes.at(size_t(ir::condition_of(branch)));
  }

  ir::BlockId run_block(ir::BlockId id) {
    const ir::Block& block = method_[id];
    for (const InstId at : method_.insts(id)) {
      const ir::Inst& inst = method_[at];
      int64_t left = inst.arg_count > 0 ? values_[method_.arg(at, 0)] : 0;
      int64_t right = inst.arg_count > 1 ? values_[method_.arg(at, 1)] : inst.literal;
      switch (inst.op) {
        case Op::kPhi: break;
        case Op::kParam: values_[at] = note(inst.ref, inst.kind); break;
        case Op::kConst: values_[at] = inst.literal; break;
        case Op::kMove: values_[at] = left; break;
        case Op::kInvoke: {
          for (const InstId argument : method_.args(at)) note(values_[argument], inst.kind);
          const int64_t result = note(inst.ref, inst.kind);
          if (!block.catches.empty() && result % 3 == 0) return block.catches[0].target;
          values_[at] = result;
          break;
        }
        case Op::kIf: return block.succs[holds(inst.opcode, left, right) ? 1 : 0].target;
        case Op::kSwitch:
          for (const ir::Edge& edge : std::span(block.succs).subspan(1)) {
            if (edge.key == left) return edge.target;
          }
          [[fallthrough]];
        case Op::kGoto: return block.succs[0].target;
        case Op::kReturn: break;
        default:
          if (inst.opcode == kSubInt && inst.arg_count == 1) std::swap(left, right);
          values_[at] = passes::fold(inst.opcode, left, right).value_or(0);
      }
    }
    return {};
  }

  const ir::Method& method_;
  IdVector<InstId, int64_t> values_;
  uint64_t state_;
  std::vector<int64_t>& seen_;
};

}  // namespace

dex::Method random_method(uint32_t seed, uint32_t variables, dex::Symbols& symbols, Arena& arena) {
  return Generator(seed, variables, symbols).method(arena);
}

std::vector<int64_t> observe(const ir::Method& method) {
  std::vector<int64_t> seen;
  for (uint32_t seed = 0; seed < 4; ++seed) Interpreter(method, seed, seen).run();
  return seen;
}

}  // namespace dexmill::text_tests
