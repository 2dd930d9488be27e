// Errors over HTTP: RFC 9457 problem documents.
#pragma once

#include <string>
#include <string_view>

#include "support/result.h"

namespace dexmill::api {

struct Problem {
  unsigned status = 0;
  std::string detail;  // The cause and the remedy.
};

Problem to_problem(const Error& error);
Error to_error(const Problem& problem);

// The status's name, such as "Not Found".
std::string_view title_of(const Problem& problem);

}  // namespace dexmill::api
