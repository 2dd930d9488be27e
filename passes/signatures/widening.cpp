// No call may come to reach another method, and no access that failed may come to succeed.
#include "passes/signatures/widening.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include "ir/op.h"
#include "passes/facts/bytecode.h"
#include "passes/removal/encoded_ids.h"
#include "passes/signatures/new_signatures.h"

namespace dexmill::passes::signatures {
namespace {

using dex::MethodId;
using dex::Opcode;
using dex::RefKind;
using dex::TypeId;
using linking::Origin;

class Widener {
 public:
  Widener(const values::ClosedProgram& closed, SignaturesPass& pass)
      : closed_(closed),
        hierarchy_(closed.tables.hierarchy),
        symbols_(closed.program.symbols),
        world_(*closed.tables.world),
        pass_(pass),
        stays_(symbols_.type_count()),
        stays_private_(symbols_.type_count()),
        is_widened_(symbols_.method_count()) {}

  void find_illegal_accesses(const Portability& portability) {
    using Methods = std::vector<PlannedMethod>;
    const auto find = [&](std::span<const PlannedMethod> methods, Methods& found) {
      for (const PlannedMethod& each : methods) {
        const linking::Viewpoint from = hierarchy_.viewpoint(each.file, *each.owner, *each.method);
        if (portability.has_illegal_access(from, *each.method->code)) found.push_back(each);
      }
    };
    for (const Methods& found : closed_.code.in_batches<Methods>(closed_.parallel_for, find)) {
      for (const PlannedMethod& each : found) leave_all_named(*each.method->code);
    }
  }

  // Limits it to what the methods name, and to changes that no list of public members shows.
  void limit_to(std::span<const PlannedMethod> hot) {
    is_limited_ = true;
    wanted_fields_.resize(symbols_.field_count());
    wanted_methods_.resize(symbols_.method_count());
    is_named_by_class_.resize(symbols_.type_count());
    for (const TypeId type : hierarchy_.app_classes()) {
      if (const TypeId above = hierarchy_.node(type).superclass)
        is_named_by_class_[above.index] = true;
      for (const dex::Annotation* annotation : hierarchy_.node(type).definition->annotations) {
        removal::for_each_encoded_id(
            dex::Encoding::kAnnotation, annotation->body, [&](auto at, uint32_t id) {
              if (at.kind == RefKind::kType) is_named_by_class_[id] = true;
              if (at.kind == RefKind::kMethod)
                is_named_by_class_[symbols_.method(MethodId(id)).owner.index] = true;
            });
      }
    }
    const linking::Members& members = closed_.tables.members;
    for (const PlannedMethod& each : hot) {
      // A read of any static field can stand for the initialization that a static call brings.
      const auto trigger = std::ranges::find_if(each.owner->fields, [&](const dex::Field& field) {
        return (field.flags & each.method->flags & dex::kAccStatic) != 0 &&
               !closed_.exposure.is_open(field.id);
      });
      if (trigger != each.owner->fields.end()) wanted_fields_[trigger->id.index] = true;
      for_each_reference(*each.method->code, [&](Opcode opcode, uint32_t id) {
        const RefKind kind = dex::info(opcode).ref;
        if (kind == RefKind::kField && members.target(dex::FieldId(id)).origin == Origin::kApp) {
          wanted_fields_[members.target(dex::FieldId(id)).definition.index] = true;
        }
        if (kind == RefKind::kMethod && members.target(MethodId(id)).origin == Origin::kApp) {
          wanted_methods_[members.target(MethodId(id)).definition.index] = true;
        }
      });
    }
  }

  void decide() {
    for (const TypeId type : hierarchy_.app_classes()) {
      const dex::Class& owner = *hierarchy_.node(type).definition;
      if (closed_.exposure.is_open(type) || closed_.exposure.has_implicit_serial_number(owner)) {
        stays_[type.index] = true;
      }
      for (const dex::Method& method : owner.methods) {
        if (method.code != nullptr && (world_.pins.has(method.id, kCodeKept) ||
                                       closed_.facts.must_leave_alone(owner, method))) {
          stays_private_[type.index] = true;
        }
      }
    }
    find_namesakes();
    for (const MethodId method : closed_.families.all()) {
      if (closed_.families.head(method) != method || !may_widen(method)) continue;
      for (const MethodId member : closed_.families.members(method))
        is_widened_[member.index] = true;
    }
  }

