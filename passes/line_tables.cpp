#include "passes/line_tables.h"

#include <algorithm>

#include "formats/dex/instruction.h"

namespace dexmill::passes {

void find_throwers(const dex::Code& code, std::span<const dex::LineEntry> lines,
                   bool lines_are_offsets, std::vector<dex::LineEntry>& throwers) {
  throwers.clear();
  uint32_t line = dex::kNoLine;
  for (uint32_t pc = 0; pc < code.units.size(); pc += dex::length_at(code.units, pc)) {
    for (; !lines.empty() && lines[0].pc <= pc; lines = lines.subspan(1)) line = lines[0].line;
    if (dex::can_throw(dex::Opcode(code.units[pc] & 0xff))) {
      throwers.push_back({pc, lines_are_offsets ? pc : line});
    }
  }
}

bool LineTables::read(const dex::Code& input, uint32_t min_sdk) {
  input_ = &input;
  lines_are_offsets_ = input.debug.empty() && min_sdk >= dex::kFirstSdkWithAddressLines;
  input_lines_.clear();
  return input.debug.empty() || dex::decode_lines(input, input_lines_);
}

bool LineTables::has_room_for_frames() const {
  return !input_->frames.empty() ||
         std::ranges::none_of(input_lines_, dex::is_frame_line, &dex::LineEntry::line);
}

bool LineTables::input_serves(std::span<const dex::LineEntry> throwers) const {
  if (input_->debug.empty()) {
    return std::ranges::all_of(throwers,
                               [&](dex::LineEntry at) { return at.line == input_line(at.pc); });
  }
  if (!input_->debug_shared || input_->debug_has_names) return false;
  return std::ranges::all_of(throwers, [&](dex::LineEntry at) {
    return at.pc < input_->units.size() && at.line == input_line(at.pc);
  });
}

std::optional<LineTables::Table> LineTables::make(std::span<const dex::LineEntry> throwers,
                                                  uint32_t entry_line, uint32_t parameter_count,
                                                  Buffer& storage) {
  if (input_serves(throwers)) return Table{input_->debug};
  entries_.clear();
  const bool starts_otherwise =
      throwers.empty() || (throwers[0].pc > 0 && throwers[0].line != dex::kNoLine);
  if (entry_line != dex::kNoLine && starts_otherwise) entries_.push_back({0, entry_line});
  for (const dex::LineEntry& thrower : throwers) {
    if (thrower.line == dex::kNoLine) {
      if (!entries_.empty()) return std::nullopt;
    } else if (entries_.empty() || entries_.back().line != thrower.line) {
      entries_.push_back(thrower);
    }
  }
  if (entries_.empty() && !input_lines_.empty() && throwers.empty()) {
    entries_.push_back({0, input_lines_[0].line});
  }
  if (entries_.empty() && !input_->debug_has_names) return Table{input_->debug};
  dex::encode_lines(entries_, parameter_count, storage);
  const auto first_line_end =
      std::ranges::find_if(storage, [](uint8_t byte) { return byte < 0x80; });
  return Table{storage, uint32_t(storage.end() - first_line_end) + 1};
}

}  // namespace dexmill::passes
