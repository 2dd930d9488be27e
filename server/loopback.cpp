#include "server/loopback.h"

#include <boost/url/authority_view.hpp>
#include <boost/url/grammar/ci_string.hpp>

#include "support/number.h"

namespace dexmill::server {
namespace {

namespace urls = boost::urls;

bool names_loopback(std::string_view host_and_port) {
  const auto authority = urls::parse_authority(host_and_port);
  if (!authority || authority->has_userinfo()) return false;
  switch (authority->host_type()) {
    case urls::host_type::ipv4: return authority->host_ipv4_address().to_bytes()[0] == 127;
    case urls::host_type::ipv6: return authority->host_ipv6_address().is_loopback();
    default: return urls::grammar::ci_is_equal(authority->host(), std::string("localhost"));
  }
}

}  // namespace

std::string ListenAddress::authority() const {
  return ip.find(':') == std::string::npos ? fmt::format("{}:{}", ip, port)
                                           : fmt::format("[{}]:{}", ip, port);
}

std::string ListenAddress::url() const { return (tls ? "https://" : "http://") + authority(); }

bool ListenAddress::is_loopback() const { return names_loopback(authority()); }

Result<ListenAddress> parse_listen_address(std::string_view text) {
  const auto authority = urls::parse_authority(text);
  if (!authority || !authority->has_port()) {
    return Error::bad_input("--listen \"{}\" is not HOST:PORT, such as 127.0.0.1:8080", text);
  }
  const auto port = TRY(parse_number<uint16_t>(authority->port(), 0, 65535).within("--listen"));
  if (authority->host_type() != urls::host_type::name) {
    return ListenAddress{authority->host_address(), port};
  }
  if (names_loopback(text)) return ListenAddress{"127.0.0.1", port};
  return Error::bad_input("--listen {}: give an IP address, such as 0.0.0.0:{} for all of them.",
                          text, port);
}

std::optional<api::Problem> foreign_request_problem(const Request& request) {
  const std::string* host = request.header("host");
  if (host != nullptr && !names_loopback(*host)) {
    return api::Problem{
        403, fmt::format("Host \"{}\" is not this machine. Use 127.0.0.1 or localhost.", *host)};
  }
  const std::string* origin = request.header("origin");
  if (origin != nullptr &&
      (host == nullptr || (*origin != "http://" + *host && *origin != "https://" + *host))) {
    return api::Problem{
        403, fmt::format("pages from \"{}\" may not call this server. Send no Origin.", *origin)};
  }
  return std::nullopt;
}

}  // namespace dexmill::server
