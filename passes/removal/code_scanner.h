// Follows the references in live code and in static values.
#pragma once

#include <vector>

#include "formats/dex/encoded_value.h"
#include "passes/removal/dispatcher.h"
#include "passes/removal/reflection.h"

namespace dexmill::passes::removal {

class CodeScanner {
 public:
  CodeScanner(Marks& marks, Dispatcher& dispatcher, Reflection& reflection);

  void scan(const dex::Method& method);
  void scan(const dex::Field& field);

 private:
  void use_type(dex::Opcode opcode, dex::TypeId type, Item from);
  void access(dex::Opcode opcode, dex::FieldId reference, Item from);
  template <class Visit>
  void resolve(dex::FieldId reference, bool is_static, Cause cause, Visit visit);
  void use_handle(dex::MethodHandleId id, Item from);
  void use_call_site(dex::CallSiteId id, Item from);
  void use_values(dex::Encoding encoding, const dex::Encoded& values, Item from);

  Marks& marks_;
  Dispatcher& dispatcher_;
  Reflection& reflection_;
  const ClassGraph& graph_;
  const dex::Symbols& symbols_;
  dex::TypeId object_array_;
  IdVector<dex::FieldId, uint8_t> accesses_seen_;
  Mentions mentions_;
};

}  // namespace dexmill::passes::removal
