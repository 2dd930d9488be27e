// While a class is being initialized, other threads wait. So a static field's earlier values can be
// seen only by code that the initialization itself runs: the initializers of its supertypes, which
// come before its static values are set, and its own up to the write.
#include <algorithm>

#include "formats/dex/encoded_value.h"
#include "passes/values/first_values.h"

namespace dexmill::passes::values {
namespace {

using dex::MethodId;
using dex::Opcode;
using dex::TypeId;
using ir::Op;
using linking::Origin;

constexpr ValueFacts kZero{ValueFacts::Is::kNumber, 0};
// For each class, besides its own initializer.
constexpr int64_t kMaxExploredUnits = 2048;

class StaticOrder {
 public:
  explicit StaticOrder(const ProgramFacts::Tables& tables)
      : members_(tables.members),
        hierarchy_(tables.hierarchy),
        symbols_(hierarchy_.symbols()),
        initializers_(symbols_.type_count()),
        explored_for_(symbols_.method_count()),
        triggered_for_(symbols_.type_count()),
        is_read_(symbols_.field_count()),
        is_set_first_(symbols_.field_count()) {
    const dex::StringId name = symbols_.find_string("<clinit>");
    for (const TypeId type : hierarchy_.app_classes()) {
      for (const dex::Method& method : hierarchy_.node(type).definition->methods) {
        if (symbols_.method(method.id).name == name) initializers_[type] = method.id;
      }
    }
  }

  void add_class(const dex::Class& owner, const Places& places, Flows& flows) {
    const auto matters = [&](const dex::Field& field) {
      return (field.flags & dex::kAccStatic) != 0 &&
             !places.states[Places::of(field.id)].is_settled;
    };
    if (std::ranges::none_of(owner.fields, matters)) return;
    owner_ = owner.type;
    budget_ = kMaxExploredUnits;
    explore_supertypes();
    for (const dex::Field& field : owner.fields) {
      if (matters(field) && (is_lost() || is_read_[field.id.index])) {
        flows.fixed.push_back({Places::of(field.id), kZero});
      }
    }
    if (initializers_[owner_]) read_initializer(*hierarchy_.declared(initializers_[owner_]));
    for (const dex::Field& field : owner.fields) {
      if (matters(field) && !is_set_first_[field.id.index]) {
        flows.fixed.push_back({Places::of(field.id), first_value(field)});
      }
    }
  }

 private:
  bool is_lost() const { return budget_ < 0; }
  void lose_track() { budget_ = -1; }

  void explore_supertypes() {
    pending_.clear();
    if (initializers_[owner_]) explored_for_[initializers_[owner_]] = owner_;
    trigger(owner_);
    explore();
  }

  void read_initializer(const dex::Method& initializer) {
    if (initializer.code == nullptr) return;
    const dex::Code& code = *initializer.code;
    Opening opening(code);
    TypeId allocated;
    linking::any_instruction(code, [&](Opcode opcode, uint32_t pc) {
      if (is_lost()) return true;
      const dex::Instruction instruction = decode(code, pc);
      const bool is_unavoidable = opening.is_unavoidable(instruction, pc);
      visit(initializer, opcode, instruction.ref, allocated);
      explore();
      if (ir::op_info(opcode).op != Op::kStaticPut || !is_unavoidable) return false;
      const linking::FieldTarget& field = members_.target(dex::FieldId(instruction.ref));
      if (field.declaring_class == owner_ && (field.flags & dex::kAccStatic) != 0 &&
          !is_read_[field.definition.index]) {
        is_set_first_[field.definition.index] = true;
      }
      return false;
    });
  }

  void explore() {
    while (!pending_.empty() && !is_lost()) {
      const dex::Method& method = *hierarchy_.declared(pending_.back());
      pending_.pop_back();
      if (method.code == nullptr) return lose_track();
      budget_ -= int64_t(method.code->units.size());
      if (is_lost()) return;
      TypeId allocated;
      for_each_reference(*method.code,
                         [&](Opcode opcode, uint32_t id) { visit(method, opcode, id, allocated); });
    }
  }

  void add(MethodId method) {
    if (method && std::exchange(explored_for_[method], owner_) != owner_)
      pending_.push_back(method);
  }

  // The initializer of a class outside the app cannot name the app's classes.
  void trigger(TypeId type) {
    const linking::TypeNode& node = hierarchy_.node(type);
    if (node.definition == nullptr || std::exchange(triggered_for_[type], owner_) == owner_) return;
    if (node.origin != Origin::kApp) return lose_track();
    add(initializers_[type]);
    for (const TypeId supertype : hierarchy_.supertypes(node)) {
      const linking::TypeNode& above = hierarchy_.node({.module = node.module}, supertype);
      if (above.origin == Origin::kApp) {
        add(initializers_[supertype]);
      } else if (hierarchy_.node(supertype).definition != nullptr) {
        lose_track();
      }
    }
  }

