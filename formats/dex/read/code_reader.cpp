#include "formats/dex/read/code_reader.h"

#include <algorithm>

#include "formats/dex/debug_item.h"
#include "formats/dex/instruction.h"

namespace dexmill::dex {
namespace {

// Control runs off its end, so ART rejects the class.
constexpr std::array<uint16_t, 1> kRejectedBody = {uint16_t(Opcode::kNop)};

constexpr uint16_t kSixArguments = 6 << 12;

uint16_t payload_kind_of(Opcode user) {
  if (user == Opcode::kFillArrayData) return kArrayPayload;
  return user == Opcode::kPackedSwitch ? kPackedSwitchPayload : kSparseSwitchPayload;
}

}  // namespace

CodeReader::CodeReader(InputFile& file, const Symbols& symbols) : file_(file), symbols_(symbols) {
  debug_items_.reserve(file.methods.size());
  for (size_t opcode = 0; opcode < bounds_.size(); ++opcode) {
    const OpcodeInfo& op = kOpcodes[opcode];
    if (op.ref != RefKind::kNone) bounds_[opcode].second_unit = file.count(op.ref);
    switch (op.format) {
      using enum Format;
      case k35c: bounds_[opcode].first_unit = kSixArguments; break;
      case k31c:
      case k31t:
      case k45cc:
      case k4rcc: bounds_[opcode].first_unit = 0; break;
      default: break;
    }
  }
}

Result<const Code*> CodeReader::read(uint32_t offset, MethodId method) {
  const CodeHeader header = TRY(file_.records<CodeHeader>(offset, 1, "a code item"))[0];
  if (header.ins > header.registers) {
    return InputFile::error_at(offset, "{} registers cannot hold {} of parameters",
                               header.registers, header.ins);
  }
  const uint64_t units_offset = uint64_t{offset} + sizeof(header);
  Code* code = file_.arena->make(Code{
      .registers = header.registers,
      .ins = header.ins,
      .outs = header.outs,
      .units = TRY(file_.records<uint16_t>(units_offset, header.unit_count, "a method's code")),
      .file = file_.indices});
  TRY(file_.charge(code->units.size(), offset));
  code->tries = TRY(read_tries(units_offset + (code->units.size_bytes() + 3) / 4 * 4, header));

  if (const Fault fault = TRY(check_instructions(code->units)); !fault.cause.empty()) {
    file_.warn(fmt::format(
        "{} is invalid at address {:#x}: {}. ART rejects its class, and will in the output too",
        symbols_.spell(method), fault.pc, fault.cause));
    code->units = kRejectedBody;
    code->tries = {};
  } else if (header.debug_offset != 0) {
    TRY(attach_debug_item(header.debug_offset, method, *code));
  }
  return static_cast<const Code*>(code);
}

// Finds only faults for which ART rejects a method even if the instruction is never reached.
Result<CodeReader::Fault> CodeReader::check_instructions(std::span<const uint16_t> units) {
  if (units.empty()) return Fault{0, "it has no instructions"};
  payloads_.clear();
  payload_users_.clear();
  for (uint32_t pc = 0; pc < units.size();) {
    const OpcodeInfo& op = kOpcodes[uint8_t(units[pc])];
    const size_t left = units.size() - pc;
    uint64_t length = op.units;
    if (is_payload(units[pc])) {
      const size_t fixed = units[pc] == kArrayPayload ? 4 : 2;
      length = left < fixed ? fixed : payload_length(&units[pc]);
      payloads_.push_back(pc);
    }
    if (length == 0) return Fault{pc, "the opcode does not exist"};
    if (length > left) return Fault{pc, "the instruction runs past the end of the code"};
    const Bounds& bounds = bounds_[uint8_t(units[pc])];
    const uint32_t second = units[pc + (length > 1)];
    if ((units[pc] >= bounds.first_unit) | (second >= bounds.second_unit)) {
      if (const Fault fault = check_operands(units, pc); !fault.cause.empty()) return fault;
    }
    pc += length;
  }
  return check_payload_users(units);
}

CodeReader::Fault CodeReader::check_operands(std::span<const uint16_t> units, uint32_t pc) {
  bool in_range = true;
  visit_indices(units, pc, [&](RefKind kind, uint32_t index, uint32_t) {
    in_range &= index < file_.count(kind);
  });
  if (!in_range) return {pc, "an index is out of range"};
  const Format format = kOpcodes[uint8_t(units[pc])].format;
  if ((format == Format::k35c || format == Format::k45cc) && units[pc] >= kSixArguments) {
    return {pc, "the instruction has more than five arguments"};
  }
  if (format == Format::k31t) payload_users_.push_back(pc);
  return {};
}

Result<CodeReader::Fault> CodeReader::check_payload_users(std::span<const uint16_t> units) {
  for (const uint32_t pc : payload_users_) {
    const auto opcode = Opcode(uint8_t(units[pc]));
    const uint32_t target = pc + load32(&units[pc + 1]);
    const bool placed = target % 2 == 0 && target < units.size();
    // ART looks at the kind of an array's payload only if the instruction is reached, so such a
    // method may be in use, and no stand-in will do.
    if (placed && opcode == Opcode::kFillArrayData && units[target] != kArrayPayload) {
      return InputFile::error_at(file_.offset_of(&units[pc]),
                                 "fill-array-data does not lead to an array");
    }
    if (!placed || units[target] != payload_kind_of(opcode) ||
        !std::ranges::binary_search(payloads_, target)) {
      return Fault{pc, "the instruction does not lead to its payload"};
    }
    TRY(file_.charge(length_at(units, target), file_.offset_of(&units[pc])));
  }
  return Fault();
}

Result<std::span<const Try>> CodeReader::read_tries(uint64_t offset, const CodeHeader& header) {
  const auto items = TRY(file_.records<TryItem>(offset, header.try_count, "a list of tries"));
  if (items.empty()) return std::span<const Try>();
  ByteReader in(file_.bytes, offset + items.size_bytes());
  const Bytes lists = in.rest();
  handler_lists_.clear();
  for (uint32_t count = read_uleb(in); count > 0; --count) {
    const size_t list_offset = read_since(lists, in).size();
    handler_lists_.push_back({list_offset, TRY(read_handlers(in, header.unit_count))});
  }
  // A try that covers nothing is legal and means nothing.
  const std::span<Try> tries = file_.arena->array<Try>(items.size());
  size_t kept = 0;
  uint64_t end = 0;
  for (const TryItem& item : items) {
    const uint64_t previous_end = std::exchange(end, uint64_t{item.start} + item.length);
    if (item.start < previous_end || end > header.unit_count) {
      return InputFile::error_at(file_.offset_of(&item),
                                 "a try is out of order or outside the code");
    }
    const auto list =
        std::ranges::lower_bound(handler_lists_, item.handlers_offset, {}, &HandlerList::offset);
    if (list == handler_lists_.end() || list->offset != item.handlers_offset) {
      return InputFile::error_at(file_.offset_of(&item), "a try does not lead to its handlers");
    }
    TRY(file_.charge(list->catches.size(), offset));
    if (item.length > 0) tries[kept++] = {item.start, uint32_t(end), list->catches};
  }
  return std::span<const Try>(tries.first(kept));
}

Result<std::span<const Catch>> CodeReader::read_handlers(ByteReader& in, uint32_t unit_count) {
  const uint64_t offset = file_.bytes.size() - in.rest().size();
  const int64_t size = read_sleb(in);
  const auto typed = size_t(std::abs(size));
  const size_t count = typed + (size <= 0 ? 1 : 0);
  if (count > in.rest().size()) return InputFile::error_at(offset, "handlers overrun the file");
  TRY(file_.charge(count, offset));
  const std::span<Catch> catches = file_.arena->array<Catch>(count);
  for (size_t at = 0; at < count; ++at) {
    if (at < typed) {
      const uint32_t type = read_uleb(in);
      TRY(file_.check_index(RefKind::kType, type, &file_.bytes[offset]));
      catches[at].type = TypeId((*file_.indices)[size_t(RefKind::kType)][type]);
    }
    catches[at].address = read_uleb(in);
    if (!in.ok() || catches[at].address >= unit_count) {
      return InputFile::error_at(offset, "a handler lies outside the code");
    }
  }
  return std::span<const Catch>(catches);
}

Result<CodeReader::DebugItem> CodeReader::read_debug_item(uint32_t offset) {
  DebugItem item;
  ByteReader in(file_.bytes, offset);
  const Bytes start = in.rest();
  bool in_range = true;
  uint32_t highest_pc = 0;
  uint32_t advances = 0;
  const auto on_position = [&](uint32_t pc, uint32_t) {
    advances += pc > highest_pc;
    highest_pc = std::max(highest_pc, pc);
    return true;
  };
  item.has_names |= walk_debug_item(in, on_position, [&](RefKind kind, uint32_t index, Bytes) {
    item.has_names = true;
    in_range &= index < file_.count(kind);
  });
  const Bytes read = read_since(start, in);
  TRY(file_.charge(read.size(), offset));
  if (!in.ok() || !in_range) return DebugItem();
  item.bytes = read;
  item.idle_bytes = read.size() - advances;
  return item;
}

Status CodeReader::attach_debug_item(uint32_t offset, MethodId method, Code& code) {
  const auto [entry, is_new] = debug_items_.try_emplace(offset);
  DebugItem& item = entry->second;
  if (is_new) {
    item = TRY(read_debug_item(offset));
    item.first_user = &code;
  }
  if (item.bytes.empty()) {
    file_.warn(
        fmt::format("dropped the debug information of {}, since that at offset {:#x} is invalid",
                    symbols_.spell(method), offset));
    return {};
  }
  code.debug = item.bytes;
  code.debug_has_names = item.has_names;
  if (is_new) return {};
  code.debug_shared = item.first_user->debug_shared = true;
  return file_.charge(item.has_names ? item.bytes.size() : item.idle_bytes, offset);
}

}  // namespace dexmill::dex
