#include "formats/rules/rules.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include "formats/rules/class_spec.h"
#include "support/suggest.h"

namespace dexmill::rules {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxMegabytes = 64;
constexpr int kMaxIncludeDepth = 64;
constexpr size_t kMaxWarnings = 100;
// R8's configuration.txt has this above each file's text, that of included files too.
constexpr std::string_view kMergedByR8 =
    "# The proguard configuration file for the following section is";

struct KeepDirective {
  std::string_view name;
  Keeps keeps;
  bool allows_shrinking = false;
};

constexpr std::array kKeepDirectives = {
    KeepDirective{"keep", Keeps::kClassAndMembers},
    KeepDirective{"keepclassmembers", Keeps::kMembers},
    KeepDirective{"keepclasseswithmembers", Keeps::kClassWithMembers},
    KeepDirective{"keepnames", Keeps::kClassAndMembers, true},
    KeepDirective{"keepclassmembernames", Keeps::kMembers, true},
    KeepDirective{"keepclasseswithmembernames", Keeps::kClassWithMembers, true},
    KeepDirective{"neverinline", Keeps::kFrames, true},
};

// The directives that mean nothing to dexmill, by what follows them. They are still parsed, so that
// a mistake after one cannot swallow a rule.
constexpr auto kIgnoredAlone =
    std::to_array<std::string_view>({"adaptkotlinmetadata",
                                     "addconfigurationdebugging",
                                     "android",
                                     "dontpreverify",
                                     "dontrepackage",
                                     "dontskipnonpubliclibraryclasses",
                                     "dontskipnonpubliclibraryclassmembers",
                                     "dontusemixedcaseclassnames",
                                     "forceprocessing",
                                     "ignorewarnings",
                                     "keepkotlinmetadata",
                                     "keepparameternames",
                                     "mergeinterfacesaggressively",
                                     "microedition",
                                     "optimizeaggressively",
                                     "overloadaggressively",
                                     "shrinkunusedprotofields",
                                     "skipnonpubliclibraryclasses",
                                     "useuniqueclassmembernames",
                                     "verbose"});
constexpr auto kIgnoredWithList = std::to_array<std::string_view>(
    {"adaptclassstrings", "adaptresourcefilecontents", "adaptresourcefilenames", "dontnote",
     "dontwarn", "flattenpackagehierarchy", "keepdirectories", "keeppackagenames",
     "optimizationpasses", "optimizations", "processkotlinnullchecks", "renamesourcefileattribute",
     "repackageclasses", "target"});
constexpr auto kIgnoredWithPath = std::to_array<std::string_view>(
    {"applymapping", "classobfuscationdictionary", "dump", "injars", "libraryjars",
     "obfuscationdictionary", "outjars", "packageobfuscationdictionary", "printconfiguration",
     "printmapping", "printseeds", "printusage"});
constexpr auto kIgnoredWithSpec = std::to_array<std::string_view>(
    {"alwaysinline", "assumenoescapingparameters", "assumenoexternalreturnvalues",
     "assumenoexternalsideeffects", "assumenosideeffects", "assumevalues", "checkdiscard",
     "checkenumstringsdiscarded", "convertchecknotnull", "identifiernamestring", "whyareyoukeeping",
     "whyareyounotinlining"});

bool is_among(std::string_view name, std::span<const std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

const KeepDirective* find_keep_directive(std::string_view name) {
  const auto* found = std::ranges::find(kKeepDirectives, name, &KeepDirective::name);
  return found == kKeepDirectives.end() ? nullptr : found;
}

std::string suggest_directive(std::string_view name) {
  std::vector<std::string> known = {"-dontoptimize", "-dontshrink", "-dontwarn",
                                    "-if",           "-include",    "-keepattributes"};
  for (const KeepDirective& keep : kKeepDirectives) known.push_back(fmt::format("-{}", keep.name));
  return did_you_mean(fmt::format("-{}", name), known);
}

Status parse_file(const std::string& name, std::string_view text, const ReadIncluded& read_included,
                  Rules& rules, int depth);

class FileParser {
 public:
  FileParser(const std::string& name, std::string_view text, const ReadIncluded& read_included,
             Rules& rules, int depth)
      : in_(name, text),
        folder_(fs::path(name).parent_path()),
        is_merged_(text.starts_with(kMergedByR8)),
        read_included_(read_included),
        rules_(rules),
        depth_(depth) {}

  Status parse() {
    while (!in_.at_end()) {
      start_ = in_.position();
      if (in_.accept('@')) {
        TRY(include());
      } else if (in_.accept('-')) {
        TRY(directive(in_.word()));
      } else if (!in_.accept(';')) {
        return in_.expected("a directive, such as -keep");
      }
    }
    return {};
  }

 private:
  Status directive(std::string_view name) {
    if (const KeepDirective* keep = find_keep_directive(name)) return keep_rule(*keep, {});
    if (name == "if") return conditional_rule();
    if (name == "include") return include();
    if (name == "basedirectory") {
      folder_ /= TRY(path());
    } else if (name == "keepattributes") {
      NameList& list = rules_.attributes.emplace_back();
      if (!in_.at_directive()) list = TRY(parse_name_list(in_, NamePattern::Of::kMember));
    } else if (name == "dontobfuscate") {
      rules_.attributes.emplace_back();  // ProGuard removes attributes only as it renames.
    } else if (name == "dontshrink") {
      rules_.dont_shrink = in_.describe(start_);
    } else if (name == "dontoptimize") {
      rules_.dont_optimize = in_.describe(start_);
    } else if (name == "allowaccessmodification") {
      rules_.allow_access_modification = in_.describe(start_);
    } else {
      return skip(name);
    }
    return {};
  }

  Status skip(std::string_view name) {
    if (name == "maximumremovedandroidloglevel") {
      in_.word();
      if (!in_.at_directive() || in_.next_is('@')) TRY(parse_class_spec(in_));
    } else if (is_among(name, kIgnoredWithSpec)) {
      TRY(parse_class_spec(in_));
    } else if (is_among(name, kIgnoredWithList)) {
      for (bool more = !in_.at_directive(); more; more = in_.accept(',') && !in_.at_directive()) {
        in_.accept('!');
        in_.word(",");
      }
    } else if (is_among(name, kIgnoredWithPath)) {
      for (bool more = !in_.at_directive(); more;
           more = !in_.at_line_end() && !in_.at_directive()) {
        in_.word("");
      }
    } else if (!is_among(name, kIgnoredAlone)) {
      skip_unknown(name);
    }
    return {};
  }

  void skip_unknown(std::string_view name) {
    if (rules_.warnings.size() < kMaxWarnings) {
      rules_.warnings.push_back(fmt::format("{}: the unknown directive -{:.100} is ignored.{}",
                                            in_.describe(start_), name, suggest_directive(name)));
    }
    while (!in_.at_end() && !in_.next_is('-')) {
      in_.word("");
      if (in_.accept("return")) in_.accept('-');  // A negative value is no directive.
    }
  }

  Status conditional_rule() {
    ClassSpec condition = TRY(parse_class_spec(in_));
    const size_t next = in_.position();
    const KeepDirective* keep = in_.accept('-') ? find_keep_directive(in_.word()) : nullptr;
    if (keep != nullptr) return keep_rule(*keep, std::move(condition));
    in_.go_to(next);
    return in_.expected("a -keep rule after the condition of -if");
  }

  Status keep_rule(const KeepDirective& directive, std::optional<ClassSpec> condition) {
    KeepRule rule{.origin = in_.describe(start_),
                  .keeps = directive.keeps,
                  .allows_shrinking = directive.allows_shrinking};
    while (in_.accept(',')) TRY(modifier(rule));
    rule.target = TRY(parse_class_spec(in_, condition ? condition->end_wildcard : 0));
    rule.condition = std::move(condition);
    rules_.keep.push_back(std::move(rule));
    return {};
  }

  Status modifier(KeepRule& rule) {
    const size_t start = in_.position();
    const std::string_view name = in_.word();
    if (name == "allowshrinking") {
      rule.allows_shrinking = true;
    } else if (name == "includedescriptorclasses") {
      rule.includes_descriptor_classes = true;
    } else if (name == "includecode") {
      rule.includes_code = true;
    } else if (!name.starts_with("allow") && !name.starts_with("disallow")) {
      // dexmill uses none of the other permissions, so it has nothing to learn from them.
      in_.go_to(start);
      return in_.expected("a modifier, such as allowshrinking");
    }
    return {};
  }

  Result<std::string> path() {
    if (in_.at_directive()) return in_.expected("the name of a file");
    std::string spelling(in_.word(""));
    std::ranges::replace(spelling, '\\', '/');
    return spelling;
  }

  Status include() {
    const std::string name = (folder_ / TRY(path())).lexically_normal();
    if (is_merged_ || rules_.files.contains(name)) return {};
    if (depth_ == kMaxIncludeDepth) {
      return in_.error_at(start_, fmt::format("includes nest more than {} deep", kMaxIncludeDepth));
    }
    const std::string text = TRY(read_included_(name).within(in_.describe(start_)));
    return parse_file(name, text, read_included_, rules_, depth_ + 1);
  }

  Scanner in_;
  size_t start_ = 0;  // Of the directive.
  fs::path folder_;
  bool is_merged_;
  const ReadIncluded& read_included_;
  Rules& rules_;
  int depth_;
};

Status parse_file(const std::string& name, std::string_view text, const ReadIncluded& read_included,
                  Rules& rules, int depth) {
  rules.files.insert(name);
  text = TRY(config::plain_text(text, kMaxMegabytes).within(name));
  return FileParser(name, text, read_included, rules, depth).parse();
}

}  // namespace

Status parse_rules(const std::string& name, std::string_view text,
                   const ReadIncluded& read_included, Rules& rules) {
  return parse_file(name, text, read_included, rules, 0);
}

bool keeps_attribute(const std::vector<NameList>& attributes, std::string_view attribute) {
  Captures none;
  return std::ranges::any_of(attributes,
                             [&](const NameList& list) { return list.matches(attribute, none); });
}

}  // namespace dexmill::rules
