// What a trace has found so far, and the queue of what it has yet to follow. Marks only grow.
#pragma once

#include <optional>
#include <vector>

#include "passes/removal/causes.h"
#include "passes/removal/class_graph.h"
#include "passes/removal/pin_ledger.h"

namespace dexmill::passes::removal {

enum ClassMark : uint16_t {
  kLive = 1,
  kWhole = 2,  // Nothing is removed from any of its definitions.
  kInitialized = 4,
  kInstantiated = 8,
  kHasInstance = 16,  // Of it or of a subtype.
  kReflected = 32,    // Reflection may make it.
  kExposed = 64,      // Outside code may also extend or proxy it.
  // Its interfaces, its initializer and its flags as an inner class stay.
  kShapeKept = 128,
  kKeepsDefaultMethod = 256,  // Without one, implementing it would not initialize it.
  kHasKeptMember = 512,
};

enum MemberMark : uint8_t {
  kStays = 1,
  kUsedOutside = 2,
  kRuns = 4,
  kRead = 8,
  kWritten = 16,
};

// Types may be of any kind, and those that the app does not define are ignored. Members are
// definitions.
class Marks {
 public:
  // `causes` may be null.
  Marks(const ClassGraph& graph, PinLedger& ledger, Causes* causes, bool was_minified);

  const ClassGraph& graph() const { return graph_; }
  PinLedger& ledger() const { return ledger_; }
  bool was_minified() const { return was_minified_; }

  bool has(dex::TypeId id, ClassMark mark) const { return (classes_[id] & mark) != 0; }
  bool has(dex::FieldId id, MemberMark mark) const { return (fields_[id] & mark) != 0; }
  bool has(dex::MethodId id, MemberMark mark) const { return (methods_[id] & mark) != 0; }
  // For marks from which nothing follows.
  void add(dex::TypeId id, ClassMark mark) { classes_[id] |= mark; }
  void add(dex::FieldId id, MemberMark mark) { fields_[id] |= mark; }

  void use(dex::TypeId type, Cause cause) {
    if (!has(type, kLive)) add_live(type, cause);
  }
  void use(dex::ProtoId proto, Cause cause);
  void initialize(dex::TypeId type, Cause cause);
  void instantiate(dex::TypeId type, Cause cause);
  void reflect(dex::TypeId type, Cause cause);
  void expose(dex::TypeId type, Cause cause);
  void keep_whole(dex::TypeId type, Cause cause);

  // It must exist, so that references resolve as they did.
  void declare(dex::FieldId id, Cause cause);
  void declare(dex::MethodId id, Cause cause);
  void run(dex::MethodId id, Cause cause);
  // Outside code may use it. An instance method runs only once there is an instance.
  void keep(dex::FieldId id, Cause cause);
  void keep(dex::MethodId id, Cause cause);

  // In the order found, which keeps the chains of causes short.
  std::optional<Item> next() {
    return followed_ < queue_.size() ? std::optional(queue_[followed_++]) : std::nullopt;
  }
  bool is_settled() const { return followed_ == queue_.size(); }

 private:
  // False if it had the mark, or is not the app's.
  bool mark(dex::TypeId type, ClassMark mark);
  void found(Item item, Cause cause);
  void add_live(dex::TypeId type, Cause cause);
  bool run_initializer(dex::TypeId type, Cause cause);
  void initialize_interfaces(dex::TypeId type);
  void add_instance(Item instance, Cause cause);
  void keep_constructors(dex::TypeId type, Cause cause);

  const ClassGraph& graph_;
  const dex::Symbols& symbols_;
  PinLedger& ledger_;
  Causes* causes_;
  bool was_minified_;
  dex::StringId constructor_name_;
  IdVector<dex::TypeId, uint16_t> classes_;
  IdVector<dex::FieldId, uint8_t> fields_;
  IdVector<dex::MethodId, uint8_t> methods_;
  std::vector<bool> used_protos_;
  std::vector<Item> queue_;
  size_t followed_ = 0;
};

}  // namespace dexmill::passes::removal
