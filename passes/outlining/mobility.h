// Into which new class, if any, a step or a type may go.
#pragma once

#include "passes/inlining/portability.h"
#include "passes/outlining/context.h"
#include "passes/outlining/listing.h"

namespace dexmill::passes::outlining {

// Each is less free than the one before.
enum class Reach : uint8_t { kAnywhere, kPackage, kNowhere };

// One for each thread.
class Mobility {
 public:
  explicit Mobility(const Context& cx);

  void set_caller(const Caller& caller);
  Reach of_step(const Step& step);
  Reach of_type(dex::TypeId type);

 private:
  // An answer holds for the class that had this number.
  struct Answer {
    uint32_t asked_by = 0;
    Reach reach{};
  };

  template <class Ask>
  Reach recall(Answer& answer, Ask ask);

  const Context& cx_;
  Portability from_anywhere_;
  Portability from_package_;
  const dex::Class* owner_ = nullptr;
  uint32_t class_number_ = 0;
  std::vector<Answer> types_;
  std::vector<Answer> methods_;
};

}  // namespace dexmill::passes::outlining
