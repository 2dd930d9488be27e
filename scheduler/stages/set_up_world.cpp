#include "passes/world/entry_points.h"
#include "passes/world/keep_rules.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {
namespace {

Result<rules::Rules> read_rules(const api::JobOptions& options) {
  const auto read_included = [&](const std::string& name) -> Result<std::string> {
    const auto given = options.config_files.find(name);
    if (given == options.config_files.end()) {
      return Error::bad_input(
          "it includes \"{}\", which the job was not given. Add it to config_files by that name.",
          name);
    }
    const MappedFile file = TRY(MappedFile::open(given->second.path).within(name));
    return std::string(as_text(file.bytes()));
  };
  rules::Rules rules;
  for (const api::InputFile& keep : options.keep) {
    const MappedFile file = TRY(MappedFile::open(keep.path).within(keep.name));
    TRY(rules::parse_rules(keep.name, as_text(file.bytes()), read_included, rules));
  }
  if (const std::optional<api::InputFile>& seeds = options.seeds) {
    const MappedFile file = TRY(MappedFile::open(seeds->path).within(seeds->name));
    TRY(rules::parse_seeds(seeds->name, as_text(file.bytes()), rules));
  }
  return rules;
}

void take_directives(rules::Rules& rules, JobState& job) {
  passes::World& world = job.world;
  world.closed = job.spec.options.closed_world;
  world.may_remove = world.closed && rules.dont_shrink.empty();
  world.may_optimize = rules.dont_optimize.empty();
  world.may_widen_access = world.closed && !rules.allow_access_modification.empty();
  world.keeps_attribute = [closed = world.closed, attributes = rules.attributes](auto attribute) {
    return !closed || rules::keeps_attribute(attributes, attribute);
  };

  std::vector<std::string>& warnings = job.report.warnings;
  warnings.insert(warnings.end(), rules.warnings.begin(), rules.warnings.end());
  if (!rules.dont_shrink.empty()) {
    warnings.push_back(rules.dont_shrink +
                       ": -dontshrink is given, so no class or member is removed");
  }
  if (!rules.dont_optimize.empty()) {
    warnings.push_back(rules.dont_optimize +
                       ": -dontoptimize is given, so nothing is optimized across methods. Gradle's "
                       "proguard-android.txt has it; proguard-android-optimize.txt does not.");
  }
}

Status keep_referenced_by(const api::InputFile& user, JobState& job, passes::Pinner& pinner) {
  std::vector<std::string> ignored;  // They are about what would be done to that package.
  const MappedFile file = TRY(MappedFile::open(user.path));
  const package::Package package =
      TRY(package::Package::open(file.bytes(), job.parallel_for, ignored));
  const dex::Program program = TRY(dex::read_program(package.code(), job.parallel_for, ignored));
  pinner.begin(user.name);
  passes::pin_referenced_by(program, job.program, pinner);
  return passes::pin_named_by_resources(package, user.name + ": ", job.program, job.parallel_for,
                                        pinner, job.report.warnings);
}

// A misspelt name, or rules for another app, would otherwise give an empty one.
Status check_some_class_is_kept(const JobState& job) {
  for (const dex::DexFile& file : job.program.files) {
    for (const dex::Class& owner : file.classes) {
      if (job.world.pins.has(owner.type, passes::kKept)) return {};
    }
  }
  return Error::bad_input(
      "{}: no rule keeps any of its classes, so --closed-world would remove them all. Add a -keep "
      "rule for the class that starts it, and check the spelling of the rules' names.",
      job.spec.input.name);
}

}  // namespace

Status set_up_world(JobState& job) {
  rules::Rules rules = TRY(read_rules(job.spec.options));
  take_directives(rules, job);
  const auto pinner = std::make_shared<passes::Pinner>(job.program.symbols, job.world.pins);
  job.world.reason_kept = [pinner](std::string_view name) { return pinner->reason_kept(name); };
  if (!rules.keep.empty()) {
    const passes::NamedTypes types(job.program, job.setup.library, job.input_mapping.get(),
                                   job.parallel_for);
    passes::pin_by_rules(rules.keep, types, job.parallel_for, *pinner);
  }
  for (const api::InputFile& user : job.spec.options.keep_referenced_by) {
    TRY(keep_referenced_by(user, job, *pinner).within(user.name));
  }
  if (!job.world.closed) return {};
  TRY(passes::pin_named_by_resources(job.package, "", job.program, job.parallel_for, *pinner,
                                     job.report.warnings)
          .within(job.spec.input.name));
  return job.world.may_remove ? check_some_class_is_kept(job) : Status();
}

}  // namespace dexmill::scheduler
