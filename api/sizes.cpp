#include "api/sizes.h"

#include <algorithm>
#include <map>

#include "api/json.h"

namespace dexmill::api {
namespace {

using storage::ClassSize;

std::string_view package_of(const ClassSize& size) {
  const size_t dot = size.name.rfind('.');
  return std::string_view(size.name).substr(0, dot == std::string::npos ? 0 : dot);
}

bool is_larger(const ClassSize& left, const ClassSize& right) {
  return std::tie(right.bytes, left.name) < std::tie(left.bytes, right.name);
}

json::object describe(const ClassSize& size) {
  return {{"name", size.name}, {"bytes", size.bytes}, {"methods", size.methods}};
}

}  // namespace

std::vector<PackageSize> packages_of(const storage::ClassSizes& sizes) {
  std::map<std::string_view, PackageSize> by_name;
  for (const ClassSize& size : sizes.classes) {
    PackageSize& package = by_name[package_of(size)];
    package.bytes += size.bytes;
    package.methods += size.methods;
    ++package.classes;
  }
  std::vector<PackageSize> packages;
  packages.reserve(by_name.size());
  for (auto& [name, package] : by_name) {
    package.name = name;
    packages.push_back(std::move(package));
  }
  return packages;
}

std::string sizes_to_json(const MeasuredJob& build, std::string_view package) {
  std::vector<PackageSize> packages = packages_of(build.sizes);
  std::ranges::sort(packages, is_larger);
  std::vector<ClassSize> classes;
  std::ranges::copy_if(build.sizes.classes, std::back_inserter(classes),
                       [&](const ClassSize& size) { return package_of(size) == package; });
  std::ranges::sort(classes, is_larger);

  ClassSize total;
  json::array package_list;
  for (const PackageSize& size : packages) {
    total.bytes += size.bytes;
    total.methods += size.methods;
    json::object item = describe(size);
    item["classes"] = size.classes;
    package_list.push_back(std::move(item));
  }
  json::array class_list;
  for (const ClassSize& size : classes) class_list.push_back(describe(size));
  return to_text({{"app", build.job.app},
                  {"build", build.job.build},
                  {"job", build.job.id},
                  {"original_names", build.sizes.original_names},
                  {"bytes", total.bytes},
                  {"methods", total.methods},
                  {"packages", std::move(package_list)},
                  {"classes", std::move(class_list)}});
}

}  // namespace dexmill::api
