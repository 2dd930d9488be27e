#include "server/blob_transfer.h"

#include "storage/digest.h"

namespace dexmill::server {

Result<Action> receive_body(storage::BlobStore& blobs,
                            std::function<Result<Response>(Body&)> finish) {
  const auto body = std::make_shared<Body>(Body{TRY(blobs.create())});
  const auto digester = std::make_shared<storage::Digester>();
  const auto write = [&blobs, body, digester](Bytes bytes) {
    digester->add(bytes);
    body->size += bytes.size();
    // For each piece, so that a large upload stops short of the room that running jobs need.
    const Status room = blobs.check_room();
    return room ? body->file.append(bytes) : room;
  };
  return Action(Upload{write, [body, digester, finish = std::move(finish)] {
                         body->digest = digester->finish();
                         return finish(*body);
                       }});
}

Response blob_response(const std::filesystem::path& blob, const std::string& digest,
                       std::string_view content_type) {
  return {.headers = {{"Content-Type", std::string(content_type)},
                      {"ETag", fmt::format("\"{}\"", digest)}},
          .file = blob};
}

}  // namespace dexmill::server
