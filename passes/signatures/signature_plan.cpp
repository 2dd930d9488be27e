#include "passes/signatures/signature_plan.h"

#include <fmt/core.h>

#include <bit>

#include "formats/dex/encoded_value.h"
#include "ir/op.h"
#include "passes/signatures/taken_names.h"

namespace dexmill::passes::signatures {
namespace {

using dex::MethodId;
using dex::ProtoId;
using dex::TypeId;

// Estimates, in bytes.
constexpr int64_t kArgument = 2;       // Loading one, or a result.
constexpr int64_t kRangeArgument = 4;  // Moving one into place.
constexpr int64_t kProtoId = 12;
constexpr int64_t kStringOverhead = 7;
constexpr int kMaxRenamings = 9;

struct Family {
  std::vector<MethodId> references;  // Those that are called or defined.
  int64_t sites = 0;
  int64_t range_sites = 0;
  bool uses_result = false;
  bool is_fixed = false;
};

struct Proposal {
  Change change;
  TypeId result;
  std::vector<TypeId> parameters;
  int64_t saving = 0;
};

class Planner {
 public:
  Planner(const values::ClosedProgram& closed, const Usage& usage, const KnownValues& known,
          const Setting& setting, dex::Symbols& symbols, SignaturesPass& pass)
      : closed_(closed),
        hierarchy_(closed.tables.hierarchy),
        usage_(usage),
        known_(known),
        setting_(setting),
        symbols_(symbols),
        pass_(pass),
        taken_(closed.program, hierarchy_),
        families_(symbols.method_count()),
        changes_(symbols.method_count()),
        is_listed_(symbols.method_count()),
        proto_users_(symbols.proto_count()) {}

  Changes run() {
    for (const MethodId method : closed_.families.all()) list(method);
    for (const Body* body : usage_.bodies()) {
      for (const Call& call : body->calls) add_call(call, body->is_fixed);
    }
    for (const dex::DexFile& file : closed_.program.files) {
      for (const dex::Class& owner : file.classes) fix_annotated(owner);
    }
    for (const MethodId method : closed_.families.all()) {
      if (closed_.families.head(method) == method && may_change(method)) plan(method);
    }
    return std::move(changes_);
  }

 private:
  Family* family_of(MethodId reference) {
    const MethodId definition = closed_.families.definition(reference);
    return definition ? &families_[closed_.families.head(definition)] : nullptr;
  }

  void list(MethodId reference) {
    if (is_listed_[reference.index]) return;
    is_listed_[reference.index] = true;
    ++proto_users_[symbols_.method(reference).proto];
    if (Family* family = family_of(reference)) family->references.push_back(reference);
  }

  void add_call(const Call& call, bool is_fixed) {
    list(call.reference);
    Family* family = family_of(call.reference);
    if (family == nullptr) return;
    ++family->sites;
    family->range_sites += call.is_range ? 1 : 0;
    family->uses_result |= call.uses_result;
    family->is_fixed |= is_fixed;
  }

  // EnclosingMethod is the usual one to name a method.
  void fix_annotated(const dex::Class& owner) {
    const auto fix = [&](dex::Encoding encoding, const dex::Encoded& encoded) {
      if (encoded.bytes.empty()) return;
      ByteReader in(encoded.bytes);
      walk_encoded(encoding, in, [&](const dex::EncodedIndex& named) {
        if (named.kind != dex::RefKind::kMethod) return;
        Family* family = family_of(MethodId((*encoded.file)[size_t(named.kind)][named.index]));
        if (family != nullptr) family->is_fixed = true;
      });
    };
    const auto fix_all = [&](dex::AnnotationSet annotations) {
      for (const dex::Annotation* each : annotations) fix(dex::Encoding::kAnnotation, each->body);
    };
    fix_all(owner.annotations);
    for (const dex::Field& field : owner.fields) {
      fix_all(field.annotations);
      fix(dex::Encoding::kValue, field.initial_value);
    }
    for (const dex::Method& method : owner.methods) {
      fix_all(method.annotations);
      for (const dex::AnnotationSet annotations : method.parameter_annotations)
        fix_all(annotations);
    }
  }

  const dex::Class& owner_of(MethodId definition) const {
    return *hierarchy_.node(symbols_.method(definition).owner).definition;
  }
  bool is_constructor(MethodId id) const {
    return symbols_.text(symbols_.method(id).name).starts_with('<');
  }