  // `allocated` is the class of the method's last `new-instance` so far.
  void visit(const dex::Method& method, Opcode opcode, uint32_t id, TypeId& allocated) {
    switch (ir::op_info(opcode).op) {
      case Op::kNewInstance: return trigger(allocated = TypeId(id));
      case Op::kStaticGet:
      case Op::kStaticPut: {
        const linking::FieldTarget& field = members_.target(dex::FieldId(id));
        if (field.origin != Origin::kApp) return trigger(symbols_.field(dex::FieldId(id)).owner);
        if (field.declaring_class == owner_ && opcode < Opcode::kSput) {
          is_read_[field.definition.index] = true;
        }
        return trigger(field.declaring_class);
      }
      case Op::kInvoke:
        if (!linking::is_plain_call(opcode)) return lose_track();
        return visit_call(method, linking::without_range(opcode), MethodId(id), allocated);
      default: return;
    }
  }

  void visit_call(const dex::Method& method, Opcode invoke, MethodId id, TypeId allocated) {
    const linking::TypeNode& caller = hierarchy_.node(symbols_.method(method.id).owner);
    const linking::Viewpoint from = hierarchy_.viewpoint(caller.file, *caller.definition, method);
    const MethodId target = members_.callee(from, invoke, id).only_target;
    if (!target) {
      if (!cannot_call_back(id, allocated, caller.superclass)) lose_track();
    } else if (members_.target(target).origin == Origin::kApp) {
      if (invoke == Opcode::kInvokeStatic) trigger(members_.target(target).declaring_class);
      add(target);
    } else if (members_.behaviour(target).may(linking::kAnything)) {
      lose_track();
    }
  }

  // What initializers commonly call besides the core table's methods.
  bool cannot_call_back(MethodId id, TypeId allocated, TypeId superclass) const {
    const dex::MethodRef& callee = symbols_.method(id);
    const std::string_view owner = symbols_.descriptor(callee.owner);
    const std::string_view name = symbols_.text(callee.name);
    if (name == "clone") return owner.starts_with('[');
    if (name == "desiredAssertionStatus") return owner == "Ljava/lang/Class;";
    const std::string_view package = owner.substr(0, owner.rfind('/'));
    const bool holds_data = package == "Ljava/util/concurrent/atomic" ||
                            (owner.starts_with("Ljava/util/") &&
                             (owner.ends_with("Map;") || owner.ends_with("Set;") ||
                              owner.ends_with("List;") || owner.ends_with("Deque;")));
    return name == "<init>" && holds_data && callee.owner == allocated && allocated != superclass &&
           shorty_of(symbols_, id).find('L') == std::string_view::npos;
  }

  const linking::Members& members_;
  const linking::Hierarchy& hierarchy_;
  const dex::Symbols& symbols_;
  IdVector<TypeId, MethodId> initializers_;
  IdVector<MethodId, TypeId> explored_for_;
  IdVector<TypeId, TypeId> triggered_for_;
  std::vector<bool> is_read_;  // By what its own class's initialization has run so far.
  std::vector<bool> is_set_first_;
  TypeId owner_;
  int64_t budget_ = 0;
  std::vector<MethodId> pending_;
};

}  // namespace

ValueFacts first_value(const dex::Field& field) {
  const dex::Encoded& encoded = field.initial_value;
  if (encoded.bytes.empty()) return kZero;
  const int last = encoded.bytes[0] >> dex::kValueArgumentShift;
  uint64_t bits = 0;
  for (size_t at = std::min<size_t>(encoded.bytes.size(), 9); at-- > 1;) {
    bits = bits << 8 | encoded.bytes[at];
  }
  const auto from_top = int64_t(bits << (56 - 8 * last));
  const auto number = [](int64_t value) { return ValueFacts{ValueFacts::Is::kNumber, value}; };
  switch (dex::value_type(encoded.bytes[0])) {
    using enum dex::ValueType;
    case kByte:
    case kShort:
    case kInt:
    case kLong: return number(from_top >> (56 - 8 * last));
    case kChar: return number(int64_t(bits));
    case kFloat: return number(from_top >> 32);
    case kDouble: return number(from_top);
    case kBoolean: return number(last);
    case kNull: return kZero;
    case kString:
      return {ValueFacts::Is::kString, (*encoded.file)[size_t(dex::RefKind::kString)][bits]};
    default: return {};
  }
}

void add_static_first_values(const ProgramFacts::Tables& tables, const Places& places,
                             Flows& flows) {
  StaticOrder order(tables);
  for (const TypeId type : tables.hierarchy.app_classes()) {
    order.add_class(*tables.hierarchy.node(type).definition, places, flows);
  }
}

}  // namespace dexmill::passes::values
