// Replaces a call by its callee's optimized body where that makes the app smaller: the body is
// smaller than the call, it folds away with these arguments, or the callee can then be removed.
//
// What the body names has been checked against the caller's class by the time that it is offered.
// This checks what depends on the site: the receiver, class initialization, types and locks.
#include <algorithm>

#include "passes/effects.h"
#include "passes/inlining/splice.h"
#include "passes/pipeline_table.h"

namespace dexmill::passes {
namespace {

using ir::InstId;
using ir::Op;
using ir::Opcode;

// In code units.
constexpr int32_t kCall = kCallUnits;
constexpr int32_t kFieldOrCast = 2;
constexpr int32_t kTry = 6;
// ART compiles no method above the first size, and Android 5 fails to verify one near 32768.
constexpr size_t kLargestCompiled = 10000;
constexpr size_t kLargestCaller = 28000;

// What is known of a call before any is inlined, while its operands still have types.
struct Site {
  InstId call;
  Offer offer;
  bool is_hot = false;
  bool is_guarded = false;
  bool uses_result = false;
  uint64_t unproven_arguments = 0;  // A bit for each; the last stands for all from there on.
};

struct InlineCalls final : MethodPass {
  Option<bool> for_size{this, "for_size", true, "Inline what saves bytes, not only what is hot."};
  Option<int64_t> max_instructions{
      this, "max_instructions", 1500,
      "How many instructions may be inlined into one method, apart from hot ones."};
  Counter inlined{this, "calls_inlined", "Calls replaced by their callee's body."};
  Counter hot{this, "hot_calls_inlined", "Those of them that a profile chose."};
  Counter guards{this, "guards_added", "Tests of a hot virtual call's receiver."};
  Counter null_checks{this, "null_checks_added", "Checks that stand for an inlined call's."};
  Counter initializations{this, "init_class_steps_added", "Steps that stand for a static call's."};

  void run(ir::Method& method, PassContext& cx) override {
    if (cx.inlining == nullptr || !method.may_have(Op::kInvoke)) return;
    // What it has copied has been inlined into already, so a second run would find nothing.
    if (std::exchange(cx.inlining->has_run, true)) return;
    find_sites(method, cx);
    if (sites.empty()) return;
    if (!body) body.emplace(cx.core);
    body->source = nullptr;
    splicer.begin(method);
    const size_t before = cx.inlining->input_units;
    // A tenth is left for the moves that a larger frame needs.
    size_t room = before > kLargestCompiled ? kLargestCaller : kLargestCompiled * 9 / 10;
    room -= std::min(room, before);
    int64_t cold_room = *max_instructions;
    for (size_t index = 0; index < sites.size(); ++index) {
      const Site& site = sites[index];
      const auto growth = size_t(std::max(body_units(site) - kCall, 0));
      if (growth > room || (!site.is_hot && cold_room <= 0)) {
        cx.missed(site.call, "the caller has grown enough");
        continue;
      }
      const size_t instructions = method.inst_limit();
      InstId unguarded;
      if (const char* reason = try_site(method, site, unguarded, cx)) {
        cx.missed(site.call, "{}", reason);
        continue;
      }
      room -= growth;
      if (!site.is_hot) cold_room -= int64_t(method.inst_limit() - instructions);
      for (size_t next = index + 1; next < sites.size() && sites[next].call == site.call; ++next) {
        sites[next].call = unguarded;
      }
    }
    splicer.finish();
    ir::remove_copies(method, cx.cfg.order(), ir::Through::kPhis, origins);
  }

  void find_sites(const ir::Method& method, PassContext& cx) {
    sites.clear();
    for (const ir::BlockId block : cx.cfg.order()) {
      for (const InstId id : method.insts(block)) {
        if (is_plain_call(method[id])) add_sites(method, id, cx);
      }
    }
    if (sites.empty()) return;
    cx.types.infer();
    ir::count_uses(method, cx.cfg.order(), uses);
    for (Site& site : sites) describe(method, site, cx);
    std::erase_if(
        sites, [&](const Site& site) { return site.is_guarded && !may_guard(method, site, cx); });
    std::ranges::stable_partition(sites, &Site::is_hot);
  }

  void add_sites(const ir::Method& method, InstId call, PassContext& cx) {
    const dex::MethodId target =
        cx.facts->call_facts(method[call].opcode, method[call].callee()).only_target;
    const size_t earlier = sites.size();
    for (const auto& [id, offer] :
         std::ranges::equal_range(cx.inlining->hot, call, {}, &Inlining::HotCall::call)) {
      if (offer.refusal != nullptr) cx.missed(call, "{}", offer.refusal);
      if (offer.method == nullptr || (target && target != offer.method->id)) continue;
      sites.push_back({call, offer, true, !target});
    }
    if (!target || !*for_size || sites.size() > earlier) return;
    cx.facts->note_callee(target);
    Site site{call, cx.inlining->offers->offer(target)};
    if (site.offer.refusal != nullptr) cx.missed(call, "{}", site.offer.refusal);
    if (!cx.inlining->spends_allowances) site.offer.allowance = 0;
    if (site.offer.method != nullptr && may_pay(method, site)) sites.push_back(site);
  }

