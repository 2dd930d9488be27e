// Chooses the debug item for code that we return. A stack trace shows the line of a throwing
// instruction, or the method's first when the stack overflows, so those are the lines it keeps.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formats/dex/lines.h"
#include "support/bytes.h"

namespace dexmill::passes {

// Replaces `throwers` with the throwing instructions of `code`, each with its line.
void find_throwers(const dex::Code& code, std::span<const dex::LineEntry> lines,
                   bool lines_are_offsets, std::vector<dex::LineEntry>& throwers);

class LineTables {
 public:
  // False if the debug item says more than lines can.
  bool read(const dex::Code& input, uint32_t min_sdk);
  std::span<const dex::LineEntry> input_lines() const { return input_lines_; }
  // R8 then maps addresses to lines.
  bool lines_are_offsets() const { return lines_are_offsets_; }

  // What a stack trace shows for the input's instruction there.
  uint32_t input_line(uint32_t pc) const {
    return lines_are_offsets_ ? pc : dex::line_at(input_lines_, pc);
  }
  // No line of the input could be mistaken for a frame's.
  bool has_room_for_frames() const;

  struct Table {
    Bytes item;
    // The bytes that it adds to the file. Its first line is left out, so that moving a method
    // within its source file changes no decision.
    uint32_t cost = 0;
  };
  // Gives code whose throwing instructions are `throwers`, each with the line that it must report,
  // a table in `storage`, or the input's own if that serves. Nothing if no table can say it.
  std::optional<Table> make(std::span<const dex::LineEntry> throwers, uint32_t entry_line,
                            uint32_t parameter_count, Buffer& storage);

 private:
  bool input_serves(std::span<const dex::LineEntry> throwers) const;

  const dex::Code* input_ = nullptr;
  bool lines_are_offsets_ = false;
  std::vector<dex::LineEntry> input_lines_;
  std::vector<dex::LineEntry> entries_;
};

}  // namespace dexmill::passes
