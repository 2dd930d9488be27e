// The classes and members that live code may reach by their names.
#pragma once

#include <vector>

#include "passes/removal/library_uses.h"
#include "passes/removal/marks.h"

namespace dexmill::passes::removal {

// What one method's code mentions.
struct Mentions {
  std::vector<dex::StringId> strings;
  std::vector<dex::TypeId> classes;  // As literals.
  std::vector<dex::TypeId> casts;
  Uses uses = 0;
  bool makes_object_array = false;

  void clear() {
    strings.clear();
    classes.clear();
    casts.clear();
    uses = 0;
    makes_object_array = false;
  }
};

class Reflection {
 public:
  explicit Reflection(Marks& marks);

  Uses uses_of(dex::MethodId reference) const { return uses_[reference]; }
  Uses observed() const { return observed_; }  // In all the live code so far.

  void add_class(dex::TypeId live);
  void add_code(const dex::Method& method, Mentions& mentions);
  void add_literal(dex::TypeId type, Cause cause);
  // Gives the app's class of that name, or "none".
  dex::TypeId add_string(dex::StringId string, Item from);
  // Follows up what has waited for some use to be observed.
  void settle();

 private:
  enum StringMark : uint8_t {
    kNamesField = 1,  // Of a class that is not known. These two equal the Use.
    kNamesMethod = 2,
    kInThisMethod = 4,
    kNamesNoClass = 8,
  };

  void add_lookups(const dex::Method& method, const Mentions& mentions);
  void add_accessors(const Mentions& mentions, Item from);
  void add_own_fields(const dex::Method& method, const Mentions& mentions);
  void add_made_objects(const Mentions& mentions, Item from);
  void add_name(dex::StringId name, Uses finds, Item from);
  void index_members();
  template <class Test>
  void keep_members(dex::TypeId type, Uses finds, Item from, Test test);
  template <class Member>
  void keep(Member id, Item from);

  Marks& marks_;
  const ClassGraph& graph_;
  const dex::Symbols& symbols_;
  IdVector<dex::MethodId, Uses> uses_;
  Uses observed_ = 0;
  IdVector<dex::StringId, uint8_t> strings_;
  std::map<dex::StringId, Item> named_by_;
  // Every member, in a list for each name. Empty until needed.
  IdVector<dex::StringId, uint32_t> first_member_;
  std::vector<std::pair<Item, uint32_t>> members_;
  Item proxies_any_interface_;                // The method that may, if there is one.
  std::vector<dex::TypeId> live_interfaces_;  // These two wait for proxies to be made.
  std::vector<std::pair<dex::TypeId, Cause>> literal_interfaces_;
  std::vector<std::pair<dex::TypeId, Item>> casts_;  // These wait for reflection to make objects.
};

}  // namespace dexmill::passes::removal
