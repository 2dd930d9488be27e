#include "passes/signatures/usage.h"

#include <bit>
#include <optional>
#include <tuple>

#include "ir/lift.h"
#include "ir/verify.h"
#include "passes/values/code_walker.h"

namespace dexmill::passes::signatures {
namespace {

using dex::MethodId;
using dex::Opcode;
using ir::Op;

// Within these, a rewritten method stays far from every limit of the format.
constexpr size_t kMaxRegisters = 255;
constexpr size_t kMaxUnits = 16000;
constexpr int64_t kStepsPerUnit = 64;

// Follows the set of parameter registers that may still hold what they came with.
class ParameterReads {
 public:
  ParameterReads(const values::ClosedProgram& closed, Usage::Batch& batch)
      : closed_(closed), symbols_(closed.program.symbols), batch_(batch) {}

  // Of the batch's last body. False if its code cannot be followed.
  bool find() {
    body_ = &batch_.bodies.back();
    const dex::Method& method = *body_->source.method;
    const dex::Code& code = *method.code;
    if (code.ins != values::parameter_words(symbols_, method) || !walker_.prepare(code))
      return false;
    first_ = code.registers - code.ins;
    argument_in_.assign(code.ins, kMaxArguments);
    const bool is_static = (method.flags & dex::kAccStatic) != 0;
    const dex::Instruction entry{
        is_static ? Opcode::kInvokeStaticRange : Opcode::kInvokeDirectRange, uint8_t(code.ins)};
    values::for_each_argument(
        entry, values::shorty_of(symbols_, method.id),
        [&](uint32_t argument, uint32_t word) { argument_in_[word] = argument; });
    body_->read = body_->used = 0;
    intact_ = ~Arguments{0};
    at_joins_.assign(walker_.join_count(), 0);
    flow_to(0);
    return code.ins == 0 || walker_.run(*this, kStepsPerUnit * int64_t(code.units.size()), 1);
  }

  void load(uint32_t join) { intact_ = at_joins_[join]; }
  bool flow_to(uint32_t join) {
    const Arguments before = std::exchange(at_joins_[join], at_joins_[join] | intact_);
    return before != at_joins_[join];
  }
  bool branch_to(const dex::Instruction&, uint32_t join) { return flow_to(join); }

  void execute(const dex::Instruction& instruction, uint32_t) {
    if (linking::is_plain_call(instruction.opcode)) return call(instruction);
    const uint32_t written = values::written_words(instruction.opcode);
    const bool reads_first =
        written == 0 || in_range(instruction.opcode, Opcode::kAddInt2addr, Opcode::kRemDouble2addr);
    const bool is_range = ir::is_range_form(instruction.opcode);
    for (uint32_t index = reads_first ? 0 : 1; index < instruction.reg_count; ++index) {
      use(is_range ? instruction.regs[0] + index : instruction.regs[index]);
    }
    for (uint32_t word = 0; word < written; ++word)
      intact_ &= ~argument_in(instruction.regs[0] + word);
  }

 private:
  Arguments argument_in(uint32_t reg) const {
    const uint32_t word = reg - first_;
    if (word >= argument_in_.size() || argument_in_[word] >= kMaxArguments) return 0;
    return Arguments{1} << argument_in_[word] & intact_;
  }

  void use(uint32_t reg) {
    body_->read |= argument_in(reg);
    body_->used |= argument_in(reg);
  }

  void call(const dex::Instruction& instruction) {
    const MethodId reference(instruction.ref);
    const MethodId definition = closed_.families.definition(reference);
    const bool is_closed = definition && !closed_.exposure.is_open(definition);
    const bool has_receiver = linking::without_range(instruction.opcode) != Opcode::kInvokeStatic;
    const auto pass = [&](uint32_t argument, uint32_t reg) {
      const Arguments passed = argument_in(reg);
      if (passed == 0) return;
      if (!is_closed || (has_receiver && argument == 0) || argument >= kMaxArguments)
        return use(reg);
      body_->read |= passed;
      batch_.handovers.push_back({closed_.families.head(definition), argument,
                                  uint32_t(batch_.bodies.size() - 1),
                                  uint32_t(std::countr_zero(passed))});
    };
    values::for_each_argument(instruction, values::shorty_of(symbols_, reference), pass);
  }

  const values::ClosedProgram& closed_;
  const dex::Symbols& symbols_;
  Usage::Batch& batch_;
  values::CodeWalker walker_;
  Body* body_ = nullptr;
  uint32_t first_ = 0;
  std::vector<uint32_t> argument_in_;  // By word.
  // The bit of an argument that the method does not have stays set, so this is never zero unless
  // it has the most arguments, and then nothing is left to find.
  Arguments intact_ = 0;
  std::vector<Arguments> at_joins_;
};

class BodyReader {
 public:
  BodyReader(const values::ClosedProgram& closed, const Setting& setting, Usage::Batch& batch)
      : closed_(closed), setting_(setting), batch_(batch), reads_(closed, batch) {}

  void add(const PlannedMethod& source) {
    Body& body = batch_.bodies.emplace_back(Body{source});
    const bool locks = list_calls(body);
    body.is_fixed = must_stay(source) || (locks && !verifies(source)) || !reads_.find();
    if (body.is_fixed) body.read = body.used = ~Arguments{0};
  }

