// Who calls whom, as the code stands before a round. Methods are numbered by their place in a list
// in which those of one class are adjacent.
#pragma once

#include <span>
#include <vector>

#include "passes/facts/tables.h"
#include "support/parallel.h"

namespace dexmill::passes {

inline constexpr uint32_t kNoMethod = UINT32_MAX;

struct PlannedMethod {
  const dex::Method* method = nullptr;  // Its code is replaced during the round.
  const dex::Class* owner = nullptr;
  uint32_t file = 0;
  const dex::Code* input = method->code;
};

// Calls that certainly leave the app are not listed.
struct CallSite {
  uint32_t pc = 0;
  uint32_t callee = kNoMethod;  // If there is only one.
  dex::MethodId reference;
  dex::Opcode invoke{};
};

// A site that a profile asks to have inlined. If it has several targets, `callee` is the one to
// test for, and no subclass of its class overrides it.
struct HotSite {
  uint32_t caller = 0;
  uint32_t pc = 0;
  uint32_t callee = 0;
  bool needs_exact_guard = false;  // A subclass of the callee's may override it.
};

class CallGraph {
 public:
  CallGraph(const ProgramFacts& facts, std::vector<PlannedMethod> methods,
            const ParallelFor& parallel_for);

  const ProgramFacts& facts() const { return facts_; }
  const linking::Hierarchy& hierarchy() const { return facts_.tables().hierarchy; }
  uint32_t size() const { return methods_.size(); }
  const PlannedMethod& operator[](uint32_t number) const { return methods_[number]; }
  std::span<const CallSite> sites(uint32_t number) const { return sites_[number]; }
  uint32_t number_of(dex::MethodId definition) const { return number_of_[definition]; }

  linking::Viewpoint viewpoint(uint32_t number) const {
    const PlannedMethod& from = methods_[number];
    return hierarchy().viewpoint(from.file, *from.owner, *from.method);
  }
  // Equal for methods of one name and signature.
  uint64_t selector_of(dex::MethodId method) const {
    const dex::MethodRef& name = hierarchy().symbols().method(method);
    return uint64_t{name.name.index} << 32 | name.proto.index;
  }

 private:
  void find_sites(uint32_t first, uint32_t end, std::vector<CallSite>& found);

  const ProgramFacts& facts_;
  std::vector<PlannedMethod> methods_;
  std::vector<std::span<const CallSite>> sites_;
  std::vector<std::vector<CallSite>> storage_;
  IdVector<dex::MethodId, uint32_t> number_of_;
};

}  // namespace dexmill::passes
