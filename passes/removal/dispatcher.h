// Rapid type analysis: pairs each call that is made with each class that is instantiated.
#pragma once

#include <vector>

#include "passes/removal/marks.h"
#include "passes/world/world.h"

namespace dexmill::passes::removal {

class Dispatcher {
 public:
  Dispatcher(Marks& marks, const LibraryTypes& library);

  // `invoke` is not a /range form. Each is of live code.
  void invoke(dex::Opcode invoke, dex::MethodId reference, dex::MethodId caller);
  // Of a method that the app or the library declares. Whatever it reaches is pinned.
  void call_from_outside(const dex::MethodRef& method, Cause cause);
  void add_instance(Item instance);  // A kInstance or a kOutsideSubtype.

  // Once the trace is complete.
  void find_only_targets(Liveness& liveness) const;

 private:
  struct Call {
    dex::MethodRef method;  // The receiver is an instance of its owner.
    Cause cause;            // With nothing in `from`, the instance stands there.
    bool is_package_private = false;
    bool is_from_outside = false;
    bool has_other_targets = false;
    dex::MethodId target;
  };
  using CallId = Id<struct CallTag>;

  const dex::Method* resolve(dex::MethodId reference, Cause cause);
  void invoke_virtual(dex::MethodId reference, Cause cause);
  void invoke_super(dex::MethodId reference, dex::TypeId from, Cause cause);
  CallId call_of(const dex::Method& definition, Cause cause);
  CallId add_call(const Call& call);
  void dispatch(Call& call, Item instance);
  void dispatch_to_interfaces(Call& call, Item instance);
  void reach(Call& call, const dex::Method& target, Item instance);

  void add_library_calls(dex::TypeId type);
  void add_calls_of_newer_platforms(dex::TypeId type);
  bool may_override_newer_method(const dex::Method& method) const;
  void dispatch_every_method(Item instance);
  bool may_be_overridden(dex::MethodId definition) const;

  Marks& marks_;
  const ClassGraph& graph_;
  const dex::Symbols& symbols_;
  const LibraryTypes& library_;
  IdVector<CallId, Call> calls_;
  IdVector<dex::TypeId, std::vector<CallId>> calls_on_;
  IdVector<dex::TypeId, std::vector<Item>> instances_of_;
  IdVector<dex::MethodId, CallId> call_of_;  // By reference. "None" if it makes several.
  IdVector<dex::MethodId, uint8_t> invokes_seen_;
  std::vector<const dex::Method*> resolved_in_interfaces_;
  std::vector<const dex::Method*> candidates_;
};

}  // namespace dexmill::passes::removal
