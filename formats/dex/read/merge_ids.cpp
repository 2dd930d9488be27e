#include "formats/dex/read/merge_ids.h"

#include <algorithm>
#include <tuple>
#include <vector>

namespace dexmill::dex {
namespace {

uint32_t id_in(const InputFile& file, RefKind kind, uint32_t index) {
  return (*file.indices)[size_t(kind)][index];
}
TypeId type_in(const InputFile& file, uint32_t index) {
  return TypeId(id_in(file, RefKind::kType, index));
}
StringId string_in(const InputFile& file, uint32_t index) {
  return StringId(id_in(file, RefKind::kString, index));
}

// Interns every file's `key_of(file, index)`, in the order of `less`. The result is right even
// where a file's keys do not rise, as when the element type of an array was interned late.
template <class KeyOf, class Less, class Intern>
void merge_table(std::span<InputFile> files, Symbols& symbols, RefKind kind, KeyOf key_of,
                 Less less, Intern intern) {
  using Key = decltype(key_of(files[0], 0));
  struct Run {
    Key key;
    const InputFile* file;
    std::span<uint32_t> ids;
    uint32_t index;
  };
  std::vector<Run> heap;
  size_t total = 0;
  for (InputFile& file : files) {
    const std::span<uint32_t> ids = file.arena->array<uint32_t>(file.count(kind));
    (*file.indices)[size_t(kind)] = ids;
    if (!ids.empty()) heap.push_back({key_of(file, 0), &file, ids, 0});
    total += ids.size();
  }
  symbols.reserve(kind, total);

  const auto later = [&less](const Run& left, const Run& right) {
    return less(right.key, left.key);
  };
  std::ranges::make_heap(heap, later);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, later);
    Run& run = heap.back();
    // Names that are close in order mostly come from one file, so stay with it while it leads.
    do {
      run.ids[run.index++] = intern(run.key).index;
      if (run.index < run.ids.size()) run.key = key_of(*run.file, run.index);
    } while (run.index < run.ids.size() && (heap.size() == 1 || !later(run, heap.front())));
    if (run.index == run.ids.size()) {
      heap.pop_back();
    } else {
      std::ranges::push_heap(heap, later);
    }
  }
}

void merge_protos(std::span<InputFile> files, Symbols& symbols) {
  using Key = std::vector<StringId>;  // The result's descriptor, then the parameters'.
  const auto key_of = [](const InputFile& file, uint32_t index) {
    Key key;
    key.reserve(1 + file.parameters[index].size());
    key.push_back(string_in(file, file.types[file.protos[index].result]));
    for (uint16_t type : file.parameters[index]) key.push_back(string_in(file, file.types[type]));
    return key;
  };
  std::vector<TypeId> types;
  merge_table(files, symbols, RefKind::kProto, key_of, std::less(), [&](const Key& key) {
    types.clear();
    for (StringId descriptor : key) types.push_back(symbols.intern_type(descriptor));
    return symbols.intern_proto(types[0], std::span(types).subspan(1));
  });
}

void merge_members(std::span<InputFile> files, Symbols& symbols) {
  const auto field_of = [](const InputFile& file, uint32_t index) {
    const MemberItem& item = file.fields[index];
    return FieldRef{type_in(file, item.owner), string_in(file, item.name),
                    type_in(file, item.type_or_proto)};
  };
  merge_table(files, symbols, RefKind::kField, field_of, std::less(),
              [&](const FieldRef& field) { return symbols.intern_field(field); });
  const auto method_of = [](const InputFile& file, uint32_t index) {
    const MemberItem& item = file.methods[index];
    return MethodRef{type_in(file, item.owner), string_in(file, item.name),
                     ProtoId(id_in(file, RefKind::kProto, item.type_or_proto))};
  };
  merge_table(files, symbols, RefKind::kMethod, method_of, std::less(),
              [&](const MethodRef& method) { return symbols.intern_method(method); });
}

void add_handles_and_sites(InputFile& file, Symbols& symbols) {
  std::vector<uint32_t> ids;
  for (const MethodHandleItem& item : file.method_handles) {
    MethodHandle handle{item.kind};
    handle.member = id_in(file, handle.member_kind(), item.member);
    ids.push_back(symbols.intern_method_handle(handle).index);
  }
  (*file.indices)[size_t(RefKind::kMethodHandle)] = file.arena->copy(ids);
  ids.clear();
  for (const InputFile::Site& site : file.call_sites) {
    const ProtoId proto(id_in(file, RefKind::kProto, site.proto));
    ids.push_back(symbols.add_call_site({proto, {site.arguments, file.indices}}).index);
  }
  (*file.indices)[size_t(RefKind::kCallSite)] = file.arena->copy(ids);
}

}  // namespace

void merge_ids(std::span<InputFile> files, Symbols& symbols) {
  for (InputFile& file : files) file.indices = file.arena->make(IndexMap());
  merge_table(
      files, symbols, RefKind::kString,
      [](const InputFile& file, uint32_t index) { return file.strings[index]; }, text_precedes,
      [&](std::string_view text) { return symbols.intern_borrowed_string(text); });
  merge_table(
      files, symbols, RefKind::kType,
      [](const InputFile& file, uint32_t index) { return string_in(file, file.types[index]); },
      std::less(), [&](StringId descriptor) { return symbols.intern_type(descriptor); });
  merge_protos(files, symbols);
  merge_members(files, symbols);
  for (InputFile& file : files) add_handles_and_sites(file, symbols);
}

}  // namespace dexmill::dex
