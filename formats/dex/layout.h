// The fixed-size records of a DEX file, as the format's specification lays them out.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace dexmill::dex {

inline constexpr uint32_t kNoIndex = UINT32_MAX;
inline constexpr uint32_t kEndianTag = 0x12345678;
inline constexpr uint32_t kContainerVersion = 41;

struct Section {
  uint32_t size = 0;
  uint32_t offset = 0;
};

struct Header {
  std::array<char, 8> magic{};
  uint32_t checksum = 0;
  std::array<uint8_t, 20> signature{};
  uint32_t file_size = 0;
  uint32_t header_size = 0;
  uint32_t endian_tag = 0;
  Section link;
  uint32_t map_offset = 0;
  Section strings, types, protos, fields, methods, classes, data;
};
static_assert(sizeof(Header) == 0x70);

// Each covers the file from the end of its own field on.
inline constexpr size_t kChecksumStart = offsetof(Header, signature);
inline constexpr size_t kSignatureStart = offsetof(Header, file_size);

// Follows the header from version 041 on.
struct ContainerHeader {
  uint32_t container_size = 0;
  uint32_t header_offset = 0;
};

constexpr uint32_t header_size(uint32_t version) {
  return sizeof(Header) + (version >= kContainerVersion ? sizeof(ContainerHeader) : 0);
}

enum class ItemType : uint16_t {
  kHeader,
  kStringId,
  kTypeId,
  kProtoId,
  kFieldId,
  kMethodId,
  kClassDef,
  kCallSiteId,
  kMethodHandle,
  kMapList = 0x1000,
  kTypeList,
  kAnnotationSetList,
  kAnnotationSet,
  kClassData = 0x2000,
  kCode,
  kStringData,
  kDebugInfo,
  kAnnotation,
  kEncodedArray,
  kAnnotationsDirectory,
  kHiddenApi = 0xf000,
};

struct MapItem {
  ItemType type = ItemType::kHeader;
  uint16_t unused = 0;
  Section section;
};

struct ProtoItem {
  uint32_t shorty = 0;
  uint32_t result = 0;
  uint32_t parameters_offset = 0;
};

// A field_id_item or a method_id_item.
struct MemberItem {
  uint16_t owner = 0;
  uint16_t type_or_proto = 0;
  uint32_t name = 0;
};

struct MethodHandleItem {
  uint16_t kind = 0;
  uint16_t unused1 = 0;
  uint16_t member = 0;
  uint16_t unused2 = 0;
};

struct ClassItem {
  uint32_t type = 0;
  uint32_t flags = 0;
  uint32_t superclass = 0;
  uint32_t interfaces_offset = 0;
  uint32_t source_file = 0;
  uint32_t annotations_offset = 0;
  uint32_t data_offset = 0;
  uint32_t static_values_offset = 0;
};

struct CodeHeader {
  uint16_t registers = 0;
  uint16_t ins = 0;
  uint16_t outs = 0;
  uint16_t try_count = 0;
  uint32_t debug_offset = 0;
  uint32_t unit_count = 0;
};

struct TryItem {
  uint32_t start = 0;
  uint16_t length = 0;
  uint16_t handlers_offset = 0;
};

struct DirectoryHeader {
  uint32_t class_set_offset = 0;
  uint32_t field_count = 0;
  uint32_t method_count = 0;
  uint32_t parameter_count = 0;
};

struct DirectoryEntry {
  uint32_t member = 0;
  uint32_t offset = 0;
};

}  // namespace dexmill::dex
