#include "passes/facts/initializers.h"

#include <algorithm>

#include "passes/facts/bytecode.h"

namespace dexmill::passes::linking {

using dex::FieldId;
using dex::Opcode;
using dex::TypeId;

Initializers::Initializers(const dex::Program& program, const Hierarchy& hierarchy,
                           const Members& members)
    : hierarchy_(hierarchy),
      members_(members),
      nodes_(program.symbols.type_count()),
      imported_statics_(program.files.size()) {
  for (const TypeId type : hierarchy.app_classes()) add_class(type);
  for (uint32_t file = 0; file < program.files.size(); ++file) {
    if (program.files[file].indices == nullptr) continue;
    for (const uint32_t id : (*program.files[file].indices)[size_t(dex::RefKind::kField)]) {
      const FieldTarget& field = members.target(FieldId(id));
      if (field.definition == FieldId(id) && (field.flags & dex::kAccStatic) != 0 &&
          hierarchy.node(field.declaring_class).file != file) {
        imported_statics_[file].emplace_back(id);
      }
    }
    std::ranges::sort(imported_statics_[file]);
  }
}

void Initializers::add_class(TypeId type) {
  const dex::Symbols& symbols = hierarchy_.symbols();
  const TypeNode& owner = hierarchy_.node(type);
  Node& node = nodes_[type];
  for (const dex::Method& method : owner.definition->methods) {
    if (is_virtual(method.flags)) {
      node.has_default_methods |= owner.is_interface() && (method.flags & dex::kAccAbstract) == 0;
    } else if (symbols.text(symbols.method(method.id).name) == "<clinit>" && !node.initializer) {
      node.initializer = method.id;
      node.may_leak = method.code != nullptr && may_make_instance(type, *method.code);
    }
  }
  node.has_static_values = std::ranges::any_of(
      owner.definition->fields,
      [](const dex::Field& field) { return !field.initial_value.bytes.empty(); });

  node.any_initializer = bool(node.initializer);
  node.any_leak = node.may_leak;
  if (owner.is_interface()) return;  // Initializing one initializes none of its supertypes.
  for (const TypeId supertype : hierarchy_.supertypes(owner)) {
    const Node& above = nodes_[supertype];
    node.any_initializer |= bool(above.initializer);
    node.any_leak |= above.may_leak;
    node.any_interface_initializer |= above.initializer && above.has_default_methods;
  }
}

// A call of one of the class's static methods counts, since that may be a factory.
bool Initializers::may_make_instance(TypeId type, const dex::Code& initializer) const {
  return any_instruction(initializer, [&](Opcode opcode, uint32_t pc) {
    if (opcode == Opcode::kNewInstance)
      return hierarchy_.inherits(TypeId(decode(initializer, pc).ref), type);
    if (!is_plain_call(opcode) || without_range(opcode) != Opcode::kInvokeStatic) return false;
    return hierarchy_.symbols().method(dex::MethodId(decode(initializer, pc).ref)).owner == type;
  });
}

bool Initializers::has_begun(const Viewpoint& from, TypeId type) const {
  if (!from.owner) return false;
  // A proxy runs an interface's default methods without any trigger.
  if (hierarchy_.node(from.owner).is_interface()) return from.is_static && type == from.owner;
  TypeId next = from.owner;
  while (next != type && hierarchy_.node(from, next).origin == Origin::kApp) {
    next = hierarchy_.node(next).superclass;
  }
  return next == type;
}

InitFacts Initializers::facts(const Viewpoint& from, TypeId type) const {
  InitFacts facts{.has_effects = false, .runs_code = false};
  const bool known = for_each_relevant(from, type, [&](dex::MethodId initializer, bool may_run) {
    facts.has_effects |= members_.behaviour(initializer).may(kMayThrow | kReadsOtherStatics);
    facts.runs_code |= may_run || facts.has_effects;
  });
  return known ? facts : InitFacts{};
}

FieldId Initializers::readable_static(const Viewpoint& from, TypeId type) const {
  constexpr size_t kMaxCandidates = 64;
  const TypeNode& owner = hierarchy_.node(type);
  const std::span<const dex::Field> fields = owner.definition->fields;
  FieldId wide;
  for (const dex::Field& field : fields.first(std::min(fields.size(), kMaxCandidates))) {
    const FieldFacts facts = members_.field_facts(from, field.id);
    if (!facts.resolves || !facts.is_static || !facts.is_plain) continue;
    if (owner.file != from.file &&
        (from.file >= imported_statics_.size() ||
         !std::ranges::binary_search(imported_statics_[from.file], field.id))) {
      continue;
    }
    const TypeId field_type = hierarchy_.symbols().field(field.id).type;
    // Naming a class that may be missing would cost the method its verification.
    if (!hierarchy_.loads(from, field_type)) continue;
    if (words_of(hierarchy_.symbols().letter(field_type)) == 1) return field.id;
    if (!wide) wide = field.id;
  }
  return wide;
}

// A class can be passed over only if nothing is set when it is initialized. Otherwise its
// superclass's initializer would find it initialized, where it found it half done before.
FieldId Initializers::trigger(const Viewpoint& from, TypeId type) const {
  FieldId best;
  while (hierarchy_.node(from, type).origin == Origin::kApp) {
    if (const FieldId field = readable_static(from, type)) best = field;
    const Node& node = nodes_[type];
    if (node.initializer || node.has_static_values || node.any_interface_initializer ||
        node.any_leak)
      break;
    type = hierarchy_.node(type).superclass;
  }
  return best;
}

}  // namespace dexmill::passes::linking
