// read_caller_list.
#include <algorithm>

#include "formats/config/text_position.h"
#include "formats/profile/text_lines.h"
#include "formats/profile/text_profile.h"
#include "passes/profiles/profiles.h"

namespace dexmill::passes {
namespace {

constexpr size_t kMaxWarnings = 10;

class Callers {
 public:
  explicit Callers(const dex::Program& program)
      : symbols_(program.symbols),
        classes_(symbols_.type_count()),
        present_(symbols_.method_count()) {
    for (const dex::DexFile& file : program.files) {
      for (const dex::Class& owner : file.classes) {
        if (classes_[owner.type] == nullptr) classes_[owner.type] = &owner;
        for (const dex::Method& method : owner.methods) {
          if (!present_[method.id]) present_[method.id] = method.id;
          present_[method.input_id()] = method.id;
        }
      }
    }
  }

  // Each gives all the methods that fit.
  std::vector<dex::MethodId> by_spelling(std::string_view spelling) const {
    const dex::MethodId id = symbols_.find_method(spelling);
    if (!id || !present_[id]) return {};
    return {present_[id]};
  }

  std::vector<dex::MethodId> by_name(std::string_view owner, std::string_view name) const {
    std::string descriptor = fmt::format("L{};", owner);
    std::ranges::replace(descriptor, '.', '/');
    const dex::TypeId type = symbols_.find_type(descriptor);
    std::vector<dex::MethodId> found;
    if (!type || classes_[type] == nullptr) return found;
    for (const dex::Method& method : classes_[type]->methods) {
      if (symbols_.text(symbols_.method(method.input_id()).name) == name)
        found.push_back(method.id);
    }
    return found;
  }

 private:
  const dex::Symbols& symbols_;
  IdVector<dex::TypeId, const dex::Class*> classes_;
  IdVector<dex::MethodId, dex::MethodId> present_;  // By its input id and by its own.
};

}  // namespace

Result<CallerList> read_caller_list(std::string_view text, bool by_name,
                                    const dex::Program& program) {
  const Callers callers(program);
  CallerList list;
  size_t skipped = 0;
  for (profile::TextLines lines(TRY(config::plain_text(text))); lines.next();) {
    const std::string_view line = lines.line();
    const size_t dot = line.rfind('.');
    const std::string spelling = profile::method_spelling(line);
    if (by_name ? dot == std::string_view::npos : spelling.empty()) {
      return lines.is_not(by_name ? "a method such as com.example.A.name"
                                  : "a method such as Lcom/example/A;.name:(I)V");
    }
    const std::vector<dex::MethodId> found =
        by_name ? callers.by_name(line.substr(0, dot), line.substr(dot + 1))
                : callers.by_spelling(spelling);
    if (found.size() == 1) {
      list.methods.push_back(found[0]);
    } else if (++skipped <= kMaxWarnings) {
      list.warnings.push_back(fmt::format(
          "{}: {} is skipped, since {}", lines.place(), line,
          found.empty() ? "the app has no such method" : "several methods have that name"));
    }
  }
  if (skipped > kMaxWarnings) {
    list.warnings.push_back(fmt::format("{} more lines are skipped", skipped - kMaxWarnings));
  }
  return list;
}

}  // namespace dexmill::passes
