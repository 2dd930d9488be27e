// One walk over a program, from its entry points to all that they can reach.
#pragma once

#include "passes/removal/annotations.h"
#include "passes/removal/code_scanner.h"
#include "passes/removal/conventions.h"

namespace dexmill::passes::removal {

struct TraceOptions {
  const Annotations::KeepsAttribute& keeps_attribute;
  std::span<const std::string> needed_annotations;
  bool was_minified = false;
  bool everything_stays = false;  // The trace then only pins.
  Causes* causes = nullptr;
};

// Pins what it finds to have users that the code does not show.
class Trace {
 public:
  Trace(const ClassGraph& graph, const LibraryTypes& library, PinLedger& ledger,
        const TraceOptions& options);

  const Marks& marks() const { return marks_; }
  const Annotations& annotations() const { return annotations_; }
  const Dispatcher& dispatcher() const { return dispatcher_; }
  Uses observed() const { return reflection_.observed(); }

 private:
  void add_roots();
  void add_everything();
  void find_restricted_names();
  void follow(Item item);
  bool extends_restricted_interface(const ClassNode& node) const;
  void add_class(dex::TypeId type);
  void add_pinned_members(const dex::Class& definition);
  void keep_widening_overrides(const dex::Class& definition);
  bool widens_access(dex::MethodRef method) const;
  void add_whole_class(dex::TypeId type);
  void add_subtype_instance(dex::TypeId type);
  void add_member(const dex::Field& field);
  void add_member(const dex::Method& method);
  void keep_listed_interfaces();

  const ClassGraph& graph_;
  const dex::Symbols& symbols_;
  PinLedger& ledger_;
  Marks marks_;
  Dispatcher dispatcher_;
  Reflection reflection_;
  Conventions conventions_;
  Annotations annotations_;
  CodeScanner scanner_;
  std::vector<bool> restricted_names_;      // Some virtual method of this name is not public.
  std::vector<dex::TypeId> known_classes_;  // These wait for code that lists interfaces.
};

}  // namespace dexmill::passes::removal
