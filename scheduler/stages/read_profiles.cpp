#include "formats/dex/layout.h"
#include "formats/dex/write/used_ids.h"
#include "passes/packing/class_order.h"
#include "passes/packing/packing_pass.h"
#include "passes/profiles/profile_reader.h"
#include "scheduler/stages/stages.h"
#include "support/byte_io.h"

namespace dexmill::scheduler {
namespace {

using passes::ProfileReader;

// A configuration often serves several apps, so a file that it names may be about another.
enum class IfUnmatched : uint8_t { kFail, kWarn };

Status read_file(JobState& job, ProfileReader& reader, const api::InputFile& file,
                 ProfileReader::Use use, IfUnmatched if_unmatched) {
  const MappedFile content = TRY(MappedFile::open(file.path).within(file.name));
  const passes::ProfileFit fit =
      TRY(reader.read(file.name, content.bytes(), use).within(file.name));
  job.report.profiles.push_back({file.name, std::string(fit.kind), fit.entries, fit.matched});
  if (fit.matched > 0) return {};
  Error error = fit.entries == 0
                    ? Error::bad_input("{}: this profile has no entries", file.name)
                    : Error::bad_input("{}: none of its {} entries matches the input. {}",
                                       file.name, fit.entries, fit.likely_cause);
  if (if_unmatched == IfUnmatched::kFail) return error;
  job.report.warnings.push_back(std::move(error.message));
  return {};
}

void count_startup_pages(JobState& job) {
  const dex::Startup startup = passes::find_startup(job.profiles->startup, job.program);
  if (startup.empty()) return;
  passes::PackingPass counts;
  uint64_t header = 0;
  const dex::DexFile* previous = nullptr;
  for (const dex::DexFile& file : job.program.files) {
    const Bytes bytes = job.package.code()[file.input].bytes;
    const bool continues = previous != nullptr && previous->input == file.input;
    header = continues ? header + ByteReader(bytes, header).read<dex::Header>().file_size : 0;
    const dex::IdSet strings = dex::startup_strings(job.program.symbols, file, startup);
    counts.pages_before.total +=
        int64_t(dex::count_startup_pages(bytes, header, *file.indices, startup, strings).pages);
    previous = &file;
  }
  job.add_counts(passes::PackingPass::kName, counts);
}

}  // namespace

Status read_profiles(JobState& job) {
  using Use = ProfileReader::Use;
  const api::JobOptions& options = job.spec.options;
  if (job.profile.entries > 0) {
    job.report.profiles.push_back(
        {job.package.profile_name(), "art-binary", job.profile.entries, job.profile.matched});
  }
  ProfileReader reader({job.package, job.program, job.input_mapping.get(), job.report.min_sdk,
                        job.parallel_for, job.report.warnings},
                       job.profile.rules);
  for (const api::InputFile& file : options.profiles) {
    TRY(read_file(job, reader, file, Use::kGeneral, IfUnmatched::kFail));
  }
  for (const api::InputFile& file : job.setup.config_profiles) {
    TRY(read_file(job, reader, file, Use::kGeneral, IfUnmatched::kWarn));
  }
  if (options.startup_profile) {
    TRY(read_file(job, reader, *options.startup_profile, Use::kStartup, IfUnmatched::kFail));
  }
  if (std::ranges::none_of(job.report.profiles, &api::ProfileMatch::matched)) return {};
  job.profiles = std::make_shared<passes::Profiles>(std::move(reader).finish());
  count_startup_pages(job);
  return {};
}

}  // namespace dexmill::scheduler
