// What removal needs of the classes that the app extends but does not define.
#pragma once

#include <unordered_map>
#include <vector>

#include "formats/dex/program.h"
#include "formats/library/library.h"

namespace dexmill::passes::removal {

struct LibraryMethod {
  dex::StringId name;
  dex::ProtoId proto;
  bool is_public = false;
};

struct LibraryType {
  bool is_known = false;
  bool is_plain = false;  // It adds no behaviour: Object, Enum, or an interface without methods.
  bool has_finalizer = false;
  std::vector<dex::TypeId> parents;
  std::vector<LibraryMethod> methods;  // The virtual ones whose name the app has too.
};

// Reads each class once for all of a job's removals.
class LibraryTypes {
 public:
  // `library` outlives this.
  explicit LibraryTypes(const library::Library& library) : library_(library) {}

  // Reads the supertypes of the program's classes, and theirs. Interns the names that they use.
  void read(dex::Program& program);

  const LibraryType* find(dex::TypeId type) const;  // Null unless it was read.
  bool contains(std::string_view descriptor) const { return library_.contains(descriptor); }

 private:
  LibraryType read(dex::TypeId type, dex::Symbols& symbols, const std::vector<bool>& names) const;

  const library::Library& library_;
  std::unordered_map<uint32_t, LibraryType> types_;
};

}  // namespace dexmill::passes::removal
