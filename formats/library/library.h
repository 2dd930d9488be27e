// The classes of `--lib` jars, of which only those that are asked for are read.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "formats/library/class_file.h"
#include "support/bytes.h"
#include "support/result.h"

namespace dexmill::library {

// Const members are safe on any thread. They take a class's descriptor, and treat a class that
// cannot be read as one of which nothing is known but its name.
class Library {
 public:
  Library();
  Library(Library&&) noexcept;
  ~Library();

  // Adds a jar of class files or of DEX files, or a bare DEX file. Of two classes with one name,
  // the one added first counts. `bytes` outlives the library, and `name` is for messages.
  Status add(std::string_view name, Bytes bytes);

  bool contains(std::string_view descriptor) const;
  std::optional<uint32_t> class_flags(std::string_view descriptor) const;
  const FieldFlags& fields(std::string_view descriptor) const;
  // Each call reads the class again.
  std::optional<ClassOutline> outline(std::string_view descriptor) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace dexmill::library
