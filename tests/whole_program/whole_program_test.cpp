// Each .smali file of this folder is a program, and says in comments what jobs must make of it:
//
//   # JOB name word...  A job. The words are those of `options_of`, and then its own rules.
//   # RULE text         A keep rule of every job.
//   # GONE, # STAYS     Of the class, field or method that was last declared. Members go by name.
//   # HAS text, # LACKS text    In its listing: flags, signature, annotations and instructions.
//   # WHY text          In what `dexmill why` says of it.
//   # WARNS text        In some warning of the job.
//   # INVALID           The method is passed through. No other may be.
//
// An expectation is of the first job, unless it names others: `# GONE(one,other)`.
#include <gmock/gmock.h>

#include <boost/algorithm/string.hpp>
#include <map>
#include <regex>

#include "formats/dex/instruction.h"
#include "storage/cache.h"
#include "tests/fixtures/jobs.h"
#include "tests/fixtures/smali.h"

namespace dexmill::scheduler {
namespace {

using namespace fixtures;
using testing::HasSubstr;
using Words = std::vector<std::string>;

Words split(const std::string& text, const char* separators) {
  Words words;
  return boost::split(words, text, boost::is_any_of(separators));
}

std::filesystem::path data(const std::string& name) {
  return std::filesystem::path(TEST_DATA) / name;
}

std::string text_of(const std::string& name) { return std::string(as_text(read_file(data(name)))); }

struct Expectation {
  size_t line = 0;
  std::string subject;  // `Lp/A;` or `Lp/A;.name`.
  std::string kind;
  Words jobs;
  std::string text;
};

struct Script {
  std::string smali;
  std::vector<Words> jobs;
  std::string rules;
  std::vector<Expectation> expectations;
};

Script read_script(const std::string& name) {
  const std::regex declaration(R"(^\.(class|field|method) (?:[a-z-]+ )*([^ :(]+))");
  const std::regex comment(R"(# ([A-Z]{3,})(?:\((\S+)\))?(?: (.*))?$)");
  Script script{text_of(name + ".smali")};
  std::string owner;
  std::string subject;
  size_t number = 0;
  for (const std::string& line : split(script.smali, "\n")) {
    ++number;
    std::smatch found;
    if (std::regex_search(line, found, declaration)) {
      if (found[1] == "class") owner = found[2];
      subject = found[1] == "class" ? owner : owner + "." + found[2].str();
    }
    if (!std::regex_search(line, found, comment)) continue;
    if (found[1] == "JOB") {
      script.jobs.push_back(split(found[3], " "));
    } else if (found[1] == "RULE") {
      script.rules += found[3].str() + "\n";
    } else {
      const Words jobs = found[2].matched ? split(found[2], ",") : Words{script.jobs.at(0).at(0)};
      script.expectations.push_back({number, subject, found[1], jobs, found[3]});
    }
  }
  return script;
}

api::JobOptions options_of(const Words& job, std::string rules, const Folder& folder) {
  api::JobOptions options{.min_sdk = 26, .closed_world = true, .no_mapping = true};
  bool in_rules = false;
  for (const std::string& word : std::span(job).subspan(1)) {
    const std::string value = word.substr(word.find('=') + 1);
    in_rules |= word.starts_with('-');
    if (in_rules) {
      rules += word + " ";
    } else if (word == "open-world") {
      options.closed_world = false;
    } else if (word == "renumber-lines") {
      options.renumber_lines = true;
    } else if (word == "api-versions") {
      options.api_versions = {word, data("platform/api-versions.xml")};
    } else if (word == "lib") {
      const Buffer library = assemble_smali(text_of("platform/library.smali"));
      options.libraries = {given(folder, word, as_text(library))};
    } else if (word.starts_with("min-sdk=")) {
      options.min_sdk = std::stoi(value);
    } else if (word.starts_with("skip=")) {
      options.skip_passes = split(value, ",");
    } else if (word.starts_with("exclude=")) {
      options.exclude = {value};
    } else {
      ADD_FAILURE() << "no such option: " << word;
    }
  }
  options.keep = {given(folder, "rules", rules)};
  return options;
}

Output run(const Script& script, const Words& job, unsigned threads = 1,
           storage::Cache* cache = nullptr, const Probe& probe = {}) {
  const Folder folder;
  Engine engine(threads, cache);
  return must(try_job(engine, assemble_smali(script.smali, 28),
                      {.options = options_of(job, script.rules, folder), .probe = probe}));
}

std::string list(uint32_t flags, dex::AnnotationSet annotations, const dex::Symbols& symbols) {
  std::string text;
  for (const auto& [flag, name] : {std::pair{dex::kAccPublic, "public "},
                                   {dex::kAccPrivate, "private "},
                                   {dex::kAccStatic, "static "},
                                   {dex::kAccAbstract, "abstract "}}) {
    if ((flags & flag) != 0) text += name;
  }
  for (const dex::Annotation* annotation : annotations) {
    text += fmt::format("@{} ", symbols.descriptor(annotation->type));
  }
  return text;
}

// Without registers. Constants are `const 5`, whatever their width.
std::string list(const dex::Code& code, const dex::Symbols& symbols) {
  std::string text;
  for (uint32_t pc = 0; pc < code.units.size(); pc += dex::length_at(code.units, pc)) {
    const dex::Instruction next = decode(code, pc);
    std::string line(dex::info(next.opcode).name);
    switch (dex::info(next.opcode).ref) {
      using enum dex::RefKind;
      case kString: line += fmt::format(" {}", symbols.text(dex::StringId(next.ref))); break;
      case kType: line += fmt::format(" {}", symbols.descriptor(dex::TypeId(next.ref))); break;
      case kField: line += " " + symbols.spell(dex::FieldId(next.ref)); break;
      case kMethod: line += " " + symbols.spell(dex::MethodId(next.ref)); break;
      default:
        if (line.starts_with("const")) line = fmt::format("const {}", next.literal);
    }
    text += line + "; ";
  }
  for (const dex::Try& range : code.tries) {
    for (const dex::Catch& entry : range.catches) {
      text += fmt::format("catch {} ", entry.type ? symbols.descriptor(entry.type) : "all");
    }
  }
  return text;
}

using Listings = std::map<std::string, std::string>;

Listings list(const Buffer& bytes, bool with_code) {
  const LoadedProgram loaded = load_dex({bytes});
  const dex::Symbols& symbols = loaded.program.symbols;
  Listings listings;
  const auto add = [&](const auto& member) -> std::string& {
    const std::string name = symbols.spell(member.id);
    return listings[name.substr(0, name.find(':'))] +=
           list(member.flags, member.annotations, symbols) + name + " ";
  };
  for (const dex::Class& owner : loaded.program.files.at(0).classes) {
    std::string& text = listings[std::string(symbols.descriptor(owner.type))];
    text = list(owner.flags, owner.annotations, symbols);
    for (const dex::TypeId type : owner.interfaces) text += symbols.descriptor(type);
    for (const dex::Field& field : owner.fields) add(field);
    for (const dex::Method& method : owner.methods) {
      add(method) += with_code && method.code != nullptr ? list(*method.code, symbols) : "";
    }
  }
  return listings;
}

void check_job(const Script& script, const Words& job) {
  const Output output = run(script, job);
  const api::Report& report = output.report();
  const Listings listings = list(output.bytes, true);
  Words invalid;
  for (const auto& [line, subject, kind, jobs, text] : script.expectations) {
    if (kind == "INVALID") invalid.push_back(subject);
    if (kind == "INVALID" || std::ranges::count(jobs, job[0]) == 0) continue;
    SCOPED_TRACE(fmt::format("line {}, job {}: {} {}", line, job[0], subject, kind));
    const auto found = listings.find(subject);
    const std::string listing = found == listings.end() ? "" : found->second;
    EXPECT_EQ(found == listings.end(), kind == "GONE") << listing;
    if (kind == "HAS") {
      EXPECT_THAT(listing, HasSubstr(text));
    } else if (kind == "LACKS") {
      EXPECT_THAT(listing, testing::Not(HasSubstr(text)));
    } else if (kind == "WARNS") {
      EXPECT_THAT(report.warnings, testing::Contains(HasSubstr(text)));
    } else if (kind == "WHY") {
      const Output why = run(script, job, 1, nullptr, {.why = subject});
      EXPECT_THAT(why.result.explanation, HasSubstr(text));
    } else {
      EXPECT_THAT(kind, testing::AnyOf("GONE", "STAYS"));
    }
  }
  Words passed_through;
  for (const api::PassedThrough& each : report.passed_through) {
    passed_through.push_back(each.method.substr(0, each.method.find(':')));
    EXPECT_TRUE(each.input_fault) << job[0] << ": " << each.method << ": " << each.reason;
  }
  EXPECT_THAT(passed_through, testing::UnorderedElementsAreArray(invalid)) << job[0];
}

class WholeProgram : public testing::TestWithParam<std::string> {
 protected:
  Script script_ = read_script(GetParam());
};

TEST_P(WholeProgram, MeetsItsExpectations) {
  for (const Expectation& expectation : script_.expectations) {
    for (const std::string& name : expectation.jobs) {
      EXPECT_THAT(script_.jobs, testing::Contains(testing::Contains(name))) << expectation.line;
    }
  }
  for (const Words& job : script_.jobs) check_job(script_, job);
}

TEST_P(WholeProgram, KeepsEveryDeclarationInAnOpenWorld) {
  const Words job{"open", "open-world", "lib", "-allowaccessmodification"};
  Listings output = list(run(script_, job).bytes, false);
  for (const auto& [subject, listing] : list(assemble_smali(script_.smali, 28), false)) {
    EXPECT_EQ(output[subject], listing) << subject;
  }
}

const Words kEveryPass{"all", "lib", "renumber-lines", "-allowaccessmodification"};

// Gives the report of a run with the cache, which must make no difference to the output.
api::Report run_cached(const Script& script, const Folder& folder, unsigned threads) {
  const Output expected = run(script, kEveryPass);
  const auto cache = must(storage::Cache::open(folder.path()));
  const Output output = run(script, kEveryPass, threads, cache.get());
  EXPECT_EQ(output.bytes, expected.bytes);
  EXPECT_EQ(output.result.mapping, expected.result.mapping);
  for (const api::PassedThrough& each : output.report().passed_through) {
    EXPECT_TRUE(each.input_fault) << each.method << ": " << each.reason;
  }
  return output.report();
}

TEST_P(WholeProgram, GivesTheSameBytesColdAndWarmOnAnyThreads) {
  const Folder cache;
  EXPECT_GT(run_cached(script_, cache, 4).cache.misses, 0);
  EXPECT_EQ(run_cached(script_, cache, 1).cache.misses, 0);
  EXPECT_EQ(run_cached(script_, cache, 4).cache.misses, 0);
}

INSTANTIATE_TEST_SUITE_P(, WholeProgram,
                         testing::Values("removal", "entry_points", "values", "signatures",
                                         "inlining", "invalid"),
                         [](const auto& each) { return each.param; });

// Each edit changes what some other method may assume, and not that method's own code.
TEST(WholeProgramCache, FollowsEditsToCalleesCallersAndRules) {
  for (const char* name : {"values", "inlining"}) {
    const Folder cache;
    const Script before = read_script(name);
    const uint64_t all = run_cached(before, cache, 1).cache.misses;
    Script edited = before;
    boost::replace_all(edited.smali, ", 42", ", 43");
    Script kept = before;
    kept.rules += "-keep class t.Lib { *; }";
    for (const Script& after : {edited, kept}) {
      EXPECT_THAT(run_cached(after, cache, 4).cache.misses,
                  testing::AllOf(testing::Gt(0), testing::Lt(all)));
    }
    EXPECT_EQ(run_cached(before, cache, 1).cache.misses, 0);
  }
}

TEST(WholeProgramRules, MustKeepSomeClass) {
  Script script = read_script("invalid");
  script.rules = "-keep class t.Mian { *; }\n";
  EXPECT_THAT([&] { run(script, {"closed"}); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("no rule keeps any")));
  EXPECT_THAT(list(run(script, {"closed", "-dontshrink"}).bytes, false),
              testing::Not(testing::IsEmpty()));
}

TEST(WholeProgramRules, AndWhyGoThroughTheMapping) {
  const Folder folder;
  JobSpec spec{.options = options_of({"closed"}, "-keep class shop.App { *; }", folder),
               .probe = {.why = "shop.Cart.total"}};
  spec.options.no_mapping = false;
  spec.options.mapping = given(folder, "mapping.txt",
                               "shop.App -> t.Main:\n    int start(int) -> usesBroken\n"
                               "shop.Cart -> t.Broken:\n    int total(int) -> fails\n");
  const Buffer input = assemble_smali(text_of("invalid.smali"), 28);
  EXPECT_EQ(must(try_job(input, spec)).result.explanation,
            "Lshop/Cart;.total:(I)I (now Lt/Broken;.fails)\n"
            "  is called by Lshop/App;.start:(I)I (now Lt/Main;.usesBroken), which\n"
            "  is kept by rules, line 1, column 1\n");
}

}  // namespace
}  // namespace dexmill::scheduler
