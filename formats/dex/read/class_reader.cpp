#include "formats/dex/read/class_reader.h"

#include <algorithm>

#include "formats/dex/read/code_reader.h"

namespace dexmill::dex {
namespace {

constexpr uint8_t kLastVisibility = 2;

// A view that has data even if it is empty.
template <class T>
std::span<T> present_array(Arena& arena, size_t count) {
  return arena.array<T>(std::max<size_t>(count, 1)).first(count);
}

// Where a class's members are, by their index in the file.
class MemberIndex {
 public:
  void clear() { entries_.clear(); }
  void add(uint32_t index) { entries_.emplace_back(index, entries_.size()); }
  void sort() { std::ranges::sort(entries_); }

  // The first with this index, since ART tolerates repeats. Null if the class has none.
  template <class Member>
  Member* find(std::span<Member> members, uint32_t index) const {
    const auto found = std::ranges::lower_bound(entries_, std::pair(index, uint32_t{0}));
    return found != entries_.end() && found->first == index ? &members[found->second] : nullptr;
  }

 private:
  std::vector<std::pair<uint32_t, uint32_t>> entries_;
};

class ClassReader {
 public:
  ClassReader(InputFile& file, const Symbols& symbols)
      : file_(file), symbols_(symbols), code_(file, symbols), defined_(file.types.size()) {}

  Result<Class> read(const ClassItem& item) {
    Class out{.type = TRY(class_type(item.type, &item)), .flags = item.flags};
    if (defined_[item.type]) {
      return InputFile::error_at(file_.offset_of(&item), "{} is defined twice",
                                 file_.descriptor(item.type));
    }
    defined_[item.type] = true;
    if (Status status = read_parts(item, out); !status) {
      return std::move(status).within(file_.descriptor(item.type)).error();
    }
    return out;
  }

 private:
  uint32_t id(RefKind kind, uint32_t index) const { return (*file_.indices)[size_t(kind)][index]; }

  Result<TypeId> class_type(uint32_t index, const void* where) const {
    TRY(file_.check_index(RefKind::kType, index, where));
    if (!file_.descriptor(index).starts_with('L')) {
      return InputFile::error_at(file_.offset_of(where), "{} is not a class",
                                 file_.descriptor(index));
    }
    return TypeId(id(RefKind::kType, index));
  }

  Status read_parts(const ClassItem& item, Class& out) {
    if (item.superclass != kNoIndex) out.superclass = TRY(class_type(item.superclass, &item));
    if (item.source_file != kNoIndex) {
      TRY(file_.check_index(RefKind::kString, item.source_file, &item));
      out.source_file = StringId(id(RefKind::kString, item.source_file));
    }
    const auto listed = TRY(file_.list<uint16_t>(item.interfaces_offset, "a list of interfaces"));
    const std::span<TypeId> interfaces = file_.arena->array<TypeId>(listed.size());
    for (size_t at = 0; at < listed.size(); ++at) {
      interfaces[at] = TRY(class_type(listed[at], &listed[at]));
    }
    out.interfaces = interfaces;
    field_index_.clear();
    method_index_.clear();
    if (item.data_offset != 0) TRY(read_members(item, out));
    if (item.static_values_offset != 0) TRY(read_static_values(item.static_values_offset, out));
    if (item.annotations_offset != 0) TRY(read_directory(item.annotations_offset, out));
    return {};
  }

  Status read_members(const ClassItem& item, Class& out) {
    ByteReader in(file_.bytes, item.data_offset);
    const uint64_t statics = read_uleb(in);
    const uint64_t fields = statics + read_uleb(in);
    const uint64_t directs = read_uleb(in);
    const uint64_t methods = directs + read_uleb(in);
    if (!in.ok() || 2 * fields + 3 * methods > in.rest().size()) {
      return InputFile::error_at(item.data_offset, "the members overrun the file");
    }
    TRY(file_.charge(sizeof(Field) * fields / 2 + sizeof(Method) * methods / 2, item.data_offset));
    out.fields = file_.arena->array<Field>(fields);
    out.methods = file_.arena->array<Method>(methods);
    TRY(read_fields(in, item, out.fields.first(statics), true));
    TRY(read_fields(in, item, out.fields.subspan(statics), false));
    TRY(read_methods(in, item, out.methods.first(directs), true));
    TRY(read_methods(in, item, out.methods.subspan(directs), false));
    if (!in.ok()) return InputFile::error_at(item.data_offset, "the members overrun the file");
    return {};
  }

