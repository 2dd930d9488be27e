#include <algorithm>

#include "formats/dex/writer.h"
#include "passes/packing/packing_pass.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {
namespace {

std::vector<package::Change> change_code(const package::Package& package,
                                         const dex::WrittenProgram& written) {
  // An app that maps its code from the package needs all of it stored.
  const package::ZipEntry* first = package.zip().find(package.code()[0].name);
  const bool is_stored = first != nullptr && first->method == package::ZipEntry::kStored;
  std::vector<package::Change> changes;
  changes.reserve(written.files.size());
  for (const dex::WrittenFile& file : written.files) {
    changes.push_back(
        {file.name, file.bytes, is_stored && package.zip().find(file.name) == nullptr});
  }
  for (const dex::DexInput& input : package.code()) {
    if (std::ranges::count(written.files, input.name, &dex::WrittenFile::name) == 0) {
      changes.push_back({input.name});
    }
  }
  return changes;
}

void count_startup_pages(JobState& job, const dex::WrittenProgram& written) {
  if (job.startup_rules.empty()) return;
  passes::PackingPass counts;
  for (const dex::WrittenTables& tables : written.tables) {
    counts.pages_after.total += int64_t(tables.startup.pages);
    counts.pages_fewest.total += int64_t(tables.startup.fewest);
  }
  job.add_counts(passes::PackingPass::kName, counts);
}

}  // namespace

Status write_output(JobState& job) {
  job.phases.begin(Phase::kWrite);
  const dex::WrittenProgram written =
      TRY(dex::write_program(job.program, job.report.min_sdk, job.parallel_for,
                             std::move(*job.write_plan))
              .within(job.spec.input.name));
  for (const dex::WrittenFile& file : written.files)
    job.report.dex_bytes.after += file.bytes.size();
  count_startup_pages(job, written);

  job.phases.begin(Phase::kPackage);
  std::vector<package::Change> changes = change_code(job.package, written);
  profile::EncodedProfile encoded =
      profile::encode_baseline_profile(job.profile, job.program, written);
  profile::add_changes(job.package, encoded, changes);
  job.result.profile = std::move(encoded.text);
  if (const package::ZipEntry* mapping = job.package.mapping();
      mapping != nullptr && job.report.lines != "unchanged") {
    changes.push_back({std::string(mapping->name), as_bytes(job.result.mapping)});
  }
  job.report.package_bytes.after =
      TRY(job.package.write(job.spec.artifact, changes, job.parallel_for, [&] {
        job.graph.throw_if_cancelled();
        job.file.release_pages();
      }));
  return {};
}

}  // namespace dexmill::scheduler
