// The files that jobs read.
#include "api/replies.h"
#include "server/blob_transfer.h"
#include "server/routes.h"
#include "storage/digest.h"

namespace dexmill::server {
namespace {

using storage::BlobStore;

Result<Action> put_blob(BlobStore& blobs, const Call& call) {
  const std::string digest = TRY(storage::parse_digest(call.captures[0]));
  TRY(blobs.check_room());
  return receive_body(
      blobs, [&blobs, digest, team = call.caller.team](Body& body) -> Result<Response> {
        if (body.digest != digest) {
          return Error::bad_input(
              "the {} bytes that came have the SHA-256 {}, not {}. Send the file unchanged, as "
              "curl -T "
              "does.",
              body.size, body.digest, digest);
        }
        const bool known = blobs.fetch(team, digest).ok();
        TRY(blobs.add(team, storage::Shelf::kPackages, std::move(body.file), digest));
        return json_response(api::blob_to_json(digest, body.size), known ? 200 : 201);
      });
}

// A client that hears "it is there" will name it next, so retention must leave it.
Result<Action> head_blob(BlobStore& blobs, const Call& call) {
  const std::string digest = TRY(storage::parse_digest(call.captures[0]));
  const std::filesystem::path blob = TRY(blobs.renew(call.caller.team, digest));
  return Action(blob_response(blob, digest, api::kArtifact.content_type));
}

}  // namespace

void add_blob_routes(std::vector<Route>& routes, BlobStore& blobs) {
  const std::string path = "/v1/blobs/{sha256}";
  routes.push_back({"PUT", path, Role::kSubmit, std::bind_front(put_blob, std::ref(blobs))});
  routes.push_back({"HEAD", path, Role::kSubmit, std::bind_front(head_blob, std::ref(blobs))});
}

}  // namespace dexmill::server