  Status check_member(RefKind kind, uint64_t index, const ClassItem& item) const {
    TRY(file_.check_index(kind, index, &file_.bytes[item.data_offset]));
    if ((kind == RefKind::kField ? file_.fields : file_.methods)[index].owner != item.type) {
      return InputFile::error_at(item.data_offset, "it defines a member of another class");
    }
    return {};
  }

  Status read_fields(ByteReader& in, const ClassItem& item, std::span<Field> fields, bool statics) {
    uint64_t index = 0;
    for (Field& field : fields) {
      index += read_uleb(in);
      TRY(check_member(RefKind::kField, index, item));
      field_index_.add(index);
      field.id = FieldId(id(RefKind::kField, index));
      field.flags = read_uleb(in);
      if (((field.flags & kAccStatic) != 0) != statics) {
        return InputFile::error_at(item.data_offset, "{} is in the wrong list for its flags",
                                   symbols_.spell(field.id));
      }
    }
    return {};
  }

  Status read_methods(ByteReader& in, const ClassItem& item, std::span<Method> methods,
                      bool directs) {
    uint64_t index = 0;
    for (Method& method : methods) {
      index += read_uleb(in);
      TRY(check_member(RefKind::kMethod, index, item));
      method_index_.add(index);
      method.id = MethodId(id(RefKind::kMethod, index));
      method.flags = read_uleb(in);
      const uint32_t code_offset = read_uleb(in);
      if (is_direct(method, symbols_) != directs) {
        return InputFile::error_at(item.data_offset, "{} is in the wrong list for its flags",
                                   symbols_.spell(method.id));
      }
      if (((method.flags & (kAccNative | kAccAbstract)) != 0) != (code_offset == 0)) {
        return InputFile::error_at(
            item.data_offset,
            "{} must have code unless it is abstract or native, and none if it is",
            symbols_.spell(method.id));
      }
      if (code_offset == 0) continue;
      method.code = TRY(code_.read(code_offset, method.id));
      method.layout_key = code_offset;
    }
    return {};
  }

  Status read_static_values(uint32_t offset, Class& out) {
    ByteReader in(file_.bytes, offset);
    const uint32_t count = read_uleb(in);
    if (!in.ok()) return InputFile::error_at(offset, "the static values overrun the file");
    if (out.fields.empty() && out.methods.empty()) return {};  // ART does not look either.
    if (count > out.fields.size() ||
        (count > 0 && (out.fields[count - 1].flags & kAccStatic) == 0)) {
      return InputFile::error_at(offset, "there are more static values than static fields");
    }
    for (Field& field : out.fields.first(count)) {
      const Bytes value = TRY(file_.read_encoded(Encoding::kValue, in));
      const ValueType zero = zero_type(symbols_.letter(symbols_.field(field.id).type));
      const ValueType type = value_type(value[0]);
      const bool is_object = type == ValueType::kString || type == ValueType::kType;
      if (zero != (is_object ? ValueType::kNull : type)) {
        return InputFile::error_at(offset, "the value of {} is of another type",
                                   symbols_.spell(field.id));
      }
      field.initial_value = {value, file_.indices};
    }
    return {};
  }

