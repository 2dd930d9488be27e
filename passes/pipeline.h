// Which passes a job runs, in which order and with which options.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "support/result.h"

namespace dexmill::passes {

using OptionValue = std::variant<bool, int64_t, std::string>;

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

// Every job has one of these, which all its threads share.
class Pipeline {
 public:
  // Fails on an unknown pass, an unknown option or a value of the wrong type.
  static Result<Pipeline> make(const std::vector<PassRequest>& passes);
  // In order, with `reg-alloc` last.
  const std::vector<PassRequest>& requests() const { return requests_; }

  // Equal for two pipelines exactly if they do the same. Part of every cache key.
  const std::string& fingerprint() const { return fingerprint_; }

  // Counters are numbered densely, in the order of these (pass, metric) names.
  const std::vector<std::pair<std::string, std::string>>& counter_names() const {
    return counter_names_;
  }

 private:
  std::vector<PassRequest> requests_;
  std::string fingerprint_;
  std::vector<std::pair<std::string, std::string>> counter_names_;
};

}  // namespace dexmill::passes
