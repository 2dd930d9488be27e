#include "server/http_server.h"

#include <poll.h>

#include <algorithm>
#include <atomic>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/detect_ssl.hpp>
#include <boost/beast/core/file.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <cctype>
#include <limits>
#include <set>
#include <sstream>
#include <thread>

#include "api/transport.h"
#include "server/priority.h"

namespace dexmill::server {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using Clock = std::chrono::steady_clock;
using Parser = http::request_parser<http::buffer_body>;

constexpr size_t kPieceBytes = 256 << 10;
constexpr size_t kQuickWorkers = 4;
constexpr size_t kBulkWorkers = 8;                   // They mostly wait for the disk.
constexpr std::chrono::seconds kHangUpCheck(1);      // How soon a waiting client is missed.
constexpr std::chrono::seconds kLongestSilence(15);  // Proxies cut a stream that says nothing.

// Wakes a sleeping connection. A ring that comes while it is awake is kept for its next sleep.
struct Alarm {
  void ring() {
    rung = true;
    timer.cancel();
  }

  asio::steady_timer timer;
  bool rung = false;
};

// Asio has no hook for a pool's threads, but they inherit the priority of the one that makes it.
std::unique_ptr<asio::thread_pool> make_workers(size_t count, void (*set_priority)()) {
  std::unique_ptr<asio::thread_pool> pool;
  std::thread([&] {
    set_priority();
    pool = std::make_unique<asio::thread_pool>(count);
  }).join();
  return pool;
}

// What the connections share. It outlives them.
struct Site {
  HttpLimits limits;
  std::optional<asio::ssl::context> tls;
  const HttpService* service = nullptr;
  // A status request never queues behind an upload's fsync.
  std::unique_ptr<asio::thread_pool> quick_workers = make_workers(kQuickWorkers, wake_promptly);
  std::unique_ptr<asio::thread_pool> bulk_workers =
      make_workers(kBulkWorkers, give_way_to_requests);
  std::atomic<size_t> connections = 0;

  // These are the network thread's.
  std::set<Alarm*> alarms;
  size_t replies_under_way = 0;
  bool stopping = false;
};

Response response_of(Result<Response> result) {
  return result ? *std::move(result) : problem_response(api::to_problem(result.error()));
}

Request request_of(const Parser& parser) {
  Request request{parser.get().method_string(), parser.get().target()};
  for (const auto& field : parser.get()) {
    std::string name = field.name_string();
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    request.headers[name] = field.value();
  }
  return request;
}

http::response<http::empty_body> head_of(const Response& response) {
  http::response<http::empty_body> head;
  head.result(response.status);
  head.set(http::field::cache_control, "no-store");  // Nearly every reply is one team's.
  head.set("X-Content-Type-Options", "nosniff");
  for (auto [name, value] : response.headers) {
    std::erase_if(value, [](unsigned char c) { return std::iscntrl(c); });
    head.set(name, value);
  }
  return head;
}

std::string text_of(const http::response<http::empty_body>& head) {
  return (std::ostringstream() << head.base()).str();
}

Clock::time_point after(std::chrono::duration<double> time) {
  return Clock::now() + std::chrono::ceil<Clock::duration>(time);
}

template <class T>
awaitable<Result<T>> on_worker(asio::thread_pool& pool, const std::function<Result<T>()>& work) {
  const auto task = [&work]() -> awaitable<Result<T>> { co_return catching_exceptions(work); };
  co_return co_await asio::co_spawn(pool.get_executor(), task(), use_awaitable);
}

// A failure of the socket throws, which ends the connection: there is nobody left to tell.
class Connection {
 public:
  Connection(tcp::socket socket, Site& site)
      : site_(site),
        stream_(std::move(socket)),
        buffer_(site.limits.header_bytes + kPieceBytes),
        alarm_(std::make_shared<Alarm>(Alarm{asio::steady_timer(stream_.get_executor())})) {
    ++site_.connections;
    site_.alarms.insert(alarm_.get());
  }

  ~Connection() {
    site_.alarms.erase(alarm_.get());
    --site_.connections;
  }

  static awaitable<void> serve(tcp::socket socket, Site* site) {
    socket.set_option(tcp::no_delay(true));
    Connection self(std::move(socket), *site);
    if (site->tls) co_await self.shake_hands();
    for (bool keep_alive = true; keep_alive;) keep_alive = co_await self.serve_request();
    co_await self.hang_up();
  }

 private:
  void be_patient() { stream_.tcp().expires_after(site_.limits.patience); }

