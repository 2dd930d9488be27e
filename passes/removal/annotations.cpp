#include "passes/removal/annotations.h"

#include <cctype>

#include "passes/facts/core_library.h"
#include "passes/removal/conventions.h"
#include "passes/removal/encoded_ids.h"

namespace dexmill::passes::removal {
namespace {

using dex::Annotation;
using dex::RefKind;
using dex::TypeId;

constexpr uint8_t kBuildVisibility = 0;
constexpr uint8_t kRuntimeVisibility = 1;
// After this many rounds all that wait are taken to be read, which bounds the work.
constexpr uint32_t kMaxTimesSettled = 32;

struct Row {
  std::string_view type;
  Attribute attribute;
  std::string_view name;  // In -keepattributes. Empty if no rule decides.
};

constexpr Row kRows[] = {
    {"Ldalvik/annotation/Signature;", Attribute::kSignature, "Signature"},
    // Reflection fails on one of these three without the others.
    {"Ldalvik/annotation/InnerClass;", Attribute::kInnerClass, "InnerClasses EnclosingMethod"},
    {"Ldalvik/annotation/EnclosingClass;", Attribute::kEnclosingClass,
     "InnerClasses EnclosingMethod"},
    {"Ldalvik/annotation/EnclosingMethod;", Attribute::kEnclosingMethod,
     "InnerClasses EnclosingMethod"},
    {"Ldalvik/annotation/MemberClasses;", Attribute::kMemberClasses, "InnerClasses"},
    {"Ldalvik/annotation/Throws;", Attribute::kThrows, "Exceptions"},
    {"Ldalvik/annotation/MethodParameters;", Attribute::kMethodParameters, "MethodParameters"},
    {"Ldalvik/annotation/SourceDebugExtension;", Attribute::kSourceDebugExtension,
     "SourceDebugExtension"},
    {kKotlinMetadata, Attribute::kKotlinMetadata, "RuntimeVisibleAnnotations"},
    {kJavascriptInterface, Attribute::kNeeded},
    {"Ldalvik/annotation/optimization/CriticalNative;", Attribute::kNeeded},
    {"Ldalvik/annotation/optimization/DeadReferenceSafe;", Attribute::kNeeded},
    {"Ldalvik/annotation/optimization/FastNative;", Attribute::kNeeded},
    {"Ldalvik/annotation/optimization/NeverCompile;", Attribute::kNeeded},
    {"Ldalvik/annotation/optimization/NeverInline;", Attribute::kNeeded},
    {"Ldalvik/annotation/optimization/ReachabilitySensitive;", Attribute::kNeeded},
};

// Calls `visit` with the descriptor of each class that a generic signature names.
template <class Visit>
void for_each_class_in(std::string_view signature, Visit visit) {
  std::vector<std::string> outer;  // The classes whose type arguments are open.
  std::string name;
  for (size_t at = 0; at < signature.size(); ++at) {
    const char letter = signature[at];
    if (letter == '<') outer.push_back(name);
    if (letter == '>' && !outer.empty()) {
      name = std::move(outer.back());
      outer.pop_back();
    }
    if (letter != 'L' && letter != 'T' && letter != '.') continue;
    const size_t end = std::min(signature.find_first_of(";<.:", at + 1), signature.size() - 1);
    if (end <= at) return;
    const std::string_view word = signature.substr(at + 1, end - at - 1);
    at = end - 1;
    if (letter == 'T' || signature[end] == ':') continue;
    if (letter != '.') name.clear();
    name.append(letter == '.' ? "$" : "L").append(word);
    visit(name + ";");
  }
}

}  // namespace

Annotations::Annotations(Marks& marks, Reflection& reflection,
                         const KeepsAttribute& keeps_attribute, std::span<const std::string> needed)
    : marks_(marks),
      reflection_(reflection),
      graph_(marks.graph()),
      symbols_(graph_.symbols()),
      attributes_(symbols_.type_count()),
      kotlin_reflect_(symbols_.find_type(kKotlinReflect)) {
  const auto keeps = [&](std::string_view name) {
    return !keeps_attribute || keeps_attribute(name);
  };
  for (const Row& row : kRows) {
    if (const TypeId type = symbols_.find_type(row.type)) attributes_[type] = row.attribute;
    for (std::string_view names = row.name; !names.empty();) {
      if (keeps(linking::take_word(names))) kept_attributes_ |= 1U << int(row.attribute);
    }
  }
  for (const std::string& descriptor : needed) {
    if (const TypeId type = symbols_.find_type(descriptor)) attributes_[type] = Attribute::kNeeded;
  }
  keeps_annotations_[0][0] = keeps("RuntimeInvisibleAnnotations");
  keeps_annotations_[0][1] = keeps("RuntimeInvisibleParameterAnnotations");
  keeps_annotations_[1][0] = keeps("RuntimeVisibleAnnotations");
  keeps_annotations_[1][1] = keeps("RuntimeVisibleParameterAnnotations");
}

TypeId Annotations::owner_of(Item item) const {
  if (item.is_method()) return graph_.owner(item.method());
  return item.what == Item::Is::kField ? graph_.owner(item.field()) : item.type();
}

bool Annotations::is_known_outside(Item item) const {
  const PinLedger& ledger = marks_.ledger();
  if (item.is_method()) {
    return marks_.has(item.method(), kUsedOutside) || ledger.is_known_outside(item.method());
  }
  if (item.what == Item::Is::kField) {
    return marks_.has(item.field(), kUsedOutside) || ledger.is_known_outside(item.field());
  }
  return marks_.has(item.type(), kExposed) || ledger.is_known_outside(item.type());
}

bool Annotations::observes(Uses any_of) const {
  return (reflection_.observed() & any_of) != 0 || times_settled_ > kMaxTimesSettled;
}

// Whether code can ask for it: outside code of what it knows, and the app's by the calls it makes.
bool Annotations::may_be_read(const Annotation& annotation, Item item) const {
  const bool is_known = is_known_outside(item);
  switch (attribute(annotation)) {
    case Attribute::kSignature:
      if (item.is_method()) return is_known || observes(kReadsMethodSignatures);
      if (item.what == Item::Is::kField) return is_known || observes(kReadsFieldSignatures);
      return is_known || observes(kReadsSignatures);
    case Attribute::kInnerClass:
    case Attribute::kEnclosingClass:
    case Attribute::kEnclosingMethod: return is_known || observes(kReadsNesting | kReadsSignatures);
    case Attribute::kMemberClasses: return is_known || observes(kListsMemberClasses);
    case Attribute::kThrows:
    case Attribute::kMethodParameters: return is_known || observes(kReadsMethodDetails);
    case Attribute::kNone:
      return graph_.node(annotation.type).definition == nullptr ||
             marks_.has(annotation.type, kLive) || observes(kListsAnnotations);
    default: return true;
  }
}

bool Annotations::is_kept_by_rules(const Annotation& annotation, Annotated on) const {
  if (attribute(annotation) != Attribute::kNone) {
    return (kept_attributes_ >> int(attribute(annotation)) & 1) != 0;
  }
  return keeps_annotations_[annotation.visibility == kRuntimeVisibility][on.is_parameter];
}

bool Annotations::stays(const Annotation& annotation, Annotated on) const {
  const Attribute kind = attribute(annotation);
  const TypeId owner = owner_of(on.item);
  if (kind == Attribute::kNeeded || marks_.has(owner, kWhole)) return true;
  if (kind == Attribute::kKotlinMetadata) {
    if (kotlin_reflect_ && marks_.has(kotlin_reflect_, kLive)) return true;
    return marks_.has(annotation.type, kLive) &&
           (marks_.was_minified() || is_kept_by_rules(annotation, on));
  }
  if (annotation.visibility == kBuildVisibility) {
    return is_kept_by_rules(annotation, on) && may_be_read(annotation, on.item);
  }
  // R8 has applied its own rules. Defaults, and what newer runtimes add, are needed in any case.
  if (marks_.was_minified()) return true;
  if (kind == Attribute::kNone && annotation.visibility != kRuntimeVisibility) return true;
  // A proxy wraps the exceptions that a method does not declare.
  if (kind == Attribute::kThrows && graph_.node(owner).has_flag(dex::kAccInterface) &&
      is_known_outside(on.item)) {
    return true;
  }
  const bool gives_flags = kind >= Attribute::kInnerClass && kind <= Attribute::kEnclosingMethod;
  if (gives_flags && marks_.has(owner, kShapeKept)) return true;
  return is_kept_by_rules(annotation, on) && may_be_read(annotation, on.item);
}

void Annotations::add(dex::AnnotationSet set, Annotated on) {
  for (const Annotation* annotation : set) {
    if (stays(*annotation, on)) {
      follow(*annotation, on.item);
    } else {
      waiting_.emplace_back(annotation, on);
    }
  }
}

void Annotations::settle() {
  ++times_settled_;
  std::erase_if(waiting_, [&](const std::pair<const Annotation*, Annotated>& waiting) {
    if (!stays(*waiting.first, waiting.second)) return false;
    follow(*waiting.first, waiting.second.item);
    return true;
  });
}

void Annotations::follow(const Annotation& annotation, Item item) {
  const Cause cause{"is in an annotation of", item};
  const Attribute kind = attribute(annotation);
  if (kind == Attribute::kInnerClass || kind == Attribute::kMemberClasses) return;
  if (kind == Attribute::kEnclosingMethod) {
    return for_each_encoded_id(dex::Encoding::kAnnotation, annotation.body, [&](auto at, auto id) {
      if (at.kind == RefKind::kMethod) {
        follow_enclosing_method(dex::MethodId(id), owner_of(item), cause);
      }
    });
  }
  // Serializers and injectors go by the annotations of fields.
  if (item.what == Item::Is::kField && annotation.visibility == kRuntimeVisibility &&
      graph_.node(annotation.type).definition != nullptr) {
    marks_.keep(item.field(), cause);
  }
  if (!followed_.insert(&annotation).second) return;
  if (kind == Attribute::kSignature) return follow_signature(annotation, cause);
  follow_values(annotation, cause);
}

// The sweep makes do with the method's class, but that would turn a local class with a name into
// a member.
void Annotations::follow_enclosing_method(dex::MethodId method, TypeId inner, Cause cause) {
  cause.how = "encloses";
  marks_.use(graph_.owner(method), cause);
  if (graph_.declared(method) == nullptr) return;
  const std::string_view name = symbols_.descriptor(inner);
  const bool is_anonymous = name.size() > 2 && std::isdigit(uint8_t(name[name.size() - 2])) != 0 &&
                            name[name.find_last_not_of("0123456789;")] == '$';
  const bool is_local = has_numbered_name(name) && !is_anonymous;
  if (is_local || marks_.ledger().is_known_outside(inner) || marks_.has(inner, kWhole)) {
    marks_.declare(method, cause);
    marks_.ledger().infer(method, kFrozen);
  }
}

void Annotations::follow_signature(const Annotation& annotation, Cause cause) {
  cause.how = "is in the generic signature of";
  signature_.clear();
  for_each_encoded_id(dex::Encoding::kAnnotation, annotation.body, [&](auto at, uint32_t id) {
    if (at.kind == RefKind::kString && at.is_value) signature_ += symbols_.text(dex::StringId(id));
  });
  for_each_class_in(signature_, [&](const std::string& descriptor) {
    if (const TypeId type = symbols_.find_type(descriptor)) marks_.use(type, cause);
  });
}

void Annotations::follow_values(const Annotation& annotation, Cause cause) {
  const bool only_names = attribute(annotation) == Attribute::kEnclosingClass ||
                          attribute(annotation) == Attribute::kThrows ||
                          annotation.visibility == kBuildVisibility;
  for_each_encoded_id(dex::Encoding::kAnnotation, annotation.body, [&](auto at, uint32_t id) {
    if (at.kind == RefKind::kType) {
      if (only_names) return marks_.use(TypeId(id), cause);
      if (at.is_value) return reflection_.add_literal(TypeId(id), cause);
      marks_.expose(TypeId(id), cause);  // The runtime makes a proxy of it.
    } else if (at.kind == RefKind::kField) {
      marks_.use(graph_.owner(dex::FieldId(id)), cause);
      if (graph_.declared(dex::FieldId(id)) != nullptr) marks_.keep(dex::FieldId(id), cause);
    } else if (at.kind == RefKind::kMethod) {
      marks_.use(graph_.owner(dex::MethodId(id)), cause);
      if (graph_.declared(dex::MethodId(id)) != nullptr) marks_.keep(dex::MethodId(id), cause);
    }
  });
}

}  // namespace dexmill::passes::removal
