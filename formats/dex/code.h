// A method's body, in a form that does not depend on the DEX file it will be written to.
#pragma once

#include <cstdint>
#include <span>

#include "formats/dex/opcode.h"
#include "formats/dex/symbols.h"
#include "support/bytes.h"

namespace dexmill::dex {

struct Catch {
  TypeId type;  // "None" catches everything, and comes last.
  uint32_t address = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): the check mistakes the defaulted comparison.
  friend auto operator<=>(const Catch&, const Catch&) = default;
};

struct Try {
  uint32_t start = 0;
  uint32_t end = 0;
  std::span<const Catch> catches;
};

// Code that came from another method has no line of its own until the last stage numbers it. Till
// then a line of kFirstFrameLine + n stands for Code::frames[n]. Methods are named as in the input.
inline constexpr uint32_t kFirstFrameLine = 1 << 30;

struct Frame {
  enum class Is : uint8_t {
    kInlined,       // At `line` of `method`, which was called from `caller`.
    kNullCheck,     // Stands for the call of `method` at `caller`, when its receiver is null.
    kOutlineCall,   // Of the outline `method`. `line` counts the kOutlinedLine frames that follow.
    kOutlinedLine,  // The outline's `line` stands for `caller` here.
  };
  Is what{};
  MethodId method;
  uint32_t line = 0;    // Never a frame's. May be kNoLine.
  uint32_t caller = 0;  // A line of this method, an earlier frame's, or kNoLine.
  friend bool operator==(const Frame&, const Frame&) = default;
};

// Every view points into the input or into an arena that the job owns.
struct Code {
  uint16_t registers = 0;
  uint16_t ins = 0;
  uint16_t outs = 0;
  // Other methods use the same debug item, so replacing it frees nothing.
  bool debug_shared = false;
  // The debug item names parameters, locals or files.
  bool debug_has_names = false;
  // It was patched together, so allocating its registers again will shorten it.
  bool is_rough = false;
  std::span<const uint16_t> units;
  std::span<const Try> tries;  // Sorted and disjoint.
  Bytes debug;                 // A whole debug_info_item, or empty.
  // Indices in `units` and `debug` are those of an input file if `file` is set. In code that we
  // made they are positions in `refs`, which holds ids of any kind.
  const IndexMap* file = nullptr;
  std::span<const uint32_t> refs;
  std::span<const Frame> frames;
  std::span<const MethodId> inlined;  // All that was inlined here, at any depth, each once.

  uint32_t resolve(RefKind kind, uint32_t index) const {
    return file != nullptr ? (*file)[size_t(kind)][index] : refs[index];
  }
};

}  // namespace dexmill::dex
