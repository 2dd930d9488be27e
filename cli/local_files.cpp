#include "cli/local_files.h"

#include <unistd.h>

#include "formats/config/config.h"
#include "formats/rules/rules.h"
#include "support/mapped_file.h"

namespace dexmill::cli {
namespace {

namespace fs = std::filesystem;

Result<fs::path> readable_file(const api::FileRef& file) {
  if (access(file.name.c_str(), R_OK) != 0) {
    return Error::bad_input("{}: {}", file.name, std::generic_category().message(errno));
  }
  if (!fs::is_regular_file(file.name)) {
    return Error::bad_input("{}: this is a folder, pipe or device. Name a file.", file.name);
  }
  return fs::path(file.name);
}

Status add_config_files(const api::InputFile& config, api::JobRequest& request) {
  const MappedFile file = TRY(MappedFile::open(config.path));
  for (const std::string& spelling : TRY(config::files_named_by(as_text(file.bytes())))) {
    const fs::path beside = config.path.parent_path() / spelling;
    std::error_code ignored;
    const fs::path path = fs::exists(beside, ignored) ? beside : fs::path(spelling);
    if (!fs::exists(path, ignored)) {
      return Error::bad_input("it names \"{}\", which is neither beside it nor in {}", spelling,
                              fs::current_path().string());
    }
    request.config_files[spelling].name = path;
  }
  return {};
}

// Parses the rules, which also finds a mistake in them before anything is uploaded.
Status add_included_rules(const std::vector<api::InputFile>& keep, api::JobRequest& request) {
  const auto read_included = [&](const std::string& name) -> Result<std::string> {
    const MappedFile file = TRY(MappedFile::open(TRY(readable_file({.name = name}))).within(name));
    request.config_files[name].name = name;
    return std::string(as_text(file.bytes()));
  };
  rules::Rules rules;
  for (const api::InputFile& given : keep) {
    const MappedFile file = TRY(MappedFile::open(given.path).within(given.name));
    TRY(rules::parse_rules(given.name, as_text(file.bytes()), read_included, rules));
  }
  return {};
}

Status expand_r8_outputs(api::JobRequest& request) {
  const fs::path folder = std::exchange(request.r8_outputs, {});
  if (folder.empty()) return {};
  for (const auto& [option, name] : {std::pair{"keep", "configuration.txt"},
                                     {"mapping", "mapping.txt"},
                                     {"seeds", "seeds.txt"}}) {
    std::error_code ignored;
    if (!fs::is_regular_file(folder / name, ignored)) {
      return Error::bad_input(
          "--r8-outputs: {} has no {}. Name the folder that Gradle leaves beside a minified "
          "build, such as app/build/outputs/mapping/release.",
          folder.string(), name);
    }
    request.files[option].push_back({.name = folder / name});
  }
  request.texts["closed_world"] = {"true"};
  return {};
}

}  // namespace

Result<api::ResolvedJob> resolve_locally(api::JobRequest& request) {
  TRY(expand_r8_outputs(request));
  api::ResolvedJob job = TRY(api::resolve(request, readable_file));
  TRY(add_included_rules(job.options.keep, request));
  if (const std::optional<api::InputFile>& config = job.options.config) {
    TRY(add_config_files(*config, request).within(config->name));
  }
  return api::resolve(request, readable_file);
}

}  // namespace dexmill::cli
