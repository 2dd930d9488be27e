#include "passes/lines/input_sources.h"

#include <algorithm>
#include <numeric>

#include "formats/dex/debug_item.h"
#include "formats/dex/lines.h"
#include "formats/mapping/class_lines.h"
#include "formats/mapping/java_names.h"
#include "formats/mapping/notes.h"

namespace dexmill::passes {
namespace {

bool has_reserved_line(const dex::Code& code) {
  bool found = false;
  const auto on_position = [&](uint32_t pc, uint32_t line) {
    if (pc >= code.units.size()) return false;
    found = dex::is_frame_line(line);
    return !found;
  };
  ByteReader in(code.debug);
  dex::walk_debug_item(in, on_position, [](dex::RefKind, uint32_t, Bytes) {});
  return found;
}

}  // namespace

InputSources::InputSources(const dex::Program& program,
                           std::shared_ptr<const mapping::Mapping> mapping)
    : mapping_(std::move(mapping)),
      source_files_(program.symbols.type_count()),
      starts_(program.symbols.type_count() + 1) {
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& input : file.classes) {
      starts_[input.type.index] += input.methods.size();
      if (!source_files_[input.type]) source_files_[input.type] = input.source_file;
    }
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  methods_.resize(starts_.back());
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& input : file.classes) {
      for (const dex::Method& method : input.methods) {
        methods_[--starts_[input.type.index]] = {program.symbols.method(method.id).name,
                                                 method.code};
      }
    }
  }
}

std::vector<InputMethod> InputSources::methods_of(dex::TypeId type) const {
  if (type.index >= source_files_.size()) return {};
  std::vector<InputMethod> methods(methods_.begin() + starts_[type.index],
                                   methods_.begin() + starts_[type.index + 1]);
  std::ranges::sort(methods, {}, &InputMethod::name);
  return methods;
}

std::span<const InputMethod> methods_named(std::span<const InputMethod> methods,
                                           dex::StringId name) {
  return std::ranges::equal_range(methods, name, {}, &InputMethod::name);
}

std::vector<dex::MethodId> outlines_of_r8(const dex::Program& program,
                                          const mapping::Mapping& mapping) {
  const dex::Symbols& symbols = program.symbols;
  std::vector<dex::MethodId> outlines;
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& input : file.classes) {
      const mapping::MappedClass* mapped =
          mapping.find(mapping::java_type(symbols.descriptor(input.type)));
      if (mapped == nullptr || mapped->body.find(mapping::kOutlineNote) == std::string::npos)
        continue;
      const mapping::ClassLines lines(*mapped);
      for (const dex::Method& method : input.methods) {
        const std::string name = mapping::utf8(symbols.text(symbols.method(method.id).name));
        if (std::ranges::any_of(lines.named(name).entries(), &mapping::Entry::is_outline)) {
          outlines.push_back(method.id);
        }
      }
    }
  }
  return outlines;
}

std::vector<dex::MethodId> methods_with_reserved_lines(const dex::Program& program,
                                                       const ParallelFor& parallel_for) {
  constexpr size_t kTasks = 16;
  std::vector<std::vector<dex::MethodId>> found(kTasks);
  parallel_for(kTasks, [&](size_t task) {
    for (const dex::DexFile& file : program.files) {
      const size_t count = file.classes.size();
      for (size_t index = count * task / kTasks; index < count * (task + 1) / kTasks; ++index) {
        for (const dex::Method& method : file.classes[index].methods) {
          if (method.code != nullptr && !method.code->debug.empty() &&
              has_reserved_line(*method.code)) {
            found[task].push_back(method.id);
          }
        }
      }
    }
  });
  std::vector<dex::MethodId> all;
  for (const auto& some : found) all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace dexmill::passes
