// Any library may look classes up by the texts in resources, so every text that is the name of a
// class counts, whatever its element or attribute.
#include <algorithm>
#include <cctype>
#include <unordered_map>

#include "formats/mapping/java_names.h"
#include "formats/resources/texts.h"
#include "passes/world/entry_points.h"

namespace dexmill::passes {
namespace {

using resources::Role;

constexpr size_t kAbsent = std::string_view::npos;
constexpr size_t kFilesPerTask = 32;

bool is_name_character(char letter) {
  const auto lower = char(letter | 0x20);
  return (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') || letter == '.' ||
         letter == '_' || letter == '$' || letter == '-' || uint8_t(letter) >= 0x80;
}

// Calls `visit` with each run of characters that a class's name may have.
template <class Visit>
void for_each_word(std::string_view text, Visit visit) {
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* start = std::find_if(at, text.end(), is_name_character);
    at = std::find_if_not(start, text.end(), is_name_character);
    if (at != start) visit(std::string_view(start, at));
  }
}

using ClassesBySimpleName = std::unordered_multimap<std::string_view, const dex::Class*>;

// What one file names.
struct Named {
  enum class Takes : uint8_t { kView, kAtMostOne, kAnything };

  std::vector<const dex::Class*> classes;
  std::vector<const dex::Class*> services;
  std::vector<std::pair<dex::StringId, Takes>> methods;
  std::vector<std::string> table_words;
  bool has_property_in_table = false;
  Result<bool> is_sound;
};

class NameFinder {
 public:
  NameFinder(const dex::Symbols& symbols, const ClassesBySimpleName& classes, Named& named)
      : symbols_(symbols), classes_(classes), named_(named) {}

  void take(Role role, std::string_view text) {
    if (std::ranges::any_of(text, [](char byte) { return uint8_t(byte) >= 0xf0; })) {
      converted_.clear();
      mapping::append_mutf8(converted_, text);
      text = converted_;
    }
    if (role == Role::kProperty) return take_property(text);
    for_each_word(text, [&](std::string_view word) {
      const bool is_whole = word.size() == text.size() || text.substr(word.size()) == "[]";
      if (role == Role::kHandler) return take_method(word, Named::Takes::kView);
      // MotionLayout puts a dot before a name that it should look up.
      if (role == Role::kMethod) {
        return take_method(word.substr(word.starts_with('.')), Named::Takes::kAnything);
      }
      const bool has_dot = word.find('.') != kAbsent;
      if (role == Role::kTableString && is_whole && !has_dot) {
        named_.table_words.emplace_back(word);
      } else if (has_dot || role == Role::kService || (role != Role::kText && is_whole)) {
        take_class(role, word);
      }
    });
  }

  void take_method(std::string_view name, Named::Takes takes) {
    if (const dex::StringId id = symbols_.find_string(name)) named_.methods.emplace_back(id, takes);
  }

  void take_property(std::string_view name) {
    named_.has_property_in_table |= name.empty();
    if (name.empty()) return;
    for (std::string method : {"set", "get"}) {
      const size_t initial = method.size();
      method += name;
      take_method(method, Named::Takes::kAtMostOne);
      method[initial] = char(std::toupper(uint8_t(name[0])));
      take_method(method, Named::Takes::kAtMostOne);
    }
  }

 private:
  void take_class(Role role, std::string_view word) {
    const auto [first, end] = classes_.equal_range(word.substr(word.rfind('.') + 1));
    if (first == end) return;
    std::string path(word);
    std::ranges::replace(path, '.', '/');
    for (auto found = first; found != end; ++found) {
      const std::string_view descriptor = symbols_.descriptor(found->second->type);
      if (!may_mean(role, path, descriptor.substr(1, descriptor.size() - 2))) continue;
      (role == Role::kService ? named_.services : named_.classes).push_back(found->second);
    }
  }

  // Whoever reads a relative name supplies the package: the app's, or a library's own.
  static bool may_mean(Role role, std::string_view path, std::string_view name) {
    if (path == name) return true;
    if (path.starts_with('/')) return name.ends_with(path);
    if (path.find('/') != kAbsent || role == Role::kService) return false;
    return role != Role::kTag || name.find("preference") != kAbsent ||
           name.starts_with("android/widget/") || name.starts_with("android/view/");
  }

