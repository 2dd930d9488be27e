// What identifies a method's code from build to build.
#pragma once

#include <span>
#include <vector>

#include "formats/dex/lines.h"
#include "formats/dex/program.h"
#include "scheduler/cache/base_lines.h"
#include "scheduler/cache/names.h"
#include "support/arena.h"

namespace dexmill::scheduler {

struct MethodKey {
  // Covers the signature, the flags, and the code with indices resolved to names and with lines
  // counted from `base_line`. It leaves out annotations, the names of local variables and how the
  // lines were encoded, on which no result depends.
  Digest digest{};
  uint32_t base_line = 0;
  // Those of the method itself and of its code. Equal digests mean equal lists, so a position in
  // this list stands for a name.
  std::span<const Name> names;
};

// One for each thread. The keys point into it.
class MethodKeyMaker {
 public:
  MethodKeyMaker(const dex::Symbols& symbols, const NameDigests& digests,
                 const BaseLines& base_lines)
      : digests_(digests), base_lines_(base_lines), names_(symbols) {}

  MethodKey make(const dex::Method& method);

 private:
  void add_name(Name name);
  void add_instructions(const dex::Code& code);
  void add_tries(const dex::Code& code);
  void add_frames(const dex::Code& code, uint32_t base);
  void add_lines(const dex::Code& code, uint32_t base);

  const NameDigests& digests_;
  const BaseLines& base_lines_;
  NameList names_;
  Buffer text_;  // What is hashed.
  std::vector<dex::LineEntry> lines_;
  Arena arena_;
};

}  // namespace dexmill::scheduler
