#include "scheduler/selection.h"

#include <atomic>

#include "scheduler/method_pattern.h"

namespace dexmill::scheduler {

Status select_methods(const JobSpec& job, const dex::Symbols& symbols, JobGraph& graph,
                      WorkList& work, api::Report& report) {
  const Probe& probe = job.probe;
  for (size_t number = 0; number < work.methods.size(); ++number) {
    work.methods[number].selected = probe.first_method <= number && number < probe.end_method;
  }
  const std::vector<std::string>& texts = job.options.exclude;
  if (texts.empty() && probe.explain.empty()) return {};

  const std::vector<MethodPattern> patterns(texts.begin(), texts.end());
  const MethodPattern explained(probe.explain.empty() ? "*" : probe.explain);
  std::vector<std::atomic<bool>> matched(patterns.size());
  std::atomic<int64_t> excluded = 0;
  std::atomic<int64_t> wanted = 0;
  std::atomic<bool> has_work = false;
  graph.for_each(work.shards.size(), [&](size_t shard, unsigned) {
    for (const uint32_t number : work.shards[shard].methods.indices()) {
      MethodTask& task = work.methods[number];
      const Names names = names_of(symbols, task.method->id);
      bool is_excluded = false;
      for (size_t index = 0; index < patterns.size(); ++index) {
        if (patterns[index].matches(names)) matched[index] = is_excluded = true;
      }
      const bool is_wanted = explained.matches(names);
      excluded += is_excluded;
      wanted += is_wanted;
      task.selected &= !is_excluded;
      if (is_wanted && task.selected) has_work = true;
    }
  });

  for (size_t index = 0; index < texts.size(); ++index) {
    if (!matched[index]) report.warnings.push_back("--exclude " + describe_no_match(texts[index]));
  }
  if (!texts.empty()) report.passes["exclude"]["methods"] = excluded;
  if (probe.explain.empty()) return {};
  if (wanted == 0) return Error::bad_input("{}", describe_no_match(probe.explain));
  if (!has_work) {
    return Error::bad_input("every method that \"{}\" matches is excluded", probe.explain);
  }
  return {};
}

}  // namespace dexmill::scheduler
