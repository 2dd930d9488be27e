#include "passes/profiles/block_matching.h"

#include <algorithm>

#include "formats/dex/instruction.h"
#include "passes/line_tables.h"

namespace dexmill::passes {
namespace {

using dex::Opcode;
using profile::BlockToken;

constexpr uint32_t kNoBlock = UINT32_MAX;

// What differs among Redex's versions and settings.
struct Dialect {
  bool has_marks = false;  // A value after each instruction that may throw.
  bool fill_throws = false;
};

struct Edge {
  char letter = 0;
  uint32_t target = kNoBlock;
};

struct Block {
  uint32_t start = 0;
  uint32_t end = 0;
  uint32_t last = 0;  // The address of its last instruction, if `start < end`.
  bool is_empty = true;
  std::vector<uint32_t> marks;  // Where the value of each holds from.
  std::vector<Edge> edges;
};

// In Redex a second instruction then moves the result.
bool has_pseudo_result(Opcode opcode) {
  const std::string_view name = dex::info(opcode).name;
  return !name.starts_with("invoke") && !name.starts_with("fill") && !name.starts_with("monitor") &&
         name.substr(1, 3) != "put";
}

bool is_goto(Opcode opcode) { return dex::info(opcode).flags == (dex::kBranches | dex::kStops); }

class Graph {
 public:
  Graph(const dex::Code& code, const dex::Symbols& symbols, Dialect dialect)
      : code_(code), symbols_(symbols), dialect_(dialect), block_at_(code.units.size(), kNoBlock) {
    split(find_leaders());
    for (uint32_t index = 0; index < blocks.size(); ++index) connect(index);
  }

  // Past the blocks that have no instruction. kNoBlock if control runs off the code.
  uint32_t skip_empty(uint32_t block) const {
    constexpr int kMostSteps = 64;
    for (int step = 0; step < kMostSteps && block != kNoBlock && blocks[block].is_empty; ++step) {
      block = blocks[block].edges[0].target;
    }
    return block;
  }

  std::vector<Block> blocks;

 private:
  Opcode opcode_at(uint32_t pc) const { return Opcode(uint8_t(code_.units[pc])); }

  bool may_throw(Opcode opcode) const {
    return dex::can_throw(opcode) && opcode != Opcode::kThrow &&
           (opcode != Opcode::kFillArrayData || dialect_.fill_throws);
  }

  const dex::Try* try_at(uint32_t pc) const {
    const auto range = std::ranges::upper_bound(code_.tries, pc, {}, &dex::Try::end);
    return range != code_.tries.end() && range->start <= pc ? &*range : nullptr;
  }

  std::vector<uint32_t> targets_of(uint32_t pc) const {
    const uint8_t flags = dex::info(opcode_at(pc)).flags;
    if ((flags & (dex::kBranches | dex::kSwitches)) == 0) return {};
    const dex::Instruction instruction = dex::decode(code_, pc);
    if ((flags & dex::kBranches) != 0) return {instruction.target};
    const dex::SwitchPayload payload(code_, pc, instruction);
    std::vector<uint32_t> targets(payload.size());
    for (uint32_t at = 0; at < payload.size(); ++at) targets[at] = payload.target(at);
    return targets;
  }

  std::vector<bool> find_leaders() const {
    std::vector<bool> leaders(code_.units.size());
    const auto mark = [&](uint32_t pc) {
      if (pc < leaders.size()) leaders[pc] = true;
    };
    for (uint32_t pc = 0; pc < leaders.size(); pc += dex::length_at(code_.units, pc)) {
      std::ranges::for_each(targets_of(pc), mark);
      if ((dex::info(opcode_at(pc)).flags & ~dex::kThrows) != 0) {
        mark(pc + dex::length_at(code_.units, pc));
      }
    }
    for (const dex::Try& range : code_.tries) {
      mark(range.start);
      mark(range.end);
      for (const dex::Catch& handler : range.catches) mark(handler.address);
    }
    return leaders;
  }

  void split(const std::vector<bool>& leaders) {
    blocks.push_back({.is_empty = code_.ins == 0});  // Loading a parameter is an instruction.
    uint32_t mark = 0;  // Unless 0, it is due if another instruction follows.
    for (uint32_t pc = 0, next = 0; pc < leaders.size(); pc = next) {
      next = pc + dex::length_at(code_.units, pc);
      if (leaders[pc]) {
        block_at_[pc] = blocks.size();
        blocks.push_back({pc, pc});
        mark = 0;
      }
      Block& block = blocks.back();
      block.last = pc;
      block.end = next;
      const Opcode opcode = opcode_at(pc);
      if (opcode == Opcode::kNop || is_goto(opcode)) continue;
      block.is_empty = false;
      if (mark != 0) block.marks.push_back(mark);
      mark = 0;
      if (!may_throw(opcode)) continue;
      if (try_at(pc) != nullptr) {
        blocks.push_back({.start = next, .end = next, .is_empty = !has_pseudo_result(opcode)});
      } else if (has_pseudo_result(opcode)) {
        block.marks.push_back(next);
      } else {
        mark = next;
      }
    }
  }

