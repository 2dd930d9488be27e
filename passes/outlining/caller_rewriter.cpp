#include "passes/outlining/caller_rewriter.h"

#include <algorithm>
#include "support/check.h"

namespace dexmill::passes::outlining {
namespace {

bool serves(const Outline& outline, const Sequence& sequence) {
  const Sequence& own = outline.sequence;
  if (outline.code == nullptr || own.result != sequence.result ||
      own.result_type != sequence.result_type || !std::ranges::equal(own.nodes, sequence.nodes) ||
      !std::ranges::equal(own.operands, sequence.operands) ||
      !std::ranges::equal(own.arguments, sequence.arguments, {}, &Argument::type,
                          &Argument::type)) {
    return false;
  }
  for (size_t index = 0; index < own.arguments.size(); ++index) {
    const bool is_built_in = (outline.built_in >> index & 1) != 0;
    if (is_built_in && !own.arguments[index].is_same_literal(sequence.arguments[index]))
      return false;
  }
  return true;
}

}  // namespace

void CallerRewriter::open(const Caller& caller) {
  source_ = caller.method;
  facts_.begin_method(caller.file, *caller.owner, *source_);
  DEXMILL_CHECK(listing_.read(*source_->code) && flow_.analyze(caller));
  reach_.assign(listing_.steps().size(), Reach::kAnywhere);
  mobility_.set_caller(caller);
  tracer_.set_caller(caller, reach_);
}

const Tracer& CallerRewriter::trace(uint32_t first, uint32_t end) {
  tracer_.start(first);
  while (tracer_.end() < end) DEXMILL_CHECK(tracer_.advance());
  DEXMILL_CHECK(tracer_.end() == end && tracer_.close());
  return tracer_;
}

const dex::Code* CallerRewriter::rewrite(std::span<const Replacement> replacements, Arena& arena) {
  const dex::Code& input = *source_->code;
  if (!tables_.read(input, cx_.devices.min_sdk) || !tables_.has_room_for_frames()) return nullptr;
  frames_.assign(input.frames.begin(), input.frames.end());
  left_ = replacements;
  prepare_next();
  assembler_.clear();
  if (!copier_.copy(input, std::bind_front(&CallerRewriter::edit, this))) return nullptr;
  Result<dex::Code> output = assembler_.finish(input.registers, input.ins);
  if (!output || output->units.size() >= input.units.size()) return nullptr;

  // A table cannot go back to "no line", so beside frames line 0 stands for that.
  find_throwers(*output, assembler_.lines(), false, throwers_);
  for (dex::LineEntry& thrower : throwers_) {
    if (thrower.line == dex::kNoLine) thrower.line = 0;
  }
  const dex::Proto& proto = cx_.symbols.proto(cx_.symbols.method(source_->id).proto);
  const std::optional<LineTables::Table> table =
      tables_.make(throwers_, tables_.input_line(0), proto.parameters.size(), debug_);
  if (!table) return nullptr;
  const size_t own_table = input.debug_shared ? 0 : input.debug.size();
  if (!cx_.renumber_lines && own_table == 0 &&
      2 * output->units.size() + table->cost >= 2 * input.units.size()) {
    return nullptr;
  }
  if (!passes_checks(*output)) return nullptr;
  output->debug = table->item;
  output->frames = frames_;
  output->inlined = input.inlined;
  return dex::keep_code(*output, arena);
}

void CallerRewriter::prepare_next() {
  for (; !left_.empty(); left_ = left_.subspan(1)) {
    if (serves(*left_[0].outline, trace(left_[0].first, left_[0].end).sequence())) return;
  }
}

// The call stands where the sequence first could throw, so it has the same handlers.
bool CallerRewriter::edit(uint32_t pc, const dex::Instruction& instruction) {
  const std::span<const Step> steps = listing_.steps();
  if (!left_.empty() && pc >= steps[left_[0].end].pc) {
    left_ = left_.subspan(1);
    prepare_next();
  }
  if (left_.empty() || pc < steps[left_[0].first].pc) {
    if (dex::can_throw(instruction.opcode)) assembler_.set_line(tables_.input_line(pc));
    return true;
  }
  const auto replaced = steps.subspan(left_[0].first, left_[0].end - left_[0].first);
  const auto thrower = std::ranges::find_if(
      replaced, [](const Step& step) { return dex::can_throw(step.code.opcode); });
  if (pc == (thrower != replaced.end() ? thrower->pc : replaced[0].pc)) add_call();
  return false;
}

void CallerRewriter::add_call() {
  const Outline& outline = *left_[0].outline;
  const Surroundings& around = tracer_.surroundings();
  call_ = around.before;
  DEXMILL_CHECK(plan_call(tracer_.sequence().arguments, outline.built_in, around.free, &call_));
  call_.back().ref = outline.id.index;
  call_.insert(call_.end(), around.after.begin(), around.after.end());
  assembler_.set_line(add_frames(outline));
  for (const dex::Instruction& instruction : call_) assembler_.add(instruction);
}

// Gives the line of the call.
uint32_t CallerRewriter::add_frames(const Outline& outline) {
  using Is = dex::Frame::Is;
  const std::span<const Step> steps = listing_.steps();
  const uint32_t line = dex::kFirstFrameLine + frames_.size();
  frames_.push_back({Is::kOutlineCall, outline.id, uint32_t(outline.lines.size()),
                     tables_.input_line(steps[left_[0].first].pc)});
  for (const auto [shown, thrower] : outline.lines) {
    frames_.push_back({Is::kOutlinedLine, outline.id, shown,
                       tables_.input_line(steps[tracer_.throwers()[thrower]].pc)});
  }
  return line;
}

bool CallerRewriter::passes_checks(const dex::Code& output) {
  method_.reset(cx_.symbols, source_->id, source_->flags);
  if (checks_.judge_code(output, {}, facts_)) return false;
  assumptions_ = checks_.verifier.assumptions();
  if (assumptions_.empty()) return true;
  method_.reset(cx_.symbols, source_->id, source_->flags);
  return checks_.lifter.lift(*source_->code, {}, false) &&
         checks_.verifier.verify(facts_, false).what == ir::Verdict::Is::kValid &&
         checks_.verifier.assumes_only(assumptions_, checks_.verifier.assumptions(), facts_);
}

}  // namespace dexmill::passes::outlining
