#include "passes/packing/packer.h"

#include <algorithm>
#include <iterator>

#include "formats/dex/layout.h"
#include "passes/packing/class_order.h"

namespace dexmill::passes {
namespace {

using dex::RefKind;
using dex::TableSizes;

// Earlier devices load only classes.dex, whose code then loads the other files.
constexpr uint32_t kFirstApiWithMultidex = 21;
// Before Android 8, ART takes a type index as a signed 16-bit number in places.
constexpr uint32_t kFirstApiWithFullTypeTable = 26;
constexpr uint32_t kMaxTypesBeforeThat = 32768;
constexpr uint32_t kMaxShortStringIndices = 65536;

struct Part {
  dex::DexFile file;
  dex::References references;
};
using Parts = std::vector<Part>;

// Whether `references` would need more than `files` files.
bool exceeds(const dex::References& references, const dex::ReferenceCounts& limits,
             uint64_t files = 1) {
  return !std::ranges::equal(references.counts(), limits, [files](uint32_t count, uint32_t limit) {
    return count <= limit * files;
  });
}

template <class Vector>
void append(Vector& to, Vector& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

class ModulePacker {
 public:
  ModulePacker(const dex::Symbols& symbols, const package::Package& package,
               const dex::Startup& startup, const PackingOptions& options, Parts parts)
      : symbols_(symbols),
        package_(package),
        startup_(startup),
        options_(options),
        parts_(std::move(parts)),
        first_name_(parts_[0].file.name) {
    limits_.fill(TableSizes::kMaxMembers);
    limits_[size_t(RefKind::kString)] = UINT32_MAX;
    limits_[size_t(RefKind::kProto)] = TableSizes::kMaxTypes;
    limits_[size_t(RefKind::kType)] =
        has_short_type_table() ? kMaxTypesBeforeThat : TableSizes::kMaxTypes;
  }

  // Nothing if some file has no room, which `overfull` then names.
  std::optional<Parts> pack() {
    if (is_frozen()) return keep_all();
    Parts packed;
    const bool keeps_first = has_main_dex() || (has_startup_dex_ && !lays_out_startup());
    if (has_main_dex() && is_overfull(parts_[0])) return std::nullopt;
    const bool first_stays = keeps_first && (has_main_dex() || !parts_[0].file.classes.empty());
    if (options_.merge) drop_empty_files();
    for (size_t first = 0, end = 0; first < parts_.size(); first = end) {
      end = first + 1;
      const bool grows = options_.merge && (first > 0 || !first_stays);
      while (grows && end < parts_.size() && may_share(parts_[first], parts_[end])) ++end;
      const bool has_startup = first == 0 && lays_out_startup();
      if (!pack_run(std::span(parts_).subspan(first, end - first), has_startup, packed)) {
        return std::nullopt;
      }
    }
    for (size_t at = 0; at < packed.size(); ++at) {
      const std::optional<std::string> name = package_.code_name(first_name_, at + 1);
      if (!name) return std::nullopt;
      packed[at].file.name = *name;
    }
    return packed;
  }

  const std::string& overfull() const { return overfull_.empty() ? first_name_ : overfull_; }

 private:
  bool has_main_dex() const {
    return options_.min_sdk < kFirstApiWithMultidex && parts_[0].file.module == 0;
  }

  bool lays_out_startup() const {
    return options_.merge && !startup_.empty() && !has_main_dex() && parts_[0].file.module == 0;
  }

  // An app that is over that limit already does not run where it matters.
  bool has_short_type_table() const {
    return options_.min_sdk < kFirstApiWithFullTypeTable &&
           std::ranges::all_of(parts_, [](const Part& part) {
             return dex::input_table_sizes(part.file).types <= kMaxTypesBeforeThat;
           });
  }

  bool is_made_by(const Part& part, std::string_view marker) const {
    return std::ranges::any_of(
        part.file.markers, [&](dex::StringId id) { return symbols_.text(id).starts_with(marker); });
  }
  bool is_desugared_library(const Part& part) const { return is_made_by(part, "~~L8"); }

  // R8 starts a second file before the first is full only to set the startup classes apart.
  bool find_startup_dex() const {
    constexpr uint32_t kNearlyFull = TableSizes::kMaxMembers / 10 * 9;
    const TableSizes sizes = dex::input_table_sizes(parts_[0].file);
    const auto is_apps_own = [this](const Part& part) {
      return is_made_by(part, "~~R8") && !is_desugared_library(part);
    };
    return parts_[0].file.module == 0 && is_apps_own(parts_[0]) &&
           std::ranges::count_if(parts_, is_apps_own) > 1 &&
           std::max({sizes.methods, sizes.fields, sizes.types, sizes.protos}) < kNearlyFull;
  }

  bool find_duplicates() const {
    std::vector<bool> defined(symbols_.type_count());
    for (const Part& part : parts_) {
      for (const dex::Class& owner : part.file.classes) {
        if (defined[owner.type.index]) return true;
        defined[owner.type.index] = true;
      }
    }
    return false;
  }

  // Dalvik refuses a class whose own file defines a name that it resolves to another file.
  bool is_frozen() const {
    return (options_.min_sdk < kFirstApiWithMultidex && has_duplicates_) ||
           std::ranges::any_of(parts_, [](const Part& part) {
             return part.file.version >= dex::kContainerVersion;
           });
  }

  bool is_overfull(const Part& part) {
    if (!exceeds(part.references, limits_)) return false;
    overfull_ = part.file.name;
    return true;
  }

  std::optional<Parts> keep_all() {
    for (const Part& part : parts_) {
      if (is_overfull(part)) return std::nullopt;
    }
    return std::move(parts_);
  }

  void drop_empty_files() {
    const auto is_empty = [](const Part& part) { return part.file.classes.empty(); };
    const bool keeps_first = has_main_dex() || std::ranges::all_of(parts_, is_empty);
    parts_.erase(std::remove_if(parts_.begin() + int(keeps_first), parts_.end(), is_empty),
                 parts_.end());
  }

  // ART checks a class by its file's version. bundletool looks for the desugared library's file.
  bool may_share(const Part& left, const Part& right) const {
    return left.file.version == right.file.version &&
           (package_.kind() != package::Kind::kBundle ||
            is_desugared_library(left) == is_desugared_library(right));
  }

  bool pack_run(std::span<Part> run, bool has_startup, Parts& packed) {
    const bool is_over =
        std::ranges::any_of(run, [this](const Part& part) { return is_overfull(part); });
    const bool sets_apart = has_startup && has_startup_dex_;
    const bool is_due = is_over || sets_apart || (has_startup && has_startup_class(run.subspan(1)));
    std::optional<Parts> dealt;
    if (is_due || run.size() > 1) dealt = deal(run, sets_apart, is_due ? SIZE_MAX : run.size() - 1);
    if (dealt) {
      append(packed, *dealt);
    } else {
      std::ranges::move(run, std::back_inserter(packed));
    }
    return dealt || !is_over;
  }

  bool has_startup_class(std::span<const Part> parts) const {
    return std::ranges::any_of(parts, [this](const Part& part) {
      return std::ranges::any_of(
          part.file.classes, [this](const dex::Class& owner) { return startup_.has(owner.type); });
    });
  }

  // Nothing if the classes need more than `most` files, or cannot be put in order.
  std::optional<Parts> deal(std::span<Part> run, bool sets_startup_apart, size_t most) const {
    // A string beyond the short indices lengthens each instruction that loads it.
    dex::ReferenceCounts limits = limits_;
    uint32_t& strings = limits[size_t(RefKind::kString)] = kMaxShortStringIndices;
    dex::References all(symbols_);
    for (const Part& part : run) {
      all.insert_all(part.references);
      strings = std::max(strings, part.references[RefKind::kString].size());
    }
    if (exceeds(all, limits, std::min<size_t>(most, UINT32_MAX))) return std::nullopt;

    dex::DexFile joined = join(run);
    if (!order_classes(joined.classes, startup_)) return std::nullopt;
    if (!exceeds(all, limits) && !has_duplicates_ && !sets_startup_apart) {
      return Parts{{std::move(joined), std::move(all)}};
    }
    std::vector<dex::Class> rest = std::exchange(joined.classes, {});
    Parts dealt;
    while (!rest.empty() && dealt.size() < most) {
      std::vector<dex::Class> later =
          take_what_must_wait(rest, sets_startup_apart && dealt.empty());
      dex::FilledFile filled = dex::fill_file(symbols_, joined.markers, rest, limits);
      Part& part = dealt.emplace_back(Part{joined, std::move(filled.references)});
      part.file.classes.assign(rest.begin(), rest.begin() + ptrdiff_t(filled.classes));
      rest.erase(rest.begin(), rest.begin() + ptrdiff_t(filled.classes));
      append(rest, later);
      if (filled.classes == 0 || !order_classes(part.file.classes, startup_)) return std::nullopt;
    }
    return rest.empty() ? std::optional(std::move(dealt)) : std::nullopt;
  }

  // Takes out the second definitions of a class, and with `startup_only` all but startup's classes.
  std::vector<dex::Class> take_what_must_wait(std::vector<dex::Class>& classes,
                                              bool startup_only) const {
    startup_only = startup_only && startup_.has(classes[0].type);
    std::vector<bool> defined(symbols_.type_count());
    std::vector<dex::Class> now;
    std::vector<dex::Class> later;
    for (const dex::Class& owner : classes) {
      const bool waits = defined[owner.type.index] || (startup_only && !startup_.has(owner.type));
      (waits ? later : now).push_back(owner);
      defined[owner.type.index] = true;
    }
    classes = std::move(now);
    return later;
  }

  // Each file's code stays together, since its layout keys are raised above those before it.
  static dex::DexFile join(std::span<Part> run) {
    const dex::DexFile& first = run[0].file;
    dex::DexFile joined{.module = first.module, .input = first.input, .version = first.version};
    uint32_t next_key = 0;
    for (const Part& part : run) {
      const uint32_t base = next_key;
      for (const dex::Class& owner : part.file.classes) {
        joined.classes.push_back(owner);
        for (dex::Method& method : owner.methods) {
          if (method.layout_key >= UINT32_MAX - base) continue;
          method.layout_key += base;
          next_key = std::max(next_key, method.layout_key);
        }
      }
      for (const dex::StringId marker : part.file.markers) {
        if (std::ranges::count(joined.markers, marker) == 0) joined.markers.push_back(marker);
      }
    }
    return joined;
  }

  const dex::Symbols& symbols_;
  const package::Package& package_;
  const dex::Startup& startup_;
  const PackingOptions& options_;
  Parts parts_;
  const std::string first_name_;
  const bool has_startup_dex_ = find_startup_dex();
  const bool has_duplicates_ = find_duplicates();
  dex::ReferenceCounts limits_{};
  std::string overfull_;
};

}  // namespace

Packing pack_program(dex::Program& program, const package::Package& package, dex::Startup startup,
                     const PackingOptions& options, const ParallelFor& parallel_for) {
  std::vector<dex::References> references = dex::collect_references(program, parallel_for);
  std::vector<dex::DexFile> files = std::exchange(program.files, {});
  Packing packing{.plan = {.startup = std::move(startup)}};
  for (size_t at = 0; at < files.size();) {
    Parts parts;
    for (const uint32_t module = files[at].module; at < files.size() && files[at].module == module;
         ++at) {
      parts.push_back({std::move(files[at]), std::move(references[at])});
    }
    ModulePacker packer(program.symbols, package, packing.plan.startup, options, std::move(parts));
    std::optional<Parts> packed = packer.pack();
    if (!packed) return {.overfull = packer.overfull()};
    for (Part& part : *packed) {
      if (!packing.plan.startup.empty()) order_classes(part.file.classes, packing.plan.startup);
      program.files.push_back(std::move(part.file));
      packing.plan.references.push_back(std::move(part.references));
    }
  }
  return packing;
}

}  // namespace dexmill::passes
