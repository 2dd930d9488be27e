#include "passes/outlining/body.h"

#include "passes/line_tables.h"

namespace dexmill::passes::outlining {
namespace {

using dex::Opcode;
using ir::InstId;
using ir::Kind;
using ir::Op;

constexpr uint32_t kFlags = dex::kAccStatic;

}  // namespace

void BodyBuilder::build(const Sequence& sequence, ir::TypeOracle& oracle, Arena& arena,
                        Outline& outline) {
  method_.reset(cx_.symbols, outline.id, kFlags);
  arguments_ = sequence.arguments;
  built_in_ = outline.built_in;
  throwers_ = 0;
  of_node_.clear();
  start_block();
  add_parameters();
  std::span<const uint16_t> operands = sequence.operands;
  for (const Node& node : sequence.nodes) {
    add_node(node, operands.first(node.operand_count));
    operands = operands.subspan(node.operand_count);
  }
  const Kind result = ir::kind_of(cx_.symbols.letter(sequence.result_type));
  method_.append(block_, result == Kind::kVoid ? method_.make(Opcode::kReturnVoid)
                                               : method_.make(Opcode::kReturnVoid + int(result),
                                                              {of_node_[sequence.result]}));

  Result<dex::Code> code = lowerer_.lower({.devices = cx_.devices, .reorder_blocks = true});
  if (!code) return;
  method_.reset(cx_.symbols, outline.id, kFlags);
  std::vector<ir::Assumption> none;
  if (checks_.judge_output(*code, lowerer_.lines(), none, oracle)) return;
  add_lines(*code, arena, outline);
  outline.sequence = {arena.copy(sequence.nodes), arena.copy(sequence.operands),
                      arena.copy(sequence.arguments), sequence.result, sequence.result_type};
  outline.code = dex::keep_code(*code, arena);
}

void BodyBuilder::start_block() {
  block_ = method_.add_block(method_.block_limit());
  constants_.clear();
}

void BodyBuilder::add_parameters() {
  of_argument_.assign(arguments_.size(), {});
  uint32_t position = 0;
  for (size_t index = 0; index < arguments_.size(); ++index) {
    if ((built_in_ >> index & 1) != 0) continue;
    of_argument_[index] =
        method_.make({.op = Op::kParam, .kind = arguments_[index].kind, .ref = position++}, {});
    method_.append(block_, of_argument_[index]);
  }
}

InstId BodyBuilder::value_of(uint16_t operand) {
  if (operand < Node::kArgument) return of_node_[operand];
  if (const InstId parameter = of_argument_[operand - Node::kArgument]) return parameter;
  const Argument& constant = arguments_[operand - Node::kArgument];
  InstId made;
  if (constant.literal == Literal::kString) {
    made = method_.make(Opcode::kConstString);
    method_[made].ref = uint32_t(constant.bits);
    method_[made].line = throwers_ + 1;
  } else {
    for (const InstId loaded : constants_) {
      if (method_[loaded].literal == constant.bits &&
          ir::width(method_[loaded].kind) == ir::width(constant.kind)) {
        return loaded;
      }
    }
    made = constants_.emplace_back(method_.make_const(constant.kind, constant.bits));
  }
  method_.append(block_, made);
  return made;
}

void BodyBuilder::add_node(const Node& node, std::span<const uint16_t> operands) {
  InstId value;
  if (node.op == Node::kLabel) {
    add_label(node, operands);
  } else if (node.op == Op::kPhi) {
    value = add_phi(node, operands);
  } else {
    value = add_operation(node, operands);
  }
  of_node_.push_back(value);
}

void BodyBuilder::add_label(const Node& node, std::span<const uint16_t> sources) {
  const ir::BlockId before = block_;
  start_block();
  for (const uint16_t source : sources) method_.add_edge(method_[of_node_[source]].block, block_);
  if (node.literal == 0) return;
  method_.append(before, method_.make(Opcode::kGoto));
  method_.add_edge(before, block_);
}

InstId BodyBuilder::add_phi(const Node& node, std::span<const uint16_t> operands) {
  const InstId phi = method_.add_phi(block_, node.kind);
  for (size_t index = 0; index < operands.size(); ++index) {
    const InstId value = value_of(operands[index]);
    if (!method_[value].block) {
      method_.insert_before(method_[method_[block_].preds[index]].last, value);
    }
    if (method_[value].kind == Kind::kRef) method_[phi].kind = Kind::kRef;
    method_.set_arg(phi, index, value);
  }
  return phi;
}

InstId BodyBuilder::add_operation(const Node& node, std::span<const uint16_t> operands) {
  operands_.clear();
  for (const uint16_t operand : operands) operands_.push_back(value_of(operand));
  ir::Inst inst{.op = node.op,
                .opcode = node.opcode,
                .kind = node.kind,
                .line = throwers_ + 1,
                .ref = node.ref,
                .literal = node.literal};
  if (node.op == Op::kFilledNewArray) inst.kind = Kind::kRef;
  if (node.op == Op::kInvoke) {
    inst.kind = ir::kind_of(cx_.symbols.letter(method_.call_proto(inst).result));
  }
  const InstId id = method_.make(inst, operands_);
  // Such a node is an operand of the next phi, which puts it on its path.
  if (node.op == Op::kConst || node.opcode == Opcode::kConstString) return id;
  method_.append(block_, id);
  throwers_ += inst.can_throw();
  if (node.op == Op::kIf) {
    const ir::BlockId branch = block_;
    start_block();
    method_.add_edge(branch, block_);
  } else if (node.op == Op::kGoto) {
    constants_.clear();
  }
  return id;
}

void BodyBuilder::add_lines(dex::Code& code, Arena& arena, Outline& outline) {
  const bool shows_addresses = cx_.devices.min_sdk >= dex::kFirstSdkWithAddressLines;
  std::vector<dex::LineEntry> throwers;
  find_throwers(code, lowerer_.lines(), false, throwers);
  std::vector<Outline::Line> lines;
  for (const auto [pc, line] : throwers) {
    const uint32_t shown = shows_addresses ? pc : line;
    if (line <= throwers_ && std::ranges::count(lines, shown, &Outline::Line::shown) == 0) {
      lines.push_back({shown, line - 1});
    }
  }
  outline.lines = arena.copy(lines);
  if (shows_addresses || throwers.empty()) return;
  Buffer item;
  dex::encode_lines(throwers, method_.parameter_count(), item);
  code.debug = arena.copy(item);
}

}  // namespace dexmill::passes::outlining