  // Kotlin's metadata repeats signatures, and reflection finds a constructor by its parameters.
  // Android's Proxy compares even the static and private methods of an interface with one another.
  bool may_be_inspected(const dex::Method& method) const {
    const dex::Class& owner = owner_of(method.id);
    const auto is_metadata = [&](const dex::Annotation* annotation) {
      return symbols_.descriptor(annotation->type) == "Lkotlin/Metadata;";
    };
    return values::has_visible_annotation(method.annotations) ||
           ((owner.flags & dex::kAccInterface) != 0 && !linking::is_virtual(method.flags)) ||
           (values::is_pinned(*closed_.tables.world, owner.type) &&
            std::ranges::any_of(owner.annotations, is_metadata)) ||
           (is_constructor(method.id) && closed_.exposure.is_made_outside(owner.type)) ||
           ((method.flags & dex::kAccPrivate) == 0 &&
            closed_.exposure.has_implicit_serial_number(owner));
  }

  bool may_change(MethodId head) const {
    if (families_[head].is_fixed || families_[head].sites == 0 || closed_.exposure.is_open(head)) {
      return false;
    }
    bool has_code = false;
    for (const MethodId member : closed_.families.members(head)) {
      const Body* body = usage_.body_of(member);
      if ((body != nullptr && body->is_fixed) || may_be_inspected(*hierarchy_.declared(member))) {
        return false;
      }
      has_code |= body != nullptr;
    }
    return has_code;
  }

  // A static call checks no receiver, and waits for the class's initializer or fails with it.
  bool may_drop_receiver(MethodId head) const {
    const Body* body = usage_.body_of(head);
    const dex::Method& method = *hierarchy_.declared(head);
    const std::span<const ValueFacts> parameters = known_.parameters_of(head);
    constexpr uint32_t kNeedsReceiver = dex::kAccSynchronized | dex::kAccDeclaredSynchronized;
    if (closed_.families.members(head).size() > 1 || has(body->read, 0) || is_constructor(head) ||
        (method.flags & kNeedsReceiver) != 0 || parameters.empty() ||
        !parameters[0].is_non_null()) {
      return false;
    }
    const dex::Class& owner = *body->source.owner;
    const linking::Viewpoint from = hierarchy_.viewpoint(body->source.file, owner, method);
    return (owner.flags & dex::kAccInterface) == 0 &&
           !closed_.tables.initializers.facts(from, owner.type).has_effects;
  }

  // The bytes that going without an argument saves, unless some member needs it.
  std::optional<int64_t> saving_without(MethodId head, uint32_t argument, TypeId type) const {
    const Family& family = families_[head];
    int64_t saving = kArgument * family.sites + kRangeArgument * family.range_sites;
    for (const MethodId member : closed_.families.members(head)) {
      const Body* body = usage_.body_of(member);
      if (body == nullptr || !has(body->used, argument)) continue;
      const std::span<const ValueFacts> parameters = known_.parameters_of(member);
      const ValueFacts value = parameters.empty() ? ValueFacts() : parameters[argument];
      const std::string_view descriptor = symbols_.descriptor(type);
      const bool is_reference = ir::kind_of(descriptor[0]) == ir::Kind::kRef;
      const bool is_constant =
          value.what == ValueFacts::Is::kNumber
              ? !is_reference || !body->minds_null
              : value.what == ValueFacts::Is::kString && descriptor == "Ljava/lang/String;";
      if (!is_constant) return std::nullopt;
      saving -= kArgument;
    }
    return saving;
  }

  static int64_t proto_bytes(size_t parameters) {
    return kProtoId + (parameters == 0 ? 0 : 4 + 2 * int64_t(parameters));
  }

  // A signature that no other method has costs bytes, and so does giving one up save them.
  int64_t proto_saving(MethodId head, const Proposal& proposal) const {
    const ProtoId old = symbols_.method(head).proto;
    const ProtoId wanted = symbols_.find_proto(proposal.result, proposal.parameters);
    if (wanted == old) return 0;
    const bool frees = proto_users_[old] == families_[head].references.size();
    const bool exists = wanted && proto_users_[wanted] > 0;
    return (frees ? proto_bytes(symbols_.proto(old).parameters.size()) : 0) -
           (exists ? 0 : proto_bytes(proposal.parameters.size()));
  }

