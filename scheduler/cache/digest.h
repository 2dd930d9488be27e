#pragma once

#include "storage/cache.h"
#include "support/bytes.h"

namespace dexmill::scheduler {

using Digest = storage::CacheKey;

Digest digest_of(Bytes bytes);

// Differs between any two programs whose code differs, because it covers the linker's build id.
Digest digest_of_this_program();

}  // namespace dexmill::scheduler
