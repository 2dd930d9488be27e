#include "passes/facts/program_facts.h"

#include <vector>

#include "passes/facts/tables.h"
#include "support/check.h"

namespace dexmill::passes {

using namespace linking;

ProgramFacts ProgramFacts::link(const dex::Program& program, const LinkInput& input) {
  std::vector<const dex::Class*> classes;
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) classes.push_back(&owner);
  }

  std::vector<ClassSummary> made;
  std::span<const ClassSummary> summaries = input.summaries;
  if (summaries.empty()) {
    made.resize(classes.size());
    input.parallel_for(classes.size(), [&](size_t index) {
      made[index] = summarize_class(program.symbols, *classes[index]);
    });
    summaries = made;
  }
  DEXMILL_CHECK(summaries.size() == classes.size());

  std::vector<dex::TypeId> unverifiable(input.unverifiable.begin(), input.unverifiable.end());
  for (size_t index = 0; index < classes.size(); ++index) {
    if (summaries[index].malformed) unverifiable.push_back(classes[index]->type);
  }
  auto tables = std::make_unique<Tables>(program, input, unverifiable);
  infer_behaviour(program, summaries, *tables);
  if (input.options.analyze_constructors) analyze_constructors(*tables);
  return ProgramFacts(std::move(tables));
}

ProgramFacts::ProgramFacts(std::unique_ptr<Tables> tables) : tables_(std::move(tables)) {}
ProgramFacts::ProgramFacts(ProgramFacts&&) noexcept = default;
ProgramFacts::~ProgramFacts() = default;

bool ProgramFacts::must_leave_alone(const dex::Class& owner, const dex::Method& method) const {
  return tables_->exclusions.contains(owner, method);
}

}  // namespace dexmill::passes
