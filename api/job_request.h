// A job as its user spelled it. Every option is declared once, in the table behind
// `job_option_table`, from which the command line, query parameters and JSON derive.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/job_options.h"
#include "support/result.h"

namespace dexmill::api {

struct OptionSpec {
  std::string_view name;        // As in JSON and queries; the command line has `-` for `_`.
  std::string_view value_name;  // Empty for a switch, whose text is "true" or "false".
  std::string_view help;
  bool repeats = false;
  // If both of these are set, the value is a file or the word "none".
  Status (*take_text)(JobOptions&, const std::string&) = nullptr;
  void (*take_file)(JobOptions&, InputFile) = nullptr;

  bool names_file(std::string_view value) const {
    return take_file != nullptr && (take_text == nullptr || value != "none");
  }
};

std::span<const OptionSpec> job_option_table();

// Takes `-` for `_`. The error suggests the nearest option, or of `other_names`.
Result<const OptionSpec*> find_job_option(std::string_view name,
                                          std::vector<std::string> other_names = {});

// On the user's machine `name` is the file's path. A server goes by `sha256` alone, and uses
// `name` only in messages.
struct FileRef {
  std::string name;
  std::string sha256;
};

struct JobRequest {
  FileRef input;
  std::map<std::string, std::vector<std::string>> texts;  // By option.
  std::map<std::string, std::vector<FileRef>> files;      // By option.
  std::map<std::string, FileRef> config_files;            // As in JobOptions.
  std::string r8_outputs;  // A folder, which the command line replaces with the files in it.

  // Stops at the first error.
  Status for_each_file(const std::function<Status(FileRef&)>& visit);
  // Leaves what tells one request from another, wherever a machine keeps the files.
  void forget_names();
};

struct ResolvedJob {
  InputFile input;
  JobOptions options;
};

using LocateFile = std::function<Result<std::filesystem::path>(const FileRef&)>;

// Checks every option's value, and finds every file.
Result<ResolvedJob> resolve(const JobRequest& request, const LocateFile& locate);

}  // namespace dexmill::api
