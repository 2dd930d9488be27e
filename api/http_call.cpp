#include "api/http_call.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <limits>
#include <sstream>

#include "api/transport.h"

namespace dexmill::api {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;

constexpr size_t kPieceBytes = 256 << 10;
// A machine that is off sends no refusal.
constexpr std::chrono::seconds kPatienceToConnect(10);

// Asio's blocking calls can neither time out nor be cancelled, so each step is an asynchronous one
// that is run to its end.
class Connection {
 public:
  explicit Connection(const HttpCall& call) : call_(call) {}

  Result<HttpReply> exchange() {
    const std::stop_callback on_cancel(
        call_.cancel, [this] { asio::post(io_, [this] { stream_.tcp().close(); }); });
    TRY(connect());
    if (call_.tls) TRY(shake_hands());
    patience_ = call_.patience;
    const Status sent = send();
    // A server that refuses a request may hang up before all of it is sent; its reply says why.
    Result<HttpReply> reply = receive();
    if (!reply && !sent) return sent.error();
    return reply;
  }

 private:
  Status checked(beast::error_code error) const {
    if (call_.cancel.stop_requested()) return Error::of(ErrorKind::kCancelled, "cancelled");
    if (!error || error == http::error::need_buffer) return {};
    if (error.category() == asio::error::get_ssl_category()) {
      return Error::io("TLS with {}:{} failed: {}. If that server has no TLS, use http://.",
                       call_.host, call_.port, error.message());
    }
    return Error::of(ErrorKind::kUnavailable,
                     "no answer from {}:{}: {}. Check --server, and that `dexmill serve` runs.",
                     call_.host, call_.port, error.message());
  }

  std::string bare_host() const {
    std::string host = call_.host;
    std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
    return host;
  }

  template <class Start>
  Status step(const Start& start) {
    beast::error_code outcome;
    stream_.tcp().expires_after(patience_);
    start([&outcome](beast::error_code error, const auto&...) { outcome = error; });
    io_.restart();
    io_.run();
    return checked(outcome);
  }

  Status connect() {
    beast::error_code error;
    // The default flags ignore addresses of a family that only the loopback has.
    const auto addresses = asio::ip::tcp::resolver(io_).resolve(
        bare_host(), std::to_string(call_.port), asio::ip::resolver_base::numeric_service, error);
    TRY(checked(error));
    TRY(step([&](auto done) { stream_.tcp().async_connect(addresses, done); }));
    return checked(stream_.tcp().socket().set_option(asio::ip::tcp::no_delay(true), error));
  }

  Status trust_certificates(asio::ssl::context& context) const try {
    context.set_verify_mode(asio::ssl::verify_peer);
    if (!call_.ca_file.empty()) {
      context.load_verify_file(call_.ca_file);
    } else {
      context.set_default_verify_paths();
    }
    return {};
  } catch (const beast::system_error&) {
    return Error::bad_input("--ca-file {}: this is no readable PEM file of certificates.",
                            call_.ca_file);
  }

  Status shake_hands() {
    asio::ssl::context& context = tls_context_.emplace(asio::ssl::context::tls_client);
    SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
    TRY(trust_certificates(context));
    Transport::Tls& tls = stream_.start_tls(context);
    SSL* ssl = tls.native_handle();
    const std::string host = bare_host();
    if (SSL_set1_host(ssl, host.c_str()) != 1) return Error::io("TLS cannot check {}", host);
    beast::error_code not_numeric;
    asio::ip::make_address(host, not_numeric);
    if (not_numeric) SSL_set_tlsext_host_name(ssl, host.c_str());

    Status shaken = step([&](auto done) { tls.async_handshake(Transport::Tls::client, done); });
    const long verdict = SSL_get_verify_result(ssl);
    if (verdict == X509_V_OK) return shaken;
    return Error::io(
        "the certificate of {}:{} is not trusted: {}. Check --server, or give its issuer with "
        "--ca-file.",
        call_.host, call_.port, X509_verify_cert_error_string(verdict));
  }

  Status write(Bytes bytes) {
    return step([&](auto done) {
      asio::async_write(stream_, asio::buffer(bytes.data(), bytes.size()), done);
    });
  }

  Status send() {
    http::request<http::empty_body> request;
    request.method_string(call_.method);
    request.target(call_.target);
    request.set(http::field::host, fmt::format("{}:{}", call_.host, call_.port));
    request.content_length(call_.body.size());
    request.keep_alive(false);
    for (const auto& [name, value] : call_.headers) request.set(name, value);
    TRY(write(as_bytes((std::ostringstream() << request.base()).view())));
    for (size_t sent = 0; sent < call_.body.size(); sent += kPieceBytes) {
      if (call_.on_progress) call_.on_progress(static_cast<double>(sent) / call_.body.size());
      TRY(write(call_.body.subspan(sent, std::min(kPieceBytes, call_.body.size() - sent))));
    }
    return {};
  }

  Result<HttpReply> receive() {
    beast::flat_buffer buffer;
    buffer.reserve(kPieceBytes);
    http::response_parser<http::buffer_body> parser;
    parser.body_limit(std::numeric_limits<uint64_t>::max());
    parser.skip(call_.method == "HEAD");
    TRY(step([&](auto done) { http::async_read_header(stream_, buffer, parser, done); }));
    HttpReply reply{.status = parser.get().result_int()};
    for (const auto& field : parser.get()) reply.headers[field.name_string()] = field.value();

    const uint64_t total = parser.content_length().value_or(0);
    uint64_t received = 0;
    Buffer piece(kPieceBytes);
    while (!parser.is_done()) {
      parser.get().body().data = piece.data();
      parser.get().body().size = piece.size();
      TRY(step([&](auto done) { http::async_read(stream_, buffer, parser, done); }));
      const Bytes bytes(piece.data(), piece.size() - parser.get().body().size);
      if (!call_.sink || reply.status != 200) {
        reply.body += as_text(bytes);
        continue;
      }
      TRY(call_.sink(bytes));
      received += bytes.size();
      if (call_.on_progress && total > 0) call_.on_progress(static_cast<double>(received) / total);
    }
    return reply;
  }

  const HttpCall& call_;
  std::chrono::seconds patience_ = std::min(call_.patience, kPatienceToConnect);
  asio::io_context io_{1};
  std::optional<asio::ssl::context> tls_context_;
  Transport stream_{asio::ip::tcp::socket(io_)};
};

}  // namespace

std::string_view HttpReply::header(std::string_view name) const {
  for (const auto& [other, value] : headers) {
    if (beast::iequals(other, name)) return value;
  }
  return {};
}

Result<HttpReply> perform(const HttpCall& call) { return Connection(call).exchange(); }

}  // namespace dexmill::api
