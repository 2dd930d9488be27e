#include "scheduler/job_setup.h"

#include <algorithm>

#include "passes/config/plan.h"
#include "support/suggest.h"

namespace dexmill::scheduler {
namespace {

Result<std::filesystem::path> path_of_named(const std::string& spelling,
                                            const api::JobOptions& options) {
  const auto given = options.config_files.find(spelling);
  if (given != options.config_files.end()) return given->second.path;
  return Error::bad_input("it names the file \"{}\", which the job was not given", spelling);
}

Result<passes::Plan> read_config(const api::InputFile& config, const api::JobOptions& options,
                                 const std::vector<passes::PassRequest>& preset) {
  const auto read_named = [&](const std::string& spelling) -> Result<std::string> {
    const std::filesystem::path path = TRY(path_of_named(spelling, options));
    const MappedFile file = TRY(MappedFile::open(path).within(spelling));
    return std::string(as_text(file.bytes()));
  };
  const MappedFile file = TRY(MappedFile::open(config.path));
  return passes::plan_from_config(as_text(file.bytes()), read_named, passes::describe_passes(),
                                  passes::shrink_passes(), preset);
}

Status skip_passes(const std::vector<std::string>& names, passes::Plan& plan) {
  std::vector<std::string> known;
  for (const passes::PassInfo& pass : passes::describe_passes()) known.push_back(pass.name);
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) == known.end()) {
      return Error::bad_input(
          "--skip-pass: there is no pass \"{}\".{} `dexmill passes` lists them.", name,
          did_you_mean(name, known));
    }
    std::erase_if(plan.passes, [&](const passes::PassRequest& pass) { return pass.name == name; });
  }
  return {};
}

Result<passes::Plan> make_plan(const api::JobOptions& options, std::vector<std::string>& warnings) {
  passes::Plan plan;
  plan.passes =
      options.preset == api::Preset::kDefault ? passes::default_passes() : passes::shrink_passes();
  if (const std::optional<api::InputFile>& config = options.config) {
    plan = TRY(read_config(*config, options, plan.passes).within(config->name));
    if (options.preset == api::Preset::kNone) {
      plan.warnings = {"it has no effect, since --preset none runs no pass"};
    }
    for (const std::string& warning : plan.warnings) {
      warnings.push_back(fmt::format("{}: {}", config->name, warning));
    }
  }
  TRY(skip_passes(options.skip_passes, plan));
  if (options.preset == api::Preset::kNone) plan.passes.clear();
  return plan;
}

}  // namespace

Result<JobSetup> set_up_job(const api::JobOptions& options, std::vector<std::string>& warnings) {
  passes::Plan plan = TRY(make_plan(options, warnings));
  Result<passes::Pipeline> pipeline = passes::Pipeline::make(plan.passes);
  if (!pipeline) return std::move(pipeline).error();
  JobSetup setup{.pipeline = *std::move(pipeline),
                 .facts = std::move(plan.facts),
                 .inliner = std::move(plan.inliner)};
  for (const passes::PassRequest& pass : plan.passes) {
    if (std::ranges::count(setup.pass_names, pass.name) == 0) setup.pass_names.push_back(pass.name);
  }
  for (const std::string& spelling : plan.profile_files) {
    if (options.preset == api::Preset::kNone) break;
    setup.config_profiles.push_back(
        {spelling, TRY(path_of_named(spelling, options).within(options.config->name))});
  }
  for (const api::InputFile& library : options.libraries) {
    setup.library_files.push_back(TRY(MappedFile::open(library.path).within(library.name)));
    TRY(setup.library.add(library.name, setup.library_files.back().bytes()));
  }
  return setup;
}

}  // namespace dexmill::scheduler
