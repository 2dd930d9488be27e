#include "scheduler/job_state.h"

#include "passes/declarations.h"

namespace dexmill::scheduler {

void JobState::add_counts(std::string_view name, const passes::Pass& pass) {
  for (const auto& [metric, counter] : pass.counters) {
    report.passes[std::string(name)][metric.name] += counter->total;
  }
}

passes::ProgramFacts JobState::link(std::span<const passes::ClassSummary> summaries) const {
  return passes::ProgramFacts::link(program, {.min_sdk = report.min_sdk,
                                              .options = setup.facts,
                                              .library = &setup.library,
                                              .summaries = summaries,
                                              .unverifiable = unverifiable,
                                              .parallel_for = parallel_for,
                                              .world = &world});
}

passes::ProgramFacts JobState::link_declarations() const {
  size_t classes = 0;
  for (const dex::DexFile& file : program.files) classes += file.classes.size();
  return link(std::vector<passes::ClassSummary>(classes));
}

void JobState::remake_work_list() {
  graph.step("list work");
  work = make_work_list(program);
  for (MethodTask& task : work.methods) {
    task.selected = !world.pins.has(task.method->id, passes::kCodeKept);
  }
}

}  // namespace dexmill::scheduler
