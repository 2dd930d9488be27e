#include "api/job_request.h"

#include <algorithm>
#include <array>

#include "support/number.h"
#include "support/suggest.h"

namespace dexmill::api {
namespace {

Status take_preset(JobOptions& options, const std::string& text) {
  const std::array<std::string, 3> names = {"none", "shrink", "default"};  // In Preset's order.
  const auto* found = std::ranges::find(names, text);
  if (found == names.end()) {
    return Error::bad_input("\"{}\" is not none, shrink or default.{}", text,
                            did_you_mean(text, names));
  }
  options.preset = static_cast<Preset>(found - names.begin());
  return {};
}

Status take_min_sdk(JobOptions& options, const std::string& text) {
  constexpr uint32_t kPreviewLevel = 10000;  // What Android calls a release in development.
  options.min_sdk = TRY(parse_number<uint32_t>(text, 1, kPreviewLevel));
  return {};
}

template <std::vector<std::string> JobOptions::*list>
Status append_to(JobOptions& options, const std::string& text) {
  if (text.empty()) return Error::bad_input("the value is empty");
  (options.*list).push_back(text);
  return {};
}

constexpr std::array kOptions = {
    OptionSpec{.name = "preset",
               .value_name = "none|shrink|default",
               .help = "Only read and write; shrink each method; or all that is safe and pays.",
               .take_text = take_preset},
    OptionSpec{.name = "lib",
               .value_name = "JAR",
               .help = "android.jar or another library. Without it the result is less small.",
               .repeats = true,
               .take_file = [](JobOptions& options,
                               InputFile file) { options.libraries.push_back(std::move(file)); }},
    OptionSpec{
        .name = "config",
        .value_name = "FILE",
        .help = "Passes and their options, in Redex's JSON.",
        .take_file = [](JobOptions& options, InputFile file) { options.config = std::move(file); }},
    OptionSpec{.name = "min_sdk",
               .value_name = "N",
               .help = "The lowest API level to run on, where no manifest says it.",
               .take_text = take_min_sdk},
    OptionSpec{.name = "skip_pass",
               .value_name = "NAME",
               .help = "Leave out a pass; `dexmill passes` lists them.",
               .repeats = true,
               .take_text = append_to<&JobOptions::skip_passes>},
    OptionSpec{.name = "exclude",
               .value_name = "PATTERN",
               .help = "Leave the matching methods as they are.",
               .repeats = true,
               .take_text = append_to<&JobOptions::exclude>},
};

Result<const OptionSpec*> option_given(const std::string& name, size_t times) {
  const OptionSpec* option = TRY(find_job_option(name));
  if (times > 1 && !option->repeats) {
    return Error::bad_input("{} is given {} times. Give it once.", name, times);
  }
  return option;
}

}  // namespace

std::span<const OptionSpec> job_option_table() { return kOptions; }

Result<const OptionSpec*> find_job_option(std::string_view name,
                                          std::vector<std::string> other_names) {
  std::string wanted(name);
  std::ranges::replace(wanted, '-', '_');
  for (const OptionSpec& option : kOptions) {
    if (option.name == wanted) return &option;
    other_names.emplace_back(option.name);
  }
  return Error::bad_input("unknown option \"{}\".{}", name, did_you_mean(name, other_names));
}

Status JobRequest::for_each_file(const std::function<Status(FileRef&)>& visit) {
  TRY(visit(input));
  for (auto& [option, list] : files) {
    for (FileRef& file : list) TRY(visit(file));
  }
  for (auto& [spelling, file] : config_files) TRY(visit(file));
  return {};
}

Result<ResolvedJob> resolve(const JobRequest& request, const LocateFile& locate) {
  ResolvedJob job;
  for (const auto& [name, texts] : request.texts) {
    const OptionSpec* option = TRY(option_given(name, texts.size()));
    for (const std::string& text : texts) TRY(option->take_text(job.options, text).within(name));
  }
  job.input.name = request.input.name;
  job.input.path = TRY(locate(request.input));
  for (const auto& [name, files] : request.files) {
    const OptionSpec* option = TRY(option_given(name, files.size()));
    for (const FileRef& file : files) {
      std::filesystem::path path = TRY(locate(file));
      option->take_file(job.options, {file.name, std::move(path)});
    }
  }
  for (const auto& [spelling, file] : request.config_files) {
    std::filesystem::path path = TRY(locate(file));
    job.options.config_files[spelling] = {file.name, std::move(path)};
  }
  return job;
}

}  // namespace dexmill::api
