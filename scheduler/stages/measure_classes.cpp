// Estimates what each class adds to the DEX files. A string that several classes use counts in full
// for each of them, so a class's size changes only when the class does.
#include <algorithm>

#include "formats/dex/write/reference_walk.h"
#include "formats/mapping/fit.h"
#include "formats/mapping/java_names.h"
#include "scheduler/stages/stages.h"
#include "storage/history_sizes.h"

namespace dexmill::scheduler {
namespace {

// The fixed parts of the format's items, with typical lengths for those that vary.
constexpr uint64_t kClassBytes = 32 + 4 + 4;  // class_def, type_id and class_data's counts.
constexpr uint64_t kFieldBytes = 8 + 2;       // field_id and encoded_field.
constexpr uint64_t kMethodBytes = 8 + 6;      // method_id and encoded_method.
constexpr uint64_t kCodeBytes = 16;
constexpr uint64_t kTryBytes = 8;
constexpr uint64_t kCatchBytes = 3;
constexpr uint64_t kStringBytes = 4 + 2;  // string_id, length and terminator.

constexpr size_t kClassesPerTask = 512;

// Collects the strings that one class names.
struct StringList {
  void insert(dex::RefKind kind, uint32_t id) {
    if (kind == dex::RefKind::kString) ids.push_back(id);
  }

  std::vector<uint32_t> ids;
};

uint64_t bytes_of(dex::AnnotationSet set) {
  uint64_t bytes = 0;
  for (const dex::Annotation* annotation : set) bytes += annotation->body.bytes.size();
  return bytes;
}

uint64_t bytes_of(const dex::Code& code) {
  uint64_t bytes = kCodeBytes + code.units.size_bytes();
  if (!code.debug_shared) bytes += code.debug.size();
  for (const dex::Try& range : code.tries) bytes += kTryBytes + kCatchBytes * range.catches.size();
  return bytes;
}

uint64_t string_bytes(const dex::Symbols& symbols, const dex::Class& defined, StringList& strings) {
  strings.ids.assign(1, symbols.descriptor_id(defined.type).index);
  dex::ReferenceWalk(symbols, strings).add(defined);
  std::ranges::sort(strings.ids);
  strings.ids.erase(std::ranges::unique(strings.ids).begin(), strings.ids.end());
  uint64_t bytes = 0;
  for (const uint32_t id : strings.ids) {
    bytes += kStringBytes + symbols.text(dex::StringId(id)).size();
  }
  return bytes;
}

std::string original_name(const JobState& job, const dex::Class& defined) {
  std::string name = mapping::java_type(job.program.symbols.descriptor(defined.type));
  const mapping::MappedClass* mapped = job.input_mapping ? job.input_mapping->find(name) : nullptr;
  if (mapped != nullptr) name = mapped->original;
  return name;
}

storage::ClassSize measure(const JobState& job, const dex::Class& defined, StringList& strings) {
  storage::ClassSize size{original_name(job, defined)};
  size.bytes = kClassBytes + bytes_of(defined.annotations) +
               string_bytes(job.program.symbols, defined, strings);
  for (const dex::Field& field : defined.fields) {
    size.bytes += kFieldBytes + field.initial_value.bytes.size() + bytes_of(field.annotations);
  }
  for (const dex::Method& method : defined.methods) {
    size.bytes += kMethodBytes + bytes_of(method.annotations);
    if (method.code == nullptr) continue;
    size.bytes += bytes_of(*method.code);
    ++size.methods;
  }
  return size;
}

bool holds_outlines(const dex::Class& defined) {
  return !defined.methods.empty() && std::ranges::all_of(defined.methods, &dex::Method::is_outline);
}

// These classes are named anew in each build, and would fill every diff. So they count as one.
storage::ClassSize measure_outlines(const JobState& job, std::span<const dex::Class*> holders) {
  storage::ClassSize all{"dexmill.Outlines"};
  StringList strings;
  for (const dex::Class* holder : holders) {
    const storage::ClassSize one = measure(job, *holder, strings);
    all.bytes += one.bytes;
    all.methods += one.methods;
  }
  return all;
}

}  // namespace

void measure_classes(JobState& job) {
  if (!job.spec.measure_classes) return;
  std::vector<const dex::Class*> classes;
  std::vector<const dex::Class*> holders;
  for (const dex::DexFile& file : job.program.files) {
    for (const dex::Class& defined : file.classes) {
      (holds_outlines(defined) ? holders : classes).push_back(&defined);
    }
  }
  storage::ClassSizes sizes{job.input_mapping || !mapping::is_minified(job.program)};
  sizes.classes.resize(classes.size());
  job.parallel_for((classes.size() + kClassesPerTask - 1) / kClassesPerTask, [&](size_t task) {
    StringList strings;
    const size_t end = std::min(classes.size(), (task + 1) * kClassesPerTask);
    for (size_t index = task * kClassesPerTask; index < end; ++index) {
      sizes.classes[index] = measure(job, *classes[index], strings);
    }
  });
  if (!holders.empty()) sizes.classes.push_back(measure_outlines(job, holders));
  job.result.class_sizes = storage::encode_sizes(sizes);
}

}  // namespace dexmill::scheduler
