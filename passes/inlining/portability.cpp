#include "passes/inlining/portability.h"

#include <algorithm>
#include <utility>

#include "ir/op.h"
#include "passes/inlining/platform_members.h"

namespace dexmill::passes {
namespace {

using dex::Opcode;
using dex::RefKind;
using dex::TypeId;
using linking::Origin;
using linking::TypeNode;

constexpr const char* kMayBeMissing = "it names something that a supported device may lack";
constexpr const char* kInaccessible = "it names something that is not accessible there";

}  // namespace

bool is_throwable(const linking::Hierarchy& hierarchy, TypeId type) {
  while (type && hierarchy.node(type).origin == Origin::kApp)
    type = hierarchy.node(type).superclass;
  const std::string_view name = type ? hierarchy.symbols().descriptor(type) : "";
  return name.ends_with("Exception;") || name.ends_with("Error;") || name.ends_with("Throwable;");
}

Portability::Portability(const ProgramFacts& facts, const library::ApiLevels& api, uint32_t min_sdk)
    : hierarchy_(facts.tables().hierarchy),
      members_(facts.tables().members),
      symbols_(hierarchy_.symbols()),
      api_(api),
      min_sdk_(min_sdk) {}

void Portability::set_host(const linking::Viewpoint& host,
                           std::span<const dex::Code* const> own_code) {
  host_ = host;
  ++host_number_;
  unread_code_ = own_code;
}

bool Portability::host_names(RefKind kind, uint32_t id) const {
  if (!unread_code_.empty()) read_own_code();
  return id < named_[size_t(kind)].size() && named_[size_t(kind)][id] == host_number_;
}

void Portability::read_own_code() const {
  for (const RefKind kind : {RefKind::kType, RefKind::kField, RefKind::kMethod}) {
    named_[size_t(kind)].resize(symbols_.count(kind));
  }
  const auto note = [&](RefKind kind, uint32_t id) {
    if (id < named_[size_t(kind)].size()) named_[size_t(kind)][id] = host_number_;
  };
  for (const dex::Code* code : std::exchange(unread_code_, {})) {
    for_each_reference(*code, [&](Opcode opcode, uint32_t id) {
      const RefKind kind = dex::info(opcode).ref;
      note(kind, id);
      if (kind == RefKind::kField)
        note(RefKind::kType, symbols_.field(dex::FieldId(id)).owner.index);
      if (kind == RefKind::kMethod) {
        note(RefKind::kType, symbols_.method(dex::MethodId(id)).owner.index);
      }
    });
  }
}

const char* Portability::of_type(TypeId type) const {
  while (const TypeId element = symbols_.component(type)) type = element;
  const TypeNode& node = hierarchy_.node(host_, type);
  if (node.origin == Origin::kPrimitive) return nullptr;
  if (node.origin == Origin::kApp) {
    if (!hierarchy_.is_accessible(host_, type)) return kInaccessible;
    // Dalvik verifies a class of the first file for good, perhaps before the others are added.
    if (min_sdk_ < 21 && host_.file == 0 && node.file != 0)
      return "it names a class of a later file";
  }
  if (hierarchy_.resolves(host_, type)) return nullptr;
  // An app class of which nothing is known may belong to a module that is not installed.
  if (node.origin != Origin::kApp && hierarchy_.node(type).definition != nullptr)
    return kMayBeMissing;
  const auto is_there = [&](TypeId each) {
    const std::string_view name = symbols_.descriptor(each);
    return hierarchy_.node(host_, each).origin == Origin::kApp ||
           is_original_class(name, min_sdk_) || api_.has_class(name);
  };
  const bool exists = node.origin == Origin::kApp
                          ? std::ranges::all_of(hierarchy_.supertypes(node), is_there)
                          : is_there(type);
  return exists || host_names(RefKind::kType, type.index) ? nullptr : kMayBeMissing;
}

// A protected member also constrains its receiver, so only the package's right to it counts.
const char* Portability::of_app_member(TypeId named, TypeId declaring, uint32_t flags) const {
  if (const char* reason = of_type(named)) return reason;
  return hierarchy_.may_use_member(host_, declaring, flags & ~dex::kAccProtected) ? nullptr
                                                                                  : kInaccessible;
}

const char* Portability::of_framework_member(TypeId from, TypeId named,
                                             std::string_view member) const {
  if (const char* reason = of_type(named)) return reason;
  while (hierarchy_.node(named).origin == Origin::kApp) named = hierarchy_.node(named).superclass;
  if (!named || !api_.has_member(symbols_.descriptor(named), member)) return kMayBeMissing;
  // The list does not tell protected from public, but only a subclass could have used the former.
  const TypeNode& user = hierarchy_.node(from);
  const bool may_inherit =
      user.origin != Origin::kApp || !user.lists_superclasses || hierarchy_.inherits(from, named);
  return may_inherit && hierarchy_.is_interface(host_, named) != ir::Answer::kYes ? kInaccessible
                                                                                  : nullptr;
}

const char* Portability::of_field(TypeId from, dex::FieldId id, bool stores) const {
  const dex::FieldRef& field = symbols_.field(id);
  const linking::FieldTarget& target = members_.target(id);
  if (stores && (target.flags & dex::kAccFinal) != 0) return "it writes a final field";
  if (target.origin == Origin::kApp || target.origin == Origin::kCore) {
    return of_app_member(field.owner, target.declaring_class, target.flags);
  }
  if (host_names(RefKind::kField, id.index)) return of_type(field.owner);
  return of_framework_member(from, field.owner, symbols_.text(field.name));
}

const char* Portability::of_method(TypeId from, Opcode opcode, dex::MethodId id) const {
  const dex::MethodRef& method = symbols_.method(id);
  const std::string_view owner = symbols_.descriptor(method.owner);
  const std::string_view name = symbols_.text(method.name);
  if (opcode == Opcode::kInvokeSuper) return "it uses invoke-super";
  const linking::MethodTarget& target = members_.target(id);
  if (target.origin != Origin::kApp && is_caller_sensitive(owner, name)) {
    return "it calls a method that looks at its caller";
  }
  if (target.origin == Origin::kApp || target.origin == Origin::kCore) {
    return of_app_member(method.owner, target.declaring_class, target.flags);
  }
  if (owner.starts_with('[')) {
    const bool in_interface = host_.owner && hierarchy_.node(host_.owner).is_interface();
    return in_interface ? "some devices refuse an array's clone() in an interface"
                        : of_type(method.owner);
  }
  if (is_original_method(owner, name, symbols_.text(symbols_.proto(method.proto).shorty),
                         min_sdk_) ||
      host_names(RefKind::kMethod, id.index)) {
    return of_type(method.owner);
  }
  return of_framework_member(from, method.owner, std::string(name) + symbols_.spell(method.proto));
}

const char* Portability::of_reference(TypeId from, Opcode opcode, uint32_t id) const {
  const ir::OpInfo& info = ir::op_info(opcode);
  switch (dex::info(opcode).ref) {
    case RefKind::kNone:
    case RefKind::kString: return nullptr;
    case RefKind::kType: return of_type(TypeId(id));
    case RefKind::kField: return of_field(from, dex::FieldId(id), info.result == ir::Kind::kVoid);
    case RefKind::kMethod:
      if (info.plain != Opcode::kInvokePolymorphic) {
        return of_method(from, info.plain, dex::MethodId(id));
      }
      [[fallthrough]];
    default: return "it uses a method handle, which belongs to its class";
  }
}

const char* Portability::of_code(TypeId from, const dex::Code& code) const {
  const char* reason = nullptr;
  for_each_reference(code, [&](Opcode opcode, uint32_t id) {
    if (reason == nullptr) reason = of_reference(from, opcode, id);
  });
  for (const dex::Try& range : code.tries) {
    for (const dex::Catch& entry : range.catches) {
      if (reason == nullptr && entry.type) reason = of_type(entry.type);
    }
  }
  return reason;
}

bool Portability::has_illegal_access(const linking::Viewpoint& from, const dex::Code& code) const {
  bool illegal = false;
  const auto check_type = [&](TypeId type) {
    illegal |=
        hierarchy_.node(type).origin == Origin::kApp && !hierarchy_.is_accessible(from, type);
  };
  const auto check_member = [&](TypeId named, const auto& target) {
    check_type(named);
    illegal |= target.origin == Origin::kApp &&
               !hierarchy_.may_use_member(from, target.declaring_class, target.flags);
  };
  for_each_reference(code, [&](Opcode opcode, uint32_t id) {
    const RefKind kind = dex::info(opcode).ref;
    if (kind == RefKind::kType) check_type(TypeId(id));
    if (kind == RefKind::kField) {
      check_member(symbols_.field(dex::FieldId(id)).owner, members_.target(dex::FieldId(id)));
    }
    if (kind == RefKind::kMethod) {
      check_member(symbols_.method(dex::MethodId(id)).owner, members_.target(dex::MethodId(id)));
    }
  });
  return illegal;
}

}  // namespace dexmill::passes
