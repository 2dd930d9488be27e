// Assembles a method's code again, so that some of its instructions can change their length.
#pragma once

#include <functional>

#include "formats/dex/assembler.h"

namespace dexmill::dex {

// Reusable: it keeps its memory.
class CodeCopier {
 public:
  // Sees each instruction once its label and its handlers are set. It sets the line, and may change
  // the instruction. If it gives false, it has added whatever stands in the instruction's place.
  using Edit = std::function<bool(uint32_t pc, Instruction& instruction)>;

  explicit CodeCopier(Assembler& assembler) : assembler_(assembler) {}

  // Appends to what the assembler has. Fails if control can go where no instruction starts.
  Status copy(const Code& code, const Edit& edit);

 private:
  Result<Label> label_at(uint32_t pc) const;
  Status set_handlers(const Try* range);
  Status add_switch(const Code& code, uint32_t pc, const Instruction& instruction);
  Status add(const Code& code, uint32_t pc, const Instruction& instruction);

  Assembler& assembler_;
  std::vector<Label> labels_;  // By address.
  std::vector<Handler> handlers_;
  std::vector<SwitchCase> cases_;
};

}  // namespace dexmill::dex