  const dex::Symbols& symbols_;
  const ClassesBySimpleName& classes_;
  Named& named_;
  std::string converted_;
};

ClassesBySimpleName index_classes(const dex::Program& program) {
  ClassesBySimpleName classes;
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& definition : file.classes) {
      std::string_view name = program.symbols.descriptor(definition.type).substr(1);
      name.remove_suffix(1);
      classes.emplace(name.substr(name.rfind('/') + 1), &definition);
    }
  }
  return classes;
}

void pin_classes(std::vector<const dex::Class*>& classes, bool are_services,
                 const dex::Symbols& symbols, Pinner& pinner) {
  std::ranges::sort(classes);
  classes.erase(std::ranges::unique(classes).begin(), classes.end());
  for (const dex::Class* definition : classes) {
    pinner.add(definition->type, kEntryPoint);
    for (const dex::Method& method : definition->methods) {
      const dex::MethodRef& ref = symbols.method(method.id);
      if (symbols.text(ref.name) != "<init>") continue;
      if (!are_services || symbols.proto(ref.proto).parameters.empty()) {
        pinner.add(method.id, kEntryPoint);
      }
    }
  }
}

bool fits(const dex::Proto& proto, Named::Takes takes, const dex::Symbols& symbols) {
  if (takes == Named::Takes::kAnything) return true;
  if (takes == Named::Takes::kAtMostOne) return proto.parameters.size() <= 1;
  if (proto.parameters.size() != 1) return false;
  const std::string_view type = symbols.descriptor(proto.parameters[0]);
  return type == "Landroid/view/View;" || type == "Landroid/view/MenuItem;";
}

// Which class will receive the call is not known, so the method is kept in all.
void pin_methods(const std::vector<Named>& files, const dex::Program& program, Pinner& pinner,
                 const std::function<void(size_t file)>& begin) {
  std::unordered_map<uint32_t, std::unordered_map<Named::Takes, size_t>> first_file;
  std::vector<bool> is_named(program.symbols.string_count());
  for (size_t file = 0; file < files.size(); ++file) {
    for (const auto& [name, takes] : files[file].methods) {
      first_file[name.index].try_emplace(takes, file);
      is_named[name.index] = true;
    }
  }
  if (first_file.empty()) return;
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& definition : file.classes) {
      for (const dex::Method& method : definition.methods) {
        const dex::MethodRef& ref = program.symbols.method(method.id);
        if (!is_named[ref.name.index]) continue;
        for (const auto& [takes, naming_file] : first_file[ref.name.index]) {
          if (!fits(program.symbols.proto(ref.proto), takes, program.symbols)) continue;
          begin(naming_file);
          pinner.add(method.id, kEntryPoint);
        }
      }
    }
  }
}

}  // namespace

Status pin_named_by_resources(const package::Package& package, std::string_view prefix,
                              const dex::Program& program, const ParallelFor& parallel_for,
                              Pinner& pinner, std::vector<std::string>& warnings) {
  const std::vector<const package::ZipEntry*> files = resources::files_that_may_name_code(package);
  if (files.empty()) return {};
  const ClassesBySimpleName classes = index_classes(program);
  std::vector<Named> named(files.size());
  parallel_for(files.size() / kFilesPerTask + 1, [&](size_t task) {
    const size_t end = std::min(files.size(), (task + 1) * kFilesPerTask);
    for (size_t file = task * kFilesPerTask; file < end; ++file) {
      NameFinder finder(program.symbols, classes, named[file]);
      named[file].is_sound =
          resources::read_texts(package, *files[file],
                                [&](Role role, std::string_view text) { finder.take(role, text); });
    }
  });

  const auto begin = [&](size_t file) {
    pinner.begin(fmt::format("{}{}", prefix, files[file]->name));
  };
  const bool has_property_in_table = std::ranges::any_of(named, &Named::has_property_in_table);
  for (size_t file = 0; file < files.size(); ++file) {
    if (!TRY(named[file].is_sound)) {
      warnings.push_back(fmt::format(
          "{}{} is damaged or not compiled, so the classes that it names may need keep rules",
          prefix, files[file]->name));
    }
    NameFinder finder(program.symbols, classes, named[file]);
    for (const std::string& word : named[file].table_words) {
      finder.take_method(word, Named::Takes::kView);
      if (has_property_in_table) finder.take_property(word);
    }
    if (named[file].classes.empty() && named[file].services.empty()) continue;
    begin(file);
    pin_classes(named[file].classes, false, program.symbols, pinner);
    pin_classes(named[file].services, true, program.symbols, pinner);
  }
  pin_methods(named, program, pinner, begin);
  return {};
}

}  // namespace dexmill::passes
