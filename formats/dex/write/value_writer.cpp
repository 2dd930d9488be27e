#include "formats/dex/write/value_writer.h"

#include <algorithm>

namespace dexmill::dex {
namespace {

void append_index_value(ValueType type, uint32_t index, Buffer& out) {
  const int size = (int(std::bit_width(index | 1)) + 7) / 8;
  out.push_back(uint8_t(type) | (size - 1) << kValueArgumentShift);
  for (int byte = 0; byte < size; ++byte) out.push_back(uint8_t(index >> 8 * byte));
}

void append_zero(ValueType type, Buffer& out) {
  out.push_back(uint8_t(type));
  if (type < ValueType::kNull) out.push_back(0);
}

bool is_zero(Bytes value) {
  const ValueType type = value_type(value[0]);
  if (type >= ValueType::kNull) return value[0] == uint8_t(type);
  return type <= ValueType::kDouble &&
         std::ranges::count(value.subspan(1), 0) + 1 == std::ssize(value);
}

// The runtime stores static values after it has initialized the supertypes. Their initializers may
// write to this class's fields, which even a zero would then overwrite.
bool nothing_runs_before(const Class& defined, const Symbols& symbols) {
  return defined.interfaces.empty() && defined.superclass &&
         symbols.descriptor(defined.superclass) == "Ljava/lang/Object;";
}

// The entries of one list in an annotations directory.
class DirectoryList {
 public:
  void add(uint32_t member, ItemId item) {
    const bool repeats = !entries_.empty() && entries_.back().first == member;
    if (item && !repeats) entries_.emplace_back(member, item);
  }
  uint32_t size() const { return entries_.size(); }
  void write(ItemPool& directories, const ItemPool& target) const {
    for (const auto& [member, item] : entries_) {
      ByteWriter(directories.buffer()).u32(member);
      directories.link(target, item);
    }
  }

 private:
  std::vector<std::pair<uint32_t, ItemId>> entries_;
};

}  // namespace

// Indices keep their order from file to file, so the elements of an annotation stay sorted.
void ValueWriter::append_relocated(Encoding encoding, const Encoded& encoded, Buffer& out) const {
  ByteReader in(encoded.bytes);
  const uint8_t* copied = encoded.bytes.data();
  walk_encoded(encoding, in, [&](const EncodedIndex& ref) {
    out.insert(out.end(), copied, ref.bytes.data());
    copied = std::to_address(ref.bytes.end());
    const uint32_t index = tables_.index(ref.kind, (*encoded.file)[size_t(ref.kind)][ref.index]);
    if (ref.is_value) {
      append_index_value(value_type(ref.bytes[0]), index, out);
    } else {
      append_uleb(out, index);
    }
  });
  out.insert(out.end(), copied, std::to_address(encoded.bytes.end()));
}

// The format wants call sites in the order of their arrays, so only neighbours can share one.
ItemId ValueWriter::add_call_site(CallSiteId site) {
  const Encoded& arguments = symbols_.call_site(site).arguments;
  if (std::exchange(last_call_site_, arguments.bytes.data()) == arguments.bytes.data()) {
    return ItemId(arrays.size() - 1);
  }
  append_relocated(Encoding::kArray, arguments, arrays.buffer());
  return arrays.finish_unique();
}

ItemId ValueWriter::add_static_values(const Class& defined,
                                      std::span<const Indexed<Field>> fields) {
  const auto needs_value = [&](const Field& field) {
    const Bytes value = field.initial_value.bytes;
    return !value.empty() && !(is_zero(value) && nothing_runs_before(defined, symbols_));
  };
  while (!fields.empty() && !needs_value(*fields.back().member))
    fields = fields.first(fields.size() - 1);
  if (fields.empty()) return {};

  const auto is_static = [](Indexed<Field> field) {
    return (field.member->flags & kAccStatic) != 0;
  };
  Buffer& out = arrays.buffer();
  append_uleb(out, std::ranges::count_if(fields, is_static));
  for (const Indexed<Field> field : fields) {
    if (!is_static(field)) continue;
    if (field.member->initial_value.bytes.empty()) {
      append_zero(zero_type(symbols_.letter(symbols_.field(field.member->id).type)), out);
    } else {
      append_relocated(Encoding::kValue, field.member->initial_value, out);
    }
  }
  return arrays.finish_shared();
}

ItemId ValueWriter::add_annotation(const Annotation& annotation) {
  ItemId& item = added_annotations_[&annotation];
  if (item) return item;
  annotations.buffer().push_back(annotation.visibility);
  append_relocated(Encoding::kAnnotation, annotation.body, annotations.buffer());
  return item = annotations.finish_shared();
}

ItemId ValueWriter::add_set(AnnotationSet set) {
  if (set.data() == nullptr) return {};
  ByteWriter(sets.buffer()).u32(set.size());
  for (const Annotation* annotation : set) sets.link(annotations, add_annotation(*annotation));
  return sets.finish_shared();
}

ItemId ValueWriter::add_set_list(std::span<const AnnotationSet> list) {
  if (list.data() == nullptr) return {};
  ByteWriter(set_lists.buffer()).u32(list.size());
  for (AnnotationSet set : list) set_lists.link(sets, add_set(set));
  return set_lists.finish_shared();
}

ItemId ValueWriter::add_directory(const Class& defined, std::span<const Indexed<Field>> fields,
                                  std::span<const Indexed<Method>> methods) {
  const ItemId class_set = add_set(defined.annotations);
  DirectoryList on_fields;
  DirectoryList on_methods;
  DirectoryList on_parameters;
  for (const auto [index, field] : fields) on_fields.add(index, add_set(field->annotations));
  for (const auto [index, method] : methods) {
    on_methods.add(index, add_set(method->annotations));
    on_parameters.add(index, add_set_list(method->parameter_annotations));
  }
  if (!class_set && on_fields.size() + on_methods.size() + on_parameters.size() == 0) return {};
  directories.link(sets, class_set);
  ByteWriter(directories.buffer())
      .u32(on_fields.size())
      .u32(on_methods.size())
      .u32(on_parameters.size());
  on_fields.write(directories, sets);
  on_methods.write(directories, sets);
  on_parameters.write(directories, set_lists);
  return directories.finish_shared();
}

}  // namespace dexmill::dex
