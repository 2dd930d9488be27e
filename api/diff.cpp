#include "api/diff.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "api/describe.h"
#include "api/metrics.h"

namespace dexmill::api {
namespace {

constexpr std::array<std::string_view, 4> kComparedMetrics = {kDexBytes, "package_bytes.after",
                                                              "dex_bytes.before", "methods.total"};

bool is_larger(const SizeChange& left, const SizeChange& right) {
  const auto rank = [](const SizeChange& row) {
    return std::tuple(-std::abs(row.bytes.growth()), std::string_view(row.name));
  };
  return rank(left) < rank(right);
}

// A name that a build has twice, as in two modules of a bundle, counts twice.
template <class Size>
SizeChanges changes(const std::vector<Size>& base, const std::vector<Size>& head, size_t limit) {
  boost::unordered_flat_map<std::string_view, SizeChange> by_name(base.size());
  for (const auto& [sizes, side] :
       {std::pair(&base, &Change::base), std::pair(&head, &Change::head)}) {
    for (const Size& size : *sizes) {
      SizeChange& row = by_name[size.name];
      row.bytes.*side += size.bytes;
      row.methods.*side += size.methods;
    }
  }
  std::vector<SizeChange> rows;
  for (const auto& [name, row] : by_name) {
    if (row.bytes.growth() == 0 && row.methods.growth() == 0) continue;
    rows.push_back({std::string(name), row.bytes, row.methods});
  }
  const size_t count = rows.size();
  std::ranges::sort(rows, is_larger);
  rows.resize(std::min(limit, count));
  return {count, std::move(rows)};
}

ComparedBuild side_of(const storage::JobRecord& job) { return {job.build, job.id, job.labels}; }

json::object describe(const Change& change) {
  return {{"base", change.base}, {"head", change.head}, {"change", change.growth()}};
}

json::object describe(const ComparedBuild& side) {
  json::object out = {{"build", side.build}, {"job", side.job}};
  add_labels(side.labels, out);
  return out;
}

json::array describe(const SizeChanges& changes) {
  json::array rows;
  for (const SizeChange& row : changes.largest) {
    rows.push_back({{"name", row.name},
                    {"status", row.status()},
                    {"bytes", describe(row.bytes)},
                    {"methods", describe(row.methods)}});
  }
  return rows;
}

Change read_change(const json::value& in) {
  return {in.at("base").to_number<int64_t>(), in.at("head").to_number<int64_t>()};
}

ComparedBuild read_side(const json::value& in) {
  return {text_of(in.at("build")), text_of(in.at("job")), read_labels(in)};
}

SizeChanges read_changes(const json::value& in, const std::string& key) {
  SizeChanges changes{in.at(key + "_changed").to_number<uint64_t>()};
  for (const json::value& row : in.at(key).as_array()) {
    changes.largest.push_back(
        {text_of(row.at("name")), read_change(row.at("bytes")), read_change(row.at("methods"))});
  }
  return changes;
}

}  // namespace

Result<Diff> compare(const MeasuredJob& base, const MeasuredJob& head, size_t limit) {
  Diff diff{head.job.app, side_of(base.job), side_of(head.job),
            base.sizes.original_names && head.sizes.original_names};
  const Metrics base_metrics = TRY(Metrics::parse(base.job.metrics));
  const Metrics head_metrics = TRY(Metrics::parse(head.job.metrics));
  for (const std::string_view name : kComparedMetrics) {
    diff.metrics.push_back({std::string(name),
                            {static_cast<int64_t>(base_metrics.find(name).value_or(0)),
                             static_cast<int64_t>(head_metrics.find(name).value_or(0))}});
  }
  diff.packages = changes(packages_of(base.sizes), packages_of(head.sizes), limit);
  diff.classes = changes(base.sizes.classes, head.sizes.classes, limit);
  return diff;
}

std::string diff_to_json(const Diff& diff) {
  json::object metrics;
  for (const auto& [name, change] : diff.metrics) metrics[name] = describe(change);
  return to_text({{"app", diff.app},
                  {"base", describe(diff.base)},
                  {"head", describe(diff.head)},
                  {"original_names", diff.original_names},
                  {"metrics", std::move(metrics)},
                  {"packages_changed", diff.packages.count},
                  {"classes_changed", diff.classes.count},
                  {"packages", describe(diff.packages)},
                  {"classes", describe(diff.classes)}});
}

Result<Diff> diff_from_json(std::string_view text) try {
  const json::value in = json::parse(text);
  Diff diff{text_of(in.at("app")), read_side(in.at("base")), read_side(in.at("head")),
            in.at("original_names").as_bool()};
  for (const json::key_value_pair& metric : in.at("metrics").as_object()) {
    diff.metrics.push_back({std::string(metric.key()), read_change(metric.value())});
  }
  diff.packages = read_changes(in, "packages");
  diff.classes = read_changes(in, "classes");
  return diff;
} catch (const std::exception&) {
  return Error::io("the reply is not a dexmill diff. Check --server.");
}

}  // namespace dexmill::api
