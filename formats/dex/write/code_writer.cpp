#include "formats/dex/write/code_writer.h"

#include "formats/dex/debug_item.h"
#include "formats/dex/references.h"
#include "formats/dex/tries.h"
#include "formats/dex/write/string_width.h"

namespace dexmill::dex {
namespace {

// Older runtimes keep facts about a method, such as quickened code, by its code item.
constexpr uint32_t kFirstSdkToShareCode = 31;

}  // namespace

Result<ItemId> CodeWriter::add(const Method& method) {
  Code code = *method.code;
  Findings findings = relocate(code);
  if (findings.string_too_narrow || (findings.string_too_wide && refits_without_loss(code))) {
    const size_t parameters = symbols_.proto(symbols_.method(method.id).proto).parameters.size();
    Result<Code> refitted = refit_strings(code, parameters, tables_, assembler_, refitted_debug_);
    if (refitted) {
      code = *refitted;
      findings = relocate(code);
    } else if (findings.string_too_narrow) {
      return std::move(refitted).within(symbols_.spell(method.id)).error();
    }
  }
  Result<ItemId> item = add_relocated(code, findings);
  if (!item) return std::move(item).within(symbols_.spell(method.id));
  return item;
}

CodeWriter::Findings CodeWriter::relocate(const Code& code) {
  Findings findings;
  units_.assign(code.units.begin(), code.units.end());
  for_each_operand_index(code.units, [&](RefKind kind, uint32_t old_index, uint32_t at) {
    // Every index but the prototype of invoke-polymorphic follows its opcode.
    const auto opcode =
        kind == RefKind::kProto ? Opcode::kNop : Opcode(uint8_t(code.units[at - 1]));
    const uint32_t index = tables_.index(kind, code.resolve(kind, old_index));
    units_[at] = uint16_t(index);
    if (opcode == Opcode::kConstStringJumbo) {
      units_[at + 1] = uint16_t(index >> 16);
      findings.string_too_wide |= index <= UINT16_MAX;
    } else {
      findings.string_too_narrow |= index > UINT16_MAX;
    }
    findings.calls_super |= opcode == Opcode::kInvokeSuper || opcode == Opcode::kInvokeSuperRange;
  });
  return findings;
}

Result<ItemId> CodeWriter::add_relocated(const Code& code, Findings findings) {
  ByteWriter out(code_items.buffer());
  out.write(std::array{code.registers, code.ins, code.outs, uint16_t(code.tries.size())});
  code_items.link(debug_items, add_debug_item(code));
  out.u32(units_.size());
  if (!code.tries.empty() && units_.size() % 2 != 0) units_.push_back(0);
  out.bytes({reinterpret_cast<const uint8_t*>(units_.data()), units_.size() * sizeof(uint16_t)});
  const auto type_index = [this](TypeId type) { return tables_.index(type); };
  if (!code.tries.empty() && !encode_tries(code.tries, type_index, code_items.buffer())) {
    return Error::of(ErrorKind::kTooLarge, "its handlers exceed the format's 16-bit offsets");
  }
  // What invoke-super calls depends on the class that the code is in.
  const bool shareable = min_sdk_ >= kFirstSdkToShareCode && !findings.calls_super;
  return shareable ? code_items.finish_shared() : code_items.finish_unique();
}

ItemId CodeWriter::add_debug_item(const Code& code) {
  if (code.debug.empty()) return {};
  const bool memoized = code.debug_shared;
  if (memoized) {
    const auto known = shared_debug_items_.find(code.debug.data());
    if (known != shared_debug_items_.end()) return known->second;
  }
  Buffer& out = debug_items.buffer();
  const uint8_t* copied = code.debug.data();
  if (code.debug_has_names) {
    for_each_debug_index(code.debug, [&](RefKind kind, uint32_t index, Bytes bytes) {
      out.insert(out.end(), copied, bytes.data());
      append_uleb(out, tables_.index(kind, code.resolve(kind, index)) + 1);
      copied = std::to_address(bytes.end());
    });
  }
  out.insert(out.end(), copied, std::to_address(code.debug.end()));
  const ItemId item = debug_items.finish_shared();
  if (memoized) shared_debug_items_.emplace(code.debug.data(), item);
  return item;
}

}  // namespace dexmill::dex
