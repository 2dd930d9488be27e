// The SDK's api-versions.xml: from which API level each framework class and member exists.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "support/result.h"

namespace dexmill::library {

// Holds only what exists from the minimum SDK on and has not been removed. Const members are safe
// on any thread. Classes are named by descriptor.
class ApiLevels {
 public:
  ApiLevels();  // Knows nothing.
  ApiLevels(ApiLevels&&) noexcept;
  ApiLevels& operator=(ApiLevels&&) noexcept;
  ~ApiLevels();

  static Result<ApiLevels> parse(std::string_view xml, uint32_t min_sdk);

  bool has_class(std::string_view descriptor) const;
  // `member` is a field's name, or a method's name and descriptor, as in `size()I`. Inherited
  // members count, but for constructors.
  bool has_member(std::string_view descriptor, std::string_view member) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace dexmill::library
