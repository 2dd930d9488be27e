// The field or method that each reference leads to, found as the runtime finds it.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "passes/facts/effects.h"
#include "passes/facts/fact_reader.h"
#include "passes/facts/hierarchy.h"
#include "passes/world/world.h"

namespace dexmill::passes::linking {

struct FieldTarget {
  Origin origin = Origin::kUnknown;  // Of the declaration.
  bool is_constant = false;          // A core field that never changes.
  bool is_finalish = false;          // By `finalish_field_names`.
  bool is_set_once = false;          // By `analyze_constructors`.
  uint32_t flags = 0;
  dex::TypeId declaring_class;
  dex::FieldId definition;  // For kApp.
};

struct MethodTarget {
  Origin origin = Origin::kUnknown;
  bool is_declared_pure = false;  // By `pure_methods`.
  Behaviour behaviour;            // Valid where `definition` is the reference itself.
  uint32_t flags = 0;
  dex::TypeId declaring_class;
  dex::MethodId definition;
};

// What one kind of call of one reference reaches.
struct Callee {
  dex::TypeId declaring_class;  // "None" if that is unknown or the call is illegal.
  dex::MethodId only_target;    // "None" if there may be others.
  bool links = false;
  bool is_declared_pure = false;
  // The verifier does not prove that the receiver has `only_target`, and the call throws if not.
  bool checks_receiver = false;
};

class Members {
 public:
  Members(const Hierarchy& hierarchy, const dex::Program& program, const LinkInput& input);

  const FieldTarget& target(dex::FieldId id) const { return fields_[id]; }
  const MethodTarget& target(dex::MethodId id) const { return methods_[id]; }
  const Behaviour& behaviour(dex::MethodId definition) const {
    return methods_[definition].behaviour;
  }

  FieldFacts field_facts(const Viewpoint& from, dex::FieldId id) const;
  // As `writable`, for a value that is null or known to be of the field's type.
  bool may_write(const Viewpoint& from, dex::FieldId id) const;
  Callee callee(const Viewpoint& from, dex::Opcode invoke, dex::MethodId id) const;
  bool is_never_instantiated(const Viewpoint& from, dex::TypeId type) const;

  // For the later phases of linking.
  void set_behaviour(dex::MethodId definition, Behaviour found) {
    methods_[definition].behaviour = found;
  }
  void mark_set_once(dex::FieldId definition, std::optional<int64_t> constant);

 private:
  friend class MemberResolver;

  bool fits_kind(const Viewpoint& from, dex::Opcode invoke, dex::TypeId named,
                 const MethodTarget& target) const;
  dex::MethodId only_live_target(const Viewpoint& from, dex::MethodId id) const;

  const Hierarchy& hierarchy_;
  const Liveness* liveness_;  // Null unless the world is closed and may be optimized.
  IdVector<dex::FieldId, FieldTarget> fields_;
  IdVector<dex::MethodId, MethodTarget> methods_;
  std::unordered_map<uint32_t, int64_t> constants_;  // By definition.
};

}  // namespace dexmill::passes::linking
