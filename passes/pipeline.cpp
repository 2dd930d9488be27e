#include "passes/pipeline.h"

#include <algorithm>
#include <array>

#include "passes/pipeline_table.h"
#include "support/suggest.h"

namespace dexmill::passes {
namespace {

constexpr std::array<PassRow, 13> kPasses = {{
    {"copy-prop", make_copy_prop, "Removes moves."},
    {"const-prop", make_const_prop,
     "Propagates constants, ranges and nullness; decides and forwards branches."},
    {"inline", make_inline, "Replaces a call by its callee where that saves bytes or is hot."},
    {"casts", make_casts, "Removes casts and instance-of tests whose outcome is proven."},
    {"peephole", make_peephole, "Simplifies arithmetic, branches and string building."},
    {"cse", make_cse, "Reuses computations, loads and pure calls, up to a barrier."},
    {"local-dce", make_local_dce, "Removes instructions whose results and effects are unused."},
    {"simplify-cfg", make_simplify_cfg, "Removes empty blocks and branches that decide nothing."},
    {"dedup-blocks", make_dedup_blocks, "Merges equal blocks and equal tails."},
    {"share-constants", make_share_constants, "Loads each constant once where that pays."},
    {"hoist-prefixes", make_hoist_prefixes, "Moves what both sides of a branch do in front of it."},
    {"block-layout", make_block_layout, "Orders blocks so that fewer gotos are needed."},
    {"reg-alloc", make_reg_alloc, "Allocates registers. It always runs, and last."},
}};

constexpr std::array<std::string_view, 13> kShrink = {
    "copy-prop",      "const-prop",   "casts",     "peephole",     "cse",
    "local-dce",      "simplify-cfg", "local-dce", "dedup-blocks", "share-constants",
    "hoist-prefixes", "block-layout", "reg-alloc"};

constexpr std::array<std::string_view, 4> kTypeNames = {"true or false", "an integer", "a string",
                                                        "a number"};

Status set_option(Pass& pass, const std::string& name, const OptionValue& value) {
  std::vector<std::string> known;
  for (const auto& [info, slot] : pass.options) {
    known.push_back(info.name);
    if (info.name != name) continue;
    if (slot->index() != value.index()) {
      return Error::bad_input("the option \"{}\" must be {}", name, kTypeNames[slot->index()]);
    }
    *slot = value;
    return {};
  }
  return Error::bad_input("there is no option \"{}\".{}", name, did_you_mean(name, known));
}

Status configure(Pass& pass, const PassRequest& request) {
  for (const auto& [name, value] : request.options) {
    TRY(set_option(pass, name, value).within(request.name));
  }
  return pass.prepare().within(request.name);
}

Result<Step> make_step(const PassRequest& request) {
  const auto* const row = std::ranges::find(kPasses, request.name, &PassRow::name);
  if (row == kPasses.end()) {
    std::vector<std::string> known;
    for (const PassInfo& each : describe_passes()) known.push_back(each.name);
    return Error::bad_input("there is no pass \"{}\".{}", request.name,
                            did_you_mean(request.name, known));
  }
  Step step{row->name, row->make()};
  TRY(configure(*step.pass, request));
  return step;
}

const ProgramPassRow* find_program_pass(std::string_view name) {
  const auto row = std::ranges::find(program_passes(), name, &ProgramPassRow::name);
  return row == program_passes().end() ? nullptr : &*row;
}

}  // namespace

std::vector<PassInfo> describe_passes() {
  std::vector<PassInfo> described;
  const auto describe = [&](const auto& row) {
    const std::unique_ptr<Pass> pass = row.make();
    PassInfo& info = described.emplace_back(PassInfo{std::string(row.name), std::string(row.help)});
    for (const auto& [option, slot] : pass->options) info.options.push_back(option);
    for (const auto& [metric, counter] : pass->counters) info.metrics.push_back(metric);
  };
  std::ranges::for_each(kPasses, describe);
  std::ranges::for_each(program_passes(), describe);
  return described;
}

std::vector<PassRequest> default_passes() {
  std::vector<PassRequest> requests = shrink_passes();
  // Constants come first, since they decide what a call would fold to.
  requests.insert(std::ranges::find(requests, "const-prop", &PassRequest::name),
                  {{"const-prop"}, {"inline"}});
  for (const ProgramPassRow& row : program_passes()) requests.push_back({std::string(row.name)});
  return requests;
}

std::vector<PassRequest> shrink_passes() {
  std::vector<PassRequest> requests;
  requests.reserve(kShrink.size());
  for (const std::string_view name : kShrink) requests.push_back({std::string(name)});
  return requests;
}

Result<Pipeline> Pipeline::make(const std::vector<PassRequest>& passes) {
  Pipeline pipeline;
  PassRequest allocation{std::string(kPasses.back().name)};
  for (const PassRequest& request : passes) {
    if (const ProgramPassRow* row = find_program_pass(request.name)) {
      TRY(configure(*row->make(), request));
      pipeline.program_requests_.push_back(request);
      continue;
    }
    if (request.name != allocation.name) {
      pipeline.requests_.push_back(request);
      continue;
    }
    for (const auto& [name, value] : request.options) allocation.options[name] = value;
  }
  pipeline.requests_.push_back(allocation);
  for (const PassRequest& request : pipeline.requests_) {
    const Step step = TRY(make_step(request));
    pipeline.fingerprint_ += request.name + ';';
    for (const auto& [option, value] : step.pass->options) {
      const std::string text =
          std::visit([](const auto& held) { return fmt::format("{}", held); }, *value);
      pipeline.fingerprint_ += fmt::format("{}:{};", text.size(), text);
    }
    for (const auto& [metric, counter] : step.pass->counters) {
      const std::pair name(request.name, metric.name);
      if (std::ranges::count(pipeline.counter_names_, name) == 0) {
        pipeline.counter_names_.push_back(name);
      }
    }
  }
  return pipeline;
}

bool Pipeline::has(std::string_view name) const {
  return std::ranges::count(requests_, name, &PassRequest::name) > 0 ||
         std::ranges::count(program_requests_, name, &PassRequest::name) > 0;
}

std::unique_ptr<Pass> Pipeline::program_pass(std::string_view name) const {
  const auto request = std::ranges::find(program_requests_, name, &PassRequest::name);
  if (request == program_requests_.end()) return nullptr;
  std::unique_ptr<Pass> pass = find_program_pass(name)->make();
  return configure(*pass, *request) ? std::move(pass) : nullptr;
}

std::vector<Step> make_steps(const Pipeline& pipeline) {
  std::vector<Step> steps;
  const auto& names = pipeline.counter_names();
  for (const PassRequest& request : pipeline.requests()) {
    const Step& step = steps.emplace_back(*make_step(request));
    for (const auto& [metric, counter] : step.pass->counters) {
      counter->index =
          std::ranges::find(names, std::pair(request.name, metric.name)) - names.begin();
    }
  }
  return steps;
}

}  // namespace dexmill::passes
