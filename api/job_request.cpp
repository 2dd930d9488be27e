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

template <bool JobOptions::*flag>
Status take_switch(JobOptions& options, const std::string& text) {
  // A query may name a switch without a value.
  if (!text.empty() && text != "true" && text != "false") {
    return Error::bad_input("\"{}\" is not true or false", text);
  }
  options.*flag = text != "false";
  return {};
}

Status take_no_mapping(JobOptions& options, const std::string&) {
  options.no_mapping = true;
  return {};
}

template <auto JobOptions::*slot, int kMost>
Status take_percent(JobOptions& options, const std::string& text) {
  std::string_view number = text;
  if (number.ends_with('%')) number.remove_suffix(1);
  options.*slot = TRY(parse_number(number, 0.0, double{kMost}));
  return {};
}

template <std::vector<InputFile> JobOptions::*list>
void append_file(JobOptions& options, InputFile file) {
  (options.*list).push_back(std::move(file));
}

template <std::optional<InputFile> JobOptions::*slot>
void set_file(JobOptions& options, InputFile file) {
  options.*slot = std::move(file);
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
               .take_file = append_file<&JobOptions::libraries>},
    OptionSpec{.name = "api_versions",
               .value_name = "FILE",
               .help = "The SDK's api-versions.xml, which proves what exists at the minimum SDK.",
               .take_file = set_file<&JobOptions::api_versions>},
    OptionSpec{.name = "keep",
               .value_name = "FILE",
               .help = "ProGuard or R8 rules. On their own they only add protection.",
               .repeats = true,
               .take_file = append_file<&JobOptions::keep>},
    OptionSpec{.name = "seeds",
               .value_name = "FILE",
               .help = "R8's seeds.txt. What it lists is kept.",
               .take_file = set_file<&JobOptions::seeds>},
    OptionSpec{.name = "keep_referenced_by",
               .value_name = "PACKAGE",
               .help = "Keep what this test APK, split or plug-in uses.",
               .repeats = true,
               .take_file = append_file<&JobOptions::keep_referenced_by>},
    OptionSpec{.name = "closed_world",
               .help = "The rules are complete: code may be removed and signatures may change.",
               .take_text = take_switch<&JobOptions::closed_world>},
    OptionSpec{.name = "mapping",
               .value_name = "FILE|none",
               .help = "The input's R8 mapping, or none if the rules use the input's own names.",
               .take_text = take_no_mapping,
               .take_file = set_file<&JobOptions::mapping>},
    OptionSpec{.name = "renumber_lines",
               .help = "Make line tables smaller. Stack traces then need OUT.mapping.txt.",
               .take_text = take_switch<&JobOptions::renumber_lines>},
    OptionSpec{.name = "profile",
               .value_name = "FILE",
               .help = "A method CSV, a block profile, or an ART profile as text or binary.",
               .repeats = true,
               .take_file = append_file<&JobOptions::profiles>},
    OptionSpec{.name = "startup_profile",
               .value_name = "FILE",
               .help = "The startup rules, for the layout of the DEX files.",
               .take_file = set_file<&JobOptions::startup_profile>},
    OptionSpec{
        .name = "speed_budget",
        .value_name = "PERCENT",
        .help = "How much the DEX may grow to speed up hot code. Default: 5 with call counts.",
        .take_text = take_percent<&JobOptions::speed_budget, 1000>},
    OptionSpec{.name = "config",
               .value_name = "FILE",
               .help = "Passes and their options, in Redex's JSON.",
               .take_file = set_file<&JobOptions::config>},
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
    OptionSpec{.name = "verify_cache",
               .value_name = "PERCENT",
               .help = "Compute this share of the cache's hits again, and report any difference.",
               .take_text = take_percent<&JobOptions::verify_cache, 100>},
    OptionSpec{.name = "trace",
               .help = "Add a timeline of the job to OUT.report.json, which Perfetto then opens.",
               .take_text = take_switch<&JobOptions::trace>},
};

Result<const OptionSpec*> option_given(const std::string& name, size_t times) {
  const OptionSpec* option = TRY(find_job_option(name));
  if (times > 1 && !option->repeats) {
    return Error::bad_input("{} is given {} times. Give it once.", name, times);
  }
  return option;
}

Status check_together(const JobOptions& options) {
  if (options.mapping && options.no_mapping) {
    return Error::bad_input("mapping is given as a file and as none. Give it once.");
  }
  if (options.closed_world && options.keep.empty()) {
    return Error::bad_input(
        "--closed-world says that the rules are complete, but there are none. Give them with "
        "--keep FILE, or use --r8-outputs DIR.");
  }
  return {};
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

void JobRequest::forget_names() {
  if (!config_files.empty()) return;  // What a rule file includes depends on its name.
  static_cast<void>(for_each_file([](FileRef& file) {
    file.name.clear();
    return Status();
  }));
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
  // A query is also checked by itself, before the body that may complete it has come.
  if (!request.input.name.empty()) TRY(check_together(job.options));
  return job;
}

}  // namespace dexmill::api
