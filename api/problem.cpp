#include "api/problem.h"

#include <algorithm>
#include <array>
#include <boost/beast/http/status.hpp>
#include <ostream>  // Beast 1.81 uses it without including it.

namespace dexmill::api {
namespace {

using Pair = std::pair<ErrorKind, unsigned>;
constexpr std::array kStatuses = {
    Pair{ErrorKind::kBadInput, 400}, Pair{ErrorKind::kNotFound, 404},
    Pair{ErrorKind::kConflict, 409}, Pair{ErrorKind::kTooLarge, 413},
    Pair{ErrorKind::kBusy, 429},     Pair{ErrorKind::kUnavailable, 503},
    Pair{ErrorKind::kDenied, 403},   Pair{ErrorKind::kDenied, 401},
};

}  // namespace

Problem to_problem(const Error& error) {
  const auto* found = std::ranges::find(kStatuses, error.kind, &Pair::first);
  return {found == kStatuses.end() ? 500 : found->second, error.message};
}

Error to_error(const Problem& problem) {
  const auto* found = std::ranges::find(kStatuses, problem.status, &Pair::second);
  return {found == kStatuses.end() ? ErrorKind::kIo : found->first, problem.detail};
}

std::string_view title_of(const Problem& problem) {
  namespace http = boost::beast::http;
  return http::obsolete_reason(http::int_to_status(problem.status));
}

}  // namespace dexmill::api
