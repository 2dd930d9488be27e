#include "scheduler/cache/offer_digests.h"

#include <boost/container_hash/hash.hpp>

#include "support/byte_io.h"

namespace dexmill::scheduler {

void OfferDigests::add_body(const dex::Method& callee) {
  const MethodKey key = keys_.make(callee);
  size_t hash = ByteReader(key.digest).u64();
  boost::hash_combine(
      hash, cache_.names().short_digest({dex::RefKind::kMethod, callee.input_id().index}));
  bodies_[callee.id] = hash;
}

uint64_t OfferDigests::of(const passes::Offer& offer) const {
  if (offer.method == nullptr) return 0;
  size_t hash = bodies_[offer.method->id];
  boost::hash_combine(hash, offer.allowance);
  boost::hash_combine(hash, offer.needs_exact_guard);
  return hash;
}

uint64_t OfferDigests::of(std::span<const passes::HotOffer> offers) const {
  size_t hash = 0;
  for (const passes::HotOffer& hot : offers) {
    boost::hash_combine(hash, hot.pc);
    boost::hash_combine(hash, of(hot.offer));
  }
  return hash;
}

}  // namespace dexmill::scheduler
