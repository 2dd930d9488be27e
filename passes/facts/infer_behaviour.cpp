// Finds each method's behaviour from its summary, callees first. A method that is still being
// worked on when it is needed is on a cycle, and so is not known to end.
#include <algorithm>
#include <utility>
#include <vector>

#include "passes/facts/bytecode.h"
#include "passes/facts/tables.h"

namespace dexmill::passes::linking {
namespace {

using dex::Instruction;
using dex::MethodId;
using dex::Opcode;
using dex::TypeId;

class Inference {
 public:
  explicit Inference(ProgramFacts::Tables& tables)
      : tables_(tables),
        hierarchy_(tables.hierarchy),
        members_(tables.members),
        symbols_(hierarchy_.symbols()),
        waiting_(symbols_.method_count()) {}

  void add(const dex::Class& owner, const ClassSummary& summary) {
    const TypeNode& node = hierarchy_.node(owner.type);
    if (node.origin != Origin::kApp || node.definition != &owner) return;
    for (const MethodSummary& found : summary.methods) {
      const dex::Method& method = owner.methods[found.method];
      if (tables_.exclusions.contains(owner, method)) continue;
      waiting_[method.id] = {&found, summary.steps.data() + found.first_step};
    }
  }

  void run() {
    for (MethodId id(0); id.index < waiting_.size(); ++id.index) {
      if (waiting_[id].summary != nullptr) open(id);
      while (!frames_.empty()) advance();
    }
  }

 private:
  struct Work {
    const MethodSummary* summary = nullptr;
    const Step* steps = nullptr;
  };
  struct Frame {
    const dex::Method* method;
    Work work;
    Viewpoint from;
    Behaviour found;
    size_t first_result;  // In `results_`, which has an entry for each step done.
  };

  void open(MethodId id) {
    const dex::Method& method = *hierarchy_.declared(id);
    const TypeNode& owner = hierarchy_.node(symbols_.method(id).owner);
    const Work work = std::exchange(waiting_[id], {});
    Frame frame{&method,
                work,
                hierarchy_.viewpoint(owner.file, *owner.definition, method),
                {work.summary->effects},
                results_.size()};
    frame.found.promises = possible_promises(frame);
    frame.found.null_checked_argument = null_checked_argument(frame);
    frames_.push_back(frame);
  }

  // Those that stand unless some return breaks them. The receiver can stand in for the result only
  // if the verifier would take it for one.
  uint8_t possible_promises(const Frame& frame) const {
    const std::span<const Step> steps(frame.work.steps, frame.work.summary->step_count);
    const auto returns = [&](const Step& step) {
      return Opcode(frame.method->code->units[step.pc]) == Opcode::kReturnObject;
    };
    if (std::ranges::none_of(steps, returns)) return 0;
    const TypeId result = symbols_.proto(symbols_.method(frame.method->id).proto).result;
    const bool receiver_fits =
        !frame.from.is_static &&
        hierarchy_.is_subtype(frame.from, frame.from.owner, result) == ir::Answer::kYes;
    return kReturnsNonNull | (receiver_fits ? kReturnsReceiver : 0);
  }

  int8_t null_checked_argument(const Frame& frame) const {
    const MethodSummary& summary = *frame.work.summary;
    if (summary.null_checked_argument < 0 || summary.null_checked_argument > INT8_MAX ||
        frame.from.is_constructor) {
      return -1;
    }
    if (summary.throwing_call != MethodSummary::kNoCall) {
      const Instruction call = decode(*frame.method->code, summary.throwing_call);
      const Callee callee =
          members_.callee(frame.from, without_range(call.opcode), MethodId(call.ref));
      if (!callee.only_target || !never_returns(callee.only_target)) return -1;
    }
    return int8_t(summary.null_checked_argument);
  }

  bool never_returns(MethodId id) const {
    constexpr size_t kMaxUnits = 512;
    const dex::Method* method = hierarchy_.declared(id);
    if (members_.target(id).origin != Origin::kApp || method->code == nullptr) return false;
    return method->code->units.size() <= kMaxUnits &&
           !any_instruction(*method->code,
                            [](Opcode opcode, uint32_t) { return is_return(opcode); });
  }

  // Works on the top frame until it is done, or needs another method first.
  void advance() {
    Frame& frame = frames_.back();
    for (size_t index = results_.size() - frame.first_result;
         index < frame.work.summary->step_count; ++index) {
      if ((frame.found.effects & kAnything) != 0 && frame.found.promises == 0) break;
      needed_ = {};
      result_ = {};
      const uint16_t effects = take_step(frame, frame.work.steps[index]);
      if (needed_) return open(needed_);
      frame.found.effects |= effects;
      results_.push_back(result_);
    }
    members_.set_behaviour(frame.method->id, frame.found);
    results_.resize(frame.first_result);
    frames_.pop_back();
  }

  void need(MethodId id) {
    if (waiting_[id].summary != nullptr) needed_ = id;
  }

