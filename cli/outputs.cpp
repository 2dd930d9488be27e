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

Outputs::Outputs(Pending artifact, Pending mapping, Pending report)
    : artifact_(std::move(artifact)), mapping_(std::move(mapping)), report_(std::move(report)) {}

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

Result<Outputs> Outputs::prepare(const std::string& output) {
  Pending artifact = TRY(prepare_one(output));
  Pending mapping = TRY(prepare_one(output + ".mapping.txt"));
  Pending report = TRY(prepare_one(output + ".report.json"));
  return Outputs(std::move(artifact), std::move(mapping), std::move(report));
}

Status Outputs::commit(std::string_view mapping, std::string_view report_json) {
  TRY(mapping_.file.append(as_bytes(mapping)));
  TRY(report_.file.append(as_bytes(report_json)));
  for (Pending* pending : {&mapping_, &report_, &artifact_}) {
    TRY(pending->file.rename_to(pending->target));
  }
  return print_summary(report_json);
}

Status Outputs::print_summary(std::string_view report_json) const {
  const json::value report = TRY(api::parse_json(report_json).within(report_.name));
  const std::string_view kind = report.at("input_kind").as_string();
  fmt::print("DEX      {}\n", size_change(report.at("dex_bytes")));
  if (kind != "dex") fmt::print("Package  {}\n", size_change(report.at("package_bytes")));
  fmt::print("Methods  {}\n", method_counts(report));
  fmt::print("Output   {}{}\n", artifact_.name,
             kind == "apk"   ? " (aligned and unsigned: sign it with apksigner)"
             : kind == "aab" ? " (unsigned: sign it with jarsigner)"
                             : "");
  fmt::print("Mapping  {}\nReport   {}\n", mapping_.name, report_.name);
  std::fflush(stdout);
  for (const json::value& warning : report.at("warnings").as_array()) {
    fmt::print(stderr, "dexmill: warning: {}\n", std::string_view(warning.as_string()));
  }
  return {};
}

}  // namespace dexmill::cli
