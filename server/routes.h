// The REST API, as docs/rest.md describes it.
#pragma once

#include <vector>

#include "scheduler/service/job_service.h"
#include "server/router.h"
#include "storage/blob_store.h"
#include "storage/history_store.h"
#include "storage/job_store.h"
#include "storage/token_store.h"

namespace dexmill::server {

// Each of these adds routes that keep references to its other arguments.
void add_job_routes(std::vector<Route>& routes, scheduler::JobService& service,
                    const storage::JobStore& journal, storage::BlobStore& blobs);
void add_batch_routes(std::vector<Route>& routes, scheduler::JobService& service,
                      const storage::JobStore& journal);
void add_blob_routes(std::vector<Route>& routes, storage::BlobStore& blobs);
void add_history_routes(std::vector<Route>& routes, const scheduler::JobService& service,
                        const storage::HistoryStore& history, storage::BlobStore& blobs);
void add_dashboard_routes(std::vector<Route>& routes);
void add_token_routes(std::vector<Route>& routes, storage::TokenStore& tokens);

}  // namespace dexmill::server
