#include "passes/removal/explanation.h"
#include "passes/removal/remover.h"
#include "scheduler/method_pattern.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {
namespace {

using passes::removal::Item;

void remove(JobState& job, passes::removal::Causes* causes) {
  job.phases.begin(Phase::kRemove);
  if (!job.remover) {
    job.remover = std::make_shared<passes::Remover>(job.program, job.world, job.setup.library);
  }
  std::vector<std::string> needed = job.setup.facts.no_optimizations_annotations;
  const std::vector<std::string>& not_inlined = job.setup.inliner.no_inline_annos;
  needed.insert(needed.end(), not_inlined.begin(), not_inlined.end());
  const auto pass = job.pass<passes::RemovalPass>();
  job.remover->run({pass.get(), job.unverifiable, needed, causes});
  if (pass) job.add_counts(passes::RemovalPass::kName, *pass);
  job.remake_work_list();
}

std::vector<Item> find_symbols(const dex::Program& program, const MethodPattern& pattern) {
  const dex::Symbols& symbols = program.symbols;
  std::vector<Item> items;
  const auto add = [&](auto id) {
    if (pattern.matches(own_names_of(symbols, id))) items.push_back(Item::of(id));
  };
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) {
      add(owner.type);
      for (const dex::Field& field : owner.fields) add(field.id);
      for (const dex::Method& method : owner.methods) add(method.id);
    }
  }
  return items;
}

}  // namespace

void remove_unreachable(JobState& job) {
  if (job.world.closed) remove(job, nullptr);
}

Status say_why(JobState& job) {
  const std::string& pattern = job.spec.probe.why;
  const std::vector<Item> items = find_symbols(job.program, MethodPattern(pattern));
  if (items.empty()) {
    return Error::bad_input(
        "\"{}\" matches no class, field or method. Use the names in the DEX, as in com.app.Cart, "
        "com.app.Cart.total or Lcom/app/Cart;.total:(I)V",
        pattern);
  }
  passes::removal::Causes causes;
  remove(job, &causes);
  for (const Item item : items) {
    job.result.explanation += explain(item, causes, job.program.symbols, job.world);
  }
  return {};
}

}  // namespace dexmill::scheduler
