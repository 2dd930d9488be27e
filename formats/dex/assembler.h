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
  std::span<const LineEntry> lines() const { return lines_; }

 private:
  // A point in the code, before the sizes of the branches are known.
  struct Place {
    uint32_t units = UINT32_MAX;  // How much of `body_` precedes it.
    uint32_t branches = 0;        // How many of `branches_` do.
  };
  struct Branch {
    Place place;
    Label target;
    uint16_t condition = 0;  // The first unit of an `if`; 0 for a goto.
    uint8_t goto_units = 0;  // 0 for an `if` that reaches its target.
  };
  struct Payload {
    Place user;
    uint32_t first_case = 0;
    uint32_t case_count = 0;
    std::span<const uint16_t> array;  // Empty for a switch.
  };
  struct LineChange {
    Place place;
    uint32_t line = 0;
  };
  struct Thrower {
    Place place;
    uint32_t units = 0;
    HandlerListId handlers;
  };
  struct HandlerList {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  Place here() const { return {uint32_t(body_.size()), uint32_t(branches_.size())}; }
  uint32_t address(Place place) const { return place.units + branch_units_[place.branches]; }
  uint32_t address(Label label) const;
  void start_instruction(Opcode opcode);
  bool widen_branches();
  void size_branches();
  void emit_branch(const Branch& branch);
  Status emit_payload(const Payload& payload);
  void cover_throwers();

  std::vector<uint16_t> body_;  // Everything but branches and payloads.
  std::vector<Branch> branches_;
  std::vector<uint32_t> branch_units_;  // The size of the first N branches.
  IdVector<Label, Place> labels_;
  std::vector<Payload> payloads_;
  std::vector<SwitchCase> cases_;
  std::vector<LineChange> line_changes_;
  std::vector<Thrower> throwers_;
  std::vector<Handler> handlers_;
  IdVector<HandlerListId, HandlerList> handler_lists_;
  uint32_t line_ = kNoLine;
  uint32_t recorded_line_ = kNoLine;
  HandlerListId current_handlers_;
  uint16_t outs_ = 0;
  Opcode overflowed_ = Opcode::kNop;  // An instruction with an operand that its format cannot hold.

  std::vector<uint16_t> units_;
  std::vector<uint32_t> refs_;
  std::vector<Catch> catches_;
  std::vector<Try> tries_;
  std::vector<LineEntry> lines_;
};

// A copy whose views point into `arena`, except those that point into the input.
const Code* keep_code(const Code& code, Arena& arena);

// The bytes of the code item, with its tries and handlers but not its debug item. Every index is
// counted at a fixed width, so the result does not depend on the file that the code is in.
uint32_t estimated_size(const Code& code);

}  // namespace dexmill::dex
