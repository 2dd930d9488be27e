#pragma once

#include "formats/dex/encoded_value.h"
#include "formats/dex/symbols.h"

namespace dexmill::passes::removal {

// Calls `visit(index, id)` with each EncodedIndex and the job's id for it.
template <class Visit>
void for_each_encoded_id(dex::Encoding encoding, const dex::Encoded& encoded, Visit visit) {
  if (encoded.bytes.empty()) return;
  ByteReader in(encoded.bytes);
  dex::walk_encoded(encoding, in, [&](const dex::EncodedIndex& index) {
    visit(index, (*encoded.file)[size_t(index.kind)][index.index]);
  });
}

}  // namespace dexmill::passes::removal
