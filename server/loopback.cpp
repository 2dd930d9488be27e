#include "server/loopback.h"

#include <boost/url/authority_view.hpp>
#include <boost/url/grammar/ci_string.hpp>

#include "support/number.h"

namespace dexmill::server {
namespace {

namespace urls = boost::urls;

bool is_loopback(const urls::authority_view& authority) {
  if (authority.has_userinfo()) return false;
  switch (authority.host_type()) {
    case urls::host_type::ipv4: return authority.host_ipv4_address().to_bytes()[0] == 127;
    case urls::host_type::ipv6: return authority.host_ipv6_address().is_loopback();
    default: return urls::grammar::ci_is_equal(authority.host(), std::string("localhost"));
  }
}

}  // namespace

std::string ListenAddress::url() const {
  return ip.find(':') == std::string::npos ? fmt::format("http://{}:{}", ip, port)
                                           : fmt::format("http://[{}]:{}", ip, port);
}

Result<ListenAddress> parse_listen_address(std::string_view text) {
  const auto authority = urls::parse_authority(text);
  if (!authority || !authority->has_port()) {
    return Error::bad_input("--listen \"{}\" is not HOST:PORT, such as 127.0.0.1:8080", text);
  }
  const auto port = TRY(parse_number<uint16_t>(authority->port(), 0, 65535).within("--listen"));
  if (!is_loopback(*authority)) {
    return Error::bad_input(
        "--listen {}: the server has no authentication, so it listens only on this machine's "
        "loopback. Use 127.0.0.1:{}, and an SSH tunnel to reach it from elsewhere.",
        text, port);
  }
  const bool named = authority->host_type() == urls::host_type::name;
  return ListenAddress{named ? "127.0.0.1" : authority->host_address(), port};
}

std::optional<api::Problem> foreign_request_problem(const Request& request) {
  const std::string* host = request.header("host");
  if (host != nullptr) {
    const auto authority = urls::parse_authority(*host);
    if (!authority || !is_loopback(*authority)) {
      return api::Problem{
          403, fmt::format("Host \"{}\" is not this machine. Use 127.0.0.1 or localhost.", *host)};
    }
  }
  const std::string* origin = request.header("origin");
  if (origin != nullptr && (host == nullptr || *origin != "http://" + *host)) {
    return api::Problem{
        403, fmt::format("pages from \"{}\" may not call this server. Send no Origin.", *origin)};
  }
  return std::nullopt;
}

}  // namespace dexmill::server