  void apply(dex::Class& owner, Arena& arena) {
    const linking::TypeNode& node = hierarchy_.node(owner.type);
    if (node.origin != Origin::kApp || node.definition != &owner || stays_[owner.type.index])
      return;
    const bool goes_public = !is_limited_ || is_beyond_reflection(owner);
    if (!is_limited_ && !values::is_pinned(world_, owner.type)) widen(owner.flags, true);
    for (dex::Field& field : owner.fields) {
      const bool is_wanted = !is_limited_ || wanted_fields_[field.id.index];
      if (is_wanted && !closed_.exposure.is_open(field.id)) widen(field.flags, goes_public);
    }
    bool has_new_virtual = false;
    for (dex::Method& method : owner.methods) {
      if (!is_widened_[method.id.index]) continue;
      if (is_private_instance_method(method.id)) {
        has_new_virtual = true;
        method.flags |= dex::kAccFinal;
      }
      widen(method.flags, goes_public);
    }
    if (!has_new_virtual) return;
    for (dex::Method& method : owner.methods) {
      if (method.code != nullptr) method.code = with_virtual_calls(*method.code, arena);
    }
    put_direct_methods_first(owner, symbols_);
  }

 private:
  void leave(TypeId type) {
    while (symbols_.component(type)) type = symbols_.component(type);
    values::for_each_class_above(hierarchy_, type,
                                 [&](const dex::Class& above) { stays_[above.type.index] = true; });
  }

  void leave_all_named(const dex::Code& code) {
    for_each_reference(code, [&](Opcode opcode, uint32_t id) {
      const RefKind kind = dex::info(opcode).ref;
      if (kind == RefKind::kType) leave(TypeId(id));
      if (kind == RefKind::kField) leave(symbols_.field(dex::FieldId(id)).owner);
      if (kind == RefKind::kMethod) leave(symbols_.method(MethodId(id)).owner);
    });
  }

  // As linked, whatever its flags have become.
  bool is_private_instance_method(MethodId id) const {
    constexpr uint32_t kKind = dex::kAccPrivate | dex::kAccStatic | dex::kAccConstructor;
    return (closed_.tables.members.target(id).flags & kKind) == dex::kAccPrivate;
  }

  // Finds the private methods that share a class with another of their name and signature.
  void find_namesakes() {
    struct Seen {
      TypeId in;
      MethodId first;
    };
    boost::unordered_flat_map<uint64_t, uint32_t> numbers;
    IdVector<MethodId, uint32_t> selectors(symbols_.method_count(), UINT32_MAX);
    for (const bool adds : {true, false}) {
      for (const MethodId id : closed_.families.all()) {
        const dex::MethodRef& name = symbols_.method(id);
        const uint64_t key = uint64_t{name.name.index} << 32 | name.proto.index;
        if (adds && is_private_instance_method(id)) numbers.try_emplace(key, numbers.size());
        const auto found = adds ? numbers.end() : numbers.find(key);
        if (found != numbers.end()) selectors[id] = found->second;
      }
    }
    std::vector<Seen> seen(numbers.size());
    has_namesake_.resize(symbols_.method_count());
    for (const TypeId type : hierarchy_.app_classes()) {
      values::for_each_class_above(hierarchy_, type, [&](const dex::Class& owner) {
        for (const dex::Method& method : owner.methods) {
          if (selectors[method.id] == UINT32_MAX) continue;
          Seen& earlier = seen[selectors[method.id]];
          if (earlier.in != type) earlier = {type, method.id};
          if (earlier.first == method.id) continue;
          has_namesake_[earlier.first.index] = has_namesake_[method.id.index] = true;
        }
      });
    }
  }

