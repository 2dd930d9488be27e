#include "cli/outputs.h"

#include "api/json.h"

namespace dexmill::cli {
namespace {

namespace fs = std::filesystem;
namespace json = api::json;

uint64_t count(const json::value& report, std::string_view pointer) {
  return report.at_pointer(pointer).to_number<uint64_t>();
}

std::string with_commas(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string size_change(const json::value& sizes) {
  const uint64_t before = count(sizes, "/before");
  const uint64_t after = count(sizes, "/after");
  if (before == after) return fmt::format("{} bytes, as before", with_commas(after));
  const uint64_t change = before > after ? before - after : after - before;
  return fmt::format("{} -> {} bytes ({} {}, {:.1f}%)", with_commas(before), with_commas(after),
                     with_commas(change), before > after ? "saved" : "more",
                     100.0 * change / before);
}

std::string_view mapping_advice(std::string_view lines) {
  if (lines == "renumbered") return " (upload it: no earlier mapping fits this build's lines)";
  if (lines == "unchanged") return " (stack traces are as they were)";
  return " (upload it to retrace moved code; the input's lines keep their meaning.\n"
         "         If you do, --renumber-lines makes the app smaller still)";
}

std::string method_counts(const json::value& report) {
  std::string text =
      fmt::format("{} of {} rewritten", with_commas(count(report, "/methods/rewritten")),
                  with_commas(count(report, "/methods/total")));
  if (const uint64_t hits = count(report, "/cache/hits")) {
    text += fmt::format("; {} from the cache", with_commas(hits));
  }
  if (const uint64_t failures = count(report, "/methods/passed_through")) {
    text += fmt::format("; {} passed through (the report says why)", with_commas(failures));
  }
  return text;
}

}  // namespace

Outputs::Outputs(Pending artifact, Pending mapping, Pending report, Summary summary)
    : artifact_(std::move(artifact)),
      mapping_(std::move(mapping)),
      report_(std::move(report)),
      summary_(summary) {}

Result<Outputs::Pending> Outputs::prepare_one(const std::string& name) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::current_path() / name, error);
  if (error) return Error::bad_input("{}: {}", name, error.message());
  if (!target.has_filename() || (fs::exists(target) && !fs::is_regular_file(target))) {
    return Error::bad_input("{}: this is a folder or a device. Give -o a file's name.", name);
  }
  Result<TemporaryFile> file = TemporaryFile::create(target.parent_path());
  if (!file) return Error::bad_input("{}: {}", name, file.error().message);
  return Pending{name, std::move(target), *std::move(file)};
}

Result<Outputs> Outputs::prepare(const std::string& output, Summary summary) {
  Pending artifact = TRY(prepare_one(output));
  Pending mapping = TRY(prepare_one(mapping_name(output)));
  Pending report = TRY(prepare_one(report_name(output)));
  return Outputs(std::move(artifact), std::move(mapping), std::move(report), summary);
}

// That of an earlier run would not be about this OUT.
Status Outputs::commit_profile(std::string_view profile) const {
  std::error_code ignored;
  if (profile.empty()) {
    fs::remove(profile_name(), ignored);
    return {};
  }
  Pending pending = TRY(prepare_one(profile_name()));
  TRY(pending.file.append(as_bytes(profile)));
  return pending.file.rename_to(pending.target);
}

Status Outputs::commit(std::string_view mapping, std::string_view profile,
                       std::string_view report_json) {
  TRY(mapping_.file.append(as_bytes(mapping)));
  TRY(report_.file.append(as_bytes(report_json)));
  TRY(commit_profile(profile));
  for (Pending* pending : {&mapping_, &report_, &artifact_}) {
    TRY(pending->file.rename_to(pending->target));
  }
  const json::value report = TRY(api::parse_json(report_json).within(report_.name));
  if (summary_ == Summary::kPrint) print_summary(report, !profile.empty());
  for (const json::value& warning : report.at("warnings").as_array()) {
    fmt::print(stderr, "dexmill: warning: {}\n", std::string_view(warning.as_string()));
  }
  return {};
}

void Outputs::print_summary(const json::value& report, bool has_profile) const {
  const std::string_view kind = report.at("input_kind").as_string();
  fmt::print("DEX      {}\n", size_change(report.at("dex_bytes")));
  if (kind != "dex") fmt::print("Package  {}\n", size_change(report.at("package_bytes")));
  const bool is_copy = report.as_object().contains("unoptimized");
  if (!is_copy) fmt::print("Methods  {}\n", method_counts(report));
  for (const json::value& profile : report.at("profiles").as_array()) {
    fmt::print("Matched  {} of {} entries in {}\n", with_commas(count(profile, "/matched")),
               with_commas(count(profile, "/entries")),
               std::string_view(profile.at("name").as_string()));
  }
  fmt::print("Output   {}{}\n", artifact_.name,
             is_copy         ? " (a copy of the input)"
             : kind == "apk" ? " (aligned and unsigned: sign it with apksigner)"
             : kind == "aab" ? " (unsigned: sign it with jarsigner)"
                             : "");
  fmt::print("Mapping  {}{}\nReport   {}\n", mapping_.name,
             mapping_advice(report.at("lines").as_string()), report_.name);
  if (has_profile) fmt::print("Profile  {}\n", profile_name());
  std::fflush(stdout);
}

}  // namespace dexmill::cli
