// Records as protocol buffers. A field's number is its place in the record's list in
// record_codec.cpp.
#pragma once

#include <string>
#include <string_view>

#include "support/result.h"

namespace dexmill::storage {

// For JobRecord, AppRecord and BuildRecord.
template <class Record>
std::string encode(const Record& record);
template <class Record>
Result<Record> decode(std::string_view bytes);

}  // namespace dexmill::storage
