// What a pass over one method is, and what it works with. Each thread has its own instance of each
// pass, so a pass's members are its scratch memory.
#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ir/cfg.h"
#include "ir/devices.h"
#include "ir/lower/lower_options.h"
#include "ir/print.h"
#include "ir/types.h"
#include "passes/declarations.h"
#include "passes/facts/fact_reader.h"
#include "passes/known_names.h"
#include "passes/pipeline.h"

namespace dexmill::passes {

class PassContext;
struct Inlining;

class MethodPass : public Pass {
 public:
  virtual void run(ir::Method& method, PassContext& cx) = 0;
};

// One method's surroundings. One for each thread.
class PassContext {
 public:
  PassContext(const dex::Symbols& symbols, ir::Method& method, ir::Devices target,
              size_t counter_count)
      : names(symbols),
        core(symbols),
        devices(target),
        cfg(method),
        types(method, cfg, core),
        counts(counter_count),
        method_(method) {}

  const ir::Method& method() const { return method_; }
  void count(const Counter& counter, int32_t amount = 1) { counts[counter.index] += amount; }

  // Says why a rewrite was not made. Formatted only for `dexmill explain`.
  template <class... Args>
  void missed(ir::InstId id, fmt::format_string<Args...> format, Args&&... args) {
    if (explanation == nullptr) return;
    *explanation += fmt::format("// not done at `{}`: {}\n", ir::print(method_, id),
                                fmt::format(format, std::forward<Args>(args)...));
  }

  const KnownNames names;
  const ir::CoreTypes core;
  const ir::Devices devices;
  ir::Cfg cfg;
  ir::Types types;  // Call `infer` before changing anything.
  FactReader* facts = nullptr;
  Inlining* inlining = nullptr;  // Null where no call may be inlined.
  ir::LowerOptions lowering;
  uint32_t input_registers = 0;  // A hint of how scarce registers are.
  std::vector<int32_t> counts;
  std::string* explanation = nullptr;

 private:
  const ir::Method& method_;
};

}  // namespace dexmill::passes
