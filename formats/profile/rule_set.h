// The rules of an ART profile, in the ids of a job.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/dex/symbols.h"

namespace dexmill::profile {

enum MethodFlag : uint8_t { kHot = 1, kStartup = 2, kPostStartup = 4 };

// Rules keep the order in which they were first added.
class RuleSet {
 public:
  bool empty() const { return methods_.empty() && classes_.empty(); }
  std::span<const dex::MethodId> methods() const { return methods_; }
  std::span<const dex::TypeId> classes() const { return classes_; }

  // Zero if the method has no rule.
  uint8_t flags(dex::MethodId method) const {
    return method.index < flags_.size() ? flags_[method] : 0;
  }
  bool has_class(dex::TypeId type) const {
    return type.index < has_class_.size() && has_class_[type.index];
  }

  void add(dex::MethodId method, uint8_t added) {
    if (added == 0) return;
    if (method.index >= flags_.size()) flags_.resize(method.index + 1);
    if (flags_[method] == 0) methods_.push_back(method);
    flags_[method] |= added;
  }
  void add(dex::TypeId type) {
    if (has_class(type)) return;
    if (type.index >= has_class_.size()) has_class_.resize(type.index + 1);
    has_class_[type.index] = true;
    classes_.push_back(type);
  }

 private:
  std::vector<dex::MethodId> methods_;
  std::vector<dex::TypeId> classes_;
  IdVector<dex::MethodId, uint8_t> flags_;
  std::vector<bool> has_class_;
};

}  // namespace dexmill::profile
