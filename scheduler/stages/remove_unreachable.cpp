#include "formats/mapping/java_names.h"
#include "formats/mapping/original_names.h"
#include "passes/removal/explanation.h"
#include "passes/removal/remover.h"
#include "scheduler/method_pattern.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {
namespace {

using passes::removal::Item;
using passes::removal::OriginalSpellings;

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
}

OriginalSpellings spell_originals(const dex::Program& program, const mapping::Mapping& mapping) {
  const dex::Symbols& symbols = program.symbols;
  OriginalSpellings originals;
  const auto add = [&](auto id, const mapping::OriginalMember& was) {
    const std::string spelling = fmt::format("{}.{}:{}", was.owner, was.name, was.descriptor);
    if (spelling != symbols.spell(id)) originals.emplace(Item::of(id), spelling);
  };
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) {
      const mapping::OriginalClass was = mapping::original_names(mapping, symbols, owner);
      if (was.descriptor != symbols.descriptor(owner.type)) {
        originals.emplace(Item::of(owner.type), was.descriptor);
      }
      for (size_t at = 0; at < was.fields.size(); ++at) add(owner.fields[at].id, was.fields[at]);
      for (size_t at = 0; at < was.methods.size(); ++at) add(owner.methods[at].id, was.methods[at]);
    }
  }
  return originals;
}

// As it is, without its signature, and as in Java.
Names names_from(const std::string& spelling) {
  const std::string name = spelling.substr(0, spelling.find(':'));
  const size_t member = name.find(';') + 1;
  return {spelling, name, mapping::java_type(name.substr(0, member)) + name.substr(member)};
}

std::vector<Item> find_symbols(const dex::Program& program, const MethodPattern& pattern,
                               const OriginalSpellings& originals) {
  const dex::Symbols& symbols = program.symbols;
  std::vector<Item> items;
  const auto add = [&](auto id) {
    const auto original = originals.find(Item::of(id));
    if (pattern.matches(own_names_of(symbols, id)) ||
        (original != originals.end() && pattern.matches(names_from(original->second)))) {
      items.push_back(Item::of(id));
    }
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
  const OriginalSpellings originals =
      job.input_mapping ? spell_originals(job.program, *job.input_mapping) : OriginalSpellings();
  const std::vector<Item> items = find_symbols(job.program, MethodPattern(pattern), originals);
  if (items.empty()) {
    return Error::bad_input(
        "\"{}\" matches no class, field or method. Write it as in com.app.Cart, "
        "com.app.Cart.total or Lcom/app/Cart;.total:(I)V",
        pattern);
  }
  passes::removal::Causes causes;
  remove(job, &causes);
  for (const Item item : items) {
    job.result.explanation += explain(item, causes, job.program.symbols, job.world, originals);
  }
  return {};
}

}  // namespace dexmill::scheduler
