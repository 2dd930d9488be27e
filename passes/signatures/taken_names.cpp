#include "passes/signatures/taken_names.h"

namespace dexmill::passes::signatures {

using dex::TypeId;

TakenNames::TakenNames(const dex::Program& program, const linking::Hierarchy& hierarchy)
    : hierarchy_(hierarchy) {
  const dex::Symbols& symbols = program.symbols;
  for (TypeId type(0); type.index < symbols.type_count(); ++type.index) by_superclass_.add(type);
  by_supertype_ = by_superclass_;
  const auto link = [&](Groups& groups, TypeId type, TypeId above) {
    if (above && hierarchy.node(above).definition != nullptr) values::unite(groups, type, above);
  };
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) {
      link(by_superclass_, owner.type, owner.superclass);
      link(by_supertype_, owner.type, owner.superclass);
      for (const TypeId interface : owner.interfaces) link(by_supertype_, owner.type, interface);
    }
  }
  for (TypeId type(0); type.index < symbols.type_count(); ++type.index) {
    by_superclass_[type] = values::find_root(by_superclass_, type);
    by_supertype_[type] = values::find_root(by_supertype_, type);
  }
  for (dex::MethodId id(0); id.index < symbols.method_count(); ++id.index) {
    if (hierarchy.node(symbols.method(id).owner).definition != nullptr) take(symbols.method(id));
  }
}

bool TakenNames::is_taken(const dex::MethodRef& name, bool is_virtual) const {
  const dex::Symbols& symbols = hierarchy_.symbols();
  if (symbols.text(name.name) == "<init>") return bool(symbols.find_method(name));
  if (is_virtual || hierarchy_.node(name.owner).is_interface()) {
    return among_types_.contains(key(by_supertype_, name));
  }
  return among_classes_.contains(key(by_superclass_, name)) ||
         among_interfaces_.contains(key(by_supertype_, name));
}

void TakenNames::take(const dex::MethodRef& name) {
  among_classes_.insert(key(by_superclass_, name));
  among_types_.insert(key(by_supertype_, name));
  if (hierarchy_.node(name.owner).is_interface())
    among_interfaces_.insert(key(by_supertype_, name));
}

}  // namespace dexmill::passes::signatures
