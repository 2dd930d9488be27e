#include "api/job_status.h"

#include <algorithm>
#include <cctype>

#include "api/json.h"

namespace dexmill::api {

Status check_name(std::string_view what, std::string_view name) {
  constexpr size_t kMaxBytes = 200;
  if (name.empty() || name.size() > kMaxBytes) {
    return Error::bad_input("{} has {} bytes. Give it 1 to {}.", what, name.size(), kMaxBytes);
  }
  if (std::ranges::any_of(name, [](unsigned char c) { return std::iscntrl(c); }) ||
      without_invalid_utf8(name) != name) {
    return Error::bad_input(
        "{} holds a line break, another control character, or bytes that are not UTF-8. Leave "
        "them out.",
        what);
  }
  if (name == "." || name == "..") {
    return Error::bad_input("{} cannot be \"{}\", which no URL can hold.", what, name);
  }
  return {};
}

}  // namespace dexmill::api
