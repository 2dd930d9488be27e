// The methods that have code, in batches for parallel work.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "passes/inlining/call_graph.h"
#include "passes/inlining/portability.h"

namespace dexmill::passes::values {

// Batches depend on the program alone, so results merged in their order do not depend on threads.
class ProgramCode {
 public:
  explicit ProgramCode(const dex::Program& program) {
    for (uint32_t file = 0; file < program.files.size(); ++file) {
      for (const dex::Class& owner : program.files[file].classes) {
        for (const dex::Method& method : owner.methods) {
          if (method.code != nullptr) methods_.push_back({&method, &owner, file});
        }
      }
    }
  }

  std::span<const PlannedMethod> methods() const { return methods_; }

  // Gives what `work(methods, result)` made of each batch.
  template <class Result, class Work>
  std::vector<Result> in_batches(const ParallelFor& parallel_for, Work work) const {
    std::vector<Result> results((methods_.size() + kBatch - 1) / kBatch);
    parallel_for(results.size(), [&](size_t batch) {
      const auto rest = std::span(methods_).subspan(batch * kBatch);
      work(rest.first(std::min(kBatch, rest.size())), results[batch]);
    });
    return results;
  }

 private:
  static constexpr size_t kBatch = 2048;
  std::vector<PlannedMethod> methods_;
};

}  // namespace dexmill::passes::values
