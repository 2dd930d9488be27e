// The type that the runtime's verifier can be relied on to give each value.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/cfg.h"
#include "ir/method.h"

namespace dexmill::ir {

// The classes that instructions imply without naming them.
struct CoreTypes {
  static void intern(dex::Symbols& symbols);
  explicit CoreTypes(const dex::Symbols& symbols);

  dex::TypeId object, object_array, string, class_type, throwable, method_handle, method_type;
};

// What a value may be used as. A join keeps the uses common to both sides, so that the constant 0,
// which has nearly all of them, needs no rule of its own.
enum Use : uint16_t {
  kAsBoolean = 1,
  kAsByte = 2,
  kAsChar = 4,
  kAsShort = 8,
  kAsInt = 16,
  kAsFloat = 32,
  kAsLong = 64,
  kAsDouble = 128,
  kAsReference = 256,
};
// The one use that a descriptor starting with this letter demands, and all that it allows.
Use demanded_use(char letter);
uint16_t allowed_uses(char letter);

class Types {
 public:
  Types(const Method& method, Cfg& cfg, const CoreTypes& core)
      : method_(method), cfg_(cfg), core_(core) {}

  // Does nothing if the method has not changed.
  void infer();

  // Values made since `infer` have no use and no class.
  uint16_t uses(InstId value) const { return value.index < types_.size() ? types_[value].uses : 0; }
  bool usable_as(InstId value, Use use) const { return (uses(value) & use) != 0; }
  // The declared types of all the references that can flow into a value. Their join is never
  // computed: that would need classes that we may not have. None, for a reference, means null.
  std::span<const dex::TypeId> classes(InstId value) const;
  bool is_null(InstId value) const {
    return usable_as(value, kAsReference) && types_[value].count == 0;
  }

 private:
  struct Type {
    uint16_t uses = 0;
    uint32_t count = 0;
    dex::TypeId first;  // With several, its index is their place in `pool_`.
  };

  Type of_declared(dex::TypeId type) const;
  Type of_inst(InstId id);
  Type of_element(InstId id);
  Type of_exception(BlockId handler);
  Type with_gathered(uint16_t uses, InstId id);

  const Method& method_;
  Cfg& cfg_;
  const CoreTypes& core_;
  uint64_t version_ = 0;
  IdVector<InstId, Type> types_;
  std::vector<dex::TypeId> pool_;
  std::vector<dex::TypeId> gathered_;
};

}  // namespace dexmill::ir
