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
  // The files that the config names, by the spelling that it uses. A job opens no others.
  std::map<std::string, InputFile> config_files;
  std::vector<std::string> skip_passes;
  std::vector<std::string> exclude;  // Patterns of methods to leave alone.
};

}  // namespace dexmill::api
