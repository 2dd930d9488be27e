// How a pass declares its options and metrics, once. Validation, `dexmill passes` and the report
// all derive from these members.
#pragma once

#include <utility>
#include <vector>

#include "passes/pipeline.h"

namespace dexmill::passes {

class Counter;

// A pass over the whole program derives from this directly, and has a `kName`.
class Pass {
 public:
  Pass() = default;
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  virtual ~Pass() = default;

  // Called once the options are set. Fails if their values are not usable.
  virtual Status prepare() { return {}; }

  // The members declared as Option and Counter, in order.
  std::vector<std::pair<OptionInfo, OptionValue*>> options;
  std::vector<std::pair<MetricInfo, Counter*>> counters;
};

template <class T>
class Option {
 public:
  Option(Pass* pass, const char* name, T default_value, const char* help)
      : value_(std::move(default_value)) {
    pass->options.push_back({{name, value_, help}, &value_});
  }
  const T& operator*() const { return std::get<T>(value_); }

 private:
  OptionValue value_;
};

class Counter {
 public:
  Counter(Pass* pass, const char* name, const char* help) {
    pass->counters.push_back({{name, help}, this});
  }
  uint16_t index = 0;  // In a pass over methods: into Pipeline::counter_names.
  int64_t total = 0;   // In a pass over the program, which adds to it on one thread.
};

}  // namespace dexmill::passes
