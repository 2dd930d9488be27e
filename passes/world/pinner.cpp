#include "passes/world/pinner.h"

namespace dexmill::passes {

void Pinner::begin(std::string_view reason) {
  if (reasons_.back() != reason) reasons_.emplace_back(reason);
}

std::string Pinner::reason_kept(std::string_view spelling) const {
  const auto reason = [&](const ReasonNumbers& numbers, uint32_t index) {
    return reasons_[index < numbers.size() ? numbers[index] : 0];
  };
  if (spelling.find(";.") == std::string_view::npos) {
    return reason(classes_, symbols_.find_type(spelling).index);
  }
  if (spelling.find('(') == std::string_view::npos) {
    return reason(fields_, symbols_.find_field(spelling).index);
  }
  return reason(methods_, symbols_.find_method(spelling).index);
}

}  // namespace dexmill::passes