  awaitable<void> shake_hands() {
    be_patient();
    const bool speaks_tls = co_await beast::async_detect_ssl(stream_.tcp(), buffer_, use_awaitable);
    lacks_tls_ = !speaks_tls;
    if (lacks_tls_) co_return;
    api::Transport::Tls& tls = stream_.start_tls(*site_.tls);
    buffer_.consume(
        co_await tls.async_handshake(api::Transport::Tls::server, buffer_.cdata(), use_awaitable));
  }

  // Returns whether the connection can take another.
  awaitable<bool> serve_request() {
    Parser parser;
    parser.header_limit(site_.limits.header_bytes);
    parser.body_limit(std::numeric_limits<uint64_t>::max());  // `receive` has a better message.
    std::optional<Response> refusal;
    try {
      be_patient();
      co_await http::async_read_header(stream_, buffer_, parser, use_awaitable);
    } catch (const beast::system_error& error) {
      refusal = malformed(error.code());
    }
    if (lacks_tls_) refusal = problem_response({400, "this server speaks TLS. Use https://."});

    exchange_ = {request_of(parser),
                 stream_.tcp().socket().remote_endpoint().address().to_string()};
    const Clock::time_point start = Clock::now();
    ++site_.replies_under_way;
    bool keep_alive = false;
    std::exception_ptr broken;
    try {
      if (refusal) {
        co_await send(*refusal, false);
      } else {
        keep_alive = co_await answer(parser);
      }
    } catch (const std::exception&) {
      broken = std::current_exception();
    }
    --site_.replies_under_way;
    exchange_.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    site_.service->on_reply(exchange_);
    if (broken) std::rethrow_exception(broken);
    co_return keep_alive;
  }

  // Throws unless `error` is about what the client sent.
  Response malformed(beast::error_code error) const {
    if (error == http::error::header_limit) {
      return problem_response(
          {431, fmt::format("the URL and headers exceed {} bytes. Send the options as JSON.",
                            site_.limits.header_bytes)});
    }
    if (error == http::error::end_of_stream ||
        error.category() != make_error_code(http::error::bad_method).category()) {
      throw beast::system_error(error);
    }
    return problem_response(
        {400, fmt::format("this is not a valid HTTP/1.1 request: {}", error.message())});
  }

  Response too_large() const {
    return problem_response(
        {413, fmt::format("the body exceeds the limit of {} bytes.", site_.limits.body_bytes)});
  }

  bool wants_body() const { return exchange_.request.method != "HEAD"; }

  awaitable<bool> answer(Parser& parser) {
    const bool only_reads = exchange_.request.method == "GET" || !wants_body();
    const std::function<Result<Action>()> route = [&] { return site_.service->handle(exchange_); };
    asio::thread_pool& workers = only_reads ? *site_.quick_workers : *site_.bulk_workers;
    Result<Action> action = co_await on_worker(workers, route);
    if (!action) action = Action(response_of(action.error()));

    if (const Stream* stream = std::get_if<Stream>(&*action)) {
      co_await send_events(*stream, parser.get().version() >= 11);
      co_return false;
    }
    Response response;
    if (const Upload* upload = std::get_if<Upload>(&*action)) {
      response = co_await receive(parser, *upload);
    } else if (const Wait* wait = std::get_if<Wait>(&*action)) {
      response = co_await await(*wait);
    } else if (const Slow* slow = std::get_if<Slow>(&*action)) {
      response = response_of(co_await on_worker(*site_.bulk_workers, slow->finish));
    } else {
      response = std::get<Response>(*std::move(action));
    }
    const bool keep_alive = parser.is_done() && parser.keep_alive() && !site_.stopping;
    co_await send(response, keep_alive);
    co_return keep_alive;
  }

  awaitable<Response> receive(Parser& parser, const Upload& upload) {
    if (parser.content_length().value_or(0) > site_.limits.body_bytes) co_return too_large();
    if (beast::iequals(parser.get()[http::field::expect], "100-continue")) {
      co_await write(as_bytes("HTTP/1.1 100 Continue\r\n\r\n"));
    }
    buffer_.reserve(kPieceBytes);  // Beast reads no more at once than there is room for.
    Buffer piece(kPieceBytes);
    Bytes filled;
    const std::function<Status()> store = [&] { return upload.write(filled); };
    for (uint64_t total = 0; !parser.is_done();) {
      parser.get().body().data = piece.data();
      parser.get().body().size = piece.size();
      be_patient();
      try {
        co_await http::async_read(stream_, buffer_, parser, use_awaitable);
      } catch (const beast::system_error& error) {
        if (error.code() != http::error::need_buffer) co_return malformed(error.code());
      }
      filled = Bytes(piece).first(piece.size() - parser.get().body().size);
      total += filled.size();
      if (total > site_.limits.body_bytes) co_return too_large();
      const Status stored = co_await on_worker(*site_.bulk_workers, store);
      if (!stored) co_return response_of(stored.error());
    }
    buffer_.shrink_to_fit();
    co_return response_of(co_await on_worker(*site_.bulk_workers, upload.finish));
  }

