#include "formats/dex/write/file_writer.h"

#include <libdeflate.h>
#include <openssl/sha.h>

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>

namespace dexmill::dex {
namespace {

// Overwrites consecutive records in room that was left for them.
class RecordWriter {
 public:
  RecordWriter(Buffer& out, uint32_t offset) : at_(out.data() + offset) {}

  template <class T>
  void write(const T& record) {
    std::memcpy(at_, &record, sizeof(record));
    at_ += sizeof(record);
  }

 private:
  uint8_t* at_;
};

// Appends the members to `all`, which has the capacity, and gives them in the order of their ids.
template <class Member>
std::span<const Indexed<Member>> index_members(std::span<Member> members, const IdTables& tables,
                                               std::vector<Indexed<Member>>& all) {
  for (const Member& member : members) all.push_back({tables.index(member.id), &member});
  const auto added = std::span(all).last(members.size());
  std::ranges::sort(added, {},
                    [](Indexed<Member> each) { return std::pair(each.index, each.member); });
  return added;
}

constexpr uint32_t kLayoutGroups = 1 << 10;

// Deflate finds more matches, and nearer ones, among methods of one shape. Each group keeps the
// order of the layout keys, so code that lay together in the input is in one run per group. Short
// methods come first, since class data spends fewer bytes on a lower offset.
uint32_t layout_group(const Method& method) {
  constexpr size_t kShortUnits = 16;
  const Code& code = *method.code;
  const auto digit = [](uint32_t value, uint32_t most) { return std::min(value, most); };
  if (code.units.size() <= kShortUnits) {
    return digit(code.registers, 7) << 6 | digit(code.ins, 4) << 3 | digit(code.outs, 4);
  }
  const bool is_constructor = (method.flags & kAccConstructor) != 0;
  return 1 << 9 | digit(std::bit_width(code.registers), 5) << 1 | is_constructor;
}

}  // namespace

FileWriter::FileWriter(const Symbols& symbols, const DexFile& file, References references,
                       const Startup& startup, uint32_t min_sdk)
    : symbols_(symbols),
      file_(file),
      startup_(startup),
      tables_(symbols, std::move(references)),
      code_(symbols, tables_, min_sdk),
      values_(symbols, tables_) {
  size_t field_count = 0;
  size_t method_count = 0;
  for (const Class& defined : file.classes) {
    field_count += defined.fields.size();
    method_count += defined.methods.size();
  }
  fields_.reserve(field_count);
  methods_.reserve(method_count);
  for (const Class& defined : file.classes) {
    classes_.push_back({index_members(defined.fields, tables_, fields_),
                        index_members(defined.methods, tables_, methods_)});
  }
}

Status FileWriter::encode_code() {
  std::vector<std::pair<uint64_t, uint32_t>> order;
  order.reserve(methods_.size());
  size_t code_bytes = 0;
  for (uint32_t at = 0; at < methods_.size(); ++at) {
    const Method& method = *methods_[at].member;
    if (method.code == nullptr) continue;
    const uint32_t group = (startup_.has(method.id) ? 0 : kLayoutGroups) + layout_group(method);
    order.emplace_back(uint64_t{group} << 32 | method.layout_key, at);
    code_bytes +=
        sizeof(CodeHeader) + method.code->units.size_bytes() + method.code->tries.size_bytes();
  }
  // Code that the input shared is written once per method, and offsets have 32 bits.
  if (code_bytes > INT32_MAX) {
    return Error::of(ErrorKind::kTooLarge, "its code takes {} bytes: split it", code_bytes);
  }
  boost::sort::spreadsort::integer_sort(
      order.begin(), order.end(),
      [](const auto& entry, unsigned shift) { return entry.first >> shift; }, std::less());
  code_.code_items.reserve(order.size(), code_bytes);
  code_.debug_items.reserve(order.size(), 0);
  code_items_.resize(methods_.size());
  for (size_t next = 0; next < order.size(); ++next) {
    // This order jumps about in memory. Each step fetches what the one before it points to.
    const auto ahead = [&](size_t steps) {
      return methods_[order[std::min(next + steps, order.size() - 1)].second].member;
    };
    __builtin_prefetch(ahead(12));
    __builtin_prefetch(ahead(8)->code);
    __builtin_prefetch(ahead(4)->code->units.data());
    __builtin_prefetch(ahead(4)->code->debug.data());
    const uint32_t at = order[next].second;
    code_items_[at] = TRY(code_.add(*methods_[at].member));
  }
  return {};
}

ItemId FileWriter::add_type_list(std::span<const TypeId> types) {
  if (types.empty()) return {};
  ByteWriter out(type_lists_.buffer());
  out.u32(types.size());
  for (TypeId type : types) out.u16(tables_.index(type));
  return type_lists_.finish_shared();
}

void FileWriter::encode_values() {
  if (!startup_.empty()) startup_strings_ = startup_strings(symbols_, file_, startup_);
  for (uint32_t id : tables_.ids(RefKind::kProto)) {
    parameter_lists_.push_back(add_type_list(symbols_.proto(ProtoId(id)).parameters));
  }
  for (uint32_t id : tables_.ids(RefKind::kCallSite)) {
    call_sites_.push_back(values_.add_call_site(CallSiteId(id)));
  }
  for (size_t at = 0; at < classes_.size(); ++at) {
    const Class& defined = file_.classes[at];
    ClassPlan& plan = classes_[at];
    plan.interfaces = add_type_list(defined.interfaces);
    plan.static_values = values_.add_static_values(defined, plan.fields);
    plan.directory = values_.add_directory(defined, plan.fields, plan.methods);
  }
}

ItemId FileWriter::add_class_data(const ClassPlan& plan) {
  if (plan.fields.empty() && plan.methods.empty()) return {};
  Buffer& out = class_data_.buffer();
  const auto is_static = [](Indexed<Field> field) {
    return (field.member->flags & kAccStatic) != 0;
  };
  const auto direct = [this](Indexed<Method> method) {
    return is_direct(*method.member, symbols_);
  };
  const size_t statics = std::ranges::count_if(plan.fields, is_static);
  const size_t directs = std::ranges::count_if(plan.methods, direct);
  for (size_t count :
       {statics, plan.fields.size() - statics, directs, plan.methods.size() - directs}) {
    append_uleb(out, count);
  }
  for (const bool first_list : {true, false}) {
    uint32_t previous = 0;
    for (const Indexed<Field> field : plan.fields) {
      if (is_static(field) != first_list) continue;
      append_uleb(out, field.index - std::exchange(previous, field.index));
      append_uleb(out, field.member->flags);
    }
  }
  for (const bool first_list : {true, false}) {
    uint32_t previous = 0;
    for (const Indexed<Method>& method : plan.methods) {
      if (direct(method) != first_list) continue;
      append_uleb(out, method.index - std::exchange(previous, method.index));
      append_uleb(out, method.member->flags);
      append_uleb(out, code_.code_items.offset(code_items_[&method - methods_.data()]));
    }
  }
  return class_data_.finish_unique();
}

void FileWriter::add_section(const MapItem& section) {
  if (section.section.size > 0) map_.push_back(section);
}

Section FileWriter::section(ItemType type) const {
  const auto found = std::ranges::find(map_, type, &MapItem::type);
  return found == map_.end() ? Section() : found->section;
}

void FileWriter::place_string(Buffer& out, size_t index) const {
  RecordWriter(out, string_sections_[0].section.offset + index * sizeof(uint32_t))
      .write(uint32_t(out.size()));
  const std::string_view text = symbols_.text(StringId(tables_.ids(RefKind::kString)[index]));
  append_uleb(out, utf16_length(text));
  ByteWriter(out).text(text);
  out.push_back(0);
}

void FileWriter::place_strings(Buffer& out) {
  const std::span<const uint32_t> ids = tables_.ids(RefKind::kString);
  string_sections_[1].section = {uint32_t(ids.size()), uint32_t(out.size())};
  for (const bool first : {true, false}) {
    for (size_t index = 0; index < ids.size(); ++index) {
      if (first == (startup_.empty() || startup_strings_.contains(ids[index]))) {
        place_string(out, index);
      }
    }
  }
}

// Generous, since memory that is never touched costs nothing and growing copies the file.
size_t FileWriter::expected_size() const {
  size_t size = code_.code_items.buffer().size() + code_.debug_items.buffer().size() +
                values_.annotations.buffer().size() + values_.arrays.buffer().size();
  for (uint32_t id : tables_.ids(RefKind::kString)) size += symbols_.text(StringId(id)).size();
  for (size_t kind = 0; kind < kRefKinds; ++kind) size += 32 * tables_.ids(RefKind(kind)).size();
  return size;
}

void FileWriter::place(Buffer& out, bool with_strings) {
  const auto leave_room = [&out](ItemType type, size_t count, size_t record_size) {
    const Section room{uint32_t(count), count == 0 ? 0 : uint32_t(out.size())};
    out.resize(out.size() + count * record_size);
    return MapItem{.type = type, .section = room};
  };
  const auto count = [this](RefKind kind) { return tables_.ids(kind).size(); };
  start_ = out.size();
  out.reserve(start_ + expected_size());
  add_section(leave_room(ItemType::kHeader, 1, header_size(file_.version)));
  if (with_strings) {
    string_sections_[0] =
        leave_room(ItemType::kStringId, count(RefKind::kString), sizeof(uint32_t));
  }
  add_section(leave_room(ItemType::kTypeId, count(RefKind::kType), sizeof(uint32_t)));
  add_section(leave_room(ItemType::kProtoId, count(RefKind::kProto), sizeof(ProtoItem)));
  add_section(leave_room(ItemType::kFieldId, count(RefKind::kField), sizeof(MemberItem)));
  add_section(leave_room(ItemType::kMethodId, count(RefKind::kMethod), sizeof(MemberItem)));
  add_section(leave_room(ItemType::kClassDef, classes_.size(), sizeof(ClassItem)));
  add_section(leave_room(ItemType::kCallSiteId, call_sites_.size(), sizeof(uint32_t)));
  add_section(
      leave_room(ItemType::kMethodHandle, count(RefKind::kMethodHandle), sizeof(MethodHandleItem)));

  data_start_ = out.size();
  add_section(code_.code_items.place(out));
  add_section(code_.debug_items.place(out));
  add_section(type_lists_.place(out));
  if (with_strings) place_strings(out);
  add_section(values_.annotations.place(out, ItemPool::Order::kContent));
  for (ClassPlan& plan : classes_) plan.data = add_class_data(plan);
  add_section(class_data_.place(out));
  add_section(values_.arrays.place(out));
  add_section(values_.sets.place(out));
  add_section(values_.set_lists.place(out));
  add_section(values_.directories.place(out));

  align4(out);
  const size_t map_items =
      map_.size() + 1 + (count(RefKind::kString) > 0 ? string_sections_.size() : 0);
  add_section(leave_room(ItemType::kMapList, 1, sizeof(uint32_t) + map_items * sizeof(MapItem)));
  end_ = out.size();

  for (const ItemPool* pool :
       {&code_.code_items, &values_.sets, &values_.set_lists, &values_.directories}) {
    pool->resolve_links(out);
  }
  write_id_tables(out);
}

// They follow each other without gaps. A file that has no types has none of them.
void FileWriter::write_id_tables(Buffer& out) const {
  RecordWriter records(out, section(ItemType::kTypeId).offset);
  const auto index16 = [this](auto id) { return uint16_t(tables_.index(id)); };
  const auto optional_index = [this](auto id) { return id ? tables_.index(id) : kNoIndex; };
  for (uint32_t id : tables_.ids(RefKind::kType)) {
    records.write(tables_.index(symbols_.descriptor_id(TypeId(id))));
  }
  for (size_t index = 0; index < parameter_lists_.size(); ++index) {
    const Proto& proto = symbols_.proto(ProtoId(tables_.ids(RefKind::kProto)[index]));
    records.write(ProtoItem{tables_.index(proto.shorty), tables_.index(proto.result),
                            type_lists_.offset(parameter_lists_[index])});
  }
  for (uint32_t id : tables_.ids(RefKind::kField)) {
    const FieldRef& field = symbols_.field(FieldId(id));
    records.write(MemberItem{index16(field.owner), index16(field.type), tables_.index(field.name)});
  }
  for (uint32_t id : tables_.ids(RefKind::kMethod)) {
    const MethodRef& method = symbols_.method(MethodId(id));
    records.write(
        MemberItem{index16(method.owner), index16(method.proto), tables_.index(method.name)});
  }
  for (size_t at = 0; at < classes_.size(); ++at) {
    const Class& defined = file_.classes[at];
    const ClassPlan& plan = classes_[at];
    records.write(ClassItem{.type = tables_.index(defined.type),
                            .flags = defined.flags,
                            .superclass = optional_index(defined.superclass),
                            .interfaces_offset = type_lists_.offset(plan.interfaces),
                            .source_file = optional_index(defined.source_file),
                            .annotations_offset = values_.directories.offset(plan.directory),
                            .data_offset = class_data_.offset(plan.data),
                            .static_values_offset = values_.arrays.offset(plan.static_values)});
  }
  for (ItemId site : call_sites_) records.write(values_.arrays.offset(site));
  for (uint32_t id : tables_.ids(RefKind::kMethodHandle)) {
    const MethodHandle& handle = symbols_.method_handle(MethodHandleId(id));
    const auto member = uint16_t(tables_.index(handle.member_kind(), handle.member));
    records.write(MethodHandleItem{.kind = handle.kind, .member = member});
  }
}

WrittenTables FileWriter::seal(Buffer& out, const StringSections& strings) {
  for (const MapItem& item : strings) add_section(item);
  std::ranges::sort(map_, {}, [](const MapItem& item) { return item.section.offset; });
  RecordWriter map(out, section(ItemType::kMapList).offset);
  map.write(uint32_t(map_.size()));
  for (const MapItem& item : map_) map.write(item);

  const bool in_container = file_.version >= kContainerVersion;
  Header header{.file_size = end_ - start_,
                .header_size = header_size(file_.version),
                .endian_tag = kEndianTag,
                .map_offset = section(ItemType::kMapList).offset,
                .strings = section(ItemType::kStringId),
                .types = section(ItemType::kTypeId),
                .protos = section(ItemType::kProtoId),
                .fields = section(ItemType::kFieldId),
                .methods = section(ItemType::kMethodId),
                .classes = section(ItemType::kClassDef),
                .data = in_container ? Section() : Section{end_ - data_start_, data_start_}};
  fmt::format_to(header.magic.data(), "dex\n{:03}", file_.version);
  RecordWriter top(out, start_);
  top.write(header);
  if (in_container) top.write(ContainerHeader{uint32_t(out.size()), start_});

  uint8_t* bytes = &out[start_];
  SHA1(bytes + kSignatureStart, header.file_size - kSignatureStart,
       bytes + offsetof(Header, signature));
  WrittenTables written;
  written.checksum =
      libdeflate_adler32(1, bytes + kChecksumStart, header.file_size - kChecksumStart);
  RecordWriter(out, start_ + offsetof(Header, checksum)).write(written.checksum);

  for (uint32_t id : tables_.ids(RefKind::kType)) written.types.emplace_back(id);
  for (uint32_t id : tables_.ids(RefKind::kMethod)) written.methods.emplace_back(id);
  for (const Class& defined : file_.classes) written.classes.push_back(defined.type);
  if (!startup_.empty()) {
    IndexMap ids;
    for (size_t kind = 0; kind < kRefKinds; ++kind) ids[kind] = tables_.ids(RefKind(kind));
    written.startup = count_startup_pages(out, start_, ids, startup_, startup_strings_);
  }
  return written;
}

}  // namespace dexmill::dex