  bool may_widen(MethodId head) const {
    if (closed_.exposure.is_open(head)) return false;
    if (is_limited_ &&
        (!wanted_methods_[head.index] || linking::is_virtual(hierarchy_.declared(head)->flags))) {
      return false;
    }
    const TypeId owner = symbols_.method(head).owner;
    const std::string_view name = symbols_.text(symbols_.method(head).name);
    // Reflection picks among the public constructors.
    if (name.starts_with('<')) return name == "<init>" && !world_.pins.has(owner, kKept);
    if (is_private_instance_method(head)) {
      return !has_namesake_[head.index] && !closed_.families.meets_library(head) &&
             !values::is_name_in_object(name) && !stays_private_[owner.index] &&
             !hierarchy_.node(owner).is_interface() && !closed_.exposure.is_made_outside(owner);
    }
    // Only its own package overrides a package-private method, and none implements an interface.
    bool is_local = false;
    bool is_spread = false;
    for (const MethodId member : closed_.families.members(head)) {
      const TypeId type = symbols_.method(member).owner;
      const linking::TypeNode& node = hierarchy_.node(type);
      if (stays_[type.index] || (node.is_interface() && member != head)) return false;
      is_local |=
          (hierarchy_.declared(member)->flags & (dex::kAccPublic | dex::kAccProtected)) == 0;
      is_spread |= node.package != hierarchy_.node(owner).package;
    }
    const bool is_alone = closed_.families.members(head).size() == 1;
    return is_alone || (!(is_local && is_spread) && !hierarchy_.node(owner).is_interface());
  }

  // Code can get a Class from a literal, which pins it, from an instance, or from another class
  // that extends it, is nested in it or encloses it.
  bool is_beyond_reflection(const dex::Class& owner) const {
    const std::vector<bool>& never_made = world_.liveness.never_instantiated;
    return (owner.flags & (dex::kAccAbstract | dex::kAccInterface)) == 0 &&
           !values::is_pinned(world_, owner.type) && !is_named_by_class_[owner.type.index] &&
           owner.type.index < never_made.size() && never_made[owner.type.index];
  }

  // To public, or else from private to its package.
  void widen(uint32_t& flags, bool to_public) {
    const uint32_t before = flags;
    flags &= ~dex::kAccPrivate;
    if (to_public) flags = (flags & ~dex::kAccProtected) | dex::kAccPublic;
    pass_.widened.total += flags != before ? 1 : 0;
  }

  // Only opcodes change, so addresses and lines stay.
  const dex::Code* with_virtual_calls(const dex::Code& code, Arena& arena) const {
    std::span<uint16_t> units;
    dex::for_each_operand_index(code.units, [&](RefKind kind, uint32_t index, uint32_t unit) {
      const auto opcode = Opcode(uint8_t(code.units[unit - 1]));
      if (kind != RefKind::kMethod || ir::op_info(opcode).plain != Opcode::kInvokeDirect) return;
      const MethodId callee(code.resolve(kind, index));
      if (!is_widened_[callee.index] || !is_private_instance_method(callee)) return;
      if (units.empty()) units = arena.copy(code.units);
      units[unit - 1] -= Opcode::kInvokeDirect - Opcode::kInvokeVirtual;
    });
    if (units.empty()) return &code;
    dex::Code* patched = arena.make(code);
    patched->units = units;
    return patched;
  }

  const values::ClosedProgram& closed_;
  const linking::Hierarchy& hierarchy_;
  const dex::Symbols& symbols_;
  const World& world_;
  SignaturesPass& pass_;
  std::vector<bool> stays_;          // The class and all its members keep their flags.
  std::vector<bool> stays_private_;  // Some code of the class cannot be given other calls.
  bool is_limited_ = false;
  std::vector<bool> wanted_fields_;
  std::vector<bool> wanted_methods_;
  std::vector<bool> is_named_by_class_;
  std::vector<bool> has_namesake_;
  std::vector<bool> is_widened_;
};

}  // namespace

void widen_access(const values::ClosedProgram& closed, const Portability& portability,
                  std::span<const PlannedMethod> hot, dex::Program& program, SignaturesPass& pass) {
  Widener widener(closed, pass);
  if (!closed.tables.world->may_widen_access) widener.limit_to(hot);
  widener.find_illegal_accesses(portability);
  widener.decide();
  Arena& arena = *program.arenas.emplace_back(std::make_unique<Arena>());
  for (dex::DexFile& file : program.files) {
    for (dex::Class& owner : file.classes) widener.apply(owner, arena);
  }
}

}  // namespace dexmill::passes::signatures
