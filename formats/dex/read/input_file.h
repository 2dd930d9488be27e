// One DEX file while it is being read: its header and its tables of ids, checked.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/dex/encoded_value.h"
#include "formats/dex/layout.h"
#include "formats/dex/symbols.h"
#include "support/arena.h"
#include "support/result.h"

namespace dexmill::dex {

// Errors give the offset and the cause, but not the file's name. One thread at a time.
class InputFile {
 public:
  // The files in `bytes`, which are aligned to 4: one, or several in a container. Checks only
  // their headers.
  static Result<std::vector<InputFile>> split(Bytes bytes);

  // Checks the checksum, and fills the tables below: in range, well formed and in order.
  Status read_tables();

  template <class... Args>
  static Error error_at(uint64_t offset, fmt::format_string<Args...> format, Args&&... args) {
    return Error::bad_input("at offset {:#x}: {}", offset,
                            fmt::format(format, std::forward<Args>(args)...));
  }
  uint64_t offset_of(const void* item) const {
    return static_cast<const uint8_t*>(item) - bytes.data();
  }

  // `count` records at an aligned offset.
  template <class T>
  Result<std::span<const T>> records(uint64_t offset, uint64_t count, std::string_view what) const {
    if (count == 0) return std::span<const T>();
    TRY(check_range(offset, count * sizeof(T), what));
    return std::span(reinterpret_cast<const T*>(bytes.data() + offset), count);
  }
  // Records that follow their 32-bit count. Offset 0 stands for none.
  template <class T>
  Result<std::span<const T>> list(uint32_t offset, std::string_view what) {
    if (offset == 0) return std::span<const T>();
    const uint32_t count = TRY(records<uint32_t>(offset, 1, what))[0];
    const auto items = TRY(records<T>(uint64_t{offset} + sizeof(count), count, what));
    TRY(charge(count, offset));
    return items;
  }

  size_t count(RefKind kind) const { return counts_[size_t(kind)]; }
  // `where` points at the item that holds the index.
  Status check_index(RefKind kind, uint64_t index, const void* where) const {
    if (index < count(kind)) return {};
    return bad_index(kind, index, where);
  }
  std::string_view descriptor(uint32_t type) const { return strings[types[type]]; }
  // Reads from `in`, which is within `bytes`, and checks every index.
  Result<Bytes> read_encoded(Encoding encoding, ByteReader& in);

  // Items may be shared or overlap, so a small file could stand for a huge program. Each use of
  // an item is charged its size, up to a multiple of the file's size that no compiler comes near.
  Status charge(uint64_t work, uint64_t offset) {
    if (work > budget_) return over_budget(offset);
    budget_ -= work;
    return {};
  }
  void warn(std::string message);
  std::vector<std::string> take_warnings();

  Bytes bytes;  // What offsets count from: the whole container, if there is one.
  Header header;
  uint32_t version = 0;
  std::vector<std::string_view> strings;
  std::span<const uint32_t> types;
  std::span<const ProtoItem> protos;
  std::vector<std::span<const uint16_t>> parameters;  // Of each proto.
  std::span<const MemberItem> fields;
  std::span<const MemberItem> methods;
  std::span<const MethodHandleItem> method_handles;
  struct Site {
    uint32_t proto = 0;
    Bytes arguments;
  };
  std::vector<Site> call_sites;
  std::span<const ClassItem> classes;

  Arena* arena = nullptr;       // The program's, for this file alone.
  IndexMap* indices = nullptr;  // In that arena, once the ids are merged.

 private:
  Status read_header(uint32_t offset);
  Status read_strings();
  Status read_types();
  Status read_protos();
  Status check_members(std::span<const MemberItem> members, RefKind kind) const;
  Status read_mapped_tables();
  Status read_call_site(uint32_t offset);
  Status check_range(uint64_t offset, uint64_t size, std::string_view what) const;
  Error bad_index(RefKind kind, uint64_t index, const void* where) const;
  static Error over_budget(uint64_t offset);

  uint32_t header_offset_ = 0;
  std::array<size_t, kRefKinds> counts_{};
  uint64_t budget_ = 0;
  std::vector<std::string> warnings_;
  size_t warning_count_ = 0;
};

}  // namespace dexmill::dex
