#include "passes/packing/class_order.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>

namespace dexmill::passes {
namespace {

// The superclass, which may be "none", is number 0.
dex::TypeId supertype(const dex::Class& owner, size_t number) {
  return number == 0 ? owner.superclass : owner.interfaces[number - 1];
}

class SupertypesFirst {
 public:
  explicit SupertypesFirst(const std::vector<dex::Class>& classes)
      : classes_(classes), states_(classes.size()) {
    for (uint32_t at = 0; at < classes.size(); ++at) first_.try_emplace(classes[at].type.index, at);
    ordered.reserve(classes.size());
  }

  bool add(dex::TypeId type) {
    const auto found = first_.find(type.index);
    return found == first_.end() || add(found->second);
  }

  bool add(uint32_t position) {
    enter(position);
    while (!path_.empty()) {
      const dex::Class& owner = classes_[path_.back().position];
      const size_t next = path_.back().next_supertype++;
      if (next > owner.interfaces.size()) {
        states_[path_.back().position] = State::kDone;
        ordered.push_back(owner);
        path_.pop_back();
      } else if (const auto found = first_.find(supertype(owner, next).index);
                 found != first_.end()) {
        if (states_[found->second] == State::kOnPath) return false;
        enter(found->second);
      }
    }
    return true;
  }

  std::vector<dex::Class> ordered;

 private:
  enum class State : uint8_t { kNew, kOnPath, kDone };
  struct Step {
    uint32_t position = 0;
    size_t next_supertype = 0;
  };

  void enter(uint32_t position) {
    if (states_[position] != State::kNew) return;
    states_[position] = State::kOnPath;
    path_.push_back({position});
  }

  const std::vector<dex::Class>& classes_;
  boost::unordered_flat_map<uint32_t, uint32_t> first_;  // From a type to its first definition.
  std::vector<State> states_;
  std::vector<Step> path_;
};

}  // namespace

dex::Startup find_startup(const profile::RuleSet& rules, const dex::Program& program) {
  if (rules.empty()) return {};
  const dex::Symbols& symbols = program.symbols;
  IdVector<dex::TypeId, const dex::Class*> definitions(symbols.type_count());
  for (const dex::DexFile& file : std::views::reverse(program.files)) {
    for (const dex::Class& owner : file.classes) definitions[owner.type] = &owner;
  }
  dex::Startup startup{.classes = std::vector<bool>(symbols.type_count()),
                       .methods = std::vector<bool>(symbols.method_count())};
  const auto add = [&](dex::TypeId type) {
    if (!type || definitions[type] == nullptr || startup.has(type)) return;
    startup.classes[type.index] = true;
    startup.order.push_back(type);
  };
  for (const dex::TypeId type : rules.classes()) add(type);
  for (const dex::MethodId method : rules.methods()) {
    startup.methods[method.index] = true;
    add(symbols.method(method).owner);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): supertypes are appended as it goes.
  for (size_t at = 0; at < startup.order.size(); ++at) {
    const dex::Class& owner = *definitions[startup.order[at]];
    for (size_t number = 0; number <= owner.interfaces.size(); ++number) {
      add(supertype(owner, number));
    }
    if (!rules.methods().empty()) continue;
    for (const dex::Method& method : owner.methods) startup.methods[method.id.index] = true;
  }
  return startup;
}

bool order_classes(std::vector<dex::Class>& classes, const dex::Startup& startup) {
  SupertypesFirst order(classes);
  for (const dex::TypeId type : startup.order) {
    if (!order.add(type)) return false;
  }
  for (uint32_t position = 0; position < classes.size(); ++position) {
    if (!order.add(position)) return false;
  }
  classes = std::move(order.ordered);
  return true;
}

}  // namespace dexmill::passes
