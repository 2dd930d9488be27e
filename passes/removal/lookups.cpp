#include "passes/removal/lookups.h"

#include <algorithm>
#include <array>

#include <optional>
#include "passes/facts/bytecode.h"

namespace dexmill::passes::removal {
namespace {

using dex::Instruction;
using dex::Opcode;

std::vector<bool> find_joins(const dex::Code& code) {
  std::vector<bool> joins(code.units.size());
  const auto add = [&](uint32_t pc) {
    if (pc < joins.size()) joins[pc] = true;
  };
  for (const dex::Try& range : code.tries) {
    for (const dex::Catch& handler : range.catches) add(handler.address);
  }
  linking::any_instruction(code, [&](Opcode opcode, uint32_t pc) {
    if ((info(opcode).flags & dex::kSwitches) != 0) {
      const dex::SwitchPayload cases(code, pc, decode(code, pc));
      for (uint32_t index = 0; index < cases.size(); ++index) add(cases.target(index));
    } else if ((info(opcode).flags & dex::kBranches) != 0) {
      add(decode(code, pc).target);
    }
    return false;
  });
  return joins;
}

class LookupFinder {
 public:
  LookupFinder(const dex::Symbols& symbols, const IdVector<dex::MethodId, Uses>& uses)
      : symbols_(symbols),
        uses_(uses),
        class_(symbols.find_type("Ljava/lang/Class;")),
        string_(symbols.find_type("Ljava/lang/String;")) {}

  std::vector<Lookup> find(const dex::Code& code) && {
    registers_.resize(code.registers);
    const std::vector<bool> joins = find_joins(code);
    linking::any_instruction(code, [&](Opcode, uint32_t pc) {
      if (joins[pc]) ++block_;
      execute(decode(code, pc));
      return false;
    });
    return std::move(found_);
  }

 private:
  struct Value {
    uint32_t block = 0;  // It is known only there.
    bool is_class = false;
    dex::TypeId type;
    dex::StringId string;
  };

  Value read(uint32_t reg) const {
    return reg < registers_.size() && registers_[reg].block == block_ ? registers_[reg] : Value{};
  }

  // Only an instruction's first register is ever written. Half of a wide value cannot be used.
  void execute(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (linking::is_plain_call(opcode)) return call(instruction);
    Value value;
    if (opcode == Opcode::kConstString || opcode == Opcode::kConstStringJumbo) {
      value = {.block = block_, .string = dex::StringId(instruction.ref)};
    } else if (opcode == Opcode::kConstClass) {
      value = {.block = block_, .is_class = true, .type = dex::TypeId(instruction.ref)};
    } else if (in_range(opcode, Opcode::kMoveObject, Opcode::kMoveObject16)) {
      value = read(instruction.regs[1]);
    } else if (opcode == Opcode::kMoveResultObject) {
      value = result_;
    } else if (in_range(opcode, Opcode::kIfEq, Opcode::kIfLez)) {
      return;
    }
    result_ = {};
    if (instruction.reg_count > 0 && instruction.regs[0] < registers_.size()) {
      registers_[instruction.regs[0]] = value;
    }
  }

  // The first argument of this type. In these methods no wide one precedes it.
  std::optional<Value> argument(const Instruction& call, dex::TypeId type) const {
    const dex::MethodRef& method = symbols_.method(dex::MethodId(call.ref));
    const bool is_static = linking::without_range(call.opcode) == Opcode::kInvokeStatic;
    uint32_t word = 0;
    if (is_static || method.owner != type) {
      const std::span<const dex::TypeId> parameters = symbols_.proto(method.proto).parameters;
      const auto parameter = std::ranges::find(parameters, type);
      if (parameter == parameters.end()) return std::nullopt;
      word = (parameter - parameters.begin()) + (is_static ? 0 : 1);
    }
    return word < call.reg_count ? read(linking::argument_register(call, word)) : Value{};
  }

  void call(const Instruction& call) {
    result_ = {};
    const Uses uses = uses_[dex::MethodId(call.ref)];
    if ((uses & (kFindsMember | kFindsClass)) == 0) return;
    const std::optional<Value> name = argument(call, string_);
    const dex::StringId text = name ? name->string : dex::StringId();
    if ((uses & kFindsMember) != 0) {
      const Value owner = argument(call, class_).value_or(Value{});
      found_.push_back({uses & kFindsMember, owner.is_class, owner.type, name.has_value(), text});
    } else if (text) {
      result_ = {block_, true, find_class_named(symbols_, symbols_.text(text))};
    }
  }

  const dex::Symbols& symbols_;
  const IdVector<dex::MethodId, Uses>& uses_;
  dex::TypeId class_;
  dex::TypeId string_;
  uint32_t block_ = 1;
  std::vector<Value> registers_;
  Value result_;
  std::vector<Lookup> found_;
};

}  // namespace

std::vector<Lookup> find_lookups(const dex::Code& code, const dex::Symbols& symbols,
                                 const IdVector<dex::MethodId, Uses>& uses) {
  return LookupFinder(symbols, uses).find(code);
}

dex::TypeId find_class_named(const dex::Symbols& symbols, std::string_view name) {
  if (name.empty() || name.find(' ') != std::string_view::npos) return {};
  if (name.starts_with('[')) {
    if (!name.ends_with(';')) return {};
    name = name.substr(name.find_first_not_of('[') + 1);
    name = name.substr(0, name.size() - 1);
  }
  if (name.find('/') != std::string_view::npos) return {};
  std::string descriptor = "L" + std::string(name) + ";";
  std::ranges::replace(descriptor, '.', '/');
  return symbols.find_type(descriptor);
}

}  // namespace dexmill::passes::removal
