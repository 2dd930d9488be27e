#include "formats/dex/writer.h"

#include <memory>

#include "formats/dex/write/file_writer.h"

namespace dexmill::dex {
namespace {

// The files of one input: [first, end) of the program's.
struct Container {
  size_t first = 0;
  size_t end = 0;
};

std::vector<Container> containers_of(const Program& program) {
  std::vector<Container> containers;
  for (size_t at = 0; at < program.files.size(); ++at) {
    const DexFile& file = program.files[at];
    if (at == 0 || file.version < kContainerVersion || file.input != program.files[at - 1].input) {
      containers.push_back({at});
    }
    containers.back().end = at + 1;
  }
  return containers;
}

TableSizes sizes_of(const References& references) {
  return {references[RefKind::kType].size(), references[RefKind::kProto].size(),
          references[RefKind::kField].size(), references[RefKind::kMethod].size()};
}

Status check_limits(const References& references) {
  const TableSizes sizes = sizes_of(references);
  if (!sizes.fit()) {
    return Error::of(ErrorKind::kTooLarge,
                     "it needs {} types, {} prototypes, {} fields and {} methods, but a DEX file "
                     "holds {} of the first two and {} of the others: split it",
                     sizes.types, sizes.protos, sizes.fields, sizes.methods, TableSizes::kMaxTypes,
                     TableSizes::kMaxMembers);
  }
  for (RefKind kind : {RefKind::kMethodHandle, RefKind::kCallSite}) {
    if (references[kind].size() <= TableSizes::kMaxMembers) continue;
    return Error::of(ErrorKind::kTooLarge,
                     "it needs over {} method handles or call sites: split it",
                     TableSizes::kMaxMembers);
  }
  return {};
}

void share_strings(std::span<References> container) {
  IdSet& shared = container.back()[RefKind::kString];
  const std::span<References> others = container.first(container.size() - 1);
  for (const References& file : others) shared.insert_all(file[RefKind::kString]);
  for (References& file : others) file[RefKind::kString] = shared;
}

}  // namespace

std::vector<References> collect_references(const Program& program,
                                           const ParallelFor& parallel_for) {
  std::vector<References> references(program.files.size());
  parallel_for(references.size(), [&](size_t at) {
    references[at] = collect_references(program.symbols, program.files[at]);
  });
  return references;
}

Result<WrittenProgram> write_program(const Program& program, uint32_t min_sdk,
                                     const ParallelFor& parallel_for, WritePlan plan) {
  const std::vector<DexFile>& files = program.files;
  const std::vector<Container> containers = containers_of(program);
  std::vector<References> references = std::move(plan.references);
  if (references.empty()) references = collect_references(program, parallel_for);
  for (size_t at = 0; at < files.size(); ++at)
    TRY(check_limits(references[at]).within(files[at].name));
  for (const auto [first, end] : containers)
    share_strings(std::span(references).subspan(first, end - first));

  std::vector<std::unique_ptr<FileWriter>> writers(files.size());
  parallel_for(files.size(), [&](size_t at) {
    writers[at] = std::make_unique<FileWriter>(program.symbols, files[at],
                                               std::move(references[at]), plan.startup, min_sdk);
  });
  std::vector<Status> encoded(files.size());
  parallel_for(2 * files.size(), [&](size_t task) {
    if (task >= files.size()) return writers[task - files.size()]->encode_values();
    encoded[task] = writers[task]->encode_code();
  });
  for (size_t at = 0; at < files.size(); ++at) TRY(std::move(encoded[at]).within(files[at].name));

  WrittenProgram written{std::vector<WrittenFile>(containers.size()),
                         std::vector<WrittenTables>(files.size())};
  parallel_for(containers.size(), [&](size_t index) {
    const auto [first, end] = containers[index];
    WrittenFile& out = written.files[index] = {files[first].name, files[first].module};
    for (size_t at = first; at < end; ++at) writers[at]->place(out.bytes, at == end - 1);
    for (size_t at = first; at < end; ++at) {
      written.tables[at] = writers[at]->seal(out.bytes, writers[end - 1]->string_sections());
      writers[at].reset();
    }
  });
  return written;
}

TableSizes input_table_sizes(const DexFile& file) {
  const auto size = [&file](RefKind kind) {
    return file.indices == nullptr ? 0 : uint32_t((*file.indices)[size_t(kind)].size());
  };
  return {size(RefKind::kType), size(RefKind::kProto), size(RefKind::kField),
          size(RefKind::kMethod)};
}

TableSizes table_sizes(const Program& program, const DexFile& file) {
  return sizes_of(collect_references(program.symbols, file));
}

}  // namespace dexmill::dex