 private:
  // Gives whether the method takes a lock.
  bool list_calls(Body& body) {
    const dex::Code& code = *body.source.method->code;
    bool locks = false;
    bool follows_call = false;
    linking::any_instruction(code, [&](Opcode opcode, uint32_t pc) {
      const Op op = ir::op_info(opcode).op;
      locks |= op == Op::kMonitorEnter || op == Op::kMonitorExit;
      body.minds_null |= op == Op::kInstanceOf || op == Op::kArrayGet || op == Op::kArrayPut ||
                         op == Op::kFillArrayData;
      if (follows_call && in_range(opcode, Opcode::kMoveResult, Opcode::kMoveResultObject)) {
        batch_.calls.back().uses_result = true;
      }
      follows_call = dex::info(opcode).ref == dex::RefKind::kMethod;
      if (follows_call) {
        batch_.calls.push_back({MethodId(code.resolve(dex::RefKind::kMethod, code.units[pc + 1])),
                                false, ir::is_range_form(opcode)});
      }
      return false;
    });
    body.minds_null |= locks;
    return locks;
  }

  bool must_stay(const PlannedMethod& source) {
    const dex::Method& method = *source.method;
    const dex::Code& code = *method.code;
    const linking::Viewpoint from =
        closed_.tables.hierarchy.viewpoint(source.file, *source.owner, method);
    // Where addresses stand for lines, moving an instruction takes a table that outweighs the gain.
    const bool has_cheap_lines = code.debug.empty() ? setting_.min_sdk >= 26 : code.debug_shared;
    return !from.owner || closed_.tables.world->pins.has(method.id, kCodeKept) ||
           closed_.facts.must_leave_alone(*source.owner, method) ||
           code.registers > kMaxRegisters || code.units.size() > kMaxUnits ||
           code.debug_has_names || (has_cheap_lines && !setting_.renumber_lines) ||
           !dex::decode_lines(code, lines_) || setting_.portability.has_illegal_access(from, code);
  }

  // Whether locks pair up depends on the registers that hold them.
  bool verifies(const PlannedMethod& source) {
    if (!facts_) facts_.emplace(closed_.facts);
    facts_->begin_method(source.file, *source.owner, *source.method);
    method_.reset(closed_.program.symbols, source.method->id, source.method->flags);
    return lifter_.lift(*source.method->code, {}, false) &&
           verifier_.verify(*facts_, false).what == ir::Verdict::Is::kValid;
  }

  const values::ClosedProgram& closed_;
  const Setting& setting_;
  Usage::Batch& batch_;
  ParameterReads reads_;
  std::vector<dex::LineEntry> lines_;
  std::optional<FactReader> facts_;
  ir::Method method_;
  ir::Cfg cfg_{method_};
  const ir::CoreTypes core_{closed_.program.symbols};
  ir::Types types_{method_, cfg_, core_};
  ir::Lifter lifter_{method_, cfg_};
  ir::Verifier verifier_{method_, cfg_, types_, core_};
};

}  // namespace

Usage::Usage(const values::ClosedProgram& closed, const Setting& setting)
    : body_of_(closed.program.symbols.method_count()) {
  batches_ = closed.code.in_batches<Batch>(
      closed.parallel_for, [&](std::span<const PlannedMethod> methods, Batch& batch) {
        BodyReader reader(closed, setting, batch);
        std::vector<size_t> starts{0};
        for (const PlannedMethod& method : methods) {
          reader.add(method);
          starts.push_back(batch.calls.size());
        }
        for (size_t index = 0; index < methods.size(); ++index) {
          batch.bodies[index].calls =
              std::span(batch.calls).subspan(starts[index], starts[index + 1] - starts[index]);
        }
      });
  for (const Batch& batch : batches_) {
    for (const Body& body : batch.bodies) {
      bodies_.push_back(&body);
      const dex::Method* method = body.source.method;
      if (closed.families.head(method->id) &&
          closed.tables.hierarchy.declared(method->id) == method)
        body_of_[method->id] = &body;
    }
  }
  spread_uses(closed.families);
}

// A parameter is used if it is passed to one that some method of the callee's family uses.
void Usage::spread_uses(const values::Families& families) {
  struct Link {
    MethodId callee;
    uint32_t to;
    Body* body;
    uint32_t from;
  };
  std::vector<Link> links;
  for (Batch& batch : batches_) {
    for (const Handover& each : batch.handovers) {
      Body& body = batch.bodies[each.body];
      if (!has(body.used, each.from)) links.push_back({each.callee, each.to, &body, each.from});
    }
  }
  std::ranges::sort(links, {}, &Link::callee);

  IdVector<MethodId, Arguments> used(body_of_.size());  // By head.
  std::vector<std::pair<MethodId, Arguments>> pending;
  const auto note = [&](const Body& body) {
    const MethodId id = body.source.method->id;
    if (body_of_[id] != &body) return;
    const Arguments added = body.used & ~used[families.head(id)];
    used[families.head(id)] |= added;
    if (added != 0) pending.emplace_back(families.head(id), added);
  };
  for (const Body* body : bodies_) note(*body);
  while (!pending.empty()) {
    const auto [callee, added] = pending.back();
    pending.pop_back();
    for (const Link& link : std::ranges::equal_range(links, callee, {}, &Link::callee)) {
      if (!has(added, link.to)) continue;
      link.body->used |= Arguments{1} << link.from;
      note(*link.body);
    }
  }
}

}  // namespace dexmill::passes::signatures
