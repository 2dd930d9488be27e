#include "scheduler/cache/names.h"

#include <algorithm>

#include "support/byte_io.h"

namespace dexmill::scheduler {

using dex::RefKind;

void NameDigests::catch_up(const dex::Symbols& symbols, const ParallelFor& parallel_for) {
  constexpr size_t kBatch = 4096;
  // Each kind is made of those before it.
  for (size_t kind = 0; kind < dex::kRefKinds; ++kind) {
    std::vector<Digest>& digests = digests_[kind];
    const size_t first = digests.size();
    digests.resize(symbols.count(RefKind(kind)));
    for_each_in_chunks(parallel_for, digests.size() - first, kBatch, [&](size_t index) {
      digests[first + index] = compute(symbols, {RefKind(kind), uint32_t(first + index)});
    });
    if (indices_[kind].count > 0) extend_index(RefKind(kind));
  }
}

Digest NameDigests::compute(const dex::Symbols& symbols, Name name) const {
  const auto of = [this](RefKind kind, auto id) { return (*this)[{kind, id.index}]; };
  const auto of_parts = [](const auto&... parts) {
    const Digest all[] = {parts...};
    return digest_of({reinterpret_cast<const uint8_t*>(all), sizeof all});
  };
  switch (name.kind) {
    case RefKind::kString: return digest_of(as_bytes(symbols.text(dex::StringId(name.id))));
    case RefKind::kType: return of(RefKind::kString, symbols.descriptor_id(dex::TypeId(name.id)));
    case RefKind::kProto: {
      const dex::Proto& proto = symbols.proto(dex::ProtoId(name.id));
      Buffer text;
      text.reserve(sizeof(Digest) * (proto.parameters.size() + 1));
      ByteWriter out(text);
      out.write(of(RefKind::kType, proto.result));
      for (const dex::TypeId parameter : proto.parameters) out.write(of(RefKind::kType, parameter));
      return digest_of(text);
    }
    case RefKind::kField: {
      const dex::FieldRef& field = symbols.field(dex::FieldId(name.id));
      return of_parts(of(RefKind::kType, field.owner), of(RefKind::kString, field.name),
                      of(RefKind::kType, field.type));
    }
    case RefKind::kMethod: {
      const dex::MethodRef& method = symbols.method(dex::MethodId(name.id));
      return of_parts(of(RefKind::kType, method.owner), of(RefKind::kString, method.name),
                      of(RefKind::kProto, method.proto));
    }
    case RefKind::kMethodHandle: {
      const dex::MethodHandle& handle = symbols.method_handle(dex::MethodHandleId(name.id));
      return of_parts(Digest{uint8_t(handle.kind)}, (*this)[{handle.member_kind(), handle.member}]);
    }
    case RefKind::kCallSite:
      return of(RefKind::kProto, symbols.call_site_proto(dex::CallSiteId(name.id)));
    case RefKind::kNone: break;
  }
  return {};
}

uint64_t NameDigests::short_digest(Name name) const { return ByteReader((*this)[name]).u64(); }

void NameDigests::extend_index(RefKind kind) const {
  Index& index = indices_[size_t(kind)];
  index.ids.reserve(digests_[size_t(kind)].size());
  for (; index.count < digests_[size_t(kind)].size(); ++index.count) {
    const auto [place, is_first] =
        index.ids.try_emplace(short_digest({kind, index.count}), index.count);
    if (!is_first) place->second.reset();
  }
}

std::optional<uint32_t> NameDigests::find(RefKind kind, uint64_t wanted) const {
  Index& index = indices_[size_t(kind)];
  std::call_once(index.built, [&] { extend_index(kind); });
  const auto found = index.ids.find(wanted);
  return found != index.ids.end() ? found->second : std::nullopt;
}

NameList::NameList(const dex::Symbols& symbols) {
  for (size_t kind = 0; kind < dex::kRefKinds; ++kind) {
    positions_[kind].resize(symbols.count(RefKind(kind)));
  }
}

}  // namespace dexmill::scheduler
