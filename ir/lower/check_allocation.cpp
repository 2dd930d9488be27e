#include "ir/lower/check_allocation.h"

#include <algorithm>
#include <optional>
#include <set>

namespace dexmill::ir {
namespace {

// "This register holds this word of this value", or of this constant if `value` is none.
struct Fact {
  uint32_t reg = 0;
  InstId value;
  int64_t bits = 0;
  uint8_t word = 0;  // 0 for a narrow value; 1 and 2 for the halves of a wide one.
  // NOLINTNEXTLINE(modernize-use-nullptr): the check mistakes the defaulted comparison.
  friend auto operator<=>(const Fact&, const Fact&) = default;
};
using State = std::set<Fact>;

class Checker {
 public:
  Checker(const Method& method, const MachineCode& code)
      : method_(method), code_(code), on_entry_(code.block_limit()) {}

  Status run() {
    State state;
    uint32_t reg = code_.registers;
    std::vector<InstId> params;
    for (const InstId id : method_.insts(Method::kEntry)) {
      if (method_[id].op == Op::kParam) params.insert(params.begin(), id);
    }
    for (const InstId param : params) define(state, reg -= width(method_[param].kind), param);
    on_entry_[Method::kEntry] = state;
    pending_.insert(Method::kEntry);
    // Facts only fall, so one that is missing in any round is missing at the fixed point.
    while (!pending_.empty()) TRY(run_block(pending_.extract(pending_.begin()).value()));
    return {};
  }

 private:
  Fact fact(uint32_t reg, InstId value, uint32_t word) const {
    while (method_[value].op == Op::kMove) value = method_.arg(value, 0);
    const auto part = uint8_t(method_[value].kind == Kind::kWide ? word + 1 : 0);
    if (method_.is_const(value)) return {reg + word, {}, method_[value].literal, part};
    return {reg + word, value, 0, part};
  }

  static void clobber(State& state, uint32_t reg, uint32_t words) {
    state.erase(state.lower_bound({reg, InstId(0)}), state.lower_bound({reg + words, InstId(0)}));
  }

  // What a loop left of the value's earlier incarnation no longer counts.
  void define(State& state, uint32_t reg, InstId value) const {
    std::erase_if(state, [&](const Fact& known) { return known.value == value; });
    const uint32_t words = width(method_[value].kind);
    if (method_[value].op != Op::kCheckCast) clobber(state, reg, words);
    for (uint32_t word = 0; word < words; ++word) state.insert(fact(reg, value, word));
  }

  static void run_added(State& state, const dex::Instruction& inst) {
    const OpInfo& info = op_info(inst.opcode);
    const uint32_t words = width(info.result);
    std::vector<Fact> arriving;
    for (uint32_t word = 0; word < words && info.op == Op::kConst; ++word) {
      arriving.push_back({inst.regs[0] + word, {}, inst.literal, uint8_t(word + words - 1)});
    }
    for (Fact known : state) {
      if (info.op != Op::kMove || known.reg - inst.regs[1] >= words) continue;
      known.reg += inst.regs[0] - inst.regs[1];
      arriving.push_back(known);
    }
    clobber(state, inst.regs[0], words);
    state.insert(arriving.begin(), arriving.end());
  }

  // The register of one word of one operand, by the instruction formats.
  uint32_t register_of(const MachineInst& inst, size_t operand, uint32_t words_before) const {
    const Inst& source = method_[inst.source];
    const auto& regs = inst.code.regs;
    if (is_range_form(inst.code.opcode)) return regs[0] + words_before;
    switch (source.op) {
      case Op::kInvoke:
      case Op::kFilledNewArray: return regs.at(words_before);
      case Op::kArrayPut:
      case Op::kFieldPut: return operand + 1 == source.arg_count ? regs[0] : regs[operand + 1];
      case Op::kCheckCast: return regs[0];
      default: return regs[operand + (source.kind == Kind::kVoid ? 0 : 1)];
    }
  }

  Status check_operands(const State& state, const MachineInst& inst) const {
    uint32_t words_before = 0;
    for (size_t index = 0; index < method_[inst.source].arg_count; ++index) {
      const InstId value = method_.arg(inst.source, index);
      const uint32_t reg = register_of(inst, index, words_before);
      const bool is_range = is_range_form(inst.code.opcode);
      for (uint32_t word = 0; word < width(method_[value].kind); ++word, ++words_before) {
        if (!state.contains(fact(reg, value, word)) ||
            (!is_range && reg >= operand_limit(method_[inst.source]))) {
          return Error::of(ErrorKind::kInternal, "allocation: {} cannot find v{} in register {}",
                           dex::info(inst.code.opcode).name, value.index, reg);
        }
      }
    }
    return {};
  }

  Status run_block(BlockId id) {
    const MachineBlock& block = code_[id];
    State state = *on_entry_[id];
    for (const MachineInst& inst : block.insts) {
      if (!inst.source) {
        run_added(state, inst.code);
        continue;
      }
      const bool takes_result = op_info(inst.code.opcode).op == Op::kRemoved;
      if (!takes_result) TRY(check_operands(state, inst));
      if (dex::can_throw(inst.code.opcode)) {
        for (const CatchEdge& edge : block.catches) flow(state, block, edge.target);
      }
      const Inst& source = method_[inst.source];
      if (takes_result || (source.kind != Kind::kVoid && !takes_argument_list(source))) {
        define(state, inst.code.regs[0], inst.source);
      }
    }
    if (block.next) flow(state, block, block.next);
    for (const Edge& edge : block.branches) flow(state, block, edge.target);
    return {};
  }

  void flow(const State& before, const MachineBlock& from, BlockId to) {
    State state = before;
    if (to.index < method_.block_limit()) {
      std::erase_if(state, [&](const Fact& known) {
        return known.value && method_[known.value].op == Op::kPhi &&
               method_[known.value].block == to;
      });
      for (const InstId phi : method_.phis(to)) {
        const InstId value = method_.arg(phi, method_.pred_index(to, from.source));
        for (const Fact& known : before) {
          const uint32_t word = known.word == 2 ? 1 : 0;
          if (known == fact(known.reg - word, value, word)) {
            state.insert(fact(known.reg - word, phi, word));
          }
        }
      }
    }
    std::optional<State>& known = on_entry_[to];
    if (!known) {
      known = state;
    } else if (std::erase_if(*known, [&](const Fact& each) { return !state.contains(each); }) ==
               0) {
      return;
    }
    pending_.insert(to);
  }

  const Method& method_;
  const MachineCode& code_;
  IdVector<BlockId, std::optional<State>> on_entry_;
  std::set<BlockId> pending_;
};

}  // namespace

Status check_allocation(const Method& method, const MachineCode& code) {
  return Checker(method, code).run();
}

}  // namespace dexmill::ir
