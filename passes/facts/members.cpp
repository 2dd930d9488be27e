// Questions about resolved members. member_resolver.cpp resolves them.
#include "passes/facts/members.h"

namespace dexmill::passes::linking {

using dex::Opcode;

namespace {

bool has(const std::vector<bool>& table, uint32_t index) {
  return index < table.size() && table[index];
}

}  // namespace

FieldFacts Members::field_facts(const Viewpoint& from, dex::FieldId id) const {
  if (id.index >= fields_.size()) return {};
  const FieldTarget& target = fields_[id];
  const dex::FieldRef& field = hierarchy_.symbols().field(id);
  if (target.origin == Origin::kUnknown || !hierarchy_.is_accessible(from, field.owner) ||
      hierarchy_.node(from, field.owner).origin == Origin::kUnknown ||
      !hierarchy_.may_use_member(from, target.declaring_class, target.flags)) {
    return {};
  }
  FieldFacts facts;
  facts.resolves = target.origin != Origin::kLibrary && hierarchy_.loads(from, field.owner);
  // The interpreter loads the field's type in order to check what is stored.
  facts.writable = facts.resolves && may_write(from, id) && hierarchy_.loads(from, field.type);
  facts.is_static = (target.flags & dex::kAccStatic) != 0;
  facts.is_plain = (target.flags & dex::kAccVolatile) == 0;
  facts.declaring_class = target.declaring_class;
  facts.is_fixed = facts.is_plain && target.is_finalish;

  const bool is_being_set = from.is_constructor && from.owner == target.declaring_class;
  if (target.definition && fields_[target.definition].is_set_once && !is_being_set) {
    facts.is_fixed = true;
    const auto constant = constants_.find(target.definition.index);
    if (constant != constants_.end()) facts.constant = constant->second;
  }
  if (liveness_ != nullptr && target.origin == Origin::kApp) {
    facts.ignores_writes = has(liveness_->never_read, target.definition.index);
  }
  return facts;
}

bool Members::may_write(const Viewpoint& from, dex::FieldId id) const {
  return (fields_[id].flags & dex::kAccFinal) == 0 || from.owner == fields_[id].declaring_class;
}

void Members::mark_set_once(dex::FieldId definition, std::optional<int64_t> constant) {
  fields_[definition].is_set_once = true;
  if (constant) constants_[definition.index] = *constant;
}

bool Members::fits_kind(const Viewpoint& from, Opcode invoke, dex::TypeId named,
                        const MethodTarget& target) const {
  const bool is_static = (target.flags & dex::kAccStatic) != 0;
  const bool in_interface = hierarchy_.node(named).is_interface();
  switch (invoke) {
    case Opcode::kInvokeStatic: return is_static;
    case Opcode::kInvokeDirect:
      return !is_static && !is_virtual(target.flags) && target.declaring_class == named;
    case Opcode::kInvokeVirtual: return is_virtual(target.flags) && !in_interface;
    case Opcode::kInvokeInterface: return is_virtual(target.flags) && in_interface;
    // With any other class named, the runtime may pick an override that lies in between.
    case Opcode::kInvokeSuper:
      return is_virtual(target.flags) && from.owner &&
             !hierarchy_.node(from.owner).is_interface() &&
             hierarchy_.node(from.owner).superclass == named;
    default: return false;
  }
}

Callee Members::callee(const Viewpoint& from, Opcode invoke, dex::MethodId id) const {
  if (id.index >= methods_.size()) return {};
  const MethodTarget& target = methods_[id];
  const dex::TypeId named = hierarchy_.symbols().method(id).owner;
  if (target.origin == Origin::kUnknown) {
    // The user's word is all that is known of a method outside the app.
    if (!target.is_declared_pure) return {};
    return {.declaring_class = named, .links = true, .is_declared_pure = true};
  }
  if (hierarchy_.node(from, named).origin == Origin::kUnknown ||
      !hierarchy_.is_accessible(from, named) || !fits_kind(from, invoke, named, target) ||
      !hierarchy_.may_use_member(from, target.declaring_class, target.flags)) {
    return {};
  }
  Callee callee{.declaring_class = target.declaring_class};
  callee.is_declared_pure = target.is_declared_pure || methods_[target.definition].is_declared_pure;
  callee.links = callee.is_declared_pure || hierarchy_.loads(from, named);
  // The verifier holds the receiver to the declaring class, not to the one named, so it is of no
  // help that the latter is final.
  const bool dispatches = invoke == Opcode::kInvokeVirtual || invoke == Opcode::kInvokeInterface;
  const bool is_final =
      (target.flags & dex::kAccFinal) != 0 || hierarchy_.is_final(from, target.declaring_class);
  if (!dispatches || (invoke == Opcode::kInvokeVirtual && is_final))
    callee.only_target = target.definition;
  if (!callee.only_target) {
    callee.only_target = only_live_target(from, id);
    callee.checks_receiver = invoke == Opcode::kInvokeInterface;
  }
  return callee;
}

dex::MethodId Members::only_live_target(const Viewpoint& from, dex::MethodId id) const {
  if (liveness_ == nullptr || id.index >= liveness_->only_target.size()) return {};
  const dex::MethodId found = liveness_->only_target[id];
  if (!found || found.index >= methods_.size() || methods_[found].definition != found) return {};
  const bool is_visible =
      hierarchy_.node(from, methods_[found].declaring_class).origin == Origin::kApp;
  return is_visible && is_virtual(methods_[found].flags) ? found : dex::MethodId();
}

bool Members::is_never_instantiated(const Viewpoint& from, dex::TypeId type) const {
  if (liveness_ == nullptr || !has(liveness_->never_instantiated, type.index)) return false;
  const TypeNode& node = hierarchy_.node(from, type);
  return node.origin == Origin::kApp && node.links;
}

}  // namespace dexmill::passes::linking
