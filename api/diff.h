// What changed between two builds of an app.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "api/sizes.h"
#include "support/result.h"

namespace dexmill::api {

struct Change {
  int64_t base = 0;
  int64_t head = 0;

  int64_t growth() const { return head - base; }
};

// Of a package or a class. It has no bytes in a build that it is not in.
struct SizeChange {
  std::string name;
  Change bytes;
  Change methods;

  std::string_view status() const {
    return bytes.base == 0 ? "added" : bytes.head == 0 ? "removed" : "changed";
  }
};

struct SizeChanges {
  uint64_t count = 0;
  std::vector<SizeChange> largest;  // In either direction, first.
};

struct MetricChange {
  std::string name;
  Change change;
};

struct ComparedBuild {
  std::string build;
  std::string job;
  storage::Labels labels;
};

struct Diff {
  std::string app;
  ComparedBuild base;
  ComparedBuild head;
  bool original_names = true;  // In both.
  std::vector<MetricChange> metrics;
  SizeChanges packages;
  SizeChanges classes;
};

// Lists at most `limit` packages, and as many classes.
Result<Diff> compare(const MeasuredJob& base, const MeasuredJob& head, size_t limit);

std::string diff_to_json(const Diff& diff);
Result<Diff> diff_from_json(std::string_view text);

}  // namespace dexmill::api
