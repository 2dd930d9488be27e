// The classes of a job's DEX files, as plain data that points into the input.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/dex/code.h"
#include "formats/dex/symbols.h"
#include "support/arena.h"

namespace dexmill::dex {

enum AccessFlag : uint32_t {
  kAccPublic = 0x1,
  kAccPrivate = 0x2,
  kAccProtected = 0x4,
  kAccStatic = 0x8,
  kAccFinal = 0x10,
  kAccSynchronized = 0x20,
  kAccVolatile = 0x40,
  kAccNative = 0x100,
  kAccInterface = 0x200,
  kAccAbstract = 0x400,
  kAccSynthetic = 0x1000,
  kAccAnnotation = 0x2000,
  kAccEnum = 0x4000,
  kAccConstructor = 0x10000,
  kAccDeclaredSynchronized = 0x20000,
};

struct Annotation {
  TypeId type;
  uint8_t visibility = 0;
  Encoded body;  // An encoded_annotation.
};
// The format tells an absent set, or list of sets, from an empty one, and so do some runtimes.
// The view of an absent one has no data.
using AnnotationSet = std::span<const Annotation* const>;

struct Field {
  FieldId id;
  uint32_t flags = 0;
  Encoded initial_value;  // An encoded_value; empty where the input gave none.
  AnnotationSet annotations;
};

struct Method {
  MethodId id;
  uint32_t flags = 0;
  const Code* code = nullptr;
  AnnotationSet annotations;
  std::span<const AnnotationSet> parameter_annotations;
  // A file's code is laid out by rising key. The reader gives the input's offset, which keeps
  // together what R8 put together for a fast start.
  uint32_t layout_key = UINT32_MAX;
  MethodId renamed_from;    // Its id in the input, if that was another.
  bool is_outline = false;  // The input did not have it.

  MethodId input_id() const { return renamed_from ? renamed_from : id; }
};

// Whether the method belongs in its class's direct list. Old files omit the constructor flag.
inline bool is_direct(const Method& method, const Symbols& symbols) {
  return (method.flags & (kAccStatic | kAccPrivate | kAccConstructor)) != 0 ||
         symbols.text(symbols.method(method.id).name).starts_with('<');
}

struct Class {
  TypeId type;
  TypeId superclass;
  StringId source_file;
  uint32_t flags = 0;
  std::span<const TypeId> interfaces;
  AnnotationSet annotations;
  std::span<Field> fields;    // Static ones first.
  std::span<Method> methods;  // Direct ones first.
};

struct DexFile {
  std::string name;     // As the caller of the reader gave it.
  uint32_t module = 0;  // Of a bundle. The base, and every file of an APK, is 0.
  uint32_t input = 0;   // Its position among the reader's inputs. A container's files share one.
  uint32_t version = 35;
  uint32_t checksum = 0;       // The input header's Adler-32.
  std::vector<Class> classes;  // In the order of the class definitions.
  const IndexMap* indices = nullptr;
  std::vector<StringId> markers;  // The `~~D8{...}` strings, which nothing refers to.
};

struct Program {
  Symbols symbols;
  std::vector<DexFile> files;                  // In the order in which the runtime searches them.
  std::vector<std::unique_ptr<Arena>> arenas;  // What the views above point to, beside the input.
};

}  // namespace dexmill::dex
