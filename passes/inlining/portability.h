// Whether an instruction that is legal in one class would be legal in another, and link there on
// every supported device. Inlining and outlining both ask here.
#pragma once

#include <span>
#include <vector>

#include "formats/dex/references.h"
#include "formats/library/api_levels.h"
#include "passes/facts/tables.h"

namespace dexmill::passes {

// One for each thread. Every answer is the reason against, or null.
class Portability {
 public:
  Portability(const ProgramFacts& facts, const library::ApiLevels& api, uint32_t min_sdk);

  // The class that code is to move into. What `own_code` names is nothing new to that class, so it
  // may be moved in even if a device could lack it. The list must last until the next call.
  void set_host(const linking::Viewpoint& host, std::span<const dex::Code* const> own_code = {});

  const char* of_type(dex::TypeId type) const;
  // `from` is the class that it is in now; `id` is its operand, of the opcode's RefKind.
  const char* of_reference(dex::TypeId from, dex::Opcode opcode, uint32_t id) const;
  const char* of_code(dex::TypeId from, const dex::Code& code) const;
  // Whether the code names something of the app that its own class may not use.
  bool has_illegal_access(const linking::Viewpoint& from, const dex::Code& code) const;

 private:
  bool host_names(dex::RefKind kind, uint32_t id) const;
  void read_own_code() const;
  const char* of_app_member(dex::TypeId named, dex::TypeId declaring, uint32_t flags) const;
  const char* of_field(dex::TypeId from, dex::FieldId id, bool stores) const;
  const char* of_method(dex::TypeId from, dex::Opcode opcode, dex::MethodId id) const;
  const char* of_framework_member(dex::TypeId from, dex::TypeId named,
                                  std::string_view member) const;

  const linking::Hierarchy& hierarchy_;
  const linking::Members& members_;
  const dex::Symbols& symbols_;
  const library::ApiLevels& api_;
  const uint32_t min_sdk_;
  linking::Viewpoint host_;
  uint32_t host_number_ = 1;
  // The host's code is read only once a question needs it.
  mutable std::span<const dex::Code* const> unread_code_;
  mutable std::array<std::vector<uint32_t>, dex::kRefKinds> named_;  // By the last host that did.
};

// ART leaves the top frames out of a stack trace for as long as they are in such a class, so code
// that entered or left one would lose or gain frames. A library's class is judged by its name.
bool is_throwable(const linking::Hierarchy& hierarchy, dex::TypeId type);

// Calls `visit(opcode, id)` for each instruction that names something other than a proto.
template <class Visit>
void for_each_reference(const dex::Code& code, Visit visit) {
  dex::for_each_operand_index(code.units, [&](dex::RefKind kind, uint32_t index, uint32_t unit) {
    if (kind == dex::RefKind::kProto) return;
    visit(dex::Opcode(uint8_t(code.units[unit - 1])), code.resolve(kind, index));
  });
}

}  // namespace dexmill::passes
