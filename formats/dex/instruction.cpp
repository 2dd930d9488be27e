#include "formats/dex/instruction.h"

#include "support/check.h"

namespace dexmill::dex {
namespace {

int high_shift(Opcode opcode) { return opcode == Opcode::kConstHigh16 ? 16 : 48; }

// Packs operands, and remembers whether each fitted.
class Packer {
 public:
  explicit Packer(const Instruction& instruction) : in_(instruction) {}

  uint32_t bits(uint32_t value, int width) {
    fits_ &= value >> width == 0;
    return value;
  }
  uint32_t reg(size_t operand, int width) { return bits(in_.regs[operand], width); }
  uint32_t argument(size_t operand) { return operand < in_.reg_count ? reg(operand, 4) : 0; }
  // The literal's `width` bits from `shift` up, which must be all that it needs.
  uint32_t literal(int width, int shift = 0) {
    const int64_t value = in_.literal >> shift;
    fits_ &= value << shift == in_.literal && value << (64 - width) >> (64 - width) == value;
    return uint32_t(value & ((int64_t{1} << width) - 1));
  }
  bool fits() const { return fits_; }

 private:
  const Instruction& in_;
  bool fits_ = true;
};

}  // namespace

uint64_t payload_length(const uint16_t* payload) {
  if (payload[0] == kPackedSwitchPayload) return 4 + 2 * payload[1];
  if (payload[0] == kSparseSwitchPayload) return 2 + 4 * payload[1];
  return 4 + (uint64_t{payload[1]} * load32(payload + 2) + 1) / 2;
}

Instruction decode(const Code& code, uint32_t pc) {
  const uint16_t* at = code.units.data() + pc;
  const uint16_t high = at[0] >> 8;
  const uint16_t low_nibble = high & 15;
  const uint16_t high_nibble = high >> 4;
  Instruction out;
  out.opcode = Opcode(uint8_t(at[0]));
  const OpcodeInfo& op = info(out.opcode);
  const auto regs = [&out](auto... values) {
    out.reg_count = 0;
    ((out.regs[out.reg_count++] = uint16_t(values)), ...);
  };
  switch (op.format) {
    using enum Format;
    case kUnused:
    case k10x: break;
    case k10t: out.target = pc + int8_t(high); break;
    case k20t: out.target = pc + int16_t(at[1]); break;
    case k30t: out.target = pc + load32(at + 1); break;
    case k11n: regs(low_nibble), out.literal = int16_t(at[0]) >> 12; break;
    case k11x: regs(high); break;
    case k12x: regs(low_nibble, high_nibble); break;
    case k21c: regs(high), out.ref = code.resolve(op.ref, at[1]); break;
    case k21h: regs(high), out.literal = int64_t{int16_t(at[1])} << high_shift(out.opcode); break;
    case k21s: regs(high), out.literal = int16_t(at[1]); break;
    case k21t: regs(high), out.target = pc + int16_t(at[1]); break;
    case k22b: regs(high, at[1] & 255), out.literal = int16_t(at[1]) >> 8; break;
    case k22c: regs(low_nibble, high_nibble), out.ref = code.resolve(op.ref, at[1]); break;
    case k22s: regs(low_nibble, high_nibble), out.literal = int16_t(at[1]); break;
    case k22t: regs(low_nibble, high_nibble), out.target = pc + int16_t(at[1]); break;
    case k22x: regs(high, at[1]); break;
    case k23x: regs(high, at[1] & 255, at[1] >> 8); break;
    case k31c: regs(high), out.ref = code.resolve(op.ref, load32(at + 1)); break;
    case k31i: regs(high), out.literal = int32_t(load32(at + 1)); break;
    case k31t: regs(high), out.target = pc + load32(at + 1); break;
    case k32x: regs(at[1], at[2]); break;
    case k51l:
      regs(high), out.literal = int64_t(load32(at + 1) | uint64_t{load32(at + 3)} << 32);
      break;
    case k45cc: out.proto = ProtoId(code.resolve(RefKind::kProto, at[3])); [[fallthrough]];
    case k35c:
      regs(at[2] & 15, at[2] >> 4 & 15, at[2] >> 8 & 15, at[2] >> 12, low_nibble);
      out.reg_count = high_nibble;
      out.ref = code.resolve(op.ref, at[1]);
      break;
    case k4rcc: out.proto = ProtoId(code.resolve(RefKind::kProto, at[3])); [[fallthrough]];
    case k3rc:
      regs(at[2]);
      out.reg_count = high;
      out.ref = code.resolve(op.ref, at[1]);
      break;
  }
  return out;
}

bool encode(const Instruction& instruction, std::vector<uint16_t>& units,
            std::vector<uint32_t>& refs) {
  const OpcodeInfo& op = info(instruction.opcode);
  DEXMILL_CHECK(op.format != Format::kUnused);
  Packer pack(instruction);
  const auto nibbles = [&pack] { return pack.reg(0, 4) | pack.reg(1, 4) << 4; };
  const auto position = [&refs](uint32_t id) {
    refs.push_back(id);
    return uint64_t{uint16_t(refs.size() - 1)};
  };
  uint32_t high = 0;  // The first unit's upper byte.
  uint64_t rest = op.ref == RefKind::kNone ? 0 : position(instruction.ref);  // The other units.
  switch (op.format) {
    using enum Format;
    case kUnused:
    case k10x:
    case k10t:
    case k20t:
    case k30t: break;
    case k11n: high = pack.reg(0, 4) | pack.literal(4) << 4; break;
    case k11x:
    case k21c:
    case k21t:
    case k31c:
    case k31t: high = pack.reg(0, 8); break;
    case k12x:
    case k22c:
    case k22t: high = nibbles(); break;
    case k21h:
      high = pack.reg(0, 8), rest = pack.literal(16, high_shift(instruction.opcode));
      break;
    case k21s: high = pack.reg(0, 8), rest = pack.literal(16); break;
    case k22b: high = pack.reg(0, 8), rest = pack.reg(1, 8) | pack.literal(8) << 8; break;
    case k22s: high = nibbles(), rest = pack.literal(16); break;
    case k22x: high = pack.reg(0, 8), rest = pack.reg(1, 16); break;
    case k23x: high = pack.reg(0, 8), rest = pack.reg(1, 8) | pack.reg(2, 8) << 8; break;
    case k31i: high = pack.reg(0, 8), rest = pack.literal(32); break;
    case k32x: rest = pack.reg(0, 16) | pack.reg(1, 16) << 16; break;
    case k51l: high = pack.reg(0, 8), rest = uint64_t(instruction.literal); break;
    case k45cc: rest |= position(instruction.proto.index) << 32; [[fallthrough]];
    case k35c:
      if (instruction.reg_count > instruction.regs.size()) return false;
      high = pack.argument(4) | instruction.reg_count << 4;
      for (size_t word = 0; word < 4; ++word)
        rest |= uint64_t{pack.argument(word)} << (16 + 4 * word);
      break;
    case k4rcc: rest |= position(instruction.proto.index) << 32; [[fallthrough]];
    case k3rc: high = instruction.reg_count, rest |= pack.reg(0, 16) << 16; break;
  }
  units.push_back(uint16_t(uint8_t(instruction.opcode) | high << 8));
  for (int unit = 1; unit < op.units; ++unit, rest >>= 16) units.push_back(uint16_t(rest));
  return pack.fits();
}

SwitchPayload::SwitchPayload(const Code& code, uint32_t switch_pc, const Instruction& instruction)
    : units_(code.units.data() + instruction.target), switch_pc_(switch_pc) {}

uint32_t SwitchPayload::size() const { return units_[1]; }

int32_t SwitchPayload::key(uint32_t index) const {
  const bool packed = units_[0] == kPackedSwitchPayload;
  return int32_t(packed ? load32(units_ + 2) + index : load32(units_ + 2 + 2 * index));
}

uint32_t SwitchPayload::target(uint32_t index) const {
  const uint32_t keys = units_[0] == kPackedSwitchPayload ? 1 : size();
  return switch_pc_ + load32(units_ + 2 + 2 * (keys + index));
}

std::span<const uint16_t> array_payload(const Code& code, const Instruction& instruction) {
  return code.units.subspan(instruction.target, length_at(code.units, instruction.target));
}

}  // namespace dexmill::dex
