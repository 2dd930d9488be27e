// The last step on SSA: chooses the allocator, and marks what lowering must look out for.
#include <algorithm>

#include "formats/config/forest.h"
#include "passes/pipeline_table.h"

namespace dexmill::passes {
namespace {

using ir::Answer;
using ir::InstId;

struct RegAlloc final : MethodPass {
  Option<std::string> allocator{this, "allocator", "auto",
                                "`thorough` tries several frames, `fast` takes the first that "
                                "fits, and `auto` is thorough for all but huge methods."};
  Option<std::string> forest_text{this, "forest", "",
                                  "A random forest that picks the methods to be thorough on."};
  Option<bool> check{this, "check", false, "Confirm each allocation with an independent checker."};
  Counter thorough{this, "methods_reg_alloced", "Methods given to the thorough allocator."};
  Counter shrunk{this, "methods_shrunk", "Methods that went through the passes."};

  Status prepare() override {
    if (*allocator != "auto" && *allocator != "thorough" && *allocator != "fast") {
      return Error::bad_input("`allocator` is \"{}\"; use auto, thorough or fast", *allocator);
    }
    forest = TRY(config::Forest::parse(*forest_text, config::kAllocatorFeatures));
    return {};
  }

  bool forest_accepts(const ir::Method& method, PassContext& cx) const {
    if (forest.tree_count() == 0) return true;
    float insts = 0;
    float values = 0;
    float edges = 0;
    for (const ir::BlockId block : cx.cfg.order()) {
      edges += float(method[block].succs.size() + method[block].catches.size());
      for (const InstId id : method.insts(block)) {
        const ir::Op op = method[id].op;
        if (op != ir::Op::kParam && op != ir::Op::kPhi && op != ir::Op::kGoto) ++insts;
        if (method[id].kind != ir::Kind::kVoid) ++values;
      }
    }
    return forest.accepts(std::array{insts, values, float(cx.cfg.order().size()), edges});
  }

  void run(ir::Method& method, PassContext& cx) override {
    constexpr size_t kHuge = 20'000;
    cx.lowering.checked = *check;
    cx.lowering.thorough =
        *allocator == "auto" ? method.inst_limit() < kHuge : *allocator != "fast";
    cx.lowering.thorough &= forest_accepts(method, cx);
    cx.count(shrunk);
    if (cx.lowering.thorough) cx.count(thorough);
    if (method.may_have(ir::Op::kInstanceOf)) mark_unsafe_tests(method, cx);
  }

  // After an instance-of, some verifiers give the register the tested class even if that is
  // unrelated to its own. The input may have been safe only because it tested a copy.
  static void mark_unsafe_tests(ir::Method& method, PassContext& cx) {
    for (const ir::BlockId block : cx.cfg.order()) {
      for (const InstId test : method.insts(block)) {
        if (method[test].op != ir::Op::kInstanceOf) continue;
        const InstId value = method.arg(test, 0);
        const dex::TypeId type = method[test].type();
        if ((method[value].flags & ir::kMergedCopies) == 0 ||
            cx.facts->is_interface(type) == Answer::kYes) {
          continue;
        }
        cx.types.infer();
        if (!std::ranges::all_of(cx.types.classes(value), [&](dex::TypeId declared) {
              return declared == cx.core.object || declared == type ||
                     cx.facts->is_interface(declared) == Answer::kYes ||
                     cx.facts->is_subtype(type, declared) == Answer::kYes ||
                     cx.facts->is_subtype(declared, type) == Answer::kYes;
            })) {
          method[test].flags |= ir::kNoNarrowing;
        }
      }
    }
  }

  config::Forest forest;
};

}  // namespace

std::unique_ptr<MethodPass> make_reg_alloc() { return std::make_unique<RegAlloc>(); }

}  // namespace dexmill::passes
