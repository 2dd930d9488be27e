// Lays out instructions with symbolic targets as relocatable code.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/dex/instruction.h"
#include "formats/dex/lines.h"
#include "support/arena.h"
#include "support/result.h"

namespace dexmill::dex {

using Label = Id<struct LabelTag>;
using HandlerListId = Id<struct HandlerListTag>;

struct SwitchCase {
  int32_t key = 0;
  Label target;
};

struct Handler {
  TypeId type;  // "None" catches everything, and comes last.
  Label target;
};

// Chooses the shortest goto, inverts an `if` around a goto when its target is out of reach, chooses
// the smaller kind of switch, aligns payloads, and covers the throwing instructions with as few
// tries as possible. Every other encoding is the caller's choice. Reusable: it keeps its memory.
class Assembler {
 public:
  void clear();

  Label make_label();
  void bind(Label label);  // To the next instruction added.

  // The line of the instructions added from now on.
  void set_line(uint32_t line);
  // Where the throwing instructions added from now on go; "none" for out of the method.
  HandlerListId make_handlers(std::span<const Handler> handlers);
  void set_handlers(HandlerListId handlers);

  void add(const Instruction& instruction);
  void add_branch(const Instruction& goto_or_if, Label target);
  // `cases` have ascending keys. Other keys fall through to the next instruction.
  void add_switch(uint16_t reg, std::span<const SwitchCase> cases);
  // `payload` is as `array_payload` gives it, and must outlive `finish`.
  void add_fill_array_data(uint16_t reg, std::span<const uint16_t> payload);

  // The result has `outs` computed and no debug item, and its views last until the next `clear`.
  // Fails if the code exceeds a limit of the format.
  Result<Code> finish(uint16_t registers, uint16_t ins);
  // After `finish`: an entry wherever the line changes.
  std::span<const LineEntry> lines() const;
};

// A copy whose views point into `arena`, except those that point into the input.
const Code* keep_code(const Code& code, Arena& arena);

// The bytes of the code item, with its tries and handlers but not its debug item. Every index is
// counted at a fixed width, so the result does not depend on the file that the code is in.
uint32_t estimated_size(const Code& code);

}  // namespace dexmill::dex
