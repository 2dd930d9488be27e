#include "formats/dex/read/input_file.h"

#include <libdeflate.h>

#include <algorithm>
#include <cctype>
#include <tuple>

#include "formats/dex/descriptor.h"
#include "formats/dex/reader.h"
#include "formats/dex/writer.h"

namespace dexmill::dex {
namespace {

constexpr size_t kMaxContainerFiles = 256;
constexpr size_t kMaxWarnings = 10;
constexpr uint64_t kWorkPerByte = 64;
constexpr uint64_t kWorkPerFile = 1 << 20;
constexpr uint16_t kLastMethodHandleKind = 8;

constexpr std::array<std::string_view, kRefKinds> kKindNames = {
    "string", "type", "prototype", "field", "method", "method handle", "call site"};

Result<uint32_t> version_of(const Header& header) {
  std::string digits(&header.magic[4], 3);
  for (uint32_t version : {35, 37, 38, 39, 40, 41}) {
    if (digits == fmt::format("{:03}", version) && header.magic[7] == 0) return version;
  }
  std::ranges::replace_if(
      digits, [](uint8_t byte) { return std::isgraph(byte) == 0; }, '?');
  return Error::bad_input("DEX version {} is not supported: build with one of 035 and 037 to 041",
                          digits);
}

}  // namespace

Result<std::vector<InputFile>> InputFile::split(Bytes bytes) {
  std::vector<InputFile> files;
  uint64_t offset = 0;
  do {
    if (files.size() == kMaxContainerFiles) {
      return Error::of(ErrorKind::kTooLarge, "the container has more than {} DEX files",
                       kMaxContainerFiles);
    }
    InputFile& file = files.emplace_back();
    file.bytes = bytes;
    TRY(file.read_header(offset));
    bytes = file.bytes;
    offset += file.header.file_size;
  } while (offset < bytes.size());
  return files;
}

Status InputFile::read_header(uint32_t offset) {
  header_offset_ = offset;
  if (!has_dex_magic(bytes.subspan(offset))) return error_at(offset, "this is not a DEX file");
  header = TRY(records<Header>(offset, 1, "the header"))[0];
  version = TRY(version_of(header));
  if (header.endian_tag != kEndianTag) return error_at(offset, "the file is not little-endian");
  if (header.header_size != header_size(version) || header.file_size < header.header_size) {
    return error_at(offset, "the header gives its own size as {} and the file's as {}",
                    header.header_size, header.file_size);
  }
  uint64_t end = header.file_size;
  if (version >= kContainerVersion) {
    const auto container =
        TRY(records<ContainerHeader>(offset + sizeof(Header), 1, "the header"))[0];
    end = container.container_size;
    if (container.header_offset != offset || uint64_t{offset} + header.file_size > end) {
      return error_at(offset, "the header does not agree with its place in the container");
    }
  }
  if (end > bytes.size()) {
    return error_at(offset,
                    "the file is truncated: it has {} of the {} bytes that its header gives",
                    bytes.size(), end);
  }
  if (offset != 0 && (version < kContainerVersion || end != bytes.size())) {
    return error_at(offset, "the header does not agree with the container's first");
  }
  bytes = bytes.first(end);
  budget_ = kWorkPerFile + kWorkPerByte * header.file_size + bytes.size();
  return {};
}

Status InputFile::read_tables() {
  const Bytes summed = bytes.subspan(header_offset_, header.file_size).subspan(kChecksumStart);
  const uint32_t checksum = libdeflate_adler32(1, summed.data(), summed.size());
  if (checksum != header.checksum) {
    return error_at(header_offset_ + offsetof(Header, checksum),
                    "the checksum is {:08x} but the contents give {:08x}: the file is damaged",
                    header.checksum, checksum);
  }
  if (header.types.size > TableSizes::kMaxTypes || header.protos.size > TableSizes::kMaxTypes) {
    return error_at(header_offset_, "{} types and {} prototypes exceed the format's {} of each",
                    header.types.size, header.protos.size, TableSizes::kMaxTypes);
  }
  counts_ = {header.strings.size, header.types.size, header.protos.size, header.fields.size,
             header.methods.size};
  TRY(read_strings());
  TRY(read_types());
  TRY(read_protos());
  fields = TRY(records<MemberItem>(header.fields.offset, header.fields.size, "the field table"));
  methods =
      TRY(records<MemberItem>(header.methods.offset, header.methods.size, "the method table"));
  classes = TRY(records<ClassItem>(header.classes.offset, header.classes.size, "the class table"));
  TRY(charge(fields.size() + methods.size() + classes.size(), header_offset_));
  TRY(check_members(fields, RefKind::kField));
  TRY(check_members(methods, RefKind::kMethod));
  return read_mapped_tables();
}

Status InputFile::read_strings() {
  const auto offsets =
      TRY(records<uint32_t>(header.strings.offset, header.strings.size, "the string table"));
  strings.reserve(offsets.size());
  for (const uint32_t offset : offsets) {
    ByteReader in(bytes, offset);
    const uint32_t length = read_uleb(in);
    const std::string_view text = as_text(in.rest()).substr(0, as_text(in.rest()).find('\0'));
    if (text.size() == in.rest().size()) return error_at(offset, "a string overruns the file");
    TRY(charge(text.size(), offset));
    if (!is_mutf8(text, length)) {
      return error_at(offset, "a string is not MUTF-8 of its stated length, {}", length);
    }
    if (!strings.empty() && !text_precedes(strings.back(), text)) {
      return error_at(offset, "the strings are out of order");
    }
    strings.push_back(text);
  }
  return {};
}

Status InputFile::read_types() {
  types = TRY(records<uint32_t>(header.types.offset, header.types.size, "the type table"));
  int64_t previous = -1;
  for (const uint32_t& name : types) {
    TRY(check_index(RefKind::kString, name, &name));
    if (name <= previous) return error_at(offset_of(&name), "the types are out of order");
    if (!is_descriptor(strings[name])) {
      return error_at(offset_of(&name), "string {} is not a type descriptor", name);
    }
    // Each dimension is a type of its own, whose name is hashed.
    TRY(charge(strings[name].find_first_not_of('[') * strings[name].size(), offset_of(&name)));
    previous = name;
  }
  return {};
}

Status InputFile::read_protos() {
  protos = TRY(records<ProtoItem>(header.protos.offset, header.protos.size, "the prototype table"));
  for (const ProtoItem& proto : protos) {
    TRY(check_index(RefKind::kString, proto.shorty, &proto));
    TRY(check_index(RefKind::kType, proto.result, &proto));
    const auto taken = TRY(list<uint16_t>(proto.parameters_offset, "a list of parameters"));
    for (const uint16_t& type : taken) {
      TRY(check_index(RefKind::kType, type, &type));
      if (descriptor(type) == "V") return error_at(offset_of(&type), "a parameter is void");
    }
    if (!parameters.empty()) {
      const uint32_t previous = protos[parameters.size() - 1].result;
      const bool ordered = previous == proto.result
                               ? std::ranges::lexicographical_compare(parameters.back(), taken)
                               : previous < proto.result;
      if (!ordered) return error_at(offset_of(&proto), "the prototypes are out of order");
    }
    parameters.push_back(taken);
  }
  return {};
}

Status InputFile::check_members(std::span<const MemberItem> members, RefKind kind) const {
  const bool is_field = kind == RefKind::kField;
  const auto key = [](const MemberItem& item) {
    return std::tuple(item.owner, item.name, item.type_or_proto);
  };
  for (const MemberItem& member : members) {
    TRY(check_index(RefKind::kType, member.owner, &member));
    TRY(check_index(RefKind::kString, member.name, &member));
    TRY(check_index(is_field ? RefKind::kType : RefKind::kProto, member.type_or_proto, &member));
    if (strings[member.name].empty() || descriptor(member.owner).size() == 1 ||
        (is_field && descriptor(member.type_or_proto) == "V")) {
      return error_at(offset_of(&member), "a {} has an impossible name, class or type",
                      kKindNames[size_t(kind)]);
    }
    if (&member != members.data() && key((&member)[-1]) >= key(member)) {
      return error_at(offset_of(&member), "the {}s are out of order", kKindNames[size_t(kind)]);
    }
  }
  return {};
}

// These tables came after the header was fixed, so only the map knows where they are.
Status InputFile::read_mapped_tables() {
  if (header.map_offset == 0) return error_at(header_offset_, "the header gives no map");
  std::span<const uint32_t> site_offsets;
  for (const MapItem& item : TRY(list<MapItem>(header.map_offset, "the map"))) {
    const auto [size, offset] = item.section;
    if (item.type == ItemType::kCallSiteId) {
      site_offsets = TRY(records<uint32_t>(offset, size, "the call site table"));
    } else if (item.type == ItemType::kMethodHandle) {
      method_handles = TRY(records<MethodHandleItem>(offset, size, "the method handle table"));
    } else if (item.type == ItemType::kHiddenApi) {
      return error_at(offset,
                      "the file has hidden API flags, as only the platform's own libraries do: "
                      "optimize it before the hiddenapi tool adds them");
    }
  }
  counts_[size_t(RefKind::kMethodHandle)] = method_handles.size();
  counts_[size_t(RefKind::kCallSite)] = site_offsets.size();
  TRY(charge(method_handles.size(), header.map_offset));
  for (const MethodHandleItem& handle : method_handles) {
    if (handle.kind > kLastMethodHandleKind) {
      return error_at(offset_of(&handle), "a method handle is of unknown kind {}", handle.kind);
    }
    TRY(check_index(MethodHandle{handle.kind}.member_kind(), handle.member, &handle));
  }
  for (const uint32_t offset : site_offsets) TRY(read_call_site(offset));
  return {};
}

Status InputFile::read_call_site(uint32_t offset) {
  ByteReader in(bytes, offset);
  if (in.at_end()) return error_at(offset, "a call site lies outside the file");
  Site site{.arguments = TRY(read_encoded(Encoding::kArray, in))};
  ByteReader values(site.arguments);
  read_uleb(values);
  for (ValueType type : {ValueType::kMethodHandle, ValueType::kString, ValueType::kMethodType}) {
    if (values.at_end() || value_type(values.rest()[0]) != type) {
      return error_at(offset, "a call site lacks its bootstrap method, name or signature");
    }
    walk_encoded(Encoding::kValue, values, [&site](EncodedIndex last) { site.proto = last.index; });
  }
  call_sites.push_back(site);
  return {};
}

Result<Bytes> InputFile::read_encoded(Encoding encoding, ByteReader& in) {
  const Bytes start = in.rest();
  const uint64_t offset = bytes.size() - start.size();
  EncodedIndex stray;
  const bool well_formed = walk_encoded(encoding, in, [&](const EncodedIndex& found) {
    if (found.index >= count(found.kind)) stray = found;
  });
  if (!well_formed) {
    return error_at(offset, "an encoded value is malformed, cut short or nested too deeply");
  }
  if (stray.kind != RefKind::kNone) return bad_index(stray.kind, stray.index, stray.bytes.data());
  const Bytes read = read_since(start, in);
  TRY(charge(read.size(), offset));
  return read;
}

Status InputFile::check_range(uint64_t offset, uint64_t size, std::string_view what) const {
  if (offset + size > bytes.size()) {
    return error_at(offset, "{} overruns the file, which has {} bytes", what, bytes.size());
  }
  if (offset % 4 != 0) return error_at(offset, "{} is not aligned to 4 bytes", what);
  return {};
}

Error InputFile::bad_index(RefKind kind, uint64_t index, const void* where) const {
  return error_at(offset_of(where), "{} index {} is out of range: the file has {}",
                  kKindNames[size_t(kind)], index, count(kind));
}

Error InputFile::over_budget(uint64_t offset) {
  Error error =
      error_at(offset, "shared or overlapping items add up to more than {} times the file's size",
               kWorkPerByte);
  error.kind = ErrorKind::kTooLarge;
  return error;
}

void InputFile::warn(std::string message) {
  if (++warning_count_ <= kMaxWarnings) warnings_.push_back(std::move(message));
}

std::vector<std::string> InputFile::take_warnings() {
  if (warning_count_ > kMaxWarnings) {
    warnings_.push_back(
        fmt::format("and {} more faults like these", warning_count_ - kMaxWarnings));
  }
  return std::move(warnings_);
}

}  // namespace dexmill::dex
