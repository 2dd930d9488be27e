#include "cli/unoptimized_copy.h"

#include "api/json.h"
#include "api/report_json.h"
#include "formats/package/package.h"
#include "support/mapped_file.h"

namespace dexmill::cli {
namespace {

Result<std::string> mapping_of(const api::ResolvedJob& job, const package::Package& package) {
  if (const std::optional<api::InputFile>& given = job.options.mapping) {
    const MappedFile file = TRY(MappedFile::open(given->path).within(given->name));
    return std::string(as_text(file.bytes()));
  }
  if (package.mapping() == nullptr) return std::string();
  const Buffer own = TRY(package.zip().read(*package.mapping()).within(job.input.name));
  return std::string(as_text(own));
}

}  // namespace

Status copy_unoptimized(const api::ResolvedJob& job, const std::string& reason, Outputs& outputs) {
  const MappedFile input = TRY(MappedFile::open(job.input.path).within(job.input.name));
  api::Report report{.lines = "unchanged"};
  const package::Package package = TRY(
      package::Package::open(input.bytes(), serial_for, report.warnings).within(job.input.name));
  report.input_kind = name_of(package.kind());
  for (const dex::DexInput& file : package.code()) report.dex_bytes.before += file.bytes.size();
  report.dex_bytes.after = report.dex_bytes.before;
  report.package_bytes = {input.bytes().size(), input.bytes().size()};
  report.warnings.push_back("the output is an unoptimized copy of the input: " + reason);

  api::json::value marked = TRY(api::parse_json(api::report_to_json(report)));
  marked.as_object()["unoptimized"] = true;
  TRY(outputs.artifact().append(input.bytes()));
  return outputs.commit(TRY(mapping_of(job, package)), "", api::to_text(marked));
}

}  // namespace dexmill::cli
