// A DEX file's tables list all that it refers to and all that it defines, so its code is not read.
// Each member in them pins those of the same name and type in its owner and the owner's supertypes.
#include "passes/world/entry_points.h"
#include "passes/world/type_set.h"

namespace dexmill::passes {
namespace {

class ReferencePinner {
 public:
  ReferencePinner(const dex::Program& user, const dex::Program& program, Pinner& pinner)
      : theirs_(user.symbols),
        ours_(program.symbols),
        pinner_(pinner),
        our_types_(theirs_.type_count()),
        their_classes_(theirs_.type_count()),
        our_classes_(ours_.type_count()),
        their_owners_(theirs_.type_count()),
        our_owners_(ours_.type_count()) {
    for (size_t index = 0; index < theirs_.type_count(); ++index) {
      our_types_[dex::TypeId(index)] = ours_.find_type(theirs_.descriptor(dex::TypeId(index)));
    }
    list_classes(user, their_classes_);
    list_classes(program, our_classes_);
  }

  void pin_all() {
    for (size_t index = 0; index < theirs_.type_count(); ++index) pin_type(dex::TypeId(index));
    for (size_t index = 0; index < theirs_.field_count(); ++index) {
      pin_field(theirs_.field(dex::FieldId(index)));
    }
    for (size_t index = 0; index < theirs_.method_count(); ++index) {
      pin_method(theirs_.method(dex::MethodId(index)));
    }
  }

 private:
  using Classes = IdVector<dex::TypeId, std::vector<const dex::Class*>>;

  static void list_classes(const dex::Program& program, Classes& classes) {
    for (const dex::DexFile& file : program.files) {
      for (const dex::Class& definition : file.classes) {
        classes[definition.type].push_back(&definition);
      }
    }
  }

  static void add_supertypes(const Classes& classes, TypeSet& types) {
    for (size_t next = 0; next < types.size(); ++next) {
      for (const dex::Class* definition : classes[types[next]]) {
        if (definition->superclass) types.insert(definition->superclass);
        for (const dex::TypeId type : definition->interfaces) types.insert(type);
      }
    }
  }

  // Ours among their type and its supertypes. Members come sorted by owner, so the last is kept.
  std::span<const dex::TypeId> owners(dex::TypeId their_type) {
    if (their_owners_.size() == 0 || their_owners_[0] != their_type) {
      their_owners_.clear();
      their_owners_.insert(their_type);
      add_supertypes(their_classes_, their_owners_);
      our_owners_.clear();
      for (const dex::TypeId type : their_owners_.members()) {
        if (our_types_[type]) our_owners_.insert(our_types_[type]);
      }
      add_supertypes(our_classes_, our_owners_);
    }
    return our_owners_.members();
  }

  void pin_methods(dex::TypeId our_type, uint32_t flags, uint32_t but_not) {
    for (const dex::Class* definition : our_classes_[our_type]) {
      for (const dex::Method& method : definition->methods) {
        if ((method.flags & (flags | but_not)) == flags) pinner_.add(method.id, kEntryPoint);
      }
    }
  }

  void pin_type(dex::TypeId their_type) {
    if (const dex::TypeId type = our_types_[their_type]) {
      for (const dex::Class* definition : our_classes_[type]) {
        pinner_.add(type, kEntryPoint);
        // The uses of an annotation name its elements by plain strings.
        if ((definition->flags & dex::kAccAnnotation) != 0) pin_methods(type, 0, dex::kAccStatic);
      }
    }
    // A method that their class inherits from ours may be what implements its interface.
    for (const dex::Class* definition : their_classes_[their_type]) {
      if (definition->interfaces.empty()) continue;
      for (const dex::TypeId type : owners(their_type)) {
        pin_methods(type, dex::kAccPublic, dex::kAccStatic | dex::kAccConstructor);
      }
    }
  }

  void pin_field(const dex::FieldRef& field) {
    const dex::StringId name = ours_.find_string(theirs_.text(field.name));
    if (!name || !our_types_[field.type]) return;
    for (const dex::TypeId owner : owners(field.owner)) {
      const dex::FieldId id = ours_.find_field({owner, name, our_types_[field.type]});
      if (id && !our_classes_[owner].empty()) pinner_.add(id, kEntryPoint);
    }
  }

  void pin_method(const dex::MethodRef& method) {
    const dex::StringId name = ours_.find_string(theirs_.text(method.name));
    const dex::Proto& their_proto = theirs_.proto(method.proto);
    if (!name || !our_types_[their_proto.result]) return;
    parameters_.clear();
    for (const dex::TypeId type : their_proto.parameters) {
      if (!parameters_.emplace_back(our_types_[type])) return;
    }
    const dex::ProtoId proto = ours_.find_proto(our_types_[their_proto.result], parameters_);
    if (!proto) return;
    const bool is_inherited = !ours_.text(name).starts_with('<');
    for (const dex::TypeId owner : owners(method.owner)) {
      if (our_classes_[owner].empty() || !(is_inherited || owner == our_types_[method.owner])) {
        continue;
      }
      if (const dex::MethodId id = ours_.find_method({owner, name, proto})) {
        pinner_.add(id, kEntryPoint);
      }
    }
  }

  const dex::Symbols& theirs_;
  const dex::Symbols& ours_;
  Pinner& pinner_;
  IdVector<dex::TypeId, dex::TypeId> our_types_;  // By theirs.
  Classes their_classes_;
  Classes our_classes_;
  TypeSet their_owners_;
  TypeSet our_owners_;
  std::vector<dex::TypeId> parameters_;
};

}  // namespace

void pin_referenced_by(const dex::Program& user, const dex::Program& program, Pinner& pinner) {
  ReferencePinner(user, program, pinner).pin_all();
}

}  // namespace dexmill::passes
