#include "passes/removal/library_types.h"

#include <algorithm>

#include "formats/dex/descriptor.h"
#include "passes/facts/hierarchy.h"

namespace dexmill::passes::removal {
namespace {

using library::ClassOutline;

constexpr std::string_view kObject = "Ljava/lang/Object;";

// The classes whose methods are the same on every device, so that no library is needed.
std::optional<ClassOutline> built_in_outline(std::string_view descriptor) {
  if (descriptor == kObject) {
    return ClassOutline{.flags = dex::kAccPublic,
                        .methods = {{"equals", "(Ljava/lang/Object;)Z", dex::kAccPublic},
                                    {"hashCode", "()I", dex::kAccPublic},
                                    {"toString", "()Ljava/lang/String;", dex::kAccPublic},
                                    {"clone", "()Ljava/lang/Object;", dex::kAccProtected},
                                    {"finalize", "()V", dex::kAccProtected}}};
  }
  if (descriptor == "Ljava/io/Serializable;" || descriptor == "Ljava/lang/Cloneable;") {
    return ClassOutline{.flags = dex::kAccInterface, .superclass = std::string(kObject)};
  }
  return std::nullopt;
}

}  // namespace

void LibraryTypes::read(dex::Program& program) {
  dex::Symbols& symbols = program.symbols;
  std::vector<bool> is_defined(symbols.type_count());
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) is_defined[owner.type.index] = true;
  }
  std::vector<dex::TypeId> pending;
  const auto want = [&](dex::TypeId type) {
    if (!type || (type.index < is_defined.size() && is_defined[type.index])) return;
    if (types_.try_emplace(type.index).second) pending.push_back(type);
  };
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) {
      want(owner.superclass);
      std::ranges::for_each(owner.interfaces, want);
    }
  }
  if (pending.empty()) return;

  std::vector<bool> names(symbols.string_count());
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) {
      for (const dex::Method& method : owner.methods) {
        if (linking::is_virtual(method.flags)) names[symbols.method(method.id).name.index] = true;
      }
    }
  }
  while (!pending.empty()) {
    const dex::TypeId type = pending.back();
    pending.pop_back();
    const LibraryType& found = types_[type.index] = read(type, symbols, names);
    std::ranges::for_each(found.parents, want);
  }
}

LibraryType LibraryTypes::read(dex::TypeId type, dex::Symbols& symbols,
                               const std::vector<bool>& names) const {
  const std::string_view descriptor = symbols.descriptor(type);
  std::optional<ClassOutline> outline = built_in_outline(descriptor);
  if (!outline) outline = library_.outline(descriptor);
  if (!outline) return {};

  LibraryType found{.is_known = true};
  found.is_plain = descriptor == kObject || descriptor == "Ljava/lang/Enum;" ||
                   ((outline->flags & dex::kAccInterface) != 0 && outline->methods.empty());
  if (!outline->superclass.empty()) outline->interfaces.push_back(outline->superclass);
  for (const std::string& parent : outline->interfaces) {
    if (!dex::is_descriptor(parent)) return {};
    found.parents.push_back(symbols.intern_type(parent));
  }
  for (const library::DeclaredMethod& method : outline->methods) {
    if (!linking::is_virtual(method.flags) || method.name.starts_with('<')) continue;
    found.has_finalizer |= method.name == "finalize" && !found.is_plain;
    const dex::StringId name = symbols.find_string(method.name);
    if (name.index >= names.size() || !names[name.index]) continue;
    if (const dex::ProtoId proto = symbols.intern_proto(method.descriptor)) {
      found.methods.push_back({name, proto, (method.flags & dex::kAccPublic) != 0});
    }
  }
  return found;
}

const LibraryType* LibraryTypes::find(dex::TypeId type) const {
  const auto found = types_.find(type.index);
  return found == types_.end() ? nullptr : &found->second;
}

}  // namespace dexmill::passes::removal
