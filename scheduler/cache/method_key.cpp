#include "scheduler/cache/method_key.h"

#include <algorithm>
#include <cstring>

#include "formats/dex/leb128.h"
#include "formats/dex/references.h"

namespace dexmill::scheduler {

using dex::append_uleb;
using dex::RefKind;

MethodKey MethodKeyMaker::make(const dex::Method& method) {
  const dex::Code& code = *method.code;
  text_.clear();
  names_.clear();
  add_name({RefKind::kMethod, method.id.index});
  for (const uint32_t number : {method.flags, uint32_t{code.registers}, uint32_t{code.ins},
                                uint32_t{code.outs}, uint32_t(code.units.size())}) {
    append_uleb(text_, number);
  }
  add_instructions(code);
  add_tries(code);
  add_frames(code);
  const uint32_t base_line = add_lines(code);
  return {digest_of(text_), base_line, arena_.copy(names_.names())};
}

void MethodKeyMaker::add_name(Name name) {
  if (const std::optional<uint32_t> position = names_.position_of(name)) {
    append_uleb(text_, *position + 1);
    return;
  }
  names_.add(name);
  text_.push_back(0);
  ByteWriter(text_).bytes(digests_[name]);
}

void MethodKeyMaker::add_instructions(const dex::Code& code) {
  const size_t start = text_.size();
  ByteWriter(text_).bytes(
      {reinterpret_cast<const uint8_t*>(code.units.data()), code.units.size_bytes()});
  dex::for_each_operand_index(code.units, [&](RefKind kind, uint32_t index, uint32_t unit) {
    std::memset(&text_[start + 2 * unit], 0, index > UINT16_MAX ? 4 : 2);
    add_name({kind, code.resolve(kind, index)});
  });
}

void MethodKeyMaker::add_tries(const dex::Code& code) {
  append_uleb(text_, code.tries.size());
  for (const dex::Try& range : code.tries) {
    append_uleb(text_, range.start);
    append_uleb(text_, range.end);
    append_uleb(text_, range.catches.size());
    for (const dex::Catch& handler : range.catches) {
      append_uleb(text_, handler.address);
      text_.push_back(handler.type ? 1 : 0);
      if (handler.type) add_name({RefKind::kType, handler.type.index});
    }
  }
}

void MethodKeyMaker::add_frames(const dex::Code& code) {
  append_uleb(text_, code.frames.size());
  for (const dex::Frame& frame : code.frames) {
    add_name({RefKind::kMethod, frame.method.index});
    ByteWriter(text_).u8(uint8_t(frame.what)).u32(frame.line).u32(frame.caller);
  }
  append_uleb(text_, code.inlined.size());
  for (const dex::MethodId method : code.inlined) add_name({RefKind::kMethod, method.index});
}

// Gives the line from which the others are counted.
uint32_t MethodKeyMaker::add_lines(const dex::Code& code) {
  const bool lines_say_all = dex::decode_lines(code, lines_);
  // dx writes -1 for "no line", which does not move with the others.
  const bool has_gap = std::ranges::count(lines_, dex::kNoLine, &dex::LineEntry::line) > 0;
  text_.push_back(has_gap << 6 | code.debug.empty() | code.debug_shared << 1 |
                  code.debug_has_names << 2 | lines_say_all << 3 | code.is_rough << 5 |
                  std::ranges::any_of(lines_, dex::is_frame_line, &dex::LineEntry::line) << 4);
  const uint32_t base = lines_.empty() || has_gap || !code.frames.empty() ? 0 : lines_.front().line;
  dex::LineEntry last{0, base};
  for (const dex::LineEntry& entry : lines_) {
    append_uleb(text_, entry.pc - last.pc);
    dex::append_sleb(text_, int32_t(entry.line - last.line));
    last = entry;
  }
  return base;
}

}  // namespace dexmill::scheduler
