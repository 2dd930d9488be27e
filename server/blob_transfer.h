// Blobs on their way in and out.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "server/http.h"
#include "storage/blob_store.h"
#include "support/result.h"

namespace dexmill::server {

struct Body {
  TemporaryFile file;
  uint64_t size = 0;
  std::string digest;
};

// Streams the request's body to disk, and then calls `finish`.
Result<Action> receive_body(storage::BlobStore& blobs,
                            std::function<Result<Response>(Body&)> finish);

Response blob_response(const std::filesystem::path& blob, const std::string& digest,
                       std::string_view content_type);

}  // namespace dexmill::server
