// A final field's zero is never seen if every instance runs a constructor of its class, and each of
// those sets the field before it reads it or lets the object out. The field must be final, since
// another thread may see any other field of a new object as it was before the constructor.
#include <algorithm>

#include "passes/values/first_values.h"

namespace dexmill::passes::values {
namespace {

using dex::FieldId;
using dex::Opcode;
using dex::TypeId;
using ir::Op;
using linking::Origin;

// In an operand, or as the second half of a result.
bool mentions(const dex::Instruction& instruction, uint32_t reg, uint32_t first_operand) {
  if (ir::is_range_form(instruction.opcode)) {
    return reg >= instruction.regs[0] + first_operand &&
           reg < instruction.regs[0] + uint32_t{instruction.reg_count};
  }
  const size_t count = std::min<size_t>(instruction.reg_count, instruction.regs.size());
  for (size_t index = first_operand; index < count; ++index) {
    if (instruction.regs[index] == reg) return true;
  }
  return written_words(instruction.opcode) == 2 && instruction.regs[0] + 1U == reg;
}

class ConstructionOrder {
 public:
  ConstructionOrder(const ProgramFacts::Tables& tables, const Exposure& exposure)
      : members_(tables.members),
        hierarchy_(tables.hierarchy),
        symbols_(hierarchy_.symbols()),
        exposure_(exposure),
        constructor_name_(symbols_.find_string("<init>")),
        may_be_seen_bare_(symbols_.type_count()),
        leaks_(symbols_.type_count()),
        fields_(symbols_.field_count()) {}

  void mark_bare(TypeId type) {
    for_each_class_above(hierarchy_, type, [&](const dex::Class& above) {
      may_be_seen_bare_[above.type.index] = true;
    });
  }

  // Superclasses come first.
  void add_class(const dex::Class& owner, Flows& flows) {
    owner_ = &owner;
    uint32_t constructors = 0;
    for (const dex::Method& method : owner.methods) {
      if (symbols_.method(method.id).name != constructor_name_) continue;
      constructors += read_constructor(method) ? 1 : 0;
    }
    const bool is_bare = may_be_seen_bare_[owner.type.index] ||
                         exposure_.is_made_outside(owner.type) ||
                         exposure_.is_serializable(owner.type) || constructors == 0;
    for (const dex::Field& field : owner.fields) {
      if ((field.flags & dex::kAccStatic) != 0) continue;
      const Writes& writes = fields_[field.id];
      if (is_bare || (field.flags & dex::kAccFinal) == 0 || writes.count != constructors ||
          writes.is_read_first) {
        flows.fixed.push_back({Places::of(field.id), first_value(field)});
      }
    }
  }

 private:
  struct Writes {
    dex::MethodId last;  // The last constructor that was found to set it in time.
    uint32_t count = 0;
    bool is_read_first = false;
  };

  // False if it leaves the work to another constructor of its class.
  bool read_constructor(const dex::Method& method) {
    if (method.code == nullptr) return leak();
    const dex::Code& code = *method.code;
    const uint32_t self = code.registers - code.ins;
    Opening opening(code);
    bool delegates = false;
    for (uint32_t pc = 0; pc < code.units.size(); pc += dex::length_at(code.units, pc)) {
      const dex::Instruction next = decode(code, pc);
      const bool is_unavoidable = opening.is_unavoidable(next, pc);
      if (!mentions(next, self, 0)) continue;
      const Op op = ir::op_info(next.opcode).op;
      bool stays_in = false;
      if (op == Op::kFieldGet || op == Op::kFieldPut) {
        stays_in = next.regs[0] != self && (op == Op::kFieldPut || next.regs[0] + 1U != self ||
                                            written_words(next.opcode) == 1);
        if (stays_in && !delegates) access(method, next, is_unavoidable);
      } else if (ir::op_info(next.opcode).plain == Opcode::kInvokeDirect) {
        const dex::MethodRef& callee = symbols_.method(dex::MethodId(next.ref));
        const bool is_own = callee.owner == owner_->type;
        stays_in =
            callee.name == constructor_name_ && !mentions(next, self, 1) &&
            (is_own ? is_unavoidable && !has_counted_ : is_discreet(dex::MethodId(next.ref)));
        delegates |= stays_in && is_own;
      }
      if (stays_in) continue;
      leak();
      break;
    }
    has_counted_ = false;
    return !delegates;
  }

  bool leak() {
    leaks_[owner_->type.index] = true;
    return true;
  }

  void access(const dex::Method& method, const dex::Instruction& instruction, bool is_unavoidable) {
    const linking::FieldTarget& target = members_.target(FieldId(instruction.ref));
    if (target.declaring_class != owner_->type) return;
    Writes& writes = fields_[target.definition];
    if (writes.last == method.id) return;
    if (instruction.opcode < Opcode::kIput) {
      writes.is_read_first = true;
    } else if (is_unavoidable) {
      writes.last = method.id;
      ++writes.count;
      has_counted_ = true;
    }
  }

  // Whether a superclass's constructor keeps the object to itself.
  bool is_discreet(dex::MethodId constructor) const {
    const linking::MethodTarget& target = members_.target(constructor);
    if (target.origin == Origin::kApp) {
      return target.declaring_class == owner_->superclass &&
             hierarchy_.node({.module = hierarchy_.node(owner_->type).module}, owner_->superclass)
                     .origin == Origin::kApp &&
             !leaks_[target.declaring_class.index];
    }
    return target.origin == Origin::kCore && !target.behaviour.may(linking::kAnything);
  }

  const linking::Members& members_;
  const linking::Hierarchy& hierarchy_;
  const dex::Symbols& symbols_;
  const Exposure& exposure_;
  dex::StringId constructor_name_;
  std::vector<bool> may_be_seen_bare_;
  std::vector<bool> leaks_;  // Some constructor of the class lets the object out.
  IdVector<FieldId, Writes> fields_;
  const dex::Class* owner_ = nullptr;
  bool has_counted_ = false;  // The constructor being read is in some field's count.
};

}  // namespace

void add_instance_first_values(const ProgramFacts::Tables& tables, const Exposure& exposure,
                               std::span<const TypeId> half_constructed, Flows& flows) {
  const linking::Hierarchy& hierarchy = tables.hierarchy;
  ConstructionOrder order(tables, exposure);
  for (const TypeId type : half_constructed) order.mark_bare(type);
  // An object is finalized even if its constructor never ran.
  for (const TypeId type : hierarchy.app_classes()) {
    if (hierarchy.node(type).may_have_finalizer) order.mark_bare(type);
  }
  for (const TypeId type : hierarchy.app_classes()) {
    order.add_class(*hierarchy.node(type).definition, flows);
  }
}

}  // namespace dexmill::passes::values
