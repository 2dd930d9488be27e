#include "scheduler/work_list.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

namespace dexmill::scheduler {
namespace {

// Costs are in code units.
constexpr uint64_t kCostPerMethod = 16;
constexpr uint64_t kCostPerClass = 4;
constexpr uint64_t kShardCost = 8192;
constexpr uint64_t kMaxGroupCost = 2 * kShardCost;

// The outermost class. A minifier leaves no nesting to go by, and would make a group of each tiny
// class, so short names are grouped by their first letter.
std::string_view group_name(std::string_view descriptor) {
  constexpr size_t kMaxMinifiedLength = 3;
  const size_t slash = descriptor.rfind('/');
  const size_t start = slash == std::string_view::npos ? 1 : slash + 1;
  const size_t end = std::min(descriptor.find('$', start), descriptor.size() - 1);
  return descriptor.substr(0, end - start <= kMaxMinifiedLength ? start + 1 : end);
}

struct PlacedClass {
  dex::Class* owner = nullptr;
  uint32_t file = 0;
  uint32_t position = 0;
  std::string_view group;
  uint32_t group_rank = 0;  // By first appearance.
};

std::vector<PlacedClass> classes_by_group(dex::Program& program) {
  std::vector<PlacedClass> classes;
  boost::unordered_flat_map<std::string_view, uint32_t, std::hash<std::string_view>> ranks;
  for (uint32_t file = 0; file < program.files.size(); ++file) {
    for (dex::Class& owner : program.files[file].classes) {
      const std::string_view group = group_name(program.symbols.descriptor(owner.type));
      const uint32_t rank = ranks.try_emplace(group, ranks.size()).first->second;
      classes.push_back({&owner, file, uint32_t(classes.size()), group, rank});
    }
  }
  std::ranges::stable_sort(classes, {}, &PlacedClass::group_rank);
  return classes;
}

class Builder {
 public:
  void add_class(const PlacedClass& placed) {
    if (work_.groups.empty() || work_.groups.back().name != placed.group) {
      begin_group(placed.group, 0);
    }
    spend(kCostPerClass);
    work_.classes.push_back({placed.owner, placed.position, next_of(work_.methods)});
    ++work_.groups.back().classes.end;
    ++work_.shards.back().classes.end;
    for (dex::Method& method : placed.owner->methods) {
      if (method.code == nullptr) continue;
      spend(kCostPerMethod + method.code->units.size());
      work_.methods.push_back(
          {&method, placed.owner, method.code, placed.file, uint32_t(work_.groups.size() - 1)});
      ++work_.classes.back().methods.end;
      ++work_.groups.back().methods.end;
      ++work_.shards.back().methods.end;
    }
  }

  WorkList finish() && {
    std::ranges::stable_partition(
        work_.shards, [](const Shard& shard) { return shard.cost > kShardCost + kMaxGroupCost; });
    return std::move(work_);
  }

 private:
  template <class T>
  static IndexRange next_of(const std::vector<T>& items) {
    return {uint32_t(items.size()), uint32_t(items.size())};
  }

  void begin_group(std::string_view name, uint32_t part) {
    if (work_.shards.empty() || work_.shards.back().cost >= kShardCost) {
      work_.shards.push_back(
          {next_of(work_.groups), next_of(work_.classes), next_of(work_.methods)});
    }
    work_.groups.push_back({name, part, next_of(work_.classes), next_of(work_.methods)});
    ++work_.shards.back().groups.end;
    group_cost_ = 0;
  }

  void spend(uint64_t cost) {
    if (group_cost_ >= kMaxGroupCost) {
      begin_group(work_.groups.back().name, work_.groups.back().part + 1);
    }
    group_cost_ += cost;
    work_.shards.back().cost += cost;
  }

  WorkList work_;
  uint64_t group_cost_ = 0;
};

}  // namespace

WorkList make_work_list(dex::Program& program) {
  Builder builder;
  for (const PlacedClass& placed : classes_by_group(program)) builder.add_class(placed);
  return std::move(builder).finish();
}

}  // namespace dexmill::scheduler
