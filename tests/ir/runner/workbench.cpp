#include "tests/ir/runner/workbench.h"

#include <algorithm>

#include "ir/check_structure.h"
#include "ir/device_check.h"
#include "ir/parse.h"
#include "passes/line_tables.h"
#include "tests/fixtures/files.h"
#include "tests/ir/runner/listing.h"
#include "tests/ir/runner/script.h"

namespace dexmill::text_tests {
namespace {

using fixtures::must;

passes::OptionValue to_option(const std::string& text) {
  if (text == "true" || text == "false") return text == "true";
  if (text.find_first_not_of("-0123456789") == std::string::npos) return int64_t{std::stol(text)};
  return text;
}

[[noreturn]] void fail(std::string_view what, const std::string& code) {
  throw std::runtime_error(fmt::format("{}\n{}", what, code));
}

}  // namespace

std::string read_text(const std::filesystem::path& path) {
  return std::string(as_text(fixtures::read_file(path)));
}

fixtures::LoadedProgram load_world(const std::string& more_smali) {
  fixtures::LoadedProgram world = fixtures::load_smali(read_text(WORLD) + more_smali, 28);
  passes::intern_pass_symbols(world.program.symbols);
  return world;
}

std::vector<passes::PassRequest> to_requests(std::string_view text) {
  if (text == "shrink") return passes::shrink_passes();
  std::vector<passes::PassRequest> requests;
  if (text == "none") return requests;
  for (const std::string& step : split(text, ',')) {
    const std::vector<std::string> words = split(step, ' ');
    passes::PassRequest& request = requests.emplace_back(passes::PassRequest{words.at(0)});
    for (const std::string& option : std::span(words).subspan(1)) {
      request.options[split(option, '=').at(0)] = to_option(split(option, '=').at(1));
    }
  }
  return requests;
}

Workbench::Workbench(fixtures::LoadedProgram& world,
                     const std::vector<passes::PassRequest>& requests, passes::LinkInput link)
    : pipeline(must(passes::Pipeline::make(requests))),
      cx(world.program.symbols, method, {link.min_sdk}, pipeline.counter_names().size()),
      world_(world),
      link_(std::move(link)),
      steps_(passes::make_steps(pipeline)) {}

// Only names that were interned before linking get answers, so each method links anew.
void Workbench::begin(const dex::Method& source) {
  const dex::Symbols& symbols = world_.program.symbols;
  source_ = source;
  reader_.reset();
  facts_.emplace(passes::ProgramFacts::link(world_.program, link_));
  cx.facts = &reader_.emplace(*facts_);
  cx.facts->begin_method(0, world_.find_class(symbols.descriptor(symbols.method(source.id).owner)),
                         source_);
  std::ranges::fill(cx.counts, 0);
}

void Workbench::parse(std::string_view text, uint32_t first_line) {
  must(ir::parse_method(text, world_.program.symbols, arena_, method, first_line));
  begin({.id = method.id(), .flags = method.is_static() ? uint32_t{dex::kAccStatic} : 0});
  cx.input_registers = 0;
  for (size_t index = 0; index < method.inst_limit(); ++index) {
    if (method[ir::InstId(index)].kind != ir::Kind::kVoid) ++cx.input_registers;
  }
}

Status Workbench::lift(const dex::Method& source) {
  begin(source);
  cx.input_registers = source.code->registers;
  passes::LineTables tables;
  tables.read(*source.code, link_.min_sdk);
  method.reset(world_.program.symbols, source.id, source.flags);
  return lifter_.lift(*source.code, tables.input_lines(), tables.lines_are_offsets());
}

ir::Verdict Workbench::verify() {
  if (const Status checked = ir::check_structure(method, cx.cfg); !checked) {
    throw std::runtime_error(checked.error().message);
  }
  const std::string text = ir::print(method);
  ir::Method copy;
  must(ir::parse_method(text, world_.program.symbols, arena_, copy));
  if (ir::print(copy) != text) fail("the text reads back as another:", text + ir::print(copy));
  return verifier_.verify(*cx.facts, false);
}

void Workbench::run_passes() {
  const auto confirm = [&](std::string_view step) {
    try {
      const ir::Verdict verdict = verify();
      if (verdict.what != ir::Verdict::Is::kValid) {
        throw std::runtime_error(
            fmt::format("{} at `{}`", verdict.reason, ir::print(method, verdict.where)));
      }
    } catch (const std::runtime_error& error) {
      fail(fmt::format("after {}: {}", step, error.what()), ir::print(method));
    }
  };
  confirm("reading");
  input_assumptions_ = verifier_.assumptions();
  cx.lowering = {.devices = cx.devices};
  for (const passes::Step& step : steps_) {
    step.pass->run(method, cx);
    confirm(step.name);
  }
}

int32_t Workbench::metric(const std::string& name) const {
  const auto& names = pipeline.counter_names();
  for (size_t index = 0; index < names.size(); ++index) {
    if (names[index].first + '.' + names[index].second == name) return cx.counts[index];
  }
  throw std::runtime_error("the passes that ran have no metric " + name);
}

const dex::Code& Workbench::lower() {
  const dex::Symbols& symbols = world_.program.symbols;
  cx.lowering.checked = true;
  dex::Code code = must(lowerer_.lower(cx.lowering));
  std::vector<dex::LineEntry> lines(lowerer_.lines().begin(), lowerer_.lines().end());
  // A test gives lines only where they matter, and a table has no way back to "none".
  for (dex::LineEntry& entry : lines) entry.line = entry.line == dex::kNoLine ? 0 : entry.line;
  Buffer debug;
  dex::encode_lines(lines, method.proto().parameters.size(), debug);
  code.debug = debug;
  const dex::Code& kept = *dex::keep_code(code, arena_);

  method.reset(symbols, source_.id, source_.flags);
  Status sound = lifter_.lift(kept, lowerer_.lines(), false);
  if (sound) sound = ir::check_structure(method, cx.cfg);
  if (!sound) fail("in the output, " + sound.error().message, listing(kept, symbols));
  const ir::Verdict verdict = verifier_.verify(*cx.facts, true);
  if (verdict.what == ir::Verdict::Is::kInvalid) {
    fail(fmt::format("in the output, {}", verdict.reason), listing(kept, symbols));
  }
  refusal = verdict.reason;
  if (refusal.empty() &&
      !verifier_.assumes_only(verifier_.assumptions(), input_assumptions_, *cx.facts)) {
    refusal = "it would assume more of its types";
  }
  if (refusal.empty()) {
    const char* hazard =
        ir::find_device_hazard(kept, lifter_.decoded(), method, cx.cfg, cx.devices);
    if (hazard != nullptr) refusal = hazard;
  }
  return kept;
}

passes::MethodResult Workbench::optimize(const dex::Method& source) {
  begin(source);
  passes::MethodOptimizer optimizer(world_.program.symbols, pipeline, {link_.min_sdk});
  passes::MethodResult result = optimizer.optimize(source, *cx.facts, arena_);
  result.counts = {};
  return result;
}

}  // namespace dexmill::text_tests
