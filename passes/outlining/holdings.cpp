#include "passes/outlining/holdings.h"

#include <string>

namespace dexmill::passes::outlining {
namespace {

using dex::TypeId;
using enum ir::Use;

// The narrowest first.
constexpr std::string_view kPrimitives = "ZBCSIFJD";

bool may_be_null_literal(const Held& held) {
  return (held.uses & kAsReference) != 0 && held.uses != kAsReference;
}

}  // namespace

void Holdings::intern(dex::Symbols& symbols) {
  symbols.intern_type("V");
  for (const char letter : kPrimitives) symbols.intern_type(std::string{'[', letter});
}

Holdings::Holdings(const Context& cx) : cx_(cx) {
  primitives_['V' - 'A'] = cx.symbols.find_type("V");
  for (const char letter : kPrimitives) {
    arrays_[letter - 'A'] = cx.symbols.find_type(std::string{'[', letter});
    primitives_[letter - 'A'] = cx.symbols.component(array_of(letter));
  }
}

Held Holdings::of_type(TypeId type) const {
  const uint16_t uses = ir::allowed_uses(letter(type));
  return {.type = uses == kAsReference ? type : TypeId(), .uses = uses};
}

// Bits that would make a denormal number or a NaN are taken to be an integer's.
Held Holdings::of_number(int64_t bits, ir::Kind kind) {
  const bool is_wide = kind == ir::Kind::kWide;
  const int64_t least_normal = int64_t{1} << (is_wide ? 52 : 23);
  uint16_t uses = is_wide ? kAsLong : kAsInt;
  if (bits == 0 || bits >= least_normal || bits <= -least_normal) {
    uses |= is_wide ? kAsDouble : kAsFloat;
  }
  if (!is_wide && (bits == 0 || bits == 1)) uses |= ir::allowed_uses('Z');
  if (!is_wide && bits == 0) uses |= kAsReference;
  return {.bits = bits, .uses = uses, .literal = Literal::kNumber};
}

Held Holdings::join(const Held& left, const Held& right) const {
  if (left == right) return left;
  Held both{.uses = uint16_t(left.uses & right.uses), .is_bare = left.is_bare || right.is_bare};
  if (both.uses != kAsReference) return both;
  if (may_be_null_literal(left) || left.type == right.type) {
    both.type = right.type;
  } else if (may_be_null_literal(right)) {
    both.type = left.type;
  } else if (left.type && right.type) {
    if (is_subtype(left.type, right.type)) both.type = right.type;
    if (is_subtype(right.type, left.type)) both.type = left.type;
  }
  return both;
}

TypeId Holdings::declared_type(const Held& held) const {
  if (held.uses == kAsReference) return held.type;
  for (const char letter : kPrimitives) {
    if (held.uses == ir::allowed_uses(letter)) return primitive(letter);
  }
  return {};
}

bool Holdings::is_assignable(TypeId type, TypeId demand) const {
  if (demand == type || demand == cx_.core.object) return true;
  return type && (is_subtype(type, demand) || (is_interface(demand) && letter(type) != '['));
}

TypeId Holdings::narrower(TypeId demand, TypeId other, const Held& held) const {
  if (demand == other) return demand;
  const uint16_t uses = ir::allowed_uses(letter(demand));
  const uint16_t other_uses = ir::allowed_uses(letter(other));
  if (uses != kAsReference || other_uses != kAsReference) {
    const uint16_t needed = uses | other_uses;
    if ((held.uses & needed) != needed) return {};
    return needed == uses ? demand : (needed == other_uses ? other : TypeId());
  }
  if (is_subtype(demand, other)) return demand;
  if (is_subtype(other, demand)) return other;
  if (is_assignable(demand, other)) return demand;
  return is_assignable(other, demand) ? other : TypeId();
}

}  // namespace dexmill::passes::outlining
