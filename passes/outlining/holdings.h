// What is known of the value in a register. A constant is certain. A type only steers the choice
// of a signature, which the verifier then judges.
#pragma once

#include <array>

#include "passes/outlining/context.h"

namespace dexmill::passes::outlining {

enum class Literal : uint8_t { kNone, kNumber, kString };

struct Held {
  int64_t bits = 0;  // Of a literal: its value, or its string's id.
  dex::TypeId type;  // "None" for null, and for a reference whose class is not known.
  uint16_t uses = 0;
  Literal literal = Literal::kNone;
  bool is_bare = false;  // An object whose constructor has not run.

  friend bool operator==(const Held&, const Held&) = default;
};

class Holdings {
 public:
  // The names that it needs. Call it before linking.
  static void intern(dex::Symbols& symbols);
  explicit Holdings(const Context& cx);

  void set_viewpoint(const linking::Viewpoint& from) { from_ = from; }

  Held of_type(dex::TypeId type) const;
  static Held of_number(int64_t bits, ir::Kind kind);
  Held join(const Held& left, const Held& right) const;
  // The type to declare it with; "none" if that is in doubt.
  dex::TypeId declared_type(const Held& held) const;
  // The type that meets both demands on a value; "none" if there is none that it surely has.
  dex::TypeId narrower(dex::TypeId demand, dex::TypeId other, const Held& held) const;
  // Whether the verifier lets one pass for the other, whatever classes the device has.
  bool is_assignable(dex::TypeId type, dex::TypeId demand) const;

  dex::TypeId primitive(char letter) const { return primitives_[letter - 'A']; }
  dex::TypeId array_of(char letter) const { return arrays_[letter - 'A']; }
  char letter(dex::TypeId type) const { return cx_.symbols.letter(type); }

 private:
  bool is_subtype(dex::TypeId type, dex::TypeId supertype) const {
    return cx_.hierarchy().is_subtype(from_, type, supertype) == ir::Answer::kYes;
  }
  bool is_interface(dex::TypeId type) const {
    return cx_.hierarchy().is_interface(from_, type) == ir::Answer::kYes;
  }

  const Context& cx_;
  linking::Viewpoint from_;
  std::array<dex::TypeId, 26> primitives_;
  std::array<dex::TypeId, 26> arrays_;
};

}  // namespace dexmill::passes::outlining
