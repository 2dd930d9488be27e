#include "tests/ir/runner/text_test.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "ir/check_structure.h"
#include "tests/ir/runner/listing.h"
#include "tests/ir/runner/script.h"
#include "tests/ir/runner/workbench.h"

namespace dexmill::text_tests {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 5> kOutcomes = {"rewritten", "kept", "left alone",
                                                       "input fault", "our fault"};

std::string setting(const Case& test, std::string_view name, const char* otherwise) {
  const Directive* directive = test.find(name);
  return directive != nullptr ? directive->text : otherwise;
}

passes::LinkInput link_input(const Case& test, uint32_t min_sdk) {
  passes::LinkInput input{.min_sdk = min_sdk};
  for (const std::string& option : split(setting(test, "FACTS", ""), ' ')) {
    const std::vector<std::string> parts = split(option, '=');
    if (parts[0] == "analyze_constructors") {
      input.options.analyze_constructors = true;
    } else if (parts[0] == "finalish_field_names") {
      input.options.finalish_field_names.push_back(parts.at(1));
    } else if (parts[0] == "pure_methods") {
      input.options.pure_methods.push_back(parts.at(1));
    } else {
      throw std::runtime_error("FACTS has no option " + parts[0]);
    }
  }
  return input;
}

// One method at one minimum SDK.
class Run {
 public:
  Run(fixtures::LoadedProgram& world, const Case& test, uint32_t min_sdk,
      std::vector<Failure>& failures)
      : world_(world),
        test_(test.at_sdk(min_sdk)),
        bench_(world, to_requests(setting(test, "RUN", "none")), link_input(test, min_sdk)),
        failures_(failures) {}

  void run() {
    if (test_.smali_name.empty()) {
      run_ir();
    } else {
      run_smali();
    }
    for (const Directive& directive : test_.directives) {
      if (!directive.is_setting() && !looked_at_.contains(split(directive.name, '-')[0])) {
        fail(&directive, "the method did not get as far as this directive");
      }
    }
  }

 private:
  void run_ir() {
    bench_.parse(test_.text, test_.line);
    const Status structure = ir::check_structure(bench_.method, bench_.cx.cfg);
    if (expect("BROKEN", structure ? "" : structure.error().message)) return;
    const ir::Verdict verdict = bench_.verify();
    if (expect(verdict.what == ir::Verdict::Is::kFragile ? "FRAGILE" : "INVALID", verdict.reason)) {
      return;
    }
    run_passes();
    match("DEX", listing(bench_.lower(), world_.program.symbols));
    expect("REFUSED", bench_.refusal);
  }

  void run_smali() {
    const dex::Method& source = world_.find_method(test_.smali_name);
    if (source.code == nullptr) return;
    if (bench_.lift(source) && bench_.verify().what == ir::Verdict::Is::kValid) {
      run_passes();
      bench_.lower();
    }
    const passes::MethodResult result = bench_.optimize(source);
    const std::string code =
        listing(result.code != nullptr ? *result.code : *source.code, world_.program.symbols);
    const std::string outcome =
        fmt::format("{}: {}", kOutcomes.at(size_t(result.outcome)), result.reason);
    looked_at_.insert("OUTCOME");
    if (!outcome.starts_with(setting(test_, "OUTCOME", "rewritten"))) {
      fail(test_.find("OUTCOME"), fmt::format("the outcome is {}\n{}", outcome, code));
    }
    match("DEX", code);
  }

  void run_passes() {
    const std::string before = ir::print(bench_.method);
    bench_.run_passes();
    const std::string after = ir::print(bench_.method);
    match("CHECK", after);
    looked_at_.insert({"UNCHANGED", "METRIC"});
    for (const Directive& directive : test_.directives) {
      if (directive.name == "UNCHANGED" && after != before) fail(&directive, "it became\n" + after);
      if (directive.name != "METRIC") continue;
      const std::vector<std::string> sides = split(directive.text, '=');
      const std::string counted = std::to_string(bench_.metric(sides.at(0)));
      if (counted != sides.at(1)) fail(&directive, fmt::format("it is {}\n{}", counted, after));
    }
  }

  // A complaint must be one that the test expects, and the reverse. Returns whether there is one.
  bool expect(const std::string& name, const std::string& complaint) {
    looked_at_.insert(name);
    const Directive* directive = test_.find(name);
    if (directive == nullptr ? !complaint.empty()
                             : complaint.empty() || !contains(complaint, directive->text)) {
      fail(directive, fmt::format("found {}: {}", name, complaint.empty() ? "nothing" : complaint));
    }
    return !complaint.empty();
  }

  static bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
  }

  void match(const std::string& prefix, const std::string& output) {
    looked_at_.insert(prefix);
    if (const Directive* directive = first_mismatch(test_, prefix, output)) {
      fail(directive, "it does not hold of\n" + output);
    }
  }

  void fail(const Directive* directive, const std::string& message) {
    const std::string quoted =
        directive != nullptr ? fmt::format("`{}: {}`: ", directive->name, directive->text) : "";
    failures_.push_back(
        {directive != nullptr ? directive->line : test_.line,
         fmt::format("at minimum SDK {}, {}{}", bench_.cx.devices.min_sdk, quoted, message)});
  }

  fixtures::LoadedProgram& world_;
  const Case test_;
  Workbench bench_;
  std::vector<Failure>& failures_;
  std::set<std::string> looked_at_;
};

class TextTest : public testing::Test {
 public:
  explicit TextTest(fs::path path) : path_(std::move(path)) {}

  void TestBody() override {
    for (const Failure& failure : run_text_test(read_text(path_), path_.extension() == ".smali")) {
      ADD_FAILURE_AT(path_.c_str(), int(failure.line)) << failure.message;
    }
  }

 private:
  fs::path path_;
};

}  // namespace

std::vector<Failure> run_text_test(const std::string& text, bool is_smali) {
  fixtures::LoadedProgram world = load_world(is_smali ? text : "");
  const std::vector<Case> cases = read_cases(text, is_smali);
  std::vector<Failure> failures;
  if (cases.empty()) failures.push_back({1, "the file has no method"});
  for (const Case& test : cases) {
    const std::vector<std::string> levels = split(setting(test, "MIN-SDK", "21"), ' ');
    for (const Directive& directive : test.directives) {
      if (directive.only_at_sdk != 0 &&
          std::ranges::count(levels, std::to_string(directive.only_at_sdk)) == 0) {
        failures.push_back({directive.line, "MIN-SDK does not list this level"});
      }
    }
    for (const std::string& level : levels) {
      try {
        Run(world, test, std::stoul(level), failures).run();
      } catch (const std::exception& error) {
        failures.push_back({test.line, fmt::format("at minimum SDK {}, {}", level, error.what())});
      }
    }
  }
  return failures;
}

size_t register_text_tests(const char* suite, const fs::path& folder) {
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (path.extension() == ".ir" || path.extension() == ".smali") files.insert(path);
  }
  for (const fs::path& path : files) {
    testing::RegisterTest(suite, path.stem().c_str(), nullptr, nullptr, path.c_str(), 1,
                          [path]() -> testing::Test* { return new TextTest(path); });
  }
  return files.size();
}

}  // namespace dexmill::text_tests
