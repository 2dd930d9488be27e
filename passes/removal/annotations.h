// Which annotations stay, and what they keep alive.
#pragma once

#include <functional>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "passes/removal/reflection.h"

namespace dexmill::passes::removal {

// An annotation of one of these kinds stands for a class file's attribute.
enum class Attribute : uint8_t {
  kNone,
  kSignature,
  kInnerClass,
  kEnclosingClass,
  kEnclosingMethod,
  kMemberClasses,
  kThrows,
  kMethodParameters,
  kSourceDebugExtension,
  kKotlinMetadata,
  kNeeded,  // By the runtime, or by later stages.
};

struct Annotated {
  Item item;  // A kClass, kField or kDeclaration.
  bool is_parameter = false;
};

class Annotations {
 public:
  using KeepsAttribute = std::function<bool(std::string_view attribute)>;

  // Annotations of the `needed` types always stay.
  Annotations(Marks& marks, Reflection& reflection, const KeepsAttribute& keeps_attribute,
              std::span<const std::string> needed);

  // Of something that stays.
  void add(dex::AnnotationSet set, Annotated on);
  // Follows those that have turned out to stay since they were added.
  void settle();

  // Once true, it remains so as the trace goes on.
  bool stays(const dex::Annotation& annotation, Annotated on) const;
  Attribute attribute(const dex::Annotation& annotation) const {
    return attributes_[annotation.type];
  }

 private:
  dex::TypeId owner_of(Item item) const;
  bool is_known_outside(Item item) const;
  bool observes(Uses any_of) const;
  bool may_be_read(const dex::Annotation& annotation, Item item) const;
  bool is_kept_by_rules(const dex::Annotation& annotation, Annotated on) const;
  void follow(const dex::Annotation& annotation, Item item);
  void follow_signature(const dex::Annotation& annotation, Cause cause);
  void follow_enclosing_method(dex::MethodId method, dex::TypeId inner, Cause cause);
  void follow_values(const dex::Annotation& annotation, Cause cause);

  Marks& marks_;
  Reflection& reflection_;
  const ClassGraph& graph_;
  const dex::Symbols& symbols_;
  IdVector<dex::TypeId, Attribute> attributes_;
  uint32_t kept_attributes_ = 0;    // A bit for each.
  bool keeps_annotations_[2][2]{};  // By whether they are visible, and on a parameter.
  dex::TypeId kotlin_reflect_;
  uint32_t times_settled_ = 0;
  std::vector<std::pair<const dex::Annotation*, Annotated>> waiting_;
  std::unordered_set<const dex::Annotation*> followed_;
  std::string signature_;
};

}  // namespace dexmill::passes::removal
