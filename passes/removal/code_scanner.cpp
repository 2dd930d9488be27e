#include "passes/removal/code_scanner.h"

#include "formats/dex/references.h"
#include "passes/facts/bytecode.h"
#include "passes/removal/encoded_ids.h"

namespace dexmill::passes::removal {
namespace {

using dex::FieldId;
using dex::MethodId;
using dex::Opcode;
using dex::RefKind;
using dex::TypeId;

}  // namespace

CodeScanner::CodeScanner(Marks& marks, Dispatcher& dispatcher, Reflection& reflection)
    : marks_(marks),
      dispatcher_(dispatcher),
      reflection_(reflection),
      graph_(marks.graph()),
      symbols_(graph_.symbols()),
      object_array_(symbols_.find_type("[Ljava/lang/Object;")),
      accesses_seen_(symbols_.field_count()) {}

void CodeScanner::scan(const dex::Method& method) {
  if (method.code == nullptr) return;
  const dex::Code& code = *method.code;
  const Item from = Item::code(method.id);
  mentions_.clear();
  dex::for_each_operand_index(code.units, [&](RefKind kind, uint32_t index, uint32_t unit) {
    const uint32_t id = code.resolve(kind, index);
    const auto opcode = Opcode(code.units[unit - 1]);  // Except for a proto.
    switch (kind) {
      case RefKind::kMethod:
        mentions_.uses |= reflection_.uses_of(MethodId(id));
        return dispatcher_.invoke(linking::is_plain_call(opcode) ? linking::without_range(opcode)
                                                                 : Opcode::kInvokeVirtual,
                                  MethodId(id), method.id);
      case RefKind::kField: return access(opcode, FieldId(id), from);
      case RefKind::kString: return mentions_.strings.push_back(dex::StringId(id));
      case RefKind::kType: return use_type(opcode, TypeId(id), from);
      case RefKind::kProto: return marks_.use(dex::ProtoId(id), {"is named by", from});
      case RefKind::kMethodHandle: return use_handle(dex::MethodHandleId(id), from);
      default: return use_call_site(dex::CallSiteId(id), from);
    }
  });
  for (const dex::Try& range : code.tries) {
    for (const dex::Catch& handler : range.catches) {
      if (handler.type) marks_.use(handler.type, {"is caught by", from});
    }
  }
  reflection_.add_code(method, mentions_);
}

void CodeScanner::scan(const dex::Field& field) {
  use_values(dex::Encoding::kValue, field.initial_value, Item::of(field.id));
}

void CodeScanner::use_type(Opcode opcode, TypeId type, Item from) {
  if (opcode == Opcode::kNewInstance) return marks_.instantiate(type, {"is made by", from});
  if (opcode == Opcode::kConstClass) return mentions_.classes.push_back(type);
  marks_.use(type, {"is named by", from});
  if (opcode == Opcode::kCheckCast) {
    mentions_.casts.push_back(type);
  } else if (opcode != Opcode::kInstanceOf) {
    mentions_.makes_object_array |= type == object_array_;
  }
}

// Calls `visit` with each definition that the reference may lead to. Some runtimes pass over a
// static field when they look for an instance field, and the other way round.
template <class Visit>
void CodeScanner::resolve(FieldId reference, bool is_static, Cause cause, Visit visit) {
  dex::FieldRef field = symbols_.field(reference);
  const TypeId named = field.owner;
  marks_.use(named, cause);
  marks_.use(field.type, cause);
  for (const TypeId supertype : graph_.supertypes(named)) {
    field.owner = supertype;
    const dex::Field* found =
        supertype == named ? graph_.declared(reference) : graph_.declared(field);
    if (found == nullptr) continue;
    visit(found->id);
    if (((found->flags & dex::kAccStatic) != 0) == is_static) return;
  }
}

void CodeScanner::access(Opcode opcode, FieldId reference, Item from) {
  const bool is_static = opcode >= Opcode::kSget;
  const bool writes = opcode >= (is_static ? Opcode::kSput : Opcode::kIput);
  const uint8_t kind = (is_static ? 4 : 1) << (writes ? 1 : 0);
  if ((accesses_seen_[reference] & kind) != 0) return;
  accesses_seen_[reference] |= kind;

  const Cause cause{writes ? "is written by" : "is read by", from};
  resolve(reference, is_static, {"is named by", from}, [&](FieldId definition) {
    marks_.declare(definition, cause);
    marks_.add(definition, writes ? kWritten : kRead);
    if (is_static) marks_.initialize(graph_.owner(definition), {"is triggered by", from});
  });
}

void CodeScanner::use_handle(dex::MethodHandleId id, Item from) {
  const dex::MethodHandle& handle = symbols_.method_handle(id);
  const Cause cause{"is in a method handle of", from};
  if (handle.member_kind() == RefKind::kField) {
    constexpr uint16_t kStaticGet = 1;  // After kStaticPut.
    return resolve(FieldId(handle.member), handle.kind <= kStaticGet, cause,
                   [&](FieldId definition) { marks_.keep(definition, cause); });
  }
  const dex::MethodRef& method = symbols_.method(MethodId(handle.member));
  marks_.use(method.owner, cause);
  marks_.use(method.proto, cause);
  mentions_.uses |= reflection_.uses_of(MethodId(handle.member));
  if (symbols_.text(method.name) == "<init>") marks_.reflect(method.owner, cause);
  if (const dex::Method* found = graph_.resolve(method)) return marks_.keep(found->id, cause);
  std::vector<const dex::Method*> inherited;
  graph_.find_in_interfaces(method, inherited);
  for (const dex::Method* found : inherited) marks_.keep(found->id, cause);
  dispatcher_.call_from_outside(method, cause);
}

// The bootstrap method may implement the result's type, and any that its arguments name.
void CodeScanner::use_call_site(dex::CallSiteId id, Item from) {
  const dex::CallSite& site = symbols_.call_site(id);
  const Cause cause{"may be made by a call site in", from};
  marks_.use(site.proto, {"is named by", from});
  marks_.expose(symbols_.proto(site.proto).result, cause);
  use_values(dex::Encoding::kArray, site.arguments, from);
  for_each_encoded_id(dex::Encoding::kArray, site.arguments, [&](auto at, uint32_t value) {
    if (at.kind == RefKind::kType) marks_.expose(TypeId(value), cause);
    if (at.kind != RefKind::kString) return;
    // It may look a name up in the class that calls it.
    mentions_.strings.emplace_back(value);
    mentions_.classes.push_back(graph_.owner(from.method()));
  });
}

void CodeScanner::use_values(dex::Encoding encoding, const dex::Encoded& values, Item from) {
  const Cause cause{"is a constant in", from};
  for_each_encoded_id(encoding, values, [&](const dex::EncodedIndex& at, uint32_t id) {
    if (at.kind == RefKind::kString) reflection_.add_string(dex::StringId(id), from);
    if (at.kind == RefKind::kType) reflection_.add_literal(TypeId(id), cause);
    if (at.kind == RefKind::kProto) marks_.use(dex::ProtoId(id), cause);
    if (at.kind == RefKind::kMethodHandle) use_handle(dex::MethodHandleId(id), from);
  });
}

}  // namespace dexmill::passes::removal
