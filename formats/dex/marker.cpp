#include "formats/dex/marker.h"

#include <boost/json/parse.hpp>
#include <utility>

namespace dexmill::dex {

std::optional<Marker> parse_marker(std::string_view text) {
  if (!has_marker_prefix(text)) return {};
  boost::json::error_code error;
  const boost::json::value json = boost::json::parse(text.substr(4), error);
  if (error) return {};
  const auto string_at = [&json](std::string_view key) {
    const boost::json::value* value = json.get_object().if_contains(key);
    return value != nullptr && value->is_string() ? std::string(value->get_string()) : "";
  };
  Marker marker{std::string(text.substr(2, 2)), 0, string_at("pg-map-id"),
                string_at("compilation-mode")};
  const boost::json::value* min_api = json.get_object().if_contains("min-api");
  if (min_api != nullptr && min_api->is_int64() && std::in_range<uint32_t>(min_api->get_int64())) {
    marker.min_api = uint32_t(min_api->get_int64());
  }
  return marker;
}

std::vector<Marker> markers_of(const Program& program) {
  std::vector<Marker> markers;
  for (const DexFile& file : program.files) {
    for (StringId text : file.markers) {
      if (auto marker = parse_marker(program.symbols.text(text)))
        markers.push_back(std::move(*marker));
    }
  }
  return markers;
}

}  // namespace dexmill::dex
