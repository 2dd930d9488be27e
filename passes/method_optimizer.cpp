#include "passes/method_optimizer.h"

#include <algorithm>
#include <chrono>

#include "ir/lower/lower.h"
#include "passes/code_check.h"
#include "passes/inlining/inlining.h"
#include "passes/line_tables.h"
#include "passes/pipeline_table.h"
#include "support/check.h"

namespace dexmill::passes {
namespace {

using Clock = std::chrono::steady_clock;
using ir::Verdict;

// Timers that follow those of the passes.
enum Stage : uint8_t { kLift, kVerify, kLower, kStages };
constexpr std::array<std::string_view, kStages> kStageNames = {"lift", "verify", "lower"};

}  // namespace

void intern_pass_symbols(dex::Symbols& symbols) {
  ir::CoreTypes::intern(symbols);
  KnownNames::intern(symbols);
}

struct MethodOptimizer::State {
  State(const dex::Symbols& job_symbols, const Pipeline& pipeline, const Target& job_target)
      : symbols(job_symbols),
        target(job_target),
        cx(symbols, method, {target.min_sdk}, pipeline.counter_names().size()),
        steps(make_steps(pipeline)),
        times(steps.size() + kStages) {}

  MethodResult optimize(const dex::Method& source, Arena& arena);
  MethodResult rewrite(const dex::Method& source, const LineTables::Table& input_table,
                       Arena& arena);
  MethodResult attempt(const dex::Method& source, Arena& arena);
  void begin_inlining(const dex::Method& source);
  void add_frames(dex::Code& output);
  Verdict find_lifetime_observer();
  size_t count_operations();
  size_t least_units();
  void run_passes();
  MethodResult check(const dex::Method& source, const dex::Code& output);
  void explain(std::string_view title) {
    if (cx.explanation == nullptr) return;
    cx.cfg.order();
    *cx.explanation += fmt::format("// {}\n{}", title, ir::print(method));
  }
  void charge(size_t timer) {
    if (!is_timed) return;
    const Clock::time_point now = Clock::now();
    times[timer] += now - std::exchange(last_tick, now);
  }
  void charge(Stage stage) { charge(steps.size() + stage); }

