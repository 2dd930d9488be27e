// Finds the final fields that only their class's constructors or initializer write, and among them
// those that every constructor sets to one constant before anything else can see the object.
// Reflection and native code can write a final field, so this runs only on the user's word.
#include <algorithm>
#include <map>
#include <optional>

#include "passes/facts/bytecode.h"
#include "passes/facts/tables.h"

namespace dexmill::passes::linking {
namespace {

using dex::FieldId;
using dex::Instruction;
using dex::Opcode;
using enum dex::Opcode;

struct Writes {
  bool outside_constructors = false;
  uint32_t count = 0;
  uint32_t early_constants = 0;  // At most one for each constructor.
  std::optional<int64_t> constant;
};

class ClassAnalysis {
 public:
  ClassAnalysis(ProgramFacts::Tables& tables, dex::TypeId type)
      : tables_(tables),
        symbols_(tables.hierarchy.symbols()),
        node_(tables.hierarchy.node(type)),
        owner_(*node_.definition) {}

  void run() {
    for (const dex::Method& method : owner_.methods) {
      if (method.code == nullptr) continue;
      count_writes(method);
      if (symbols_.is_constructor(method.id)) read_opening(method);
    }
    for (const dex::Field& field : owner_.fields) {
      if ((field.flags & (dex::kAccFinal | dex::kAccVolatile)) != dex::kAccFinal) continue;
      const Writes& writes = writes_[field.id];
      if (writes.outside_constructors) continue;
      const bool is_constant =
          writes.count == constructors_ && writes.early_constants == constructors_;
      tables_.members.mark_set_once(field.id, is_constant ? writes.constant : std::nullopt);
    }
  }

 private:
  // Only its own class may write a final field.
  void count_writes(const dex::Method& method) {
    const std::string_view name = symbols_.text(symbols_.method(method.id).name);
    any_instruction(*method.code, [&](Opcode opcode, uint32_t pc) {
      const bool is_static = in_range(opcode, kSput, kSputShort);
      if (!is_static && !in_range(opcode, kIput, kIputShort)) return false;
      // A reference that does not resolve for us may still lead here, so go by name and type.
      dex::FieldRef field = symbols_.field(FieldId(decode(*method.code, pc).ref));
      field.owner = owner_.type;
      Writes& writes = writes_[symbols_.find_field(field)];
      ++writes.count;
      writes.outside_constructors |= name != (is_static ? "<clinit>" : "<init>");
      return false;
    });
  }

  // Reads constants, stores into `this` and a harmless call of the superclass's constructor, up
  // to the first instruction of any other kind.
  void read_opening(const dex::Method& method) {
    const dex::Code& code = *method.code;
    const Viewpoint from = tables_.hierarchy.viewpoint(node_.file, owner_, method);
    const uint32_t self = code.registers - code.ins;
    std::map<uint32_t, int64_t> constants;
    std::map<FieldId, int64_t> stored;
    for (uint32_t pc = 0; pc < code.units.size() && code.tries.empty();
         pc += dex::length_at(code.units, pc)) {
      const Instruction next = decode(code, pc);
      if (in_range(next.opcode, kConst4, kConstWideHigh16) && next.regs[0] != self) {
        constants[next.regs[0]] = next.literal;
      } else if (in_range(next.opcode, kIput, kIputShort) && next.regs[1] == self &&
                 next.regs[0] != self) {
        if (constants.contains(next.regs[0])) stored[FieldId(next.ref)] = constants[next.regs[0]];
      } else if (is_plain_call(next.opcode) && without_range(next.opcode) == kInvokeDirect &&
                 next.reg_count > 0 && next.regs[0] == self) {
        const dex::MethodRef& callee = symbols_.method(dex::MethodId(next.ref));
        if (symbols_.text(callee.name) != "<init>") break;
        if (callee.owner == owner_.type) return;  // That constructor does the work.
        if (!is_blind(from, dex::MethodId(next.ref))) break;
      } else {
        break;
      }
    }
    ++constructors_;
    for (const auto& [field, value] : stored) {
      Writes& writes = writes_[field];
      if (writes.constant.value_or(value) != value) continue;
      if (!survives_store(value, symbols_.letter(symbols_.field(field).type))) continue;
      writes.constant = value;
      ++writes.early_constants;
    }
  }

  // Whether a constructor neither reads the object nor lets it escape.
  bool is_blind(const Viewpoint& from, dex::MethodId constructor) const {
    const dex::MethodId target =
        tables_.members.callee(from, kInvokeDirect, constructor).only_target;
    return target &&
           !tables_.members.behaviour(target).may(kReadsHeap | kWritesHeap | kWritesOwnStatics);
  }

  ProgramFacts::Tables& tables_;
  const dex::Symbols& symbols_;
  const TypeNode& node_;
  const dex::Class& owner_;
  uint32_t constructors_ = 0;  // Those that do not hand on to another of this class.
  std::map<FieldId, Writes> writes_;
};

}  // namespace

void analyze_constructors(ProgramFacts::Tables& tables) {
  for (const dex::TypeId type : tables.hierarchy.app_classes()) ClassAnalysis(tables, type).run();
}

}  // namespace dexmill::passes::linking
