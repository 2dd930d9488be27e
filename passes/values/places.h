// Numbers every place that a value can be passed through: fields, parameters and results.
#pragma once

#include <vector>

#include "passes/values/exposure.h"
#include "passes/values/values_pass.h"

namespace dexmill::passes::values {

// A method has a place for its result, followed by one for each parameter. A family of several has
// such a row too, for the calls that may reach any of its members.
using Place = uint32_t;
inline constexpr Place kNoPlace = UINT32_MAX;

struct PlaceState {
  ValueFacts value;
  char type = 0;           // The first letter of its descriptor, with `L` for arrays too.
  bool has_value = false;  // Until then, nothing has been seen to get there.
  bool is_settled = false;
};

class Places {
 public:
  Places(const ProgramFacts::Tables& tables, const Families& families, const Exposure& exposure,
         const ValuesPass& options);

  static Place of(dex::FieldId definition) { return definition.index; }
  Place row_of(dex::MethodId definition) const { return rows_[definition]; }
  Place row_of_family(dex::MethodId definition) const {
    return family_rows_[families_.head(definition)];
  }
  // The row for a plain call from a method of `caller`, if it has one.
  Place row_of_call(dex::Opcode invoke, dex::MethodId reference, const dex::Class& caller) const;
  uint32_t row_length(dex::MethodId definition) const;
  uint32_t abandoned_count() const { return abandoned_; }

  std::vector<PlaceState> states;

 private:
  void add_family(dex::MethodId head, const ValuesPass& options);
  Place add_row(dex::MethodId definition);
  PlaceState state_for(dex::TypeId type, dex::TypeId owner) const;
  void give_up(Place first, uint32_t count);

  const ProgramFacts::Tables& tables_;
  const linking::Hierarchy& hierarchy_;
  const Families& families_;
  const Exposure& exposure_;
  IdVector<dex::MethodId, Place> rows_;
  IdVector<dex::MethodId, Place> family_rows_;
  uint32_t abandoned_ = 0;
};

}  // namespace dexmill::passes::values