  uint16_t take_step(Frame& frame, const Step& step) {
    Subject subject = step.subject;
    if (subject.origin == Subject::kCallResult) {
      const uint8_t tested = subject.non_null;
      subject = results_[frame.first_result + subject.call];
      subject.non_null |= tested;
    }
    const Instruction instruction = decode(*frame.method->code, step.pc);
    if (instruction.opcode == Opcode::kReturnObject) {
      if (subject.non_null == 0) frame.found.promises &= ~kReturnsNonNull;
      if (subject.origin != Subject::kReceiver) frame.found.promises &= ~kReturnsReceiver;
      return 0;
    }
    if (is_plain_call(instruction.opcode))
      return call(frame.from, instruction, subject, step.detail);
    switch (info(instruction.opcode).ref) {
      case dex::RefKind::kField: return access(frame.from, instruction, subject, step.detail != 0);
      case dex::RefKind::kType: return name_type(frame.from, instruction);
      default: return kAnything;
    }
  }

  uint16_t initialize(const Viewpoint& from, TypeId type) {
    tables_.initializers.for_each_relevant(from, type, [&](MethodId id, bool) { need(id); });
    return tables_.initializers.facts(from, type).has_effects ? kAnything : 0;
  }

  uint16_t name_type(const Viewpoint& from, const Instruction& instruction) {
    const TypeId type(instruction.ref);
    if (!hierarchy_.resolves(from, type)) return kAnything;
    if (instruction.opcode != Opcode::kNewInstance) return 0;
    return hierarchy_.is_plainly_instantiable(from, type) ? initialize(from, type)
                                                          : uint16_t{kAnything};
  }

  static uint16_t write_to(Subject object) {
    if (object.origin == Subject::kAllocated) return 0;
    return object.origin == Subject::kReceiver ? kWritesReceiver : kWritesHeap;
  }

  uint16_t access(const Viewpoint& from, const Instruction& instruction, Subject object,
                  bool value_fits) {
    const dex::FieldId id(instruction.ref);
    const FieldFacts field = members_.field_facts(from, id);
    const bool is_static = instruction.opcode >= Opcode::kSget;
    const bool writes = instruction.opcode >= (is_static ? Opcode::kSput : Opcode::kIput);
    if (!field.resolves || !field.is_plain || field.is_static != is_static) return kAnything;
    if (writes && !field.writable && !(value_fits && members_.may_write(from, id)))
      return kAnything;
    if (!is_static) {
      return (object.non_null != 0 ? 0 : kMayThrow) |
             (writes ? write_to(object) : uint16_t{kReadsHeap});
    }
    if (members_.target(id).is_constant) return 0;
    const bool is_own = field.declaring_class == from.owner;
    const uint16_t effects = initialize(from, field.declaring_class);
    if (writes) return effects | (is_own ? kWritesOwnStatics : kAnything);
    return effects | kReadsHeap | (is_own ? kReadsOwnStatics : kReadsOtherStatics);
  }

  // The position among a call's argument words of an argument, counting the receiver.
  uint32_t word_of(MethodId id, bool is_static, int argument) const {
    const std::string_view shorty = symbols_.text(symbols_.proto(symbols_.method(id).proto).shorty);
    uint32_t word = is_static ? 0 : 1;
    for (const char type : shorty.substr(1, argument - word)) word += words_of(type);
    return word;
  }

  uint16_t call(const Viewpoint& from, const Instruction& instruction, Subject receiver,
                uint16_t non_null_words) {
    const Opcode invoke = without_range(instruction.opcode);
    const bool is_static = invoke == Opcode::kInvokeStatic;
    const Callee callee = members_.callee(from, invoke, MethodId(instruction.ref));
    if (!callee.only_target && !callee.is_declared_pure) return kAnything;
    Behaviour behaviour;
    if (callee.only_target) {
      need(callee.only_target);
      behaviour = members_.behaviour(callee.only_target);
      if (callee.checks_receiver) behaviour = behaviour.or_throwing();
    }
    if ((behaviour.promises & kReturnsReceiver) != 0) result_ = receiver;
    result_.non_null = (behaviour.promises & kReturnsNonNull) != 0;
    if (!callee.links) return kAnything;

    uint16_t effects = behaviour.effects;
    if (callee.is_declared_pure) {
      effects = 0;
    } else if (behaviour.null_checked_argument >= 0) {
      const uint32_t word = word_of(callee.only_target, is_static, behaviour.null_checked_argument);
      if (word < 16 && (non_null_words >> word & 1) != 0) effects = 0;
    }
    if ((effects & kWritesReceiver) != 0)
      effects = (effects & ~kWritesReceiver) | write_to(receiver);
    if (callee.declaring_class != from.owner) {
      if ((effects & kWritesOwnStatics) != 0) return kAnything;
      if ((effects & kReadsOwnStatics) != 0)
        effects = (effects & ~kReadsOwnStatics) | kReadsOtherStatics;
    }
    if (is_static) return effects | initialize(from, callee.declaring_class);
    return effects | (receiver.non_null != 0 ? 0 : kMayThrow);
  }

  const ProgramFacts::Tables& tables_;
  const Hierarchy& hierarchy_;
  Members& members_;
  const dex::Symbols& symbols_;
  IdVector<MethodId, Work> waiting_;
  std::vector<Frame> frames_;
  std::vector<Subject> results_;
  // What the current step found.
  MethodId needed_;
  Subject result_;
};

}  // namespace

void infer_behaviour(const dex::Program& program, std::span<const ClassSummary> summaries,
                     ProgramFacts::Tables& tables) {
  Inference inference(tables);
  size_t next = 0;
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) inference.add(owner, summaries[next++]);
  }
  inference.run();
}

}  // namespace dexmill::passes::linking