  void plan(MethodId head) {
    const dex::Proto proto = symbols_.proto(symbols_.method(head).proto);
    Proposal whole{.result = proto.result};
    uint32_t argument = (hierarchy_.declared(head)->flags & dex::kAccStatic) != 0 ? 0 : 1;
    if (argument == 1 && may_drop_receiver(head)) {
      whole.change = {.removed = 1, .drops_receiver = true};
      whole.saving = families_[head].sites;
    }
    whole.parameters.assign(proto.parameters.begin(), proto.parameters.end());
    Proposal fewer = whole;
    fewer.parameters.clear();
    for (const TypeId type : proto.parameters) {
      const std::optional<int64_t> saving =
          argument < kMaxArguments ? saving_without(head, argument, type) : std::nullopt;
      if (saving >= 0) {
        fewer.change.removed |= Arguments{1} << argument;
        fewer.saving += *saving;
      } else {
        fewer.parameters.push_back(type);
      }
      ++argument;
    }
    std::vector<Proposal> proposals{fewer, whole};
    if (!families_[head].uses_result && symbols_.descriptor(proto.result) != "V") {
      fewer.change.drops_result = true;
      fewer.result = symbols_.intern_type("V");
      fewer.saving += kArgument * int64_t(closed_.families.members(head).size());
      proposals.push_back(fewer);
    }
    for (Proposal& proposal : proposals) proposal.saving += proto_saving(head, proposal);
    std::ranges::stable_sort(proposals, std::greater(), &Proposal::saving);
    for (const Proposal& proposal : proposals) {
      const bool changes = proposal.change.removed != 0 || proposal.change.drops_result;
      if (changes && proposal.saving >= *pass_.min_saving && adopt(head, proposal)) return;
    }
  }

  // A class outside the app may have any method that a compiler would accept, now or in future.
  dex::StringId free_name(MethodId head, ProtoId proto, int64_t spare_bytes) {
    dex::MethodRef name = symbols_.method(head);
    if (std::exchange(name.proto, proto) == proto) return name.name;
    const std::span<const MethodId> members = closed_.families.members(head);
    const std::string text(symbols_.text(name.name));
    const bool is_virtual = linking::is_virtual(hierarchy_.declared(head)->flags);
    const bool may_override = is_virtual && std::ranges::any_of(members, [&](MethodId member) {
                                return closed_.families.meets_library(member);
                              });
    if (!may_override && !values::is_name_in_object(text) && !taken_.is_taken(name, is_virtual)) {
      return name.name;
    }
    if (!setting_.renumber_lines || is_constructor(head) ||
        spare_bytes < kStringOverhead + int64_t(text.size()) ||
        std::ranges::any_of(members, [&](MethodId member) {
          return closed_.tables.world->pins.has(member, kNotInlined);
        })) {
      return {};
    }
    for (int number = 1; number <= kMaxRenamings; ++number) {
      name.name = symbols_.intern_string(fmt::format("{}${}", text, number));
      if (!taken_.is_taken(name, is_virtual)) return name.name;
    }
    return {};
  }

  bool adopt(MethodId head, const Proposal& proposal) {
    const dex::MethodRef old = symbols_.method(head);
    const ProtoId proto = symbols_.intern_proto(proposal.result, proposal.parameters);
    proto_users_.resize(symbols_.proto_count());
    const dex::StringId name = free_name(head, proto, proposal.saving - *pass_.min_saving);
    if (!name) return false;
    for (const MethodId reference : families_[head].references) {
      const dex::MethodRef renamed{symbols_.method(reference).owner, name, proto};
      taken_.take(renamed);
      changes_[reference] = proposal.change;
      changes_[reference].id = symbols_.intern_method(renamed);
      --proto_users_[old.proto];
      ++proto_users_[proto];
    }
    const auto members = int64_t(closed_.families.members(head).size());
    const int receivers = proposal.change.drops_receiver ? 1 : 0;
    pass_.parameters.total += members * (std::popcount(proposal.change.removed) - receivers);
    pass_.results.total += proposal.change.drops_result ? members : 0;
    pass_.made_static.total += receivers;
    pass_.renamed.total += name != old.name ? members : 0;
    return true;
  }

  const values::ClosedProgram& closed_;
  const linking::Hierarchy& hierarchy_;
  const Usage& usage_;
  const KnownValues& known_;
  const Setting& setting_;
  dex::Symbols& symbols_;
  SignaturesPass& pass_;
  TakenNames taken_;
  IdVector<MethodId, Family> families_;  // By head.
  Changes changes_;
  std::vector<bool> is_listed_;
  IdVector<ProtoId, uint32_t> proto_users_;
};

}  // namespace

Changes plan_signatures(const values::ClosedProgram& closed, const Usage& usage,
                        const KnownValues& known, const Setting& setting, dex::Symbols& symbols,
                        SignaturesPass& pass) {
  return Planner(closed, usage, known, setting, symbols, pass).run();
}

}  // namespace dexmill::passes::signatures
