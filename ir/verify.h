// The type verifier. It checks, by the rules of ART's and Dalvik's:
// - that each operand has a type that its instruction accepts, and each opcode suits its field;
// - that an object is used only after its constructor, and a constructor calls another;
// - that locks are released in order, with the same locks held on all paths to a block.
//
// Whether one class extends another cannot always be known here. Such a demand is recorded as an
// assumption, and optimized code may make only those that the input made: then it verifies on
// every device on which the input does.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "ir/copies.h"
#include "ir/register_values.h"
#include "ir/type_oracle.h"
#include "ir/types.h"

namespace dexmill::ir {

struct Assumption {
  enum class Is : uint8_t {
    kAssignable,      // Class `from` to class `to`.
    kNarrowed,        // A value with the uses `from` as the use `to`, which Dalvik refuses.
    kSubtypeElement,  // In filled-new-array, which some devices get wrong.
  };
  Is what{};
  uint32_t from = 0;
  uint32_t to = 0;
  // NOLINTNEXTLINE(modernize-use-nullptr): the check mistakes the defaulted comparison.
  friend auto operator<=>(const Assumption&, const Assumption&) = default;
};

struct Verdict {
  enum class Is : uint8_t {
    kValid,
    kFragile,  // Perhaps valid, but by a rule that depends on registers or the order of blocks.
    kInvalid,
  };
  Is what = Is::kValid;
  const char* reason = "";
  InstId where;
};

class Verifier {
 public:
  Verifier(const Method& method, Cfg& cfg, Types& types, const CoreTypes& core)
      : method_(method), cfg_(cfg), types_(types), core_(core) {}

  // With `final_registers`, moves are those that will run, and a lock may not pass through one.
  Verdict verify(TypeOracle& oracle, bool final_registers);
  const std::vector<Assumption>& assumptions() const { return assumptions_; }
  // Whether `all_made` is no more than `allowed`, which is sorted.
  bool assumes_only(std::span<const Assumption> all_made, std::span<const Assumption> allowed,
                    TypeOracle& oracle) const;

 private:
  struct Fragile {
    const char* reason;
  };
  struct Lock {
    InstId object;
    uint32_t outer = 0;
    uint32_t depth = 0;
  };

  // verify_types.cpp
  void find_tests();
  bool may_rely_on_test(InstId value, dex::TypeId demanded);
  bool is_reached_untested(InstId value);
  void check_types(InstId id);
  void check_array_access(InstId id);
  void check_field_access(InstId id);
  void check_call(InstId id);
  void check_new_array(InstId id);
  void check_branch(InstId id);
  void check_return(InstId id);
  void demand(InstId value, Use use);
  void demand(InstId value, char letter);
  void demand(InstId value, dex::TypeId type);
  char demand_array(InstId value);
  bool is_stable_array_join(std::span<const dex::TypeId> classes, dex::TypeId target);
  [[noreturn]] void reject_class_of(InstId value, const char* reason);

  // verify_paths.cpp
  void check_construction();
  void run_construction(BlockId block);
  void check_uses_are_constructed(InstId id);
  void merge_construction(BlockId from, BlockId to);
  void find_copied_values();
  void check_locks();
  void merge_locks(BlockId to, uint32_t held);

  const Method& method_;
  Cfg& cfg_;
  Types& types_;
  const CoreTypes& core_;
  TypeOracle* oracle_ = nullptr;
  bool final_registers_ = false;
  bool calls_constructor_ = false;
  bool bare_receiver_ = false;
  InstId current_;
  std::vector<Assumption> assumptions_;
  Origins origins_;
  std::vector<InstId> tests_;  // The instance-of instructions.
  IdVector<InstId, uint8_t> visited_;
  std::vector<InstId> worklist_;
  IdVector<BlockId, uint8_t> reached_;
  std::vector<BlockId> blocks_left_;

  // Two bits for each object that starts unconstructed: may be so, and may be constructed.
  IdVector<InstId, uint32_t> object_number_;
  size_t state_words_ = 0;
  std::vector<uint64_t> block_states_;
  std::vector<uint64_t> state_;
  bool state_changed_ = false;

  std::vector<Lock> locks_;
  IdVector<InstId, uint8_t> is_copied_;
  IdVector<BlockId, uint32_t> held_at_;
};

}  // namespace dexmill::ir
