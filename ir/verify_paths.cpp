// The verifier's rules that depend on the path taken: construction and locks.
#include <algorithm>

#include "ir/verify.h"

namespace dexmill::ir {
namespace {

constexpr uint32_t kNoObject = UINT32_MAX;
constexpr uint32_t kUnvisited = UINT32_MAX;
constexpr uint32_t kMaxLockDepth = 32;

constexpr uint64_t kMayBeBare = 1;
constexpr uint64_t kMayBeConstructed = 2;
constexpr uint32_t kObjectsPerWord = 32;

uint64_t state_of(const std::vector<uint64_t>& state, uint32_t object) {
  return state[object / kObjectsPerWord] >> (object % kObjectsPerWord * 2) & 3;
}

bool any_may_be_bare(const std::vector<uint64_t>& state) {
  constexpr uint64_t kOfEachObject = UINT64_MAX / 3 * kMayBeBare;
  return std::ranges::any_of(state, [](uint64_t word) { return (word & kOfEachObject) != 0; });
}

void set_state(std::vector<uint64_t>& state, uint32_t object, uint64_t bits) {
  state[object / kObjectsPerWord] ^= (state_of(state, object) ^ bits)
                                     << (object % kObjectsPerWord * 2);
}

}  // namespace

void Verifier::check_construction() {
  const std::span<const BlockId> blocks = cfg_.order();
  bare_receiver_ = method_.is_constructor() && method_.name().owner != core_.object;
  if (!bare_receiver_ && !method_.may_have(Op::kNewInstance) && !calls_constructor_) return;
  origins_.compute(method_, blocks, Through::kMoves);
  object_number_.assign(method_.inst_limit(), kNoObject);
  uint32_t objects = 0;
  for (const BlockId block : blocks) {
    for (const InstId id : method_.insts(block)) {
      if (method_[id].op == Op::kNewInstance || (bare_receiver_ && method_.is_receiver(id))) {
        object_number_[id] = objects++;
      }
    }
  }
  state_words_ = objects / kObjectsPerWord + 1;
  block_states_.assign(method_.block_limit() * state_words_, 0);
  // States only gain bits, so a fault seen in any round is a fault at the fixed point.
  do {
    state_changed_ = false;
    for (const BlockId block : blocks) run_construction(block);
  } while (state_changed_ && cfg_.has_cycles());
}

void Verifier::run_construction(BlockId block) {
  const auto at_entry = block_states_.begin() + block.index * state_words_;
  state_.assign(at_entry, at_entry + state_words_);
  for (const InstId id : method_.insts(block)) {
    const Inst& inst = method_[current_ = id];
    if (inst.op == Op::kPhi || inst.op == Op::kMove) continue;
    if (inst.can_throw()) {
      for (const CatchEdge& edge : method_[block].catches) merge_construction(block, edge.target);
    }
    if (any_may_be_bare(state_) || method_.calls_constructor(id)) check_uses_are_constructed(id);
    if (object_number_[id] != kNoObject) set_state(state_, object_number_[id], kMayBeBare);
    // The receiver comes first in the method, so it is object 0.
    if (inst.op == Op::kReturn && bare_receiver_ && state_of(state_, 0) != kMayBeConstructed) {
      throw InvalidCode{"a constructor returns without calling another"};
    }
  }
  for (const Edge& edge : method_[block].succs) merge_construction(block, edge.target);
}

void Verifier::check_uses_are_constructed(InstId id) {
  const Inst& inst = method_[id];
  const std::span<const InstId> args = method_.args(id);
  const bool constructs = method_.calls_constructor(id);
  // The receiver is looked at last, so that it is still bare if it is an argument too.
  for (size_t index = args.size(); index-- > 0;) {
    const InstId origin = origins_[args[index]];
    const uint32_t object = object_number_[origin];
    const uint64_t state = object == kNoObject ? kMayBeConstructed : state_of(state_, object);
    if (constructs && index == 0) {
      if (state != kMayBeBare) throw InvalidCode{"it constructs what is not a new object"};
      set_state(state_, object, kMayBeConstructed);
    } else if (state != kMayBeConstructed) {
      const bool own_field = (inst.op == Op::kFieldGet || inst.op == Op::kFieldPut) && index == 0 &&
                             state == kMayBeBare && method_.is_receiver(origin) &&
                             method_.symbols().field(inst.field()).owner == method_.name().owner;
      if (!own_field) throw InvalidCode{"it uses an object before its constructor"};
    }
  }
}

void Verifier::merge_construction(BlockId from, BlockId to) {
  for (size_t word = 0; word < state_words_; ++word) {
    uint64_t& known = block_states_[to.index * state_words_ + word];
    state_changed_ |= (state_[word] & ~known) != 0;
    known |= state_[word];
  }
  if (method_[method_[to].first].op != Op::kPhi) return;
  const size_t index = method_.pred_index(to, from);
  for (const InstId phi : method_.phis(to)) {
    const uint32_t object = object_number_[origins_[method_.arg(phi, index)]];
    if (origins_[phi] == phi && object != kNoObject &&
        (state_of(state_, object) & kMayBeBare) != 0) {
      throw Fragile{"an unconstructed object meets another value"};
    }
  }
}

void Verifier::merge_locks(BlockId to, uint32_t held) {
  if (held_at_[to] == kUnvisited) held_at_[to] = held;
  for (uint32_t other = held_at_[to]; other != held;) {
    if (locks_[other].object != locks_[held].object) throw Fragile{"paths hold different locks"};
    other = locks_[other].outer;
    held = locks_[held].outer;
  }
}

// A copy of a held object inherits its lock. Where paths meet, ART forgets such a copy only if some
// register holds exactly the same locks, which a further lock on either of them can undo.
void Verifier::find_copied_values() {
  is_copied_.assign(method_.inst_limit(), 0);
  if (!final_registers_) return;
  for (const BlockId block : cfg_.order()) {
    for (const InstId id : method_.insts(block)) {
      if (method_[id].op == Op::kMove) is_copied_[origins_[method_.arg(id, 0)]] = 1;
    }
  }
}

// ART runs a method that breaks these rules with lock counting, so it is fragile and not invalid.
void Verifier::check_locks() {
  if (!method_.may_have(Op::kMonitorEnter) && !method_.may_have(Op::kMonitorExit)) return;
  origins_.compute(method_, cfg_.order(),
                   final_registers_ ? Through::kCasts : Through::kMovesAndCasts);
  find_copied_values();
  locks_.assign(1, {});
  held_at_.assign(method_.block_limit(), kUnvisited);
  held_at_[Method::kEntry] = 0;
  for (const BlockId block : cfg_.order()) {
    uint32_t held = held_at_[block];
    if (held == kUnvisited) continue;
    const std::vector<CatchEdge>& catches = method_[block].catches;
    for (const InstId id : method_.insts(block)) {
      const Op op = method_[current_ = id].op;
      // To the verifier, a monitor-exit does not throw.
      if (method_[id].can_throw() && op != Op::kMonitorExit && !catches.empty()) {
        const bool catches_all = std::ranges::any_of(catches, [&](const CatchEdge& edge) {
          return !edge.type || edge.type == core_.throwable;
        });
        if (held != 0 && !catches_all) throw Fragile{"a try under a lock has no catch-all"};
        for (const CatchEdge& edge : catches) merge_locks(edge.target, held);
      }
      if (op == Op::kReturn && held != 0) throw Fragile{"it returns with a lock held"};
      if (op != Op::kMonitorEnter && op != Op::kMonitorExit) continue;
      const InstId object = origins_[method_.arg(id, 0)];
      if (method_.is_const(object)) throw Fragile{"it locks null"};
      if (op == Op::kMonitorExit) {
        if (locks_[held].object != object) throw Fragile{"it unlocks what it did not lock last"};
        held = locks_[held].outer;
        continue;
      }
      if (locks_[held].depth == kMaxLockDepth) throw Fragile{"its locks nest too deeply"};
      if (held != 0 && is_copied_[locks_[held].object] != 0) {
        throw Fragile{"it takes a lock while it holds one whose object it copies"};
      }
      locks_.push_back({object, held, locks_[held].depth + 1});
      held = locks_.size() - 1;
    }
    for (const Edge& edge : method_[block].succs) merge_locks(edge.target, held);
  }
}

}  // namespace dexmill::ir
