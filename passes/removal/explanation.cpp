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

std::string describe(Item item, const dex::Symbols& symbols) {
  const std::string name = spell(item, symbols);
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
                    const World& world) {
  std::string text = describe(item, symbols);
  if (item.is_method() && causes.contains(Item::code(item.method()))) {
    item = Item::code(item.method());
  }
  auto cause = causes.find(item);
  if (cause == causes.end()) return text + "\n  is removed, since nothing needs it\n";
  for (const char* lead = "\n  "; cause != causes.end(); lead = ", which\n  ") {
    const auto [how, from] = cause->second;
    if (how == nullptr) {
      return text + lead + "is kept by " + world.reason_kept(spell(cause->first, symbols)) + "\n";
    }
    text.append(lead).append(how);
    if (from.what == Is::kNothing) break;
    text.append(" ").append(describe(from, symbols));
    if (from == cause->first) break;
    cause = causes.find(from);
  }
  return text + "\n";
}

}  // namespace dexmill::passes::removal
