// A diff, for people.
#pragma once

#include <string>

#include "api/diff.h"

namespace dexmill::api {

std::string diff_to_plain_text(const Diff& diff);
// For a comment on a pull request.
std::string diff_to_markdown(const Diff& diff);

}  // namespace dexmill::api
