#include "passes/facts/path_walker.h"

#include <algorithm>

namespace dexmill::passes::linking {
namespace {

using dex::Instruction;
using dex::Opcode;
using enum dex::Opcode;

// A longer array may be made in order to run out of memory.
constexpr int32_t kMaxHarmlessLength = 1 << 16;
constexpr Subject kNewObject{Subject::kAllocated, true};
constexpr Subject kSomeObject{Subject::kElsewhere, true};

}  // namespace

PathWalker::PathWalker(const dex::Symbols& symbols, const dex::Class& owner)
    : symbols_(symbols),
      string_(symbols.find_type("Ljava/lang/String;")),
      own_class_((owner.flags & dex::kAccInterface) == 0 ? owner.type : dex::TypeId()) {}

PathWalker::Outcome PathWalker::walk(const dex::Method& method, const InstructionStarts& starts) {
  if (!enter(method)) return Outcome::kMalformed;
  budget_ = 3 * int64_t{starts.count()} + 16;
  Path path;
  while (!malformed_) {
    if (!starts.contains(path.pc)) return Outcome::kMalformed;
    // A path that is longer than the method has gone round a loop.
    if (--budget_ < 0 || ++path.length > starts.count()) return Outcome::kGaveUp;
    const Instruction instruction = decode(*code_, path.pc);
    const dex::OpcodeInfo& opcode = info(instruction.opcode);
    if ((opcode.flags & (dex::kBranches | dex::kSwitches)) != 0) {
      branch(instruction, path);
      continue;
    }
    execute(instruction, path.pc);
    path.pc += opcode.units;
    if ((opcode.flags & dex::kStops) == 0) continue;
    if (pending_.empty()) break;
    path = pending_.back();
    pending_.pop_back();
    const auto frame = pending_registers_.end() - ptrdiff_t(registers_.size());
    std::copy(frame, pending_registers_.end(), registers_.begin());
    pending_registers_.erase(frame, pending_registers_.end());
  }
  return malformed_ ? Outcome::kMalformed : Outcome::kWalked;
}

bool PathWalker::enter(const dex::Method& method) {
  code_ = method.code;
  const dex::MethodRef& name = symbols_.method(method.id);
  malformed_ = code_->ins > code_->registers;
  effects_ = 0;
  result_ = {};
  steps_.clear();
  pending_.clear();
  pending_registers_.clear();
  // The spare one stands in for any register that is out of range.
  registers_.assign(code_->registers + 1, {});

  uint32_t reg = code_->registers - code_->ins;
  if ((method.flags & dex::kAccStatic) == 0) at(reg++) = {{Subject::kReceiver, true}, name.owner};
  for (const dex::TypeId type : symbols_.proto(name.proto).parameters) {
    at(reg).type = type;
    reg += words_of(symbols_.letter(type));
  }
  return !malformed_ && reg == code_->registers;
}

PathWalker::Value& PathWalker::at(uint32_t reg) {
  if (reg < code_->registers) return registers_[reg];
  malformed_ = true;
  return registers_.back();
}

void PathWalker::fork(Path path) {
  if (--budget_ < 0) return;
  pending_.push_back(path);
  pending_registers_.insert(pending_registers_.end(), registers_.begin(), registers_.end());
}

void PathWalker::branch(const Instruction& instruction, Path& path) {
  const dex::OpcodeInfo& opcode = info(instruction.opcode);
  const uint32_t next = path.pc + opcode.units;
  if ((opcode.flags & dex::kStops) != 0) {
    path.pc = instruction.target;
  } else if ((opcode.flags & dex::kSwitches) != 0) {
    const dex::SwitchPayload cases(*code_, path.pc, instruction);
    for (uint32_t index = 0; index < cases.size(); ++index)
      fork({cases.target(index), path.length});
    path.pc = next;
  } else {
    const bool zero_jumps = instruction.opcode == kIfEqz;
    fork({zero_jumps ? instruction.target : next, path.length});
    path.pc = zero_jumps ? next : instruction.target;
    if (zero_jumps || instruction.opcode == kIfNez) at(instruction.regs[0]).subject.non_null = true;
  }
}

void PathWalker::add_step(uint32_t pc, Subject subject, uint16_t detail) {
  steps_.push_back({uint16_t(pc), detail, subject});
}

// Writing a wide value leaves the second register as it was: no valid code reads that on its own.
void PathWalker::execute(const Instruction& instruction, uint32_t pc) {
  const Opcode opcode = instruction.opcode;
  const auto& regs = instruction.regs;
  if (opcode >= kNegInt && opcode <= kUshrIntLit8) return compute(instruction);
  if (is_plain_call(opcode)) return call(instruction, pc);
  if (in_range(opcode, kIget, kSputShort)) return access_field(instruction, pc);
  if (in_range(opcode, kAget, kAputShort)) return access_array(instruction);
  if (in_range(opcode, kCmplFloat, kCmpLong)) return compute(instruction);
  if (in_range(opcode, kNewInstance, kFillArrayData)) return allocate(instruction, pc);

  if (in_range(opcode, kMove, kMoveObject16)) {
    at(regs[0]) = at(regs[1]);
  } else if (in_range(opcode, kMoveResult, kMoveResultObject)) {
    at(regs[0]) = result_;
  } else if (in_range(opcode, kConst4, kConstWideHigh16)) {
    const auto number = int32_t(instruction.literal);
    at(regs[0]) = {.has_number = number == instruction.literal, .number = number};
  } else if (opcode == kConstString || opcode == kConstStringJumbo) {
    at(regs[0]) = {kSomeObject, string_};
  } else if (opcode == kConstClass || opcode == kInstanceOf) {
    add_step(pc);
    at(regs[0]) = {opcode == kConstClass ? kSomeObject : Subject{}};
  } else if (opcode == kCheckCast) {
    add_step(pc);
    effects_ |= kMayThrow;
  } else if (opcode == kArrayLength) {
    if (at(regs[1]).subject.non_null == 0) effects_ |= kMayThrow;
    at(regs[0]) = {};
  } else if (opcode == kReturnObject) {
    add_step(pc, at(regs[0]).subject);
  } else if (opcode == kThrow) {
    effects_ |= kMayThrow;
  } else if (opcode != kNop && !is_return(opcode)) {
    effects_ |= kAnything;
    result_ = {};
    if (opcode == kMoveException || opcode >= kConstMethodHandle) at(regs[0]) = {};
  }
}

void PathWalker::compute(const Instruction& instruction) {
  bool safe = !can_throw(instruction.opcode);
  if (!safe && instruction.opcode >= kAddIntLit16) {
    safe = instruction.literal != 0;
  } else if (!safe) {
    const Value& divisor = at(instruction.regs[instruction.opcode >= kAddInt2addr ? 1 : 2]);
    safe = divisor.is_constant() && divisor.number != 0;
  }
  if (!safe) effects_ |= kMayThrow;
  at(instruction.regs[0]) = {};
}

void PathWalker::allocate(const Instruction& instruction, uint32_t pc) {
  if (instruction.opcode == kFillArrayData) {
    const Value& array = at(instruction.regs[0]);
    const uint32_t count = dex::load32(&array_payload(*code_, instruction)[2]);
    const bool has_length = array.subject.origin == Subject::kAllocated && array.has_number;
    if (!has_length || count > uint32_t(array.number)) effects_ |= kMayThrow;
    return write_to(array);
  }
  add_step(pc);
  effects_ |= kVaries;
  Value made{kNewObject, dex::TypeId(instruction.ref)};
  if (instruction.opcode == kNewInstance) {
    at(instruction.regs[0]) = made;
  } else if (instruction.opcode == kNewArray) {
    const Value& length = at(instruction.regs[1]);
    made.number = length.number;
    made.has_number = length.is_constant() && made.number >= 0 && made.number <= kMaxHarmlessLength;
    if (!made.has_number) effects_ |= kMayThrow;
    at(instruction.regs[0]) = made;
  } else {
    const std::string_view type = symbols_.descriptor(made.type);
    if (type != "[I" && !type.starts_with("[L") && !type.starts_with("[[")) effects_ |= kAnything;
    made.has_number = true;
    made.number = instruction.reg_count;
    result_ = made;
  }
}

void PathWalker::write_to(const Value& array) {
  if (array.subject.origin != Subject::kAllocated) effects_ |= kWritesHeap;
}

// Whether storing `element` in an allocated array passes the store check.
bool PathWalker::fits_array(const Value& element, const Value& array) const {
  const dex::TypeId component = symbols_.component(array.type);
  if (element.is_null()) return true;
  if (!component) return false;
  if (symbols_.descriptor(component) == "Ljava/lang/Object;") return true;
  // The verifier vouches for a declared type only if that is a class. An enum fills its array of
  // values from fields of its own class.
  return element.type == component && (element.subject.origin == Subject::kAllocated ||
                                       component == string_ || component == own_class_);
}

void PathWalker::access_array(const Instruction& instruction) {
  const Value array = at(instruction.regs[1]);
  const Value& index = at(instruction.regs[2]);
  const bool in_bounds = array.subject.origin == Subject::kAllocated && array.has_number &&
                         index.is_constant() && index.number >= 0 && index.number < array.number;
  Value& element = at(instruction.regs[0]);
  if (!in_bounds || (instruction.opcode == kAputObject && !fits_array(element, array))) {
    effects_ |= kMayThrow;
  }
  if (instruction.opcode >= kAput) return write_to(array);
  effects_ |= kReadsHeap;
  element = {};
}

void PathWalker::access_field(const Instruction& instruction, uint32_t pc) {
  constexpr int kVariants = kIput - kIget;
  const int family = (instruction.opcode - kIget) / kVariants;  // iget, iput, sget or sput.
  const dex::TypeId type = symbols_.field(dex::FieldId(instruction.ref)).type;
  Value& value = at(instruction.regs[0]);
  add_step(pc, instruction.opcode < kSget ? at(instruction.regs[1]).subject : Subject{},
           value.is_null() || value.type == type);
  if (family % 2 == 0) value = {.type = type};
}

void PathWalker::call(const Instruction& instruction, uint32_t pc) {
  uint16_t non_null = 0;
  Subject receiver;
  for (uint32_t word = 0; word < std::min<uint32_t>(instruction.reg_count, 16); ++word) {
    const Subject& argument = at(argument_register(instruction, word)).subject;
    non_null |= argument.non_null << word;
    if (word == 0) receiver = argument;
  }
  result_ = {{Subject::kCallResult, false, uint16_t(steps_.size())}};
  add_step(pc, receiver, non_null);
}

}  // namespace dexmill::passes::linking
