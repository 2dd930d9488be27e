#include "formats/rules/class_spec.h"

#include <algorithm>
#include <array>

#include "formats/dex/program.h"

namespace dexmill::rules {
namespace {

using Of = NamePattern::Of;

constexpr uint32_t kStrict = 0x800;
constexpr std::array<std::pair<std::string_view, uint32_t>, 15> kFlags = {{
    {"public", dex::kAccPublic},
    {"private", dex::kAccPrivate},
    {"protected", dex::kAccProtected},
    {"static", dex::kAccStatic},
    {"final", dex::kAccFinal},
    {"abstract", dex::kAccAbstract},
    {"synchronized", dex::kAccSynchronized},
    {"native", dex::kAccNative},
    {"strictfp", kStrict},
    {"volatile", dex::kAccVolatile},
    {"transient", kTransient},
    {"synthetic", dex::kAccSynthetic},
    {"bridge", kBridge},
    {"varargs", kVarargs},
    {"constructor", dex::kAccConstructor},
}};

class SpecParser {
 public:
  SpecParser(Scanner& in, uint32_t wildcards) : in_(in), wildcards_(wildcards) {}

  Result<ClassSpec> class_spec() {
    ClassSpec spec{.first_wildcard = wildcards_};
    spec.qualifiers = TRY(qualifiers());
    TRY(class_kind(spec.qualifiers));
    spec.names = TRY(name_list(Of::kType));
    if (in_.accept("extends") || in_.accept("implements")) {
      Supertype& supertype = spec.extends.emplace();
      while (in_.accept('@')) supertype.annotations.push_back(TRY(type("an annotation")));
      supertype.name = TRY(type("the name of a supertype"));
    }
    if (in_.accept('{')) {
      while (!in_.accept('}')) {
        if (!in_.accept(';')) spec.members.push_back(TRY(member()));
      }
    }
    spec.end_wildcard = wildcards_;
    return spec;
  }

  Result<NameList> name_list(Of of) {
    NameList list;
    do {
      const bool negated = in_.accept('!');
      list.entries.push_back({TRY(pattern(TRY(word("a name")), of)), negated});
    } while (in_.accept(','));
    return list;
  }

 private:
  struct Word {
    std::string text;
    size_t position = 0;
  };

  Result<Word> word(std::string_view what) {
    const size_t start = in_.position();
    std::string text(in_.word());
    // A name may start with `-`, as D8's `-$$Lambda$` do, but here a directive is more likely.
    if (text.empty() || (text.starts_with('-') && text.find('$') == std::string::npos)) {
      in_.go_to(start);
      return in_.expected(what);
    }
    while (in_.accept('[')) {
      TRY(in_.expect(']'));
      text += "[]";
    }
    std::ranges::replace(text, '/', '.');
    return Word{std::move(text), start};
  }

  Result<NamePattern> pattern(const Word& word, Of of) {
    Result<NamePattern> parsed = NamePattern::parse(word.text, of, wildcards_);
    if (!parsed) return in_.error_at(word.position, parsed.error().message);
    return parsed;
  }

  Result<NamePattern> type(std::string_view what) { return pattern(TRY(word(what)), Of::kType); }

  Result<Qualifiers> qualifiers() {
    Qualifiers found;
    while (true) {
      const size_t start = in_.position();
      const bool negated = in_.accept('!');
      const bool is_annotation = in_.accept('@');
      if (is_annotation && !negated && !in_.accept("interface")) {
        found.annotations.push_back(TRY(type("an annotation")));
        continue;
      }
      const auto* flag = std::ranges::find(kFlags, is_annotation ? "" : in_.word(),
                                           &std::pair<std::string_view, uint32_t>::first);
      if (flag == kFlags.end()) {
        in_.go_to(start);
        return found;
      }
      (negated ? found.forbidden : found.required) |= flag->second;
    }
  }

  Status class_kind(Qualifiers& qualifiers) {
    uint32_t& flags = in_.accept('!') ? qualifiers.forbidden : qualifiers.required;
    const bool is_annotation = in_.accept('@');
    if (in_.accept("interface")) {
      flags |= is_annotation ? dex::kAccAnnotation : dex::kAccInterface;
    } else if (in_.accept("enum")) {
      flags |= dex::kAccEnum;
    } else if (!in_.accept("class")) {
      return in_.expected("class, interface, enum or @interface");
    }
    return {};
  }

  Result<MemberSpec> member() {
    MemberSpec spec{.first_wildcard = wildcards_};
    spec.qualifiers = TRY(qualifiers());
    Result<Word> read = word("a member or \"}\"");
    if (!read) return std::move(read).error();
    Word& first = *read;
    if (first.text == "*" && in_.next_is(';')) {
      spec.fields = spec.methods = true;
    } else if (first.text == "<fields>" || first.text == "<methods>") {
      TRY(member_name(first, spec));
    } else if (in_.next_is('(')) {
      // Without a type it is a constructor, under any name; with a wildcard it may be any method.
      const bool is_pattern = first.text.find_first_of("*?") != std::string::npos;
      if (!is_pattern && first.text != "<clinit>") first.text = "<init>";
      TRY(member_name(first, spec));
    } else if (first.text == "<init>" || first.text == "<clinit>") {
      return in_.expected("\"(\"");
    } else {
      spec.type = TRY(pattern(first, Of::kType));
      TRY(member_name(TRY(word("the name of a member")), spec));
    }
    if (in_.accept("return") || in_.accept('=')) TRY(skip_value());
    TRY(in_.expect(';'));
    spec.end_wildcard = wildcards_;
    return spec;
  }

  Status member_name(const Word& name, MemberSpec& spec) {
    spec.methods = name.text == "<methods>" || in_.next_is('(');
    spec.fields = !spec.methods;
    if (name.text != "<fields>" && name.text != "<methods>") {
      spec.name = TRY(pattern(name, Of::kMember));
    }
    if (!in_.accept('(')) return {};
    spec.parameters.clear();
    if (in_.accept(')')) return {};
    do {
      std::optional<NamePattern>& parameter = spec.parameters.emplace_back();
      if (!in_.accept("...")) parameter = TRY(type("the type of a parameter"));
    } while (in_.accept(','));
    if (!in_.accept(')')) return in_.expected("\",\" or \")\"");
    return {};
  }

  // A constant, a field or a range. Nothing is assumed on the word of a rule.
  Status skip_value() {
    in_.accept('@');
    const std::string_view first = in_.word();
    if (first.empty()) return in_.expected("a value");
    if (first.ends_with("..") || (in_.next_is('.') && in_.word() == "..")) in_.word();
    return {};
  }

  Scanner& in_;
  uint32_t wildcards_;
};

}  // namespace

Result<ClassSpec> parse_class_spec(Scanner& in, uint32_t first_wildcard) {
  return SpecParser(in, first_wildcard).class_spec();
}

Result<NameList> parse_name_list(Scanner& in, NamePattern::Of of) {
  return SpecParser(in, 0).name_list(of);
}

}  // namespace dexmill::rules
