// What a job knows of the code that lies outside its input, and what follows from that.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "passes/world/pins.h"

namespace dexmill::passes {

// What the last removal proved of the code that remains. Each table may be shorter than the
// symbols, or empty: nothing is known of the rest.
struct Liveness {
  // No instance of the class or interface can exist, so a value of that type is null.
  std::vector<bool> never_instantiated;
  // By a field's definition. Nothing can read it, and its value keeps nothing alive that matters.
  std::vector<bool> never_read;
  // Nothing can write it: it has its initial value for good.
  std::vector<bool> never_written;
  // By the reference that a virtual or interface call names: the one definition that it can reach.
  IdVector<dex::MethodId, dex::MethodId> only_target;
};

struct World {
  // The user's rules are complete: what is not pinned has no user outside the code.
  bool closed = false;
  bool may_remove = false;        // Closed, and no -dontshrink.
  bool may_optimize = true;       // No -dontoptimize.
  bool may_widen_access = false;  // Closed, and -allowaccessmodification.
  // Whether the rules keep a class file attribute, such as `Signature`.
  std::function<bool(std::string_view attribute)> keeps_attribute;
  // Why something is kKept, for `dexmill why`: (Redex's spelling, the rule or file).
  std::function<std::string(std::string_view spelling)> reason_kept;
  Pins pins;
  Liveness liveness;
};

}  // namespace dexmill::passes
