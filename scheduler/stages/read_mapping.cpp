#include "formats/mapping/fit.h"
#include "passes/lines/input_sources.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {
namespace {

using SharedMapping = std::shared_ptr<const mapping::Mapping>;

Bytes bytes_of(const MappedFile& file) { return file.bytes(); }
Bytes bytes_of(const Buffer& inflated) { return inflated; }

// The result keeps `storage` alive, since it points into it.
template <class Storage>
Result<SharedMapping> parse(Result<Storage> storage, const JobState& job) {
  const auto both = std::make_shared<std::pair<Storage, mapping::Mapping>>();
  both->first = TRY(std::move(storage));
  both->second = TRY(mapping::Mapping::read(as_text(bytes_of(both->first)), job.parallel_for));
  TRY(mapping::check_fit(both->second, job.program));
  return SharedMapping(both, &both->second);
}

Result<SharedMapping> find_mapping(JobState& job) {
  if (const std::optional<api::InputFile>& given = job.spec.options.mapping) {
    return parse(MappedFile::open(given->path), job).within(given->name);
  }
  const package::ZipEntry* own = job.package.mapping();
  if (own == nullptr) return SharedMapping();
  Result<SharedMapping> parsed =
      parse(job.package.zip().read(*own), job).within(own->name).within(job.spec.input.name);
  if (parsed) return parsed;
  Error error = std::move(parsed).error();
  if (!job.spec.options.no_mapping) {
    error.message += " --mapping names another file; --mapping none goes on without one.";
    return error;
  }
  job.report.warnings.push_back("the bundle's mapping is ignored: " + error.message);
  return SharedMapping();
}

}  // namespace

Status read_mapping(JobState& job) {
  const api::JobOptions& options = job.spec.options;
  const SharedMapping found = TRY(find_mapping(job));
  if (!options.no_mapping) job.input_mapping = found;
  if (!found && !options.no_mapping && options.closed_world && mapping::is_minified(job.program)) {
    return Error::bad_input(
        "{}: it is minified, so rules that use the original names would keep too little. Give "
        "--mapping with the mapping.txt that R8 wrote, or --mapping none if the rules use the "
        "input's own names.",
        job.spec.input.name);
  }
  job.input_sources = std::make_shared<passes::InputSources>(job.program, found);
  if (options.preset == api::Preset::kNone) return {};
  const auto leave_alone = [&](std::span<const dex::MethodId> methods) {
    for (const dex::MethodId method : methods) job.world.pins.add(method, passes::kLeftAlone);
  };
  leave_alone(passes::methods_with_reserved_lines(job.program, job.parallel_for));
  if (found) leave_alone(passes::outlines_of_r8(job.program, *found));
  return {};
}

}  // namespace dexmill::scheduler
