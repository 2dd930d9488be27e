// Removes a check-cast that cannot fail and that the verifier does not need, and decides an
// instance-of whose answer follows from the types. Of the casts that stay, it marks those that
// need no copy of their operand.
#include <algorithm>

#include "passes/effects.h"
#include "passes/pipeline_table.h"

namespace dexmill::passes {
namespace {

using ir::Answer;
using ir::InstId;
using ir::Op;

struct Casts final : MethodPass {
  Counter removed{this, "casts_removed", "Casts that could not fail."};
  Counter decided{this, "instance_ofs_decided", "Tests replaced by their answer."};

  void run(ir::Method& method, PassContext& cx) override {
    if (!method.may_have(Op::kCheckCast) && !method.may_have(Op::kInstanceOf)) return;
    cx.types.infer();
    for (const ir::BlockId block : cx.cfg.order()) {
      for (const InstId id : method.insts(block)) {
        if (method[id].op == Op::kCheckCast) simplify_cast(method, id, cx);
        if (method[id].op == Op::kInstanceOf) simplify_test(method, id, cx);
      }
    }
  }

  // The verifier enforces a declared class, but a value declared as an interface may be anything.
  static bool is_certainly(const ir::Method& method, InstId value, dex::TypeId type,
                           PassContext& cx) {
    const bool was_checked = method[value].op == Op::kCheckCast;
    return std::ranges::all_of(cx.types.classes(value), [&](dex::TypeId declared) {
      return type == cx.core.object ||
             ((declared == type || cx.facts->is_subtype(declared, type) == Answer::kYes) &&
              (was_checked || cx.facts->is_interface(declared) == Answer::kNo));
    });
  }

  void simplify_cast(ir::Method& method, InstId cast, PassContext& cx) const {
    const InstId value = method.arg(cast, 0);
    const dex::TypeId type = method[cast].type();
    const bool repeats = method[value].op == Op::kCheckCast && method[value].type() == type;
    if (repeats || (can_stand_for(value, cast, cx) && is_certainly(method, value, type, cx))) {
      if (repeats || cx.facts->class_facts(type).resolves) {
        method.replace_with(cast, value);
        return cx.count(removed);
      }
      cx.missed(cast, "its class may be missing or inaccessible on some device");
    }
    const std::span<const dex::TypeId> classes = cx.types.classes(value);
    const bool sharpens = std::ranges::all_of(classes, [&](dex::TypeId declared) {
      return declared == cx.core.object ||
             (!method.symbols().component(type) && !method.may_have(Op::kFilledNewArray) &&
              (declared == type || cx.facts->is_subtype(type, declared) == Answer::kYes));
    });
    if (sharpens && !classes.empty()) {
      method[cast].flags |= ir::kCastInPlace;
      method[value].flags |= ir::kMergedCopies;
    }
  }

  // The class of a value that is certainly an instance of just that class, or "none".
  static dex::TypeId exact_class_of(const ir::Method& method, InstId value, PassContext& cx) {
    const ir::Inst& inst = method[value];
    if (inst.op == Op::kNewInstance) return inst.type();
    ValueFacts known;
    if (inst.op == Op::kParam && inst.ref < cx.facts->parameter_facts().size()) {
      known = cx.facts->parameter_facts()[inst.ref];
    } else if (inst.op == Op::kFieldGet || inst.op == Op::kStaticGet) {
      known = cx.facts->field_facts(inst.field()).value;
    } else if (is_plain_call(inst)) {
      known = cx.facts->call_facts(inst.opcode, inst.callee()).result;
    }
    return known.what == ValueFacts::Is::kInstance ? known.type() : dex::TypeId();
  }

  void simplify_test(ir::Method& method, InstId test, PassContext& cx) const {
    const InstId value = method.arg(test, 0);
    const dex::TypeId type = method[test].type();
    const std::span<const dex::TypeId> classes = cx.types.classes(value);
    if (classes.empty() || !cx.facts->class_facts(type).resolves) return;
    const dex::TypeId exact = exact_class_of(method, value, cx);
    const Answer answer = exact ? cx.facts->is_subtype(exact, type) : Answer::kUnknown;
    if (answer != Answer::kUnknown) {
      method.rewrite_as_const(test, answer == Answer::kYes ? 1 : 0);
      return cx.count(decided);
    }
    const bool always =
        (method[test].flags & ir::kOperandsChecked) != 0 && is_certainly(method, value, type, cx);
    const auto is_class = [&](dex::TypeId each) {
      return !method.symbols().component(each) && cx.facts->is_interface(each) == Answer::kNo;
    };
    const bool never = is_class(type) && std::ranges::all_of(classes, [&](dex::TypeId declared) {
                         return is_class(declared) &&
                                cx.facts->is_subtype(declared, type) == Answer::kNo &&
                                cx.facts->is_subtype(type, declared) == Answer::kNo;
                       });
    if (!always && !never) return;
    method.rewrite_as_const(test, always ? 1 : 0);
    cx.count(decided);
  }
};

}  // namespace

std::unique_ptr<MethodPass> make_casts() { return std::make_unique<Casts>(); }

}  // namespace dexmill::passes