  std::shared_ptr<const void> start(const StartWatch& watch) {
    exchange_.waited = true;
    alarm_->rung = false;
    if (!watch) return nullptr;
    // A wake that is still on its way when its request has ended must not end the next one's wait.
    return watch([alarm = alarm_, current = std::weak_ptr(watching_ = std::make_shared<bool>())] {
      asio::post(alarm->timer.get_executor(), [alarm, current] {
        if (!current.expired()) alarm->ring();
      });
    });
  }

  bool worth_waiting() {
    pollfd peer{stream_.tcp().socket().native_handle(), POLLRDHUP, 0};
    return !site_.stopping && poll(&peer, 1, 0) <= 0;
  }

  awaitable<void> sleep_until(Clock::time_point end) {
    while (!alarm_->rung && Clock::now() < end && worth_waiting()) {
      alarm_->timer.expires_at(std::min(end, after(kHangUpCheck)));
      beast::error_code rung;
      co_await alarm_->timer.async_wait(asio::redirect_error(use_awaitable, rung));
    }
    alarm_->rung = false;
  }

  awaitable<Response> await(const Wait& wait) {
    const std::shared_ptr<const void> watch = start(wait.watch);
    co_await sleep_until(after(wait.limit));
    co_return response_of(co_await on_worker(*site_.quick_workers, wait.finish));
  }

  // Without chunks, a client could not tell the stream's end from a broken connection.
  awaitable<void> send_events(const Stream& stream, bool chunked) {
    const std::shared_ptr<const void> watch = start(stream.watch);
    Result<Stream::Piece> piece = co_await on_worker(*site_.quick_workers, stream.next);
    if (!piece) {
      Response problem = response_of(piece.error());
      co_return co_await send(problem, false);
    }
    auto head = head_of(
        {200, {{"Content-Type", "text/event-stream"}, {"X-Accel-Buffering", "no"}}});  // For nginx.
    head.keep_alive(false);
    head.chunked(chunked);
    exchange_.status = 200;
    std::string text = text_of(head);
    co_await write(as_bytes(text));
    if (!wants_body()) co_return;

    for (Clock::time_point must_speak = after(kLongestSilence); piece;) {
      text = piece->text.empty() && Clock::now() >= must_speak ? ":\n\n" : piece->text;
      if (!text.empty()) {
        if (chunked) text = fmt::format("{:x}\r\n{}\r\n", text.size(), text);
        co_await write(as_bytes(text));
        must_speak = after(kLongestSilence);
      }
      if (piece->last) {
        if (chunked) co_await write(as_bytes("0\r\n\r\n"));
        co_return;
      }
      if (!worth_waiting()) co_return;
      co_await sleep_until(std::min(must_speak, after(stream.interval)));
      piece = co_await on_worker(*site_.quick_workers, stream.next);
    }
  }

  awaitable<void> write(Bytes bytes) {
    while (!bytes.empty()) {
      be_patient();
      const auto piece = asio::buffer(bytes.data(), std::min(bytes.size(), kPieceBytes));
      bytes = bytes.subspan(co_await asio::async_write(stream_, piece, use_awaitable));
    }
  }

  awaitable<void> send(Response& response, bool keep_alive) {
    beast::file file;
    uint64_t unsent = 0;  // Of `file`.
    if (!response.file.empty()) {
      const std::function<Status()> open = [&]() -> Status {
        beast::error_code error;
        file.open(response.file.c_str(), beast::file_mode::scan, error);
        if (!error) unsent = file.size(error);
        if (error) return Error::io("cannot read a stored file: {}", error.message());
        return {};
      };
      const Status opened = co_await on_worker(*site_.quick_workers, open);
      if (!opened) response = response_of(opened.error());
    }

    exchange_.status = response.status;
    if (response.status >= 500) exchange_.server_error = response.body;
    auto head = head_of(response);
    head.content_length(response.body.size() + unsent);
    head.keep_alive(keep_alive);
    std::string text = text_of(head);
    if (wants_body()) text += response.body;
    co_await write(as_bytes(text));
    if (wants_body() && unsent > 0) co_await send_file(file, unsent);
  }

