#include "passes/lines/numbering.h"

#include "formats/mapping/java_names.h"
#include "formats/mapping/writing.h"
#include "passes/lines/class_numbering.h"

namespace dexmill::passes {
namespace {

constexpr size_t kTypesPerTask = 512;

class MappingPart {
 public:
  MappingPart(const lines::Setting& setting, Arena& arena)
      : setting_(setting), numbering_(setting, arena) {}

  // A class that is gone still names the source file of its inlined code.
  void add(dex::TypeId type, std::span<const dex::Class* const> definitions) {
    const dex::StringId file = setting_.sources.source_file(type);
    if (definitions.empty() && !file) return;
    const std::string name = mapping::java_type(setting_.symbols.descriptor(type));
    const mapping::MappedClass* mapped = setting_.classes.find(name);
    if (mapped != nullptr) {
      written.push_back(mapped);
      mapping::append_lines(text, mapped->head);
      if (setting_.address_tables == nullptr) mapping::append_lines(text, mapped->body);
    } else {
      mapping::append_class(text, name, name);
    }
    const std::string_view file_name = file ? setting_.symbols.text(file) : "";
    if ((mapped == nullptr || mapped->source_file().empty()) &&
        mapping::is_source_file_name(file_name)) {
      mapping::append_source_file(text, mapping::utf8(file_name));
    }
    for (const dex::Class* owner : definitions) {
      if (!owner->methods.empty() && owner->methods[0].is_outline) {
        mapping::append_synthesized_class(text);
      }
      numbering_.number(*owner, mapped, text);
    }
  }

  std::string text;
  std::vector<const mapping::MappedClass*> written;

 private:
  const lines::Setting& setting_;
  lines::ClassNumbering numbering_;
};

struct Part {
  std::string text;
  std::vector<const mapping::MappedClass*> written;
};

std::string join(std::span<Part> parts, const mapping::Mapping* old) {
  std::string text(mapping::kOwnHeader);
  size_t size = text.size();
  for (const Part& part : parts) size += part.text.size();
  text.reserve(size);
  // The code's marker still has the id.
  if (old != nullptr && !old->map_id().empty()) {
    text += fmt::format("# pg_map_id: {}\n", old->map_id());
  }
  for (Part& part : parts) text += std::string(std::move(part.text));
  if (old == nullptr) return text;

  // The rest are of other splits, or live on only as inlined frames.
  std::vector<bool> is_written(old->classes().size());
  for (const Part& part : parts) {
    for (const mapping::MappedClass* mapped : part.written) {
      is_written[mapped - old->classes().data()] = true;
    }
  }
  for (size_t index = 0; index < is_written.size(); ++index) {
    if (is_written[index]) continue;
    mapping::append_lines(text, old->classes()[index].head);
    mapping::append_lines(text, old->classes()[index].body);
  }
  return text;
}

bool needs_mapping(const dex::Class* owner) {
  return std::ranges::any_of(owner->methods, [](const dex::Method& method) {
    return method.renamed_from || (method.code != nullptr && !method.code->frames.empty());
  });
}

}  // namespace

NumberedLines number_lines(dex::Program& program, const InputSources& sources,
                           const NumberingOptions& options, const ParallelFor& parallel_for) {
  std::vector<const dex::Class*> definitions;
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) definitions.push_back(&owner);
  }
  const mapping::Mapping* old = sources.mapping();
  if (!options.renumber && std::ranges::none_of(definitions, needs_mapping)) {
    return {std::string(old != nullptr ? old->text() : mapping::kOwnHeader)};
  }
  std::ranges::stable_sort(definitions, {}, &dex::Class::type);

  const size_t types = program.symbols.type_count();
  std::vector<Part> parts((types + kTypesPerTask - 1) / kTypesPerTask);
  const size_t first_arena = program.arenas.size();
  for (size_t arena = 0; arena <= parts.size(); ++arena) {
    program.arenas.push_back(std::make_unique<Arena>());
  }
  std::optional<lines::AddressTables> tables;
  if (options.renumber) tables.emplace(program, options.min_sdk, *program.arenas.back());
  const lines::ParsedClasses classes(old);
  const lines::Setting setting{program.symbols, sources, classes, tables ? &*tables : nullptr,
                               options.min_sdk};
  parallel_for(parts.size(), [&](size_t task) {
    MappingPart part(setting, *program.arenas[first_arena + task]);
    const size_t end = std::min(types, (task + 1) * kTypesPerTask);
    for (dex::TypeId type(task * kTypesPerTask); type.index < end; ++type.index) {
      part.add(type, std::ranges::equal_range(definitions, type, {}, &dex::Class::type));
    }
    part.text.shrink_to_fit();
    parts[task] = {std::move(part.text), std::move(part.written)};
  });
  return {join(parts, old), true};
}

}  // namespace dexmill::passes
