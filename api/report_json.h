#pragma once

#include <string>

#include "api/report.h"

namespace dexmill::api {

// The text of `OUT.report.json`.
std::string report_to_json(const Report& report);

// The report's numbers alone, which history keeps for each build.
std::string metrics_to_json(const Report& report);

}  // namespace dexmill::api
