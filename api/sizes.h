// What a build is made of: its packages and their classes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "storage/history_sizes.h"
#include "storage/job_record.h"

namespace dexmill::api {

// A job that succeeded.
struct MeasuredJob {
  storage::JobRecord job;
  storage::ClassSizes sizes;
};

// Of its own classes, without those of the packages within it. The unnamed package has no name.
struct PackageSize : storage::ClassSize {
  uint64_t classes = 0;
};

std::vector<PackageSize> packages_of(const storage::ClassSizes& sizes);  // By name.

// Every package, and the classes of `package`, each largest first.
std::string sizes_to_json(const MeasuredJob& build, std::string_view package);

}  // namespace dexmill::api