  // A test that the verifier knows to fail would make it mistype the receiver.
  static bool may_guard(const ir::Method& method, const Site& site, PassContext& cx) {
    const ir::Inst& call = method[site.call];
    const dex::TypeId holder = method.symbols().method(site.offer.method->id).owner;
    const auto is_below = [&](dex::TypeId type) {
      return cx.facts->is_subtype(holder, type) == ir::Answer::kYes;
    };
    const std::span<const dex::TypeId> classes = cx.types.classes(method.arg(site.call, 0));
    return (call.opcode == Opcode::kInvokeVirtual || call.opcode == Opcode::kInvokeInterface) &&
           cx.facts->call_facts(call.opcode, call.callee()).links &&
           cx.facts->class_facts(holder).resolves &&
           is_below(method.symbols().method(call.callee()).owner) && !classes.empty() &&
           std::ranges::any_of(classes, is_below);
  }

  static int32_t body_units(const Site& site) {
    const dex::Code& code = *site.offer.method->code;
    return int32_t(code.units.size()) - 1 + kTry * int32_t(code.tries.size());
  }

  // Spares lifting a callee that is too large, unless an argument may decide its branches.
  static bool may_pay(const ir::Method& method, const Site& site) {
    const auto arguments = int32_t(method[site.call].arg_count);
    return body_units(site) <= kCall + 1 + arguments + int32_t(site.offer.allowance) ||
           std::ranges::any_of(method.args(site.call), [&](InstId value) {
             return method.is_const(value) && body_units(site) > kFieldOrCast;
           });
  }

  void describe(const ir::Method& method, Site& site, PassContext& cx) const {
    const dex::MethodRef& callee = method.symbols().method(site.offer.method->id);
    const std::span<const dex::TypeId> parameters = method.symbols().proto(callee.proto).parameters;
    const std::span<const InstId> args = method.args(site.call);
    const size_t first = args.size() - parameters.size();
    site.uses_result = uses[site.call] > 0;
    for (size_t index = 0; index < args.size(); ++index) {
      const dex::TypeId type = index < first ? callee.owner : parameters[index - first];
      if (!is_proven(cx.types, args[index], type, cx)) site.unproven_arguments |= bit(index);
    }
  }

  static uint64_t bit(size_t argument) { return uint64_t{1} << std::min<size_t>(argument, 63); }

  // Gives the reason against, or inlines.
  const char* try_site(ir::Method& method, const Site& site, InstId& unguarded, PassContext& cx) {
    const dex::Method& callee = *site.offer.method;
    if (body->source != &callee && !body->load(callee, cx)) {
      body->source = nullptr;
      return "its body does not verify from here";
    }
    Prelude prelude;
    if (const char* reason = check_body(method, site, cx)) return reason;
    if (const char* reason = plan_prelude(method, site, prelude, cx)) return reason;
    if (!site.is_hot && !pays(method, site, prelude)) return "it would be larger than the call";

    Inlining& done = *cx.inlining;
    done.inlined.push_back(callee.input_id());
    done.inlined.insert(done.inlined.end(), callee.code->inlined.begin(),
                        callee.code->inlined.end());
    done.assumptions.insert(done.assumptions.end(), body->assumptions().begin(),
                            body->assumptions().end());
    done.allowances += site.offer.allowance;
    done.has_spent_for_size |= !site.is_hot && site.offer.allowance > 0;
    ++done.sites;
    if (site.is_hot) cx.count(hot);
    if (site.is_guarded) cx.count(guards);
    cx.count(inlined);
    if (prelude.check_receiver) cx.count(null_checks);
    if (prelude.initialize) cx.count(initializations);
    unguarded = splicer.splice(site.call, *body, prelude, cx);
    return nullptr;
  }

