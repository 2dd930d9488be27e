// Apps and builds as JSON.
#pragma once

#include <string>

#include "api/job_status.h"
#include "storage/history_store.h"

namespace dexmill::api {

std::string apps_to_json(const storage::Page<storage::App>& apps);
std::string builds_to_json(const storage::Page<storage::Build>& builds);
std::string build_to_json(const storage::Build& build, const storage::Page<JobStatus>& jobs);

}  // namespace dexmill::api
