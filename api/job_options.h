// What a user can ask of a job. The command line, query parameters and JSON all fill this.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace dexmill::api {

enum class Preset : uint8_t { kNone, kShrink, kDefault };

// A file that a job reads. Messages use `name`; only the local side ever chooses `path`.
struct InputFile {
  std::string name;
  std::filesystem::path path;
};

struct JobOptions {
  Preset preset = Preset::kDefault;
  std::optional<uint32_t> min_sdk;
  std::vector<InputFile> libraries;
  std::optional<InputFile> config;
  // The files that the config names, by the spelling that it uses, and those that rules include,
  // by that spelling after the folder in the including file's name. A job opens no others.
  std::map<std::string, InputFile> config_files;
  std::vector<std::string> skip_passes;
  std::vector<std::string> exclude;  // Patterns of methods to leave alone.

  std::vector<InputFile> keep;
  std::optional<InputFile> seeds;
  std::vector<InputFile> keep_referenced_by;
  bool closed_world = false;
  std::optional<InputFile> mapping;
  bool no_mapping = false;  // `--mapping none`: the rules already use the input's names.
  bool renumber_lines = false;
  std::optional<InputFile> api_versions;

  std::vector<InputFile> profiles;
  std::optional<InputFile> startup_profile;
  std::optional<double> speed_budget;  // In percent. Without it, the kind of profile decides.

  double verify_cache = 0;  // The percentage of hits that are computed again.
  bool trace = false;
};

}  // namespace dexmill::api