  // Annotations of a member that the class does not define can never be asked for, and are dropped.
  Status read_directory(uint32_t offset, Class& out) {
    const auto header =
        TRY(file_.records<DirectoryHeader>(offset, 1, "an annotations directory"))[0];
    const uint64_t members = uint64_t{header.field_count} + header.method_count;
    const auto entries = TRY(file_.records<DirectoryEntry>(uint64_t{offset} + sizeof(header),
                                                           members + header.parameter_count,
                                                           "an annotations directory"));
    TRY(file_.charge(entries.size(), offset));
    out.annotations = TRY(read_set(header.class_set_offset));
    if (entries.empty()) return {};
    field_index_.sort();
    method_index_.sort();
    for (const DirectoryEntry& entry : entries.first(header.field_count)) {
      Field* field = field_index_.find(out.fields, entry.member);
      if (field != nullptr) field->annotations = TRY(read_set(entry.offset));
    }
    for (const DirectoryEntry& entry : entries.subspan(header.field_count, header.method_count)) {
      Method* method = method_index_.find(out.methods, entry.member);
      if (method != nullptr) method->annotations = TRY(read_set(entry.offset));
    }
    for (const DirectoryEntry& entry : entries.subspan(members)) {
      Method* method = method_index_.find(out.methods, entry.member);
      if (method != nullptr) method->parameter_annotations = TRY(read_set_list(entry.offset));
    }
    return {};
  }

  Result<std::span<const AnnotationSet>> read_set_list(uint32_t offset) {
    if (offset == 0) return std::span<const AnnotationSet>();
    const auto offsets = TRY(file_.list<uint32_t>(offset, "a list of annotation sets"));
    const auto sets = present_array<AnnotationSet>(*file_.arena, offsets.size());
    for (size_t at = 0; at < sets.size(); ++at) sets[at] = TRY(read_set(offsets[at]));
    return std::span<const AnnotationSet>(sets);
  }

  Result<AnnotationSet> read_set(uint32_t offset) {
    if (offset == 0) return AnnotationSet();
    if (const auto known = sets_.find(offset); known != sets_.end()) {
      TRY(file_.charge(known->second.size(), offset));
      return known->second;
    }
    const auto offsets = TRY(file_.list<uint32_t>(offset, "an annotation set"));
    const auto set = present_array<const Annotation*>(*file_.arena, offsets.size());
    for (size_t at = 0; at < set.size(); ++at) {
      set[at] = TRY(read_annotation(offsets[at]));
      if (at > 0 && !symbols_.precedes(symbols_.descriptor_id(set[at - 1]->type),
                                       symbols_.descriptor_id(set[at]->type))) {
        return InputFile::error_at(offset, "the annotations of a set are out of order");
      }
    }
    return sets_[offset] = set;
  }

  Result<const Annotation*> read_annotation(uint32_t offset) {
    const Annotation*& known = annotations_[offset];
    if (known != nullptr) return known;
    ByteReader in(file_.bytes, offset);
    const uint8_t visibility = in.u8();
    if (!in.ok() || visibility > kLastVisibility) {
      return InputFile::error_at(offset, "this is not an annotation");
    }
    const Bytes body = TRY(file_.read_encoded(Encoding::kAnnotation, in));
    ByteReader start(body);
    const TypeId type(id(RefKind::kType, read_uleb(start)));
    return known = file_.arena->make(Annotation{type, visibility, {body, file_.indices}});
  }

  InputFile& file_;
  const Symbols& symbols_;
  CodeReader code_;
  std::vector<bool> defined_;
  MemberIndex field_index_;
  MemberIndex method_index_;
  boost::unordered_flat_map<uint32_t, AnnotationSet> sets_;
  boost::unordered_flat_map<uint32_t, const Annotation*> annotations_;
};

}  // namespace

Result<std::vector<Class>> read_classes(InputFile& file, const Symbols& symbols) {
  ClassReader reader(file, symbols);
  std::vector<Class> classes;
  classes.reserve(file.classes.size());
  for (const ClassItem& item : file.classes) classes.push_back(TRY(reader.read(item)));
  return classes;
}

}  // namespace dexmill::dex
