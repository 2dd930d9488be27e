#include "formats/dex/assembler.h"

#include <algorithm>
#include <utility>

#include "formats/dex/layout.h"
#include "formats/dex/tries.h"
#include "support/check.h"

namespace dexmill::dex {
namespace {

constexpr uint32_t kIfUnits = 2;
constexpr uint32_t kSwitchUnits = 3;
constexpr uint8_t kWidestGoto = 3;
// Real code settles in three rounds. A chain of gotos can take a round each, which is cut short.
constexpr int kSizingRounds = 32;

// Only goto/32 may branch to itself.
uint8_t goto_units_for(int32_t offset) {
  if (offset == 0 || !std::in_range<int16_t>(offset)) return kWidestGoto;
  return std::in_range<int8_t>(offset) ? 1 : 2;
}

void append32(std::vector<uint16_t>& units, uint32_t value) {
  units.push_back(uint16_t(value));
  units.push_back(uint16_t(value >> 16));
}

// The tests come in pairs of opposites, the first of each with an even opcode.
uint16_t inverted(uint16_t condition) {
  static_assert(int(Opcode::kIfEq) % 2 == 0);
  return condition ^ 1;
}

bool is_call(Opcode opcode) {
  const RefKind kind = info(opcode).ref;
  return kind == RefKind::kMethod || kind == RefKind::kCallSite;
}

// Encodes with every type index at one width. Returns false if a limit is exceeded.
bool encode_tries_at(std::span<const Try> tries, uint32_t type_index, Buffer& out) {
  return tries.empty() || encode_tries(
                              tries, [=](TypeId) { return type_index; }, out);
}

}  // namespace

void Assembler::clear() {
  body_.clear();
  branches_.clear();
  labels_.clear();
  payloads_.clear();
  cases_.clear();
  line_changes_.clear();
  throwers_.clear();
  handlers_.clear();
  handler_lists_.clear();
  refs_.clear();
  lines_.clear();
  line_ = recorded_line_ = kNoLine;
  current_handlers_ = {};
  outs_ = 0;
  overflowed_ = Opcode::kNop;
}

Label Assembler::make_label() { return labels_.add({}); }

void Assembler::bind(Label label) { labels_[label] = here(); }

void Assembler::set_line(uint32_t line) { line_ = line; }

HandlerListId Assembler::make_handlers(std::span<const Handler> handlers) {
  if (handlers.empty()) return {};
  const auto first = uint32_t(handlers_.size());
  handlers_.insert(handlers_.end(), handlers.begin(), handlers.end());
  return handler_lists_.add({first, uint32_t(handlers.size())});
}

void Assembler::set_handlers(HandlerListId handlers) { current_handlers_ = handlers; }

void Assembler::start_instruction(Opcode opcode) {
  if (line_ != recorded_line_) {
    line_changes_.push_back({here(), line_});
    recorded_line_ = line_;
  }
  // One thrower without handlers is enough to keep the tries on either side of it apart.
  const bool after_covered = !throwers_.empty() && throwers_.back().handlers;
  if (can_throw(opcode) && (current_handlers_ || after_covered)) {
    throwers_.push_back({here(), info(opcode).units, current_handlers_});
  }
}

void Assembler::add(const Instruction& instruction) {
  start_instruction(instruction.opcode);
  if (!encode(instruction, body_, refs_)) overflowed_ = instruction.opcode;
  if (is_call(instruction.opcode)) outs_ = std::max<uint16_t>(outs_, instruction.reg_count);
}

void Assembler::add_branch(const Instruction& goto_or_if, Label target) {
  DEXMILL_CHECK(info(goto_or_if.opcode).flags & kBranches);
  Branch branch{here(), target};
  if (info(goto_or_if.opcode).flags & kStops) {
    start_instruction(goto_or_if.opcode);
    branch.goto_units = 1;
  } else {
    add(goto_or_if);
    branch.condition = body_[branch.place.units];
    body_.resize(branch.place.units);
  }
  branches_.push_back(branch);
}

void Assembler::add_switch(uint16_t reg, std::span<const SwitchCase> cases) {
  payloads_.push_back({here(), uint32_t(cases_.size()), uint32_t(cases.size())});
  cases_.insert(cases_.end(), cases.begin(), cases.end());
  add({Opcode::kSparseSwitch, 1, {reg}});
}

void Assembler::add_fill_array_data(uint16_t reg, std::span<const uint16_t> payload) {
  DEXMILL_CHECK(!payload.empty());
  payloads_.push_back({.user = here(), .array = payload});
  add({Opcode::kFillArrayData, 1, {reg}});
}

uint32_t Assembler::address(Label label) const {
  DEXMILL_CHECK(labels_[label].units != Place().units);
  return address(labels_[label]);
}

// Computes the addresses, and returns whether any branch had to grow.
bool Assembler::widen_branches() {
  branch_units_.assign(1, 0);
  for (const Branch& branch : branches_) {
    const uint32_t units = branch.goto_units + (branch.condition != 0 ? kIfUnits : 0);
    branch_units_.push_back(branch_units_.back() + units);
  }
  bool grew = false;
  for (Branch& branch : branches_) {
    auto offset = int32_t(address(branch.target) - address(branch.place));
    if (branch.condition != 0) {
      if (branch.goto_units == 0 && offset != 0 && std::in_range<int16_t>(offset)) continue;
      offset -= kIfUnits;
    }
    const uint8_t needed = goto_units_for(offset);
    grew |= needed > branch.goto_units;
    branch.goto_units = std::max(branch.goto_units, needed);
  }
  return grew;
}

void Assembler::size_branches() {
  for (int round = 1; widen_branches(); ++round) {
    if (round != kSizingRounds) continue;
    for (Branch& branch : branches_) branch.goto_units = kWidestGoto;
  }
}

void Assembler::emit_branch(const Branch& branch) {
  const auto offset_from_here = [&] { return address(branch.target) - uint32_t(units_.size()); };
  if (branch.condition != 0) {
    const bool direct = branch.goto_units == 0;
    const uint32_t offset = direct ? offset_from_here() : kIfUnits + branch.goto_units;
    units_.push_back(direct ? branch.condition : inverted(branch.condition));
    units_.push_back(uint16_t(offset));
    if (direct) return;
  }
  const uint32_t offset = offset_from_here();
  const auto opcode = uint16_t(Opcode::kGoto + (branch.goto_units - 1));
  units_.push_back(branch.goto_units == 1 ? uint16_t(opcode | offset << 8) : opcode);
  if (branch.goto_units == 2) units_.push_back(uint16_t(offset));
  if (branch.goto_units == 3) append32(units_, offset);
}

Status Assembler::emit_payload(const Payload& payload) {
  if (units_.size() % 2 != 0) units_.push_back(uint16_t(Opcode::kNop));
  const uint32_t user = address(payload.user);
  const uint32_t offset = units_.size() - user;
  units_[user + 1] = uint16_t(offset);
  units_[user + 2] = uint16_t(offset >> 16);
  if (!payload.array.empty()) {
    units_.insert(units_.end(), payload.array.begin(), payload.array.end());
    return {};
  }

  const auto cases = std::span(cases_).subspan(payload.first_case, payload.case_count);
  const auto count = int64_t(cases.size());
  if (count > UINT16_MAX) return Error::of(ErrorKind::kTooLarge, "a switch has {} cases", count);
  DEXMILL_CHECK(std::ranges::adjacent_find(cases, std::greater_equal(), &SwitchCase::key) ==
                cases.end());
  const int64_t span = cases.empty() ? 0 : int64_t{cases.back().key} - cases.front().key + 1;
  if (span > UINT16_MAX || 4 + 2 * span > 2 + 4 * count) {
    units_.insert(units_.end(), {kSparseSwitchPayload, uint16_t(count)});
    for (const SwitchCase& each : cases) append32(units_, each.key);
    for (const SwitchCase& each : cases) append32(units_, address(each.target) - user);
    return {};
  }
  units_[user] = (units_[user] & 0xff00) | uint16_t(Opcode::kPackedSwitch);
  units_.insert(units_.end(), {kPackedSwitchPayload, uint16_t(span)});
  append32(units_, cases.front().key);
  int64_t key = cases.front().key;
  for (const SwitchCase& each : cases) {
    while (key++ < each.key) append32(units_, kSwitchUnits);
    append32(units_, address(each.target) - user);
  }
  return {};
}

void Assembler::cover_throwers() {
  catches_.assign(handlers_.size(), {});
  tries_.clear();
  HandlerListId open;  // Of the last try, if it may still grow.
  for (const Thrower& thrower : throwers_) {
    const HandlerListId previous = std::exchange(open, thrower.handlers);
    if (!open) continue;
    const HandlerList list = handler_lists_[open];
    const auto catches = std::span(catches_).subspan(list.first, list.count);
    for (uint32_t at = 0; open != previous && at < list.count; ++at) {
      const Handler& handler = handlers_[list.first + at];
      catches[at] = {handler.type, address(handler.target)};
    }
    const uint32_t start = address(thrower.place);
    const uint32_t end = start + thrower.units;
    const bool extends = previous && end - tries_.back().start <= UINT16_MAX &&
                         (open == previous || std::ranges::equal(catches, tries_.back().catches));
    if (extends) {
      tries_.back().end = end;
    } else {
      tries_.push_back({start, end, catches});
    }
  }
}

Result<Code> Assembler::finish(uint16_t registers, uint16_t ins) {
  if (overflowed_ != Opcode::kNop) {
    return Error::of(ErrorKind::kTooLarge, "an operand does not fit {}", info(overflowed_).name);
  }
  if (refs_.size() > UINT16_MAX + 1) {
    return Error::of(ErrorKind::kTooLarge, "the code has {} references", refs_.size());
  }
  size_branches();
  units_.clear();
  auto copied = body_.begin();
  for (const Branch& branch : branches_) {
    const auto until = body_.begin() + branch.place.units;
    units_.insert(units_.end(), copied, until);
    copied = until;
    emit_branch(branch);
  }
  units_.insert(units_.end(), copied, body_.end());
  for (const Payload& payload : payloads_) TRY(emit_payload(payload));

  cover_throwers();
  // A handler takes at most 8 bytes, and its list 3 more.
  const bool surely_fit = tries_.size() <= UINT16_MAX && handlers_.size() * 11 < UINT16_MAX;
  if (Buffer encoded; !surely_fit && !encode_tries_at(tries_, UINT16_MAX, encoded)) {
    return Error::of(ErrorKind::kTooLarge, "{} tries and their handlers exceed 16 bits",
                     tries_.size());
  }
  lines_.clear();
  for (const LineChange& change : line_changes_) {
    lines_.push_back({address(change.place), change.line});
  }
  return Code{.registers = registers,
              .ins = ins,
              .outs = outs_,
              .units = units_,
              .tries = tries_,
              .refs = refs_};
}

const Code* keep_code(const Code& code, Arena& arena) {
  Code* kept = arena.make(code);
  if (code.file != nullptr) return kept;
  kept->units = arena.copy(code.units);
  kept->debug = arena.copy(code.debug);
  kept->refs = arena.copy(code.refs);
  kept->frames = arena.copy(code.frames);
  kept->inlined = arena.copy(code.inlined);
  const std::span<Try> tries = arena.copy(code.tries);
  for (Try& range : tries) range.catches = arena.copy(range.catches);
  kept->tries = tries;
  return kept;
}

uint32_t estimated_size(const Code& code) {
  constexpr uint32_t kTypicalTypeIndex = 1000;
  auto units = uint32_t(code.units.size());
  for (uint32_t pc = 0; pc < code.units.size(); pc += length_at(code.units, pc)) {
    units -= Opcode(uint8_t(code.units[pc])) == Opcode::kConstStringJumbo;
  }
  Buffer tries;
  encode_tries_at(code.tries, kTypicalTypeIndex, tries);
  if (!tries.empty()) units += units % 2;
  return sizeof(CodeHeader) + 2 * units + tries.size();
}

}  // namespace dexmill::dex