  const char* check_body(const ir::Method& method, const Site& site, PassContext& cx) {
    const ir::Method& callee = body->method;
    const bool same_class = callee.name().owner == method.name().owner;
    // Elsewhere, a constructor would lose the barrier that publishes its final fields.
    if (callee.is_constructor() &&
        !(same_class && method.is_constructor() && method.is_receiver(method.arg(site.call, 0)))) {
      return "it is a constructor";
    }
    if (callee.may_have(Op::kMonitorEnter) || callee.may_have(Op::kMonitorExit))
      return "it takes a lock";
    const std::vector<ir::CatchEdge>& catches = method[method[site.call].block].catches;
    if (method.may_have(Op::kMonitorEnter) && !site.offer.method->code->tries.empty() &&
        (catches.empty() || catches.back().type)) {
      return "its handlers could come under a lock without a catch-all";
    }
    if (names_unsafe(cx)) {
      return "some devices crash on inlined uses of Unsafe";
    }
    // What cannot be proven of a class may fail on some device, and must not spread from there.
    if (!same_class && !std::ranges::all_of(body->assumptions(), [&](const ir::Assumption& made) {
          return std::ranges::count(cx.inlining->assumptions, made) > 0;
        })) {
      return "it relies on a subtype relation that is not proven";
    }
    if (site.uses_result && !body->returns_proven_types(cx)) {
      return "its result is not proven to be of the declared type";
    }
    for (size_t index = callee.is_static() ? 0 : 1; index < callee.parameter_count(); ++index) {
      if ((site.unproven_arguments & bit(index)) != 0 && body->uses_parameter(index) &&
          cx.facts->is_interface(callee.parameter_type(index)) != ir::Answer::kYes) {
        return "an argument is not proven to be of the declared type";
      }
    }
    return nullptr;
  }

  bool names_unsafe(PassContext& cx) {
    if (!cx.devices.crash_on_inlined_unsafe()) return false;
    const ir::Method& callee = body->method;
    for (const ir::BlockId block : body->cfg.order()) {
      for (const InstId id : callee.insts(block)) {
        if (is_plain_call(callee[id]) &&
            callee.symbols().descriptor(callee.symbols().method(callee[id].callee()).owner) ==
                "Lsun/misc/Unsafe;") {
          return true;
        }
      }
    }
    return false;
  }

  const char* plan_prelude(const ir::Method& method, const Site& site, Prelude& prelude,
                           PassContext& cx) {
    const ir::Method& callee = body->method;
    const dex::TypeId holder = callee.name().owner;
    const InstId first = body->first_effect();
    if (callee.is_static()) {
      const InitFacts init = cx.facts->init_facts(holder);
      const bool triggers_itself =
          first && callee[first].op >= Op::kStaticGet && callee[first].op <= Op::kInitClass &&
          cx.facts->field_facts(callee[first].field()).declaring_class == holder;
      if (!init.has_effects || triggers_itself) return nullptr;
      prelude.initialize = init.trigger;
      return init.trigger ? nullptr : "its class has no field whose read could initialize it";
    }
    const bool by_interface = method[site.call].opcode == Opcode::kInvokeInterface;
    if (cx.facts->is_interface(holder) != ir::Answer::kNo) return "it is an interface's method";
    const bool may_be_foreign = by_interface && !site.is_guarded;
    if ((site.unproven_arguments & bit(0)) != 0 && (may_be_foreign || body->uses_parameter(0))) {
      if (!cx.facts->class_facts(holder).resolves) return "its receiver cannot be cast from here";
      prelude.cast = holder;
    }
    if (site.is_guarded) prelude.guard = holder;
    prelude.guard_is_exact = site.offer.needs_exact_guard;
    if (site.is_guarded || (method[site.call].flags & ir::kOperandsChecked) != 0) return nullptr;
    if (first && dereferences_receiver(callee, first)) {
      prelude.checks_receiver = first;
    } else {
      prelude.check_receiver = true;
    }
    return nullptr;
  }

  // And throws a NullPointerException of its own for no other reason.
  static bool dereferences_receiver(const ir::Method& callee, InstId id) {
    const ir::Inst& inst = callee[id];
    const bool dereferences = inst.op == Op::kFieldGet || inst.op == Op::kFieldPut ||
                              (is_plain_call(inst) && ir::Method::has_receiver(inst));
    return dereferences && callee.is_receiver(callee.arg(id, 0));
  }

  bool pays(const ir::Method& method, const Site& site, const Prelude& prelude) const {
    int32_t added = body_units(site);
    if (const std::optional<uint32_t> folded = body->folded_units(method, method.args(site.call))) {
      added = std::min(added, int32_t(*folded));
    }
    added += (prelude.initialize ? kFieldOrCast : 0) + (prelude.cast ? kFieldOrCast : 0) +
             (prelude.check_receiver ? kCall : 0);
    int32_t saved = kCall + (site.uses_result ? 1 : 0) + int32_t(site.offer.allowance);
    for (size_t index = 0; index < method[site.call].arg_count; ++index) {
      const Op op = method[method.arg(site.call, index)].op;
      if (body->uses_parameter(index)) continue;
      saved += op == Op::kConst ? 1 : (op == Op::kConstRef ? kFieldOrCast : 0);
    }
    return added < saved;
  }

  std::vector<Site> sites;
  std::optional<CalleeBody> body;
  Splicer splicer;
  ir::Origins origins;
  IdVector<InstId, uint32_t> uses;
};

}  // namespace

std::unique_ptr<MethodPass> make_inline() { return std::make_unique<InlineCalls>(); }

}  // namespace dexmill::passes
