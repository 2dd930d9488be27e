#include "passes/outlining/holders.h"

#include <map>

#include "formats/mapping/java_names.h"
#include "passes/outlining/costs.h"

namespace dexmill::passes::outlining {
namespace {

// `a` to `z`, `aa` and so on. Overloads could not all start their lines alike.
std::string method_name(size_t number) {
  constexpr size_t kLetters = 26;
  std::string name(1, char('a' + number % kLetters));
  return number < kLetters ? name : method_name(number / kLetters - 1) + name;
}

// The checksum keeps it apart from those of another package in the same class loader, such as a
// test's.
std::string class_name(const Context& cx, const Caller& neighbour, size_t number) {
  const std::string_view owner = cx.symbols.descriptor(neighbour.owner->type);
  return fmt::format("{}Outline${:08x}${};",
                     owner.substr(0, std::max<size_t>(owner.rfind('/') + 1, 1)),
                     cx.program.files[neighbour.file].checksum, number);
}

}  // namespace

std::vector<Holder> deal_to_holders(const Context& cx, std::span<const Caller> callers,
                                    std::span<const Choice> choices, dex::Symbols& symbols,
                                    std::span<Outline> outlines) {
  // Sites are in the order of files, so the one in the middle is likely in the file with the most.
  const auto neighbour_of = [&](uint32_t index) -> const Caller& {
    return callers[choices[index].sites[choices[index].sites.size() / 2]->caller];
  };
  std::map<Home, std::vector<uint32_t>> homes;
  for (uint32_t index = 0; index < choices.size(); ++index) {
    Home home = home_of(cx, neighbour_of(index), choices[index].sites[0]->needs_package);
    home.file = neighbour_of(index).file;
    homes[home].push_back(index);
  }

  std::vector<Holder> holders;
  std::vector<dex::TypeId> parameters;
  const auto most = size_t(*cx.options.max_outlined_methods_per_class);
  size_t number = 0;
  for (const auto& [home, all] : homes) {
    for (size_t first = 0; first < all.size(); first += most) {
      const auto some = std::span(all).subspan(first, std::min(most, all.size() - first));
      std::string name;
      do {
        name = class_name(cx, neighbour_of(some[0]), number++);
      } while (symbols.find_type(name));
      int64_t gain = -class_bytes(name.size());
      for (const uint32_t index : some) gain += choices[index].gain;
      if (gain <= 0) break;
      holders.push_back({symbols.intern_type(name), home.file, {some.begin(), some.end()}});
      for (size_t position = 0; position < some.size(); ++position) {
        const Choice& choice = choices[some[position]];
        list_parameters(*choice.sites[0], choice.built_in, parameters);
        outlines[some[position]] = {
            symbols.intern_method({holders.back().type,
                                   symbols.intern_string(method_name(position)),
                                   symbols.intern_proto(choice.sites[0]->result, parameters)}),
            choice.built_in};
      }
    }
  }
  return holders;
}

int64_t add_holder(const Holder& holder, std::span<const Outline> outlines, dex::Program& program,
                   Arena& arena) {
  constexpr uint32_t kFlags = dex::kAccPublic | dex::kAccSynthetic;
  dex::Symbols& symbols = program.symbols;
  std::vector<dex::Method> methods;
  int64_t bytes = class_bytes(symbols.descriptor(holder.type).size());
  for (const uint32_t index : holder.outlines) {
    const Outline& outline = outlines[index];
    if (outline.code == nullptr) continue;
    methods.push_back({.id = outline.id,
                       .flags = kFlags | dex::kAccStatic,
                       .code = outline.code,
                       .is_outline = true});
    bytes += kMethodIdBytes + kMemberBytes + dex::estimated_size(*outline.code) +
             int64_t(outline.code->debug.size());
  }
  if (methods.empty()) return 0;
  // Old runtimes show no line in a class without a source file.
  program.files[holder.file].classes.push_back(
      {.type = holder.type,
       .superclass = symbols.intern_type("Ljava/lang/Object;"),
       .source_file = symbols.intern_string(mapping::kNoSourceFile),
       .flags = kFlags | dex::kAccFinal,
       .methods = arena.copy(methods)});
  return bytes;
}

}  // namespace dexmill::passes::outlining