  uint32_t block_at(uint32_t pc) const { return pc < block_at_.size() ? block_at_[pc] : kNoBlock; }

  void connect(uint32_t index) {
    Block& block = blocks[index];
    const Opcode last = block.start < block.end ? opcode_at(block.last) : Opcode::kNop;
    if ((dex::info(last).flags & dex::kStops) == 0) {
      block.edges.push_back({'g', index + 1 < blocks.size() ? index + 1 : kNoBlock});
    }
    if (last == Opcode::kNop) return;
    for (const uint32_t target : targets_of(block.last)) {
      block.edges.push_back({is_goto(last) ? 'g' : 'b', block_at(target)});
    }
    const dex::Try* range = try_at(block.last);
    if (range == nullptr || (last != Opcode::kThrow && !may_throw(last))) return;
    std::vector<dex::Catch> catches(range->catches.begin(), range->catches.end());
    std::ranges::stable_sort(catches, dex::text_precedes, [&](const dex::Catch& handler) {
      return handler.type ? symbols_.descriptor(handler.type) : std::string_view();
    });
    for (const dex::Catch& handler : catches) {
      block.edges.push_back({'t', block_at(handler.address)});
    }
    block.marks.clear();
  }

  const dex::Code& code_;
  const dex::Symbols& symbols_;
  Dialect dialect_;
  std::vector<uint32_t> block_at_;  // Of the addresses that control can jump to.
};

using Values = std::vector<std::optional<BlockStats>>;  // By address.

// Walks the graph depth first, in step with the row.
class Walk {
 public:
  Walk(const Graph& graph, std::span<const BlockToken> shape, bool has_marks, size_t units)
      : graph_(graph),
        shape_(shape),
        has_marks_(has_marks),
        seen_(graph.blocks.size()),
        values_(units) {}

  std::optional<Values> run() && {
    if (!reach(0)) return std::nullopt;
    while (!path_.empty()) {
      const std::vector<Edge>& edges = graph_.blocks[path_.back().block].edges;
      const size_t next = path_.back().next_edge++;
      if (next == edges.size()) path_.pop_back();
      const bool fits = next == edges.size()
                            ? take(')') != nullptr
                            : take(edges[next].letter) != nullptr && reach(edges[next].target);
      if (!fits) return std::nullopt;
    }
    return shape_.empty() ? std::optional(std::move(values_)) : std::nullopt;
  }

 private:
  struct Step {
    uint32_t block = 0;
    size_t next_edge = 0;
  };

  const BlockToken* take(char sign) {
    if (shape_.empty() || shape_[0].sign != sign) return nullptr;
    return std::exchange(shape_, shape_.subspan(1)).data();
  }

  bool take_values(uint32_t start, uint32_t end) {
    const BlockToken* token = take('(');
    if (token != nullptr && token->is_known) {
      std::fill(values_.begin() + start, values_.begin() + end,
                BlockStats{token->hits, token->appear100});
    }
    return token != nullptr;
  }

  bool reach(uint32_t target) {
    const uint32_t index = graph_.skip_empty(target);
    if (index == kNoBlock) return false;
    if (seen_[index]) return true;
    seen_[index] = true;
    path_.push_back({index});
    const Block& block = graph_.blocks[index];
    const size_t marks = has_marks_ ? block.marks.size() : 0;
    for (size_t part = 0; part <= marks; ++part) {
      const uint32_t start = part == 0 ? block.start : block.marks[part - 1];
      const uint32_t end = part == marks ? block.end : block.marks[part];
      if (!take_values(start, end) || (part > 0 && take(')') == nullptr)) return false;
    }
    return true;
  }

  const Graph& graph_;
  std::span<const BlockToken> shape_;
  bool has_marks_;
  std::vector<bool> seen_;
  std::vector<Step> path_;
  Values values_;
};

std::vector<BlockSpan> spans_of(const dex::Code& code, const Values& values, uint32_t min_sdk) {
  LineTables tables;
  tables.read(code, min_sdk);
  std::span<const dex::LineEntry> lines = tables.input_lines();
  std::vector<BlockSpan> spans;
  uint32_t line = dex::kNoLine;
  for (uint32_t pc = 0; pc < values.size(); pc += dex::length_at(code.units, pc)) {
    for (; !lines.empty() && lines[0].pc <= pc; lines = lines.subspan(1)) line = lines[0].line;
    if (tables.lines_are_offsets()) line = pc;
    if (spans.empty() || spans.back().line != line || spans.back().stats != values[pc]) {
      spans.push_back({pc, line, values[pc]});
    }
  }
  return spans;
}

}  // namespace

std::optional<std::vector<BlockSpan>> match_blocks(const dex::Code& code,
                                                   std::span<const BlockToken> shape,
                                                   const dex::Symbols& symbols, uint32_t min_sdk) {
  for (const Dialect dialect :
       {Dialect{true, true}, {true, false}, {false, true}, {false, false}}) {
    const Graph graph(code, symbols, dialect);
    const std::optional<Values> values =
        Walk(graph, shape, dialect.has_marks, code.units.size()).run();
    if (values) return spans_of(code, *values, min_sdk);
  }
  return std::nullopt;
}

}  // namespace dexmill::passes
