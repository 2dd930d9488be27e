#include "formats/dex/write/used_ids.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include "formats/dex/debug_item.h"
#include "formats/dex/encoded_value.h"
#include "formats/dex/references.h"

namespace dexmill::dex {
namespace {

class Collector {
 public:
  explicit Collector(const Symbols& symbols) : symbols_(symbols) {
    for (size_t kind = 0; kind < kRefKinds; ++kind) {
      found_.sets[kind].resize(symbols.count(RefKind(kind)));
    }
  }

  References collect(const DexFile& file) && {
    for (StringId marker : file.markers) add(marker);
    for (const Class& defined : file.classes) add(defined);
    add_parts_of_ids();
    return std::move(found_);
  }

 private:
  void add(StringId id) { found_[RefKind::kString].insert(id.index); }
  void add(TypeId id) { found_[RefKind::kType].insert(id.index); }

  void add(const Class& defined) {
    add(defined.type);
    if (defined.superclass) add(defined.superclass);
    if (defined.source_file) add(defined.source_file);
    for (TypeId type : defined.interfaces) add(type);
    add(defined.annotations);
    for (const Field& field : defined.fields) {
      found_[RefKind::kField].insert(field.id.index);
      if (!field.initial_value.bytes.empty()) add(Encoding::kValue, field.initial_value);
      add(field.annotations);
    }
    for (const Method& method : defined.methods) {
      found_[RefKind::kMethod].insert(method.id.index);
      if (method.code != nullptr) add(*method.code);
      add(method.annotations);
      for (AnnotationSet set : method.parameter_annotations) add(set);
    }
  }

  void add(AnnotationSet set) {
    for (const Annotation* annotation : set) {
      if (annotations_.insert(annotation).second) add(Encoding::kAnnotation, annotation->body);
    }
  }

  void add(Encoding encoding, const Encoded& encoded) {
    ByteReader in(encoded.bytes);
    walk_encoded(encoding, in, [&](const EncodedIndex& ref) {
      found_[ref.kind].insert((*encoded.file)[size_t(ref.kind)][ref.index]);
    });
  }

  void add(const Code& code) {
    const auto add_index = [&](RefKind kind, uint32_t index, auto) {
      found_[kind].insert(code.resolve(kind, index));
    };
    for_each_operand_index(code.units, add_index);
    for (const Try& range : code.tries) {
      for (const Catch& handler : range.catches) {
        if (handler.type) add(handler.type);
      }
    }
    if (code.debug_has_names) for_each_debug_index(code.debug, add_index);
  }

  // Each kind names only kinds that come after it here.
  void add_parts_of_ids() {
    for (uint32_t id : found_[RefKind::kCallSite].members()) {
      add(Encoding::kArray, symbols_.call_site(CallSiteId(id)).arguments);
    }
    for (uint32_t id : found_[RefKind::kMethodHandle].members()) {
      const MethodHandle& handle = symbols_.method_handle(MethodHandleId(id));
      found_[handle.member_kind()].insert(handle.member);
    }
    for (uint32_t id : found_[RefKind::kMethod].members()) {
      const MethodRef& method = symbols_.method(MethodId(id));
      add(method.owner);
      add(method.name);
      found_[RefKind::kProto].insert(method.proto.index);
    }
    for (uint32_t id : found_[RefKind::kField].members()) {
      const FieldRef& field = symbols_.field(FieldId(id));
      add(field.owner);
      add(field.name);
      add(field.type);
    }
    for (uint32_t id : found_[RefKind::kProto].members()) {
      const Proto& proto = symbols_.proto(ProtoId(id));
      add(proto.shorty);
      add(proto.result);
      for (TypeId type : proto.parameters) add(type);
    }
    for (uint32_t id : found_[RefKind::kType].members()) add(symbols_.descriptor_id(TypeId(id)));
  }

  const Symbols& symbols_;
  References found_;
  boost::unordered_flat_set<const Annotation*> annotations_;
};

}  // namespace

void IdSet::insert_all(const IdSet& other) {
  for (size_t word = 0; word < words_.size(); ++word) words_[word] |= other.words_[word];
}

std::vector<uint32_t> IdSet::members() const {
  std::vector<uint32_t> ids;
  ids.reserve(size());
  for (size_t word = 0; word < words_.size(); ++word) {
    for (uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
      ids.push_back(word * kBits + std::countr_zero(bits));
    }
  }
  return ids;
}

uint32_t IdSet::size() const {
  uint32_t count = 0;
  for (uint64_t word : words_) count += std::popcount(word);
  return count;
}

void IdSet::prepare_ranks() {
  ranks_.assign(1, 0);
  for (uint64_t word : words_) ranks_.push_back(ranks_.back() + std::popcount(word));
}

References collect_references(const Symbols& symbols, const DexFile& file) {
  return Collector(symbols).collect(file);
}

}  // namespace dexmill::dex
