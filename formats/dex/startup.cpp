#include "formats/dex/startup.h"

#include <algorithm>

#include "formats/dex/layout.h"
#include "formats/dex/leb128.h"
#include "formats/dex/write/used_ids.h"

namespace dexmill::dex {
namespace {

constexpr uint64_t kPageBytes = StartupPages::kPageBytes;

class PageCounter {
 public:
  PageCounter(Bytes bytes, const IndexMap& ids, const Startup& startup)
      : bytes_(bytes), ids_(ids), startup_(startup) {}

  void touch_class(const ClassItem& item) {
    if (item.data_offset == 0 || !startup_.has(TypeId(id(RefKind::kType, item.type)))) return;
    ByteReader in(bytes_, item.data_offset);
    std::array<uint64_t, 4> counts{};
    for (uint64_t& count : counts) count = read_uleb(in);
    for (uint64_t left = 2 * (counts[0] + counts[1]); left > 0 && in.ok(); --left) read_uleb(in);
    touch_methods(in, counts[2]);
    touch_methods(in, counts[3]);
    touch(item.data_offset, position(in));
  }

  void touch_string(uint32_t offset) {
    touch(offset, as_text(bytes_).find('\0', uint64_t{offset} + 1) + 1);
  }

  // Methods may share their code, so ranges may repeat.
  StartupPages count() {
    std::ranges::sort(ranges_);
    ranges_.erase(std::ranges::unique(ranges_).begin(), ranges_.end());
    uint64_t bytes = 0;
    uint64_t pages = 0;
    uint64_t next_page = 0;
    for (const auto& [start, end] : ranges_) {
      bytes += end - start;
      const uint64_t end_page = std::max(next_page, (end + kPageBytes - 1) / kPageBytes);
      pages += end_page - std::max(next_page, start / kPageBytes);
      next_page = end_page;
    }
    return {pages, (bytes + kPageBytes - 1) / kPageBytes};
  }

 private:
  uint32_t id(RefKind kind, uint32_t index) const {
    const std::span<const uint32_t> ids = ids_[size_t(kind)];
    return index < ids.size() ? ids[index] : kNoIndex;
  }

  uint64_t position(const ByteReader& in) const { return bytes_.size() - in.rest().size(); }

  void touch(uint64_t start, uint64_t end) {
    if (start < end && end <= bytes_.size()) ranges_.emplace_back(start, end);
  }

  void touch_methods(ByteReader& in, uint64_t count) {
    for (uint32_t index = 0; count > 0 && in.ok(); --count) {
      index += read_uleb(in);
      read_uleb(in);
      const uint64_t offset = read_uleb(in);
      if (offset == 0 || !startup_.has(MethodId(id(RefKind::kMethod, index)))) continue;
      const auto header = ByteReader(bytes_, offset).read<CodeHeader>();
      touch(offset, offset + sizeof(header) + uint64_t{header.unit_count} * sizeof(uint16_t));
    }
  }

  Bytes bytes_;
  const IndexMap& ids_;
  const Startup& startup_;
  std::vector<std::pair<uint64_t, uint64_t>> ranges_;
};

}  // namespace

StartupPages count_startup_pages(Bytes container, uint64_t header_offset, const IndexMap& ids,
                                 const Startup& startup, const IdSet& strings) {
  const auto header = ByteReader(container, header_offset).read<Header>();
  PageCounter counter(container, ids, startup);
  ByteReader classes(container, header.classes.offset);
  for (uint32_t left = header.classes.size; left > 0 && classes.ok(); --left) {
    counter.touch_class(classes.read<ClassItem>());
  }
  ByteReader offsets(container, header.strings.offset);
  for (const uint32_t id : ids[size_t(RefKind::kString)]) {
    const uint32_t offset = offsets.u32();
    if (strings.contains(id)) counter.touch_string(offset);
  }
  return counter.count();
}

}  // namespace dexmill::dex
