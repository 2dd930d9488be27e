#include "passes/facts/summary.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "passes/facts/bytecode.h"
#include "passes/facts/path_walker.h"

namespace dexmill::passes {

using namespace linking;

namespace {

using dex::Opcode;

// Larger methods are rarely free of effects, and hold most of an app's code.
constexpr size_t kMaxMethodUnits = 128;
constexpr uint16_t kMaxRegisters = 64;

bool is_worth_walking(const dex::Method& method) {
  constexpr uint32_t kInitializer = dex::kAccStatic | dex::kAccConstructor;
  const dex::Code* code = method.code;
  const size_t max_units = (method.flags & kInitializer) == kInitializer
                               ? InstructionStarts::kMaxUnits
                               : kMaxMethodUnits;
  return code != nullptr && code->tries.empty() && code->units.size() <= max_units &&
         code->registers <= kMaxRegisters &&
         (method.flags & (dex::kAccSynchronized | dex::kAccNative | dex::kAccAbstract)) == 0;
}

bool returns_void_at(const dex::Code& code, const InstructionStarts& starts, uint32_t pc) {
  if (starts.contains(pc) && in_range(Opcode(code.units[pc]), Opcode::kGoto, Opcode::kGoto32)) {
    pc = decode(code, pc).target;
  }
  return starts.contains(pc) && Opcode(code.units[pc]) == Opcode::kReturnVoid;
}

// Whether no return can be reached from `from` but straight after one call, which is noted.
bool cannot_return(const dex::Code& code, const InstructionStarts& starts, uint32_t from,
                   uint16_t& throwing_call) {
  std::bitset<InstructionStarts::kMaxUnits> seen;
  std::vector<uint32_t> pending{from};
  while (!pending.empty()) {
    const uint32_t pc = pending.back();
    pending.pop_back();
    if (!starts.contains(pc)) return false;
    if (seen[pc]) continue;
    seen[pc] = true;
    const dex::Instruction instruction = decode(code, pc);
    const dex::OpcodeInfo& opcode = info(instruction.opcode);
    if (is_return(instruction.opcode) || (opcode.flags & dex::kSwitches) != 0) return false;
    if (is_plain_call(instruction.opcode) && throwing_call == MethodSummary::kNoCall &&
        returns_void_at(code, starts, pc + opcode.units)) {
      throwing_call = uint16_t(pc);
      continue;
    }
    if ((opcode.flags & dex::kBranches) != 0) pending.push_back(instruction.target);
    if ((opcode.flags & dex::kStops) == 0) pending.push_back(pc + opcode.units);
  }
  return true;
}

// The argument that `reg` holds on entry, counting the receiver, if it is a reference parameter.
int16_t reference_argument(const dex::Symbols& symbols, const dex::Method& method, uint32_t reg) {
  int16_t argument = (method.flags & dex::kAccStatic) == 0 ? 1 : 0;
  uint32_t next = method.code->registers - method.code->ins + argument;
  const dex::Proto& proto = symbols.proto(symbols.method(method.id).proto);
  for (const char type : symbols.text(proto.shorty).substr(1)) {
    if (next == reg) return type == 'L' ? argument : int16_t{-1};
    next += words_of(type);
    ++argument;
  }
  return -1;
}

// Looks for `if (x == null) { ...anything that cannot return... } return;`.
void find_null_check(const dex::Symbols& symbols, const dex::Method& method,
                     const InstructionStarts& starts, MethodSummary& summary) {
  const dex::Code& code = *method.code;
  const auto opcode = Opcode(code.units[0]);
  if (opcode != Opcode::kIfEqz && opcode != Opcode::kIfNez) return;
  const dex::Instruction test = decode(code, 0);
  const uint32_t next = info(opcode).units;
  const bool null_jumps = opcode == Opcode::kIfEqz;
  uint16_t throwing_call = MethodSummary::kNoCall;
  if (returns_void_at(code, starts, null_jumps ? next : test.target) &&
      cannot_return(code, starts, null_jumps ? test.target : next, throwing_call)) {
    summary.null_checked_argument = reference_argument(symbols, method, test.regs[0]);
    summary.throwing_call = throwing_call;
  }
}

struct Header {
  uint32_t malformed;
  uint32_t methods;
  uint32_t steps;
};

template <class T>
void append(Buffer& out, std::span<const T> items) {
  static_assert(std::has_unique_object_representations_v<T>);
  const auto* bytes = reinterpret_cast<const uint8_t*>(items.data());
  out.insert(out.end(), bytes, bytes + items.size_bytes());
}

template <class T>
void take(Bytes& bytes, std::span<T> items) {
  if (!items.empty())
    std::memcpy(static_cast<void*>(items.data()), bytes.data(), items.size_bytes());
  bytes = bytes.subspan(items.size_bytes());
}

// Whether linking can follow every position in `method` safely.
bool fits(const MethodSummary& method, std::span<const Step> steps, const dex::Class& owner) {
  if (method.method >= owner.methods.size() || !is_worth_walking(owner.methods[method.method]) ||
      uint64_t{method.first_step} + method.step_count > steps.size()) {
    return false;
  }
  const dex::Code& code = *owner.methods[method.method].code;
  const InstructionStarts starts(code);
  const uint16_t call = method.throwing_call;
  if (call != MethodSummary::kNoCall &&
      !(starts.contains(call) && is_plain_call(Opcode(code.units[call])))) {
    return false;
  }
  for (uint16_t index = 0; index < method.step_count; ++index) {
    const Step& step = steps[method.first_step + index];
    if (!starts.contains(step.pc)) return false;
    if (step.subject.origin == Subject::kCallResult && step.subject.call >= index) return false;
  }
  return true;
}

}  // namespace

ClassSummary summarize_class(const dex::Symbols& symbols, const dex::Class& owner) {
  ClassSummary summary;
  PathWalker walker(symbols, owner);
  for (uint32_t index = 0; index < owner.methods.size(); ++index) {
    const dex::Method& method = owner.methods[index];
    if (!is_worth_walking(method)) continue;
    const InstructionStarts starts(*method.code);
    const PathWalker::Outcome outcome = walker.walk(method, starts);
    if (outcome == PathWalker::Outcome::kMalformed) return {.malformed = true};

    MethodSummary found{.method = index, .first_step = uint32_t(summary.steps.size())};
    find_null_check(symbols, method, starts, found);
    if (outcome == PathWalker::Outcome::kWalked) {
      found.effects = walker.effects();
      found.step_count = uint16_t(walker.steps().size());
      summary.steps.insert(summary.steps.end(), walker.steps().begin(), walker.steps().end());
    } else if (found.null_checked_argument < 0) {
      continue;
    }
    summary.methods.push_back(found);
  }
  return summary;
}

Buffer serialize_summary(const ClassSummary& summary) {
  const Header header{summary.malformed, uint32_t(summary.methods.size()),
                      uint32_t(summary.steps.size())};
  Buffer out;
  append<Header>(out, {&header, 1});
  append<MethodSummary>(out, summary.methods);
  append<Step>(out, summary.steps);
  return out;
}

std::optional<ClassSummary> deserialize_summary(Bytes bytes, const dex::Class& owner) {
  Header header{};
  if (bytes.size() < sizeof(header)) return std::nullopt;
  take<Header>(bytes, {&header, 1});
  if (bytes.size() != header.methods * sizeof(MethodSummary) + header.steps * sizeof(Step)) {
    return std::nullopt;
  }
  ClassSummary summary{header.malformed != 0, std::vector<MethodSummary>(header.methods),
                       std::vector<Step>(header.steps)};
  take<MethodSummary>(bytes, summary.methods);
  take<Step>(bytes, summary.steps);
  const auto fits_owner = [&](const MethodSummary& method) {
    return fits(method, summary.steps, owner);
  };
  if (!std::ranges::all_of(summary.methods, fits_owner)) return std::nullopt;
  return summary;
}

}  // namespace dexmill::passes
