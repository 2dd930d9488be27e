// Many apps as one nightly run.
#include "scheduler/service/batches.h"
#include "server/parameters.h"
#include "server/routes.h"
#include "server/submission_replies.h"

namespace dexmill::server {
namespace {

using scheduler::Batches;

constexpr size_t kMaxJsonBytes = 16 << 20;

Result<Response> submit(const Batches& batches, const scheduler::Origin& origin,
                        const std::string& json) {
  const api::BatchRequest request = TRY(api::batch_request_from_json(json));
  const Result<api::BatchStatus> batch = batches.submit(origin, request);
  if (batch)
    return accepted_response(api::batch_to_json(*batch), api::batch_path(batch->record.id));
  if (batch.error().kind != ErrorKind::kBusy) return batch.error();
  return busy_response(batch.error(), TRY(batches.retry_after(origin.team, request)));
}

Result<Action> post_batch(const Batches& batches, const Call& call) {
  const scheduler::Origin origin = TRY(origin_of(call));
  return Action(receive_text(kMaxJsonBytes, std::bind_front(submit, batches, origin)));
}

Result<Action> get_batches(const Batches& batches, const Call& call) {
  const storage::PageRequest page = TRY(page_of(call));
  return Action(Slow{[batches, page, team = call.caller.team]() -> Result<Response> {
    return json_response(api::batches_to_json(TRY(batches.list(team, page))));
  }});
}

Result<Action> get_batch(const Batches& batches, const storage::JobStore& journal,
                         const Call& call) {
  const storage::BatchRecord batch = TRY(journal.batch(call.caller.team, call.captures[0]));
  const auto describe = [batches, team = batch.team, id = batch.id]() -> Result<Response> {
    return json_response(api::batch_to_json(TRY(batches.status(team, id))));
  };
  const auto wait = TRY(wait_of(call));
  if (!wait) return Action(Slow{describe});
  return Action(Wait{*wait, std::bind_front(&Batches::watch, batches, batch), describe});
}

Result<Action> delete_batch(const Batches& batches, const Call& call) {
  const api::BatchStatus batch = TRY(batches.cancel(call.caller.team, call.captures[0]));
  return Action(json_response(api::batch_to_json(batch)));
}

}  // namespace

void add_batch_routes(std::vector<Route>& routes, scheduler::JobService& service,
                      const storage::JobStore& journal) {
  const Batches batches(service, journal);
  const std::string all = "/v1/batches";
  const std::string one = api::batch_path("{id}");
  routes.push_back({"POST", all, Role::kSubmit, std::bind_front(post_batch, batches)});
  routes.push_back(
      {"GET", all, Role::kRead, std::bind_front(get_batches, batches), {"limit", "cursor"}});
  routes.push_back(
      {"GET", one, Role::kRead, std::bind_front(get_batch, batches, std::cref(journal)), {"wait"}});
  routes.push_back({"DELETE", one, Role::kSubmit, std::bind_front(delete_batch, batches)});
}

}  // namespace dexmill::server
