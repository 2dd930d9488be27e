#include "scheduler/cache/method_key.h"

#include <algorithm>
#include <cstring>

#include "formats/dex/leb128.h"
#include "formats/dex/references.h"

namespace dexmill::scheduler {

using dex::append_uleb;
using dex::RefKind;

namespace {

bool throws_before(const dex::Code& code, uint32_t end) {
  for (uint32_t pc = 0; pc < end; pc += dex::length_at(code.units, pc)) {
    if (dex::can_throw(dex::Opcode(uint8_t(code.units[pc])))) return true;
  }
  return false;
}

}  // namespace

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
  const uint32_t base_line = base_lines_.of(method.input_id());
  add_frames(code, base_line);
  add_lines(code, base_line);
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

void MethodKeyMaker::add_frames(const dex::Code& code, uint32_t base) {
  append_uleb(text_, code.frames.size());
  for (const dex::Frame& frame : code.frames) {
    add_name({RefKind::kMethod, frame.method.index});
    text_.push_back(uint8_t(frame.what));
    append_line(text_, frame.line, base_lines_.of(frame.method));
    append_line(text_, frame.caller, base);
  }
  append_uleb(text_, code.inlined.size());
  for (const dex::MethodId method : code.inlined) add_name({RefKind::kMethod, method.index});
}

void MethodKeyMaker::add_lines(const dex::Code& code, uint32_t base) {
  const bool lines_say_all = dex::decode_lines(code, lines_);
  text_.push_back(code.debug.empty() | code.debug_shared << 1 | code.debug_has_names << 2 |
                  lines_say_all << 3 | code.is_rough << 4);
  // Addresses that stand for lines do not move. Nor does "no line", and the size of a table that
  // leaps from there to a line depends on that line.
  const auto is_none = [](dex::LineEntry at) { return at.line == 0 || at.line == dex::kNoLine; };
  const bool moves = !lines_.empty() && std::ranges::none_of(lines_, is_none) &&
                     !(base_lines_.weighs_frames() && throws_before(code, lines_.front().pc));
  text_.push_back(moves);
  append_uleb(text_, moves ? 0 : base);
  uint32_t last_pc = 0;
  for (const dex::LineEntry& entry : lines_) {
    append_uleb(text_, entry.pc - last_pc);
    last_pc = entry.pc;
    append_line(text_, entry.line, base);
  }
}

}  // namespace dexmill::scheduler
