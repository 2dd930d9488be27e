// Estimates what each class adds to the DEX files. A string that several classes use counts in full
// for each of them, so a class's size changes only when the class does.
#include <algorithm>

#include "formats/dex/encoded_value.h"
#include "formats/dex/references.h"
#include "formats/dex/write/used_ids.h"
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
constexpr uint64_t kAnnotationUseBytes = 8;   // Of a member. The annotation itself is shared.
constexpr uint64_t kCodeBytes = 16;
constexpr uint64_t kTryBytes = 8;
constexpr uint64_t kCatchBytes = 3;
constexpr uint64_t kStringBytes = 4 + 2;  // string_id, length and terminator.

constexpr size_t kClassesPerTask = 512;

// Most methods load no string, and searching their bytes is much faster than walking them.
bool may_load_string(const dex::Code& code) {
  const std::string_view bytes(reinterpret_cast<const char*>(code.units.data()),
                               code.units.size_bytes());
  return bytes.find(char(dex::Opcode::kConstString)) != std::string_view::npos ||
         bytes.find(char(dex::Opcode::kConstStringJumbo)) != std::string_view::npos;
}

// Measures one class after another.
class Scale {
 public:
  explicit Scale(const JobState& job) : job_(job), symbols_(job.program.symbols) {
    is_counted_.resize(symbols_.string_count());
  }

  storage::ClassSize measure(const dex::Class& defined) {
    // The time here goes into waiting for memory.
    for (const dex::Method& method : defined.methods) {
      if (method.code != nullptr) __builtin_prefetch(method.code->units.data());
    }
    size_ = {original_name(defined), kClassBytes};
    add_string(symbols_.descriptor_id(defined.type).index);
    for (const dex::Annotation* annotation : defined.annotations) {
      add(dex::Encoding::kAnnotation, annotation->body);
    }
    for (const dex::Field& field : defined.fields) {
      size_.bytes += kFieldBytes + kAnnotationUseBytes * field.annotations.size();
      if (!field.initial_value.bytes.empty()) add(dex::Encoding::kValue, field.initial_value);
    }
    for (const dex::Method& method : defined.methods) {
      size_.bytes += kMethodBytes + kAnnotationUseBytes * method.annotations.size();
      if (method.code != nullptr) add(*method.code);
    }
    for (const uint32_t id : counted_) {
      size_.bytes += kStringBytes + symbols_.text(dex::StringId(id)).size();
      is_counted_.erase(id);
    }
    counted_.clear();
    return std::move(size_);
  }

 private:
  std::string original_name(const dex::Class& defined) const {
    std::string name = mapping::java_type(symbols_.descriptor(defined.type));
    const auto* mapped = job_.input_mapping ? job_.input_mapping->find(name) : nullptr;
    if (mapped != nullptr) name = mapped->original;
    return name;
  }

  void add_string(uint32_t id) {
    if (is_counted_.contains(id)) return;
    is_counted_.insert(id);
    counted_.push_back(id);
  }

  void add(dex::Encoding encoding, const dex::Encoded& encoded) {
    size_.bytes += encoded.bytes.size();
    ByteReader in(encoded.bytes);
    dex::walk_encoded(encoding, in, [&](const dex::EncodedIndex& ref) {
      if (ref.kind == dex::RefKind::kString)
        add_string((*encoded.file)[size_t(ref.kind)][ref.index]);
    });
  }

  void add(const dex::Code& code) {
    ++size_.methods;
    size_.bytes += kCodeBytes + code.units.size_bytes();
    if (!code.debug_shared) size_.bytes += code.debug.size();
    for (const dex::Try& range : code.tries) {
      size_.bytes += kTryBytes + kCatchBytes * range.catches.size();
    }
    if (!may_load_string(code)) return;
    dex::for_each_operand_index(code.units, [&](dex::RefKind kind, uint32_t index, uint32_t) {
      if (kind == dex::RefKind::kString) add_string(code.resolve(kind, index));
    });
  }

  const JobState& job_;
  const dex::Symbols& symbols_;
  storage::ClassSize size_;
  dex::IdSet is_counted_;  // The strings of this class.
  std::vector<uint32_t> counted_;
};

bool holds_outlines(const dex::Class& defined) {
  return !defined.methods.empty() && std::ranges::all_of(defined.methods, &dex::Method::is_outline);
}

// These classes are named anew in each build, and would fill every diff. So they count as one.
storage::ClassSize measure_outlines(const JobState& job, std::span<const dex::Class*> holders) {
  storage::ClassSize all{"dexmill.Outlines"};
  Scale scale(job);
  for (const dex::Class* holder : holders) {
    const storage::ClassSize one = scale.measure(*holder);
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
    Scale scale(job);
    const size_t end = std::min(classes.size(), (task + 1) * kClassesPerTask);
    for (size_t index = task * kClassesPerTask; index < end; ++index) {
      sizes.classes[index] = scale.measure(*classes[index]);
    }
  });
  if (!holders.empty()) sizes.classes.push_back(measure_outlines(job, holders));
  job.result.class_sizes = storage::encode_sizes(sizes);
}

}  // namespace dexmill::scheduler
