// The parts that replies are made of. This header is heavy: keep it out of other headers.
#pragma once

#include <string>
#include <string_view>

#include "api/job_status.h"
#include "api/json.h"
#include "api/problem.h"
#include "storage/page.h"

namespace dexmill::api {

json::value text_or_null(const std::string& text);
// RFC 3339 in UTC, from milliseconds since 1970. Null for zero.
json::value time_or_null(uint64_t milliseconds);

// Null reads as empty. Throws if it is neither that nor text.
std::string text_of(const json::value& value);

void add_labels(const storage::Labels& labels, json::object& out);
storage::Labels read_labels(const json::value& in);  // Throws if one is missing.

json::object describe(const Problem& problem);
json::object describe(const JobStatus& status);

// These two read what `describe` wrote, and throw if it is anything else.
Error read_error(const json::value& problem);
JobStatus read_job(const json::value& job);

// `out` with the page's items under `name`, and its `next_cursor`, as text.
template <class Item, class Describe>
std::string with_page(json::object out, std::string_view name, const storage::Page<Item>& page,
                      const Describe& describe_item) {
  json::array& items = out[name].emplace_array();
  for (const Item& item : page.items) items.push_back(describe_item(item));
  out["next_cursor"] = text_or_null(page.next_cursor);
  return to_text(out);
}

}  // namespace dexmill::api
