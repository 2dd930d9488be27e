#include "passes/signatures/code_rewriter.h"

#include <utility>

#include "passes/values/code_walker.h"

namespace dexmill::passes::signatures {
namespace {

using dex::Instruction;
using dex::MethodId;
using enum dex::Opcode;
using linking::words_of;

constexpr uint32_t kPlainCallWords = 5;
constexpr uint32_t kNibbleRegisters = 16;
constexpr uint32_t kByteRegisters = 256;

}  // namespace

const dex::Code* CodeRewriter::rewrite(const Body& body, Arena& arena) {
  const dex::Method& method = *body.source.method;
  code_ = method.code;
  own_ = changes_[method.id];
  assembler_.clear();
  lines_.read(*code_, min_sdk_);
  const auto [registers, ins] = add_entry(body, spare_registers_for_calls());
  has_entry_ = registers != code_->registers || (own_.removed & body.read) != 0;
  if (!copier_.copy(*code_, std::bind_front(&CodeRewriter::edit, this))) return nullptr;
  Result<dex::Code> code = assembler_.finish(uint16_t(registers), uint16_t(ins));
  if (!code) return nullptr;
  code->debug = make_debug_item(own_.id ? own_.id : method.id);
  code->is_rough = true;
  code->frames = code_->frames;
  code->inlined = code_->inlined;
  return dex::keep_code(*code, arena);
}

const Change* CodeRewriter::change_of(const Instruction& instruction) const {
  if (!linking::is_plain_call(instruction.opcode)) return nullptr;
  const Change& change = changes_[MethodId(instruction.ref)];
  return change.id ? &change : nullptr;
}

void CodeRewriter::list_arguments(const Instruction& call, MethodId callee) {
  const std::string_view shorty = values::shorty_of(symbols_, callee);
  const bool is_static = linking::without_range(call.opcode) == kInvokeStatic;
  arguments_.clear();
  values::for_each_argument(call, shorty, [&](uint32_t argument, uint32_t reg) {
    const uint32_t position = argument + (is_static ? 1 : 0);
    arguments_.push_back({uint16_t(reg), position == 0 ? 'L' : shorty[position]});
  });
}

// Gives the words that are left.
uint32_t CodeRewriter::keep_arguments(Arguments removed) {
  uint32_t words = 0;
  size_t kept = 0;
  for (uint32_t index = 0; index < arguments_.size(); ++index) {
    if (has(removed, index)) continue;
    words += words_of(arguments_[index].type);
    arguments_[kept++] = arguments_[index];
  }
  arguments_.resize(kept);
  return words;
}

bool CodeRewriter::is_in_line() const {
  return std::ranges::adjacent_find(arguments_, [](Argument left, Argument right) {
           return left.reg + words_of(left.type) != right.reg;
         }) == arguments_.end();
}

bool CodeRewriter::fits_plain_call(uint32_t words) const {
  return words <= kPlainCallWords && std::ranges::all_of(arguments_, [](Argument argument) {
           return argument.reg + words_of(argument.type) <= kNibbleRegisters;
         });
}

uint32_t CodeRewriter::spare_registers_for_calls() {
  uint32_t spare = 0;
  linking::any_instruction(*code_, [&](dex::Opcode opcode, uint32_t pc) {
    if (!linking::is_plain_call(opcode)) return false;
    const Instruction call = decode(*code_, pc);
    const Change* change = change_of(call);
    if (change == nullptr) return false;
    list_arguments(call, MethodId(call.ref));
    const uint32_t words = keep_arguments(change->removed);
    if (!fits_plain_call(words) && !is_in_line()) spare = std::max(spare, words);
    return false;
  });
  return spare;
}

// Gives the new frame: its registers, and how many of them are parameters.
std::pair<uint32_t, uint32_t> CodeRewriter::add_entry(const Body& body, uint32_t spare_registers) {
  const dex::Method& method = *body.source.method;
  const Instruction entry{
      (method.flags & dex::kAccStatic) != 0 ? kInvokeStaticRange : kInvokeDirectRange,
      uint8_t(code_->ins),
      {uint16_t(code_->registers - code_->ins)}};
  assembler_.set_line(lines_.input_line(0));
  list_arguments(entry, method.id);
  const std::span<const ValueFacts> known = known_.parameters_of(method.id);
  for (uint32_t index = 0; index < arguments_.size(); ++index) {
    if (!has(own_.removed & body.read, index)) continue;
    add_value(arguments_[index], has(body.used, index) ? known[index] : ValueFacts());
  }
  const uint32_t ins = keep_arguments(own_.removed);
  const bool stays = ins == 0 || (is_in_line() && arguments_[0].reg + ins == code_->registers);
  if (stays && spare_registers == 0) return {code_->registers, ins};
  uint32_t reg = code_->registers + spare_registers;
  for (const Argument& parameter : arguments_) {
    add_move(parameter.reg, {uint16_t(reg), parameter.type});
    reg += words_of(parameter.type);
  }
  return {reg, ins};
}

// What is only passed on to a parameter that is unused becomes a zero.
void CodeRewriter::add_value(Argument parameter, const ValueFacts& value) {
  Instruction load{.reg_count = 1, .regs = {parameter.reg}, .literal = value.bits};
  if (value.what == ValueFacts::Is::kString) {
    load.opcode = kConstString;
    load.ref = value.string().index;
  } else if (words_of(parameter.type) == 2) {
    load.opcode = std::in_range<int16_t>(value.bits) ? kConstWide16 : kConstWide;
  } else {
    load.opcode = std::in_range<int16_t>(value.bits) ? kConst16 : kConst;
  }
  assembler_.add(load);
}

void CodeRewriter::add_move(uint32_t to, Argument from) {
  const dex::Opcode shortest =
      from.type == 'L' ? kMoveObject : (words_of(from.type) == 2 ? kMoveWide : kMove);
  assembler_.add({shortest + (to < kByteRegisters ? 1 : 2), 2, {uint16_t(to), from.reg}});
}

bool CodeRewriter::edit(uint32_t pc, Instruction& instruction) {
  if (dex::can_throw(instruction.opcode)) assembler_.set_line(lines_.input_line(pc));
  if (own_.drops_result && linking::is_return(instruction.opcode)) instruction = {kReturnVoid};
  const Change* change = change_of(instruction);
  if (change != nullptr) add_call(instruction, *change);
  return change == nullptr;
}

void CodeRewriter::add_call(const Instruction& call, const Change& change) {
  list_arguments(call, MethodId(call.ref));
  const uint32_t words = keep_arguments(change.removed);
  Instruction made{change.drops_receiver ? kInvokeStatic : linking::without_range(call.opcode),
                   uint8_t(words)};
  made.ref = change.id.index;
  if (fits_plain_call(words)) {
    size_t word = 0;
    for (const Argument& argument : arguments_) {
      for (uint32_t half = 0; half < words_of(argument.type); ++half) {
        made.regs[word++] = argument.reg + half;
      }
    }
    return assembler_.add(made);
  }
  made.opcode = made.opcode + (kInvokeVirtualRange - kInvokeVirtual);
  made.regs[0] = arguments_[0].reg;
  if (!is_in_line()) {
    uint32_t reg = made.regs[0] = code_->registers;
    for (const Argument& argument : arguments_) {
      add_move(std::exchange(reg, reg + words_of(argument.type)), argument);
    }
  }
  assembler_.add(made);
}

Bytes CodeRewriter::make_debug_item(MethodId id) {
  const std::span<const dex::LineEntry> lines = assembler_.lines();
  const auto is_address = [](dex::LineEntry entry) { return entry.line == entry.pc; };
  // An entry and a first instruction that can throw share line 0, and so one entry.
  const bool has_moved_start = has_entry_ && !lines.empty();
  if (code_->debug.empty() && !has_moved_start && std::ranges::all_of(lines, is_address)) return {};
  dex::encode_lines(lines, symbols_.proto(symbols_.method(id).proto).parameters.size(), debug_);
  return debug_;
}

}  // namespace dexmill::passes::signatures
