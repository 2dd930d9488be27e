// Says from which blocks of a method nothing may be outlined, since the calls would cost time.
#pragma once

#include <optional>

#include "ir/cfg.h"
#include "passes/line_tables.h"
#include "passes/outlining/context.h"
#include "passes/outlining/listing.h"

namespace dexmill::passes::outlining {

enum class Verdict : uint8_t {
  kCanOutline,
  kHot,
  kHotNoSourceBlocks,
  kHotExceedsThresholds,
  kWarmLoop,
  kWarmLoopNoSourceBlocks,
  kWarmLoopExceedsThresholds,
  kUnprofiledLoop,
  kThrowPath,
};
inline constexpr size_t kVerdicts = size_t(Verdict::kThrowPath) + 1;

inline bool permits(Verdict verdict) {
  return verdict == Verdict::kCanOutline || verdict == Verdict::kThrowPath;
}

// One for each thread.
class Guidance {
 public:
  Guidance(const Context& cx, const Listing& listing);

  // One for each block of the listing. They last until the next call.
  std::span<const Verdict> judge(const Caller& caller);

 private:
  enum class Heat : uint8_t { kCold, kWarm, kHot };
  struct Hits {
    std::optional<float> own;
    std::optional<float> least;  // Over the block and the dominators that count.
  };

  Heat heat_of(const Caller& caller) const;
  void build_graph();
  void find_hits(const Caller& caller);
  void permit_throw_paths();
  static ir::BlockId node(uint32_t block) { return ir::BlockId(block + 1); }

  const Context& cx_;
  const Listing& listing_;
  Heat heat_of_sensitive_ = Heat::kCold;
  ir::Method graph_;  // Only blocks and edges. The first block leads to the listing's first.
  ir::Cfg cfg_{graph_};
  LineTables lines_;
  IdVector<ir::BlockId, Hits> hits_;
  std::vector<Verdict> verdicts_;
};

}  // namespace dexmill::passes::outlining
