// Which passes a job runs, in which order and with which options.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/result.h"

namespace dexmill::passes {

using OptionValue = std::variant<bool, int64_t, std::string, double>;

// The declarations from which validation, `dexmill passes` and the report derive.
struct OptionInfo {
  std::string name;
  OptionValue default_value;
  std::string help;
};
struct MetricInfo {
  std::string name;
  std::string help;
};
struct PassInfo {
  std::string name;  // Such as `const-prop`; the report has `passes.NAME.METRIC`.
  std::string help;
  std::vector<OptionInfo> options;
  std::vector<MetricInfo> metrics;
};
std::vector<PassInfo> describe_passes();

// One pass to run. `name` is one of `describe_passes`.
struct PassRequest {
  std::string name;
  std::map<std::string, OptionValue> options;
};

// What `--preset shrink` runs.
std::vector<PassRequest> shrink_passes();
// What `--preset default` runs.
std::vector<PassRequest> default_passes();

class Pass;

// Every job has one of these, which all its threads share.
class Pipeline {
 public:
  // Fails on an unknown pass, an unknown option or a value of the wrong type.
  static Result<Pipeline> make(const std::vector<PassRequest>& passes);
  // The passes over methods, in order, with `reg-alloc` last.
  const std::vector<PassRequest>& requests() const { return requests_; }
  bool has(std::string_view name) const;
  // A pass over the program, with its options set. Null if it is not in the pipeline.
  std::unique_ptr<Pass> program_pass(std::string_view name) const;

  // Equal for two pipelines exactly if they do the same to a method. Part of every cache key.
  const std::string& fingerprint() const { return fingerprint_; }

  // Counters are numbered densely, in the order of these (pass, metric) names.
  const std::vector<std::pair<std::string, std::string>>& counter_names() const {
    return counter_names_;
  }

 private:
  std::vector<PassRequest> requests_;
  std::vector<PassRequest> program_requests_;
  std::string fingerprint_;
  std::vector<std::pair<std::string, std::string>> counter_names_;
};

}  // namespace dexmill::passes
