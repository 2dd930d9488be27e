#include "passes/removal/explanation.h"

#include <fmt/core.h>

namespace dexmill::passes::removal {
namespace {

using Is = Item::Is;

std::string spell(Item item, const dex::Symbols& symbols) {
  if (item.is_method()) return symbols.spell(item.method());
  if (item.what == Is::kField) return symbols.spell(item.field());
  return std::string(symbols.descriptor(item.type()));
}

std::string describe(Item item, const dex::Symbols& symbols, const OriginalSpellings& originals) {
  std::string name = spell(item, symbols);
  const Item symbol = item.is_method()          ? Item::of(item.method())
                      : item.what == Is::kField ? item
                                                : Item::of(item.type());
  if (const auto original = originals.find(symbol); original != originals.end()) {
    name = fmt::format("{} (now {})", original->second, name.substr(0, name.find(':')));
  }
  switch (item.what) {
    case Is::kWholeClass: return "the whole of " + name;
    case Is::kInitialization: return "the initialization of " + name;
    case Is::kInstance: return "an instance of " + name;
    case Is::kOutsideSubtype: return "an outside subclass or proxy of " + name;
    case Is::kSubtypeInstance: return "an object of type " + name;
    default: return name;
  }
}

}  // namespace

std::string explain(Item item, const Causes& causes, const dex::Symbols& symbols,
                    const World& world, const OriginalSpellings& originals) {
  std::string text = describe(item, symbols, originals);
  if (item.is_method() && causes.contains(Item::code(item.method()))) {
    item = Item::code(item.method());
  }
  auto cause = causes.find(item);
  if (cause == causes.end()) return text + "\n  is removed, since nothing needs it\n";
  for (const char* lead = "\n  "; cause != causes.end(); lead = ", which\n  ") {
    // A kept method's code runs for the reason that the method is kept.
    if (cause->first.what == Is::kCode && cause->second.from == Item::of(cause->first.method())) {
      cause = causes.find(cause->second.from);
    }
    const auto [how, from] = cause->second;
    const auto next = causes.find(from);
    text += lead;
    if (how != nullptr) {
      text += how;
    } else {
      const std::string reason = world.reason_kept(spell(cause->first, symbols));
      text += "is kept by " + reason;
      // A rule keeps a member only if its class stays.
      if (next == causes.end() || world.reason_kept(spell(from, symbols)) == reason) break;
      text += ", as a member of";
    }
    if (from.what == Is::kNothing) break;
    text += " " + describe(from, symbols, originals);
    if (next == cause) break;
    cause = next;
  }
  return text + "\n";
}

}  // namespace dexmill::passes::removal
