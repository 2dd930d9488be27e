// Into which new class, if any, a step or a type may go.
#pragma once

#include "passes/inlining/portability.h"
#include "passes/outlining/context.h"
#include "passes/outlining/listing.h"
#include "support/memo.h"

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
  template <class Ask>
  Reach reach_by(Ask ask) const;

  const Context& cx_;
  Portability from_anywhere_;
  Portability from_package_;
  const dex::Class* owner_ = nullptr;
  // These hold for `owner_`.
  Memo<Reach> types_;
  Memo<Reach> methods_;
};

}  // namespace dexmill::passes::outlining