  const dex::Symbols& symbols;
  const Target target;
  ir::Method method;
  PassContext cx;
  std::vector<Step> steps;
  CodeCheck checks{method, cx.cfg, cx.types, cx.core, cx.devices};
  ir::Lowerer lowerer{method, cx.cfg};
  LineTables tables;
  Inlining inlining;
  std::vector<dex::LineEntry> throwers;
  IdVector<ir::InstId, uint8_t> has_move_result;
  Buffer input_item;
  Buffer output_item;
  std::vector<Count> counts;
  std::string_view doing;  // For the message if an invariant breaks.
  bool is_timed = false;
  std::vector<Clock::duration> times;
  Clock::time_point last_tick;
};

// What inlining gains is only an estimate. Where it was wrong, less is tried.
MethodResult MethodOptimizer::State::optimize(const dex::Method& source, Arena& arena) {
  inlining.spends_allowances = true;
  for (;;) {
    MethodResult result = attempt(source, arena);
    if (result.outcome != Outcome::kKept || inlining.sites == 0) return result;
    if (cx.explanation != nullptr) {
      *cx.explanation += fmt::format("// once more, with less inlining. {}\n", result.reason);
    }
    if (!inlining.has_spent_for_size) inlining.offers = nullptr;
    inlining.spends_allowances = false;
  }
}

void MethodOptimizer::State::begin_inlining(const dex::Method& source) {
  const dex::Code& input = *source.code;
  inlining.frames.assign(input.frames.begin(), input.frames.end());
  inlining.inlined.assign(input.inlined.begin(), input.inlined.end());
  inlining.assumptions = checks.verifier.assumptions();
  inlining.input_units = input.units.size();
  inlining.hot.clear();
  cx.inlining = inlining.offers != nullptr && tables.has_room_for_frames() ? &inlining : nullptr;
  if (cx.inlining == nullptr) return;
  // No method is offered to itself: this stands for its hot calls.
  cx.facts->note_callee(source.id);
  const std::span<const ir::Lifter::Decoded> decoded = checks.lifter.decoded();
  for (const HotOffer& hot : inlining.offers->hot_offers()) {
    const auto call = std::ranges::lower_bound(decoded, hot.pc, {}, &ir::Lifter::Decoded::pc);
    if (call != decoded.end() && call->lifted) inlining.hot.push_back({call->lifted, hot.offer});
  }
  std::ranges::stable_sort(inlining.hot, {}, &Inlining::HotCall::call);
}

// A table cannot go back to "no line", so beside frames line 0 stands for that.
void MethodOptimizer::State::add_frames(dex::Code& output) {
  std::ranges::sort(inlining.inlined);
  const auto repeats = std::ranges::unique(inlining.inlined);
  inlining.inlined.erase(repeats.begin(), repeats.end());
  output.inlined = inlining.inlined;
  if (std::ranges::none_of(throwers, dex::is_frame_line, &dex::LineEntry::line) &&
      !dex::is_frame_line(method.entry_line)) {
    return;
  }
  output.frames = inlining.frames;
  for (dex::LineEntry& thrower : throwers) {
    if (thrower.line == dex::kNoLine) thrower.line = 0;
  }
}

MethodResult MethodOptimizer::State::attempt(const dex::Method& source, Arena& arena) {
  const dex::Code& input = *source.code;
  std::ranges::fill(cx.counts, 0);
  inlining.sites = inlining.allowances = 0;
  inlining.has_run = inlining.has_spent_for_size = false;
  doing = kStageNames[kLift];
  if (!tables.read(input, cx.devices.min_sdk)) {
    return {Outcome::kLeftAlone, nullptr, "its lines come from several source files"};
  }
  method.reset(symbols, source.id, source.flags);
  const Status lifted = checks.lifter.lift(input, tables.input_lines(), tables.lines_are_offsets());
  charge(kLift);
  if (!lifted) {
    const bool invalid = lifted.error().kind == ErrorKind::kBadInput;
    return {invalid ? Outcome::kInputFault : Outcome::kOurFault, nullptr, lifted.error().message};
  }
  explain("as lifted");
  doing = kStageNames[kVerify];
  Verdict verdict = checks.verifier.verify(*cx.facts, false);
  charge(kVerify);
  if (verdict.what == Verdict::Is::kInvalid)
    return {Outcome::kInputFault, nullptr, checks.describe(verdict)};
  begin_inlining(source);

  LineTables::Table input_table{input.debug};
  if (!target.renumber_lines) {
    find_throwers(input, tables.input_lines(), tables.lines_are_offsets(), throwers);
    input_table =
        tables.make(throwers, method.entry_line, method.proto().parameters.size(), input_item)
            .value_or(input_table);
  }
  if (verdict.what == Verdict::Is::kValid) verdict = find_lifetime_observer();
  MethodResult result = verdict.what == Verdict::Is::kValid
                            ? rewrite(source, input_table, arena)
                            : MethodResult{Outcome::kLeftAlone, nullptr, checks.describe(verdict)};
  if (result.code == nullptr && result.outcome != Outcome::kOurFault &&
      input_table.item.data() != input.debug.data()) {
    dex::Code lighter = input;
    lighter.debug = arena.copy(input_table.item);
    lighter.debug_shared = lighter.debug_has_names = false;
    result.code = arena.make(lighter);
  }
  return result;
}

// The interpreter keeps alive whatever any register holds, and we choose registers anew.
Verdict MethodOptimizer::State::find_lifetime_observer() {
  for (const ir::BlockId block : cx.cfg.order()) {
    for (const ir::InstId id : method.insts(block)) {
      if (dex::info(method[id].opcode).ref == dex::RefKind::kMethod &&
          std::ranges::count(cx.names.lifetime_observers, method[id].callee()) > 0) {
        return {Verdict::Is::kFragile, "it depends on when objects become unreachable", id};
      }
    }
  }
  return {};
}

// Without what lowering adds and removes as it sees fit.
size_t MethodOptimizer::State::count_operations() {
  size_t count = 0;
  for (const ir::BlockId block : cx.cfg.order()) {
    for (const ir::InstId id : method.insts(block)) {
      count += method[id].op > ir::Op::kException && method[id].op != ir::Op::kGoto ? 1 : 0;
    }
  }
  return count;
}

// No lowering takes fewer. Where paths meet, it may share what cannot throw.
size_t MethodOptimizer::State::least_units() {
  using ir::Op;
  const std::span<const ir::BlockId> blocks = cx.cfg.order();
  has_move_result.assign(method.inst_limit(), 0);
  size_t units = 0;
  size_t shared = 0;
  for (const ir::BlockId block : blocks) {
    size_t own = 0;
    for (const ir::InstId id : method.insts(block)) {
      const ir::Inst& inst = method[id];
      if (inst.op == Op::kConst || inst.op == Op::kUnary || inst.op == Op::kBinary ||
          inst.op == Op::kReturn) {
        ++own;
      } else if (inst.op == Op::kIf || inst.can_throw()) {
        units += dex::info(inst.opcode).units;
      }
      if (inst.op == Op::kPhi || inst.op == Op::kMove) continue;
      for (const ir::InstId operand : method.args(id)) {
        const bool is_result = method[operand].op == Op::kInvoke;
        if (is_result && std::exchange(has_move_result[operand], 1) == 0) ++units;
      }
    }
    shared = std::max(shared, own);
  }
  return units + shared;
}

void MethodOptimizer::State::run_passes() {
  cx.lowering = {.devices = cx.devices};
  // A pass need not run again if the one in between has changed nothing.
  uint64_t version_before_last = 0;
  for (size_t index = 0; index < steps.size(); ++index) {
    const uint64_t version = method.version();
    doing = steps[index].name;
    if (index >= 2 && steps[index - 2].name == doing && version == version_before_last) continue;
    version_before_last = version;
    steps[index].pass->run(method, cx);
    charge(index);
    if (cx.explanation == nullptr) continue;
    if (method.version() != version) {
      explain(fmt::format("after {}", doing));
    } else {
      *cx.explanation += fmt::format("// {} changed nothing\n", doing);
    }
  }
}

MethodResult MethodOptimizer::State::rewrite(const dex::Method& source,
                                             const LineTables::Table& input_table, Arena& arena) {
  const dex::Code& input = *source.code;
  cx.input_registers = input.registers;
  const bool needs_news = target.is_rerun && !input.is_rough;
  const size_t operations = needs_news ? count_operations() : 0;
  run_passes();
  if (needs_news && inlining.sites == 0 && count_operations() == operations) {
    return {Outcome::kKept, nullptr, "the new facts have removed nothing"};
  }
  if (inlining.allowances == 0 && input.tries.empty() && least_units() >= input.units.size()) {
    return {Outcome::kKept};
  }
  doing = kStageNames[kLower];
  Result<dex::Code> lowered = lowerer.lower(cx.lowering);
  if (!lowered) return {Outcome::kOurFault, nullptr, lowered.error().message};
  dex::Code& output = *lowered;
  find_throwers(output, lowerer.lines(), false, throwers);
  add_frames(output);
  const std::optional<LineTables::Table> table =
      tables.make(throwers, method.entry_line, method.proto().parameters.size(), output_item);
  charge(kLower);
  if (!table) return {Outcome::kKept, nullptr, "an instruction without a line would get one"};
  const uint32_t before = dex::estimated_size(input) + input_table.cost;
  const uint32_t after = dex::estimated_size(output) + (target.renumber_lines ? 0 : table->cost);
  if (cx.explanation != nullptr) {
    *cx.explanation += fmt::format("// code and lines: {} bytes before, {} after\n", before, after);
  }
  if (after >= before + 2 * inlining.allowances) return {Outcome::kKept};
  doing = kStageNames[kVerify];
  MethodResult result = check(source, output);
  charge(kVerify);
  if (result.outcome != Outcome::kRewritten) return result;
  output.debug = table->item;
  output.debug_shared = input.debug_shared && table->item.data() == input.debug.data();
  result.code = dex::keep_code(output, arena);
  return result;
}

// Lifts the finished code again, so that what is verified is what will run.
MethodResult MethodOptimizer::State::check(const dex::Method& source, const dex::Code& output) {
  method.reset(symbols, source.id, source.flags);
  std::optional<Objection> objection =
      checks.judge_output(output, lowerer.lines(), inlining.assumptions, *cx.facts);
  if (objection && objection->is_invalid) {
    return {Outcome::kOurFault, nullptr, std::move(objection->reason)};
  }
  explain("as lowered, and lifted again");
  if (objection) return {Outcome::kKept, nullptr, std::move(objection->reason)};
  return {Outcome::kRewritten};
}

MethodOptimizer::MethodOptimizer(const dex::Symbols& symbols, const Pipeline& pipeline,
                                 const Target& target)
    : state_(std::make_unique<State>(symbols, pipeline, target)), pipeline_(pipeline) {}

MethodOptimizer::~MethodOptimizer() = default;

MethodResult MethodOptimizer::optimize(const dex::Method& method, FactReader& facts, Arena& arena,
                                       std::string* explanation, Offers* offers) {
  State& state = *state_;
  state.inlining.offers = offers;
  state.cx.facts = &facts;
  state.cx.explanation = explanation;
  if (state.is_timed) state.last_tick = Clock::now();
  MethodResult result;
  try {
    result = state.optimize(method, arena);
  } catch (const BrokenInvariant& broken) {
    result = {Outcome::kOurFault, nullptr, fmt::format("in {}: {}", state.doing, broken.what())};
    // Scratch that was left half used must not reach the next method.
    auto fresh = std::make_unique<State>(state.symbols, pipeline_, state.target);
    fresh->is_timed = state.is_timed;
    fresh->times = state.times;
    state_ = std::move(fresh);
    return result;
  }
  // What the passes did to a method whose own code was kept has saved nothing.
  state.counts.clear();
  for (size_t index = 0; index < state.cx.counts.size(); ++index) {
    if (result.outcome == Outcome::kRewritten && state.cx.counts[index] != 0) {
      state.counts.push_back({uint16_t(index), state.cx.counts[index]});
    }
  }
  result.counts = state.counts;
  return result;
}

void MethodOptimizer::time_steps() { state_->is_timed = true; }

std::vector<std::pair<std::string, uint64_t>> MethodOptimizer::step_times() const {
  std::vector<std::pair<std::string, uint64_t>> times;
  if (!state_->is_timed) return times;
  times.reserve(state_->times.size());
  const size_t passes = state_->steps.size();
  for (size_t index = 0; index < state_->times.size(); ++index) {
    times.emplace_back(index < passes ? state_->steps[index].name : kStageNames[index - passes],
                       std::chrono::nanoseconds(state_->times[index]).count());
  }
  return times;
}

}  // namespace dexmill::passes
