// What linking needs to know of one class's code. It depends on that class alone.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/dex/program.h"
#include "support/bytes.h"

namespace dexmill::passes {

// It holds no ids, only positions in the class and its code, so it is right for any class that
// has the same members and instructions once indices are resolved to names.
struct ClassSummary {
  std::vector<uint32_t> words;
};

// Safe on any thread.
ClassSummary summarize_class(const dex::Symbols& symbols, const dex::Class& owner);

Buffer serialize_summary(const ClassSummary& summary);
// Nothing if the bytes are not a summary that fits `owner`.
std::optional<ClassSummary> deserialize_summary(Bytes bytes, const dex::Class& owner);

}  // namespace dexmill::passes
