#include "formats/dex/tries.h"

#include <algorithm>
#include <map>

#include "formats/dex/layout.h"
#include "formats/dex/leb128.h"

namespace dexmill::dex {
namespace {

using Catches = std::span<const Catch>;

struct CatchesLess {
  bool operator()(Catches left, Catches right) const {
    if (left.data() == right.data()) return left.size() < right.size();
    return std::lexicographical_compare(left.begin(), left.end(), right.begin(), right.end());
  }
};

void append_handlers(Catches catches, const std::function<uint32_t(TypeId)>& type_index,
                     Buffer& out) {
  const auto count = int32_t(catches.size());
  append_sleb(out, catches.back().type ? count : 1 - count);
  for (const Catch& handler : catches) {
    if (handler.type) append_uleb(out, type_index(handler.type));
    append_uleb(out, handler.address);
  }
}

}  // namespace

bool encode_tries(std::span<const Try> tries, const std::function<uint32_t(TypeId)>& type_index,
                  Buffer& out) {
  std::map<Catches, size_t, CatchesLess> offsets;  // 0 until the list is written.
  for (const Try& range : tries) offsets.try_emplace(range.catches);

  size_t item_at = out.size();
  const size_t lists_at = item_at + tries.size() * sizeof(TryItem);
  out.resize(lists_at);
  append_uleb(out, offsets.size());
  bool fits = tries.size() <= UINT16_MAX;
  for (const Try& range : tries) {
    size_t& offset = offsets[range.catches];
    if (offset == 0) {
      offset = out.size() - lists_at;
      append_handlers(range.catches, type_index, out);
    }
    fits &= offset <= UINT16_MAX && range.end - range.start <= UINT16_MAX;
    const TryItem item{range.start, uint16_t(range.end - range.start), uint16_t(offset)};
    std::memcpy(&out[item_at], &item, sizeof(item));
    item_at += sizeof(item);
  }
  return fits;
}

}  // namespace dexmill::dex
