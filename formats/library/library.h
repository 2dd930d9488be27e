// The classes of `--lib` jars, of which only those that are asked for are read.
#pragma once

#include <memory>
#include <string_view>

#include "support/bytes.h"
#include "support/result.h"

namespace dexmill::library {

class Library {
 public:
  Library();
  Library(Library&&) noexcept;
  ~Library();

  // Adds a jar of class files or of DEX files, or a bare DEX file. Of two classes with one name,
  // the one added first counts. `bytes` outlives the library, and `name` is for messages.
  Status add(std::string_view name, Bytes bytes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace dexmill::library
