// The members that the platform, or native code, finds by convention.
#pragma once

#include <vector>

#include "passes/removal/library_uses.h"
#include "passes/removal/marks.h"

namespace dexmill::passes::removal {

class Conventions {
 public:
  explicit Conventions(Marks& marks);

  void add_roots();
  void add_class(dex::TypeId live);
  void add_initialized(dex::TypeId type);
  void add_instance(dex::TypeId type);  // Of it or of a subtype.
  // Follows up what has waited for some use to be observed.
  void settle(Uses observed);

 private:
  void add_native(const dex::Method& method);
  void keep_fields(dex::TypeId type, Cause cause);
  bool is_serializable(dex::TypeId type) const;
  bool has_lasting_form(dex::TypeId type) const;
  void add_serialized(dex::TypeId type);
  void keep_default_version(const dex::Class& definition, Cause cause);
  void keep_first_constructor(dex::TypeId type, Cause cause);
  void keep_for_kotlin_reflect(dex::TypeId type);

  Marks& marks_;
  const ClassGraph& graph_;
  const dex::Symbols& symbols_;
  dex::TypeId parcelable_;
  dex::TypeId externalizable_;
  dex::TypeId javascript_interface_;
  dex::TypeId kotlin_metadata_;
  dex::TypeId kotlin_reflect_;
  dex::StringId creator_;
  // These two wait for serialization, and the third for kotlin-reflect.
  std::vector<dex::TypeId> live_serializables_;
  std::vector<dex::TypeId> serializable_instances_;
  std::vector<dex::TypeId> kotlin_instances_;
};

inline constexpr std::string_view kJavascriptInterface = "Landroid/webkit/JavascriptInterface;";
inline constexpr std::string_view kKotlinMetadata = "Lkotlin/Metadata;";
// Kotlin finds it by this name, so R8 leaves that.
inline constexpr std::string_view kKotlinReflect =
    "Lkotlin/reflect/jvm/internal/ReflectionFactoryImpl;";

inline bool has_annotation(dex::AnnotationSet set, dex::TypeId type) {
  return std::ranges::any_of(set, [&](const dex::Annotation* one) { return one->type == type; });
}

// Whether the compiler made up its name, as `Outer$1`.
bool has_numbered_name(std::string_view descriptor);

}  // namespace dexmill::passes::removal
