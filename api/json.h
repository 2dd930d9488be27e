// JSON to text and back. This header is heavy: keep it out of other headers.
#pragma once

#include <boost/json/value.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "support/result.h"

namespace dexmill::api {

namespace json = boost::json;

// Indented, and ending in a newline. Bytes that are no UTF-8, as a DEX may hold, are left out.
std::string to_text(const json::value& value);

// The error gives the line.
Result<json::value> parse_json(std::string_view text);

Result<const json::object*> object_of(const json::value& value);
// Refuses any other key, and suggests the nearest.
Result<const json::object*> object_with(const json::value& value,
                                        const std::vector<std::string>& keys);

std::string without_invalid_utf8(std::string_view text);

}  // namespace dexmill::api