  awaitable<void> send_file(beast::file& file, uint64_t unsent) {
    Buffer piece(kPieceBytes);
    const std::function<Result<size_t>()> read = [&] {
      beast::error_code ignored;  // A failure reads nothing.
      return file.read(piece.data(), piece.size(), ignored);
    };
    while (unsent > 0) {
      const Result<size_t> size = co_await on_worker(*site_.bulk_workers, read);
      // The status is sent, so all that is left is to cut the reply short.
      if (!size || *size == 0) throw beast::system_error(http::error::short_read);
      co_await write(Bytes(piece).first(*size));
      unsent -= *size;
    }
  }

  // Closing with unread bytes would reset the connection, and the client might lose the reply.
  awaitable<void> hang_up() {
    stream_.tcp().socket().shutdown(tcp::socket::shutdown_send);
    be_patient();
    buffer_.clear();
    const auto discarded = buffer_.prepare(kPieceBytes / 4);
    while (true) co_await stream_.tcp().async_read_some(discarded, use_awaitable);
  }

  Site& site_;
  api::Transport stream_;
  beast::flat_buffer buffer_;
  std::shared_ptr<Alarm> alarm_;
  std::shared_ptr<bool> watching_;  // Replaced for each watch.
  Exchange exchange_;
  bool lacks_tls_ = false;
};

Result<asio::ssl::context> tls_context(const TlsFiles& files) {
  asio::ssl::context context(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  // Or OpenSSL would ask for a passphrase on the terminal.
  context.set_password_callback([](size_t, auto) { return std::string(); });
  beast::error_code error;
  if (context.use_certificate_chain_file(files.certificate, error)) {
    return Error::bad_input("--tls-cert {}: {}. Give a PEM file with the certificate first.",
                            files.certificate, error.message());
  }
  if (context.use_private_key_file(files.key, asio::ssl::context::pem, error) ||
      SSL_CTX_check_private_key(context.native_handle()) != 1) {
    return Error::bad_input("--tls-key {}: {}. Give the certificate's key, in unencrypted PEM.",
                            files.key, error ? error.message() : "it is of another type");
  }
  return context;
}

}  // namespace

struct HttpServer::State {
  awaitable<void> accept() {
    asio::steady_timer pause(io);
    while (acceptor.is_open()) {
      try {
        tcp::socket socket = co_await acceptor.async_accept(use_awaitable);
        asio::co_spawn(io, Connection::serve(std::move(socket), &site), asio::detached);
        continue;
      } catch (const beast::system_error&) {
        // Out of file descriptors: the client waits in the backlog until a connection ends.
        pause.expires_after(std::chrono::milliseconds(50));
      }
      co_await pause.async_wait(use_awaitable);
    }
  }

  void finish_replies() {
    acceptor.close();
    site.stopping = true;
    for (Alarm* alarm : site.alarms) alarm->ring();
    io.restart();
    const Clock::time_point end = after(site.limits.grace);
    while (site.replies_under_way > 0 && Clock::now() < end) io.run_one_until(end);
  }

  Site site;
  asio::io_context io{1};
  tcp::acceptor acceptor{io};
  ListenAddress address;
};

HttpServer::HttpServer(const HttpLimits& limits) : state_(new State{{limits}}) {}

HttpServer::~HttpServer() = default;

Result<std::unique_ptr<HttpServer>> HttpServer::listen(const ListenAddress& address,
                                                       const std::optional<TlsFiles>& tls,
                                                       const HttpLimits& limits) try {
  std::unique_ptr<HttpServer> server(new HttpServer(limits));
  State& state = *server->state_;
  if (tls) state.site.tls.emplace(TRY(tls_context(*tls)));
  state.acceptor = tcp::acceptor(state.io, {asio::ip::make_address(address.ip), address.port});
  state.address = {address.ip, state.acceptor.local_endpoint().port(), tls.has_value()};
  return server;
} catch (const beast::system_error& error) {
  return Error::io("cannot listen on {}: {}. Give --listen another port, or 0 for any free one.",
                   address.url(), error.code().message());
}

ListenAddress HttpServer::address() const { return state_->address; }

size_t HttpServer::connections() const { return state_->site.connections; }

void HttpServer::run(const HttpService& service, const std::stop_token& stop) {
  wake_promptly();
  state_->site.service = &service;
  asio::co_spawn(state_->io, state_->accept(), asio::detached);
  {
    const std::stop_callback on_stop(stop, [this] { state_->io.stop(); });
    state_->io.run();
  }
  state_->finish_replies();
  state_->site.quick_workers->join();
  state_->site.bulk_workers->join();
}

}  // namespace dexmill::server
