#include "formats/dex/reader.h"

#include <algorithm>

#include "formats/dex/marker.h"
#include "formats/dex/read/class_reader.h"
#include "formats/dex/read/merge_ids.h"

namespace dexmill::dex {
namespace {

Arena& new_arena(Program& program) {
  return *program.arenas.emplace_back(std::make_unique<Arena>());
}

// An entry that a zip stores uncompressed can be anywhere.
Bytes aligned(Bytes bytes, Program& program) {
  if (reinterpret_cast<uintptr_t>(bytes.data()) % 4 == 0 || bytes.empty()) return bytes;
  const std::span<uint32_t> words = new_arena(program).array<uint32_t>(bytes.size() / 4 + 1);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return {reinterpret_cast<const uint8_t*>(words.data()), bytes.size()};
}

// Gives the error of the first file that has one, whatever the threads did.
Status for_each_file(const Program& program, const ParallelFor& parallel_for,
                     const std::function<Status(size_t)>& body) {
  std::vector<Status> results(program.files.size());
  parallel_for(results.size(), [&](size_t file) { results[file] = body(file); });
  for (size_t file = 0; file < results.size(); ++file) {
    TRY(std::move(results[file]).within(program.files[file].name));
  }
  return {};
}

std::vector<StringId> find_markers(const InputFile& file) {
  std::vector<StringId> markers;
  auto text = std::ranges::lower_bound(file.strings, std::string_view("~~"), text_precedes);
  for (; text != file.strings.end() && text->starts_with("~~"); ++text) {
    if (!has_marker_prefix(*text)) continue;
    markers.emplace_back((*file.indices)[size_t(RefKind::kString)][text - file.strings.begin()]);
  }
  return markers;
}

}  // namespace

bool has_dex_magic(Bytes bytes) { return as_text(bytes).starts_with("dex\n"); }

Result<Program> read_program(std::span<const DexInput> inputs, const ParallelFor& parallel_for,
                             std::vector<std::string>& warnings) {
  Program program;
  std::vector<InputFile> files;
  for (const DexInput& input : inputs) {
    for (InputFile& file :
         TRY(InputFile::split(aligned(input.bytes, program)).within(input.name))) {
      file.arena = &new_arena(program);
      program.files.push_back({.name = input.name,
                               .module = input.module,
                               .input = uint32_t(&input - inputs.data()),
                               .version = file.version,
                               .checksum = file.header.checksum});
      files.push_back(std::move(file));
    }
  }
  TRY(for_each_file(program, parallel_for, [&](size_t at) { return files[at].read_tables(); }));
  merge_ids(files, program.symbols);
  TRY(for_each_file(program, parallel_for, [&](size_t at) -> Status {
    DexFile& file = program.files[at];
    file.indices = files[at].indices;
    file.markers = find_markers(files[at]);
    file.classes = TRY(read_classes(files[at], program.symbols));
    return {};
  }));
  for (size_t at = 0; at < files.size(); ++at) {
    for (const std::string& warning : files[at].take_warnings()) {
      warnings.push_back(fmt::format("{}: {}", program.files[at].name, warning));
    }
  }
  return program;
}

}  // namespace dexmill::dex
