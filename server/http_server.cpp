#include "server/http_server.h"

#include <algorithm>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/file.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>
#include <cctype>
#include <limits>
#include <sstream>

namespace dexmill::server {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using Parser = http::request_parser<http::buffer_body>;

constexpr size_t kPieceBytes = 256 << 10;
constexpr size_t kWorkers = 8;  // They mostly wait for the disk.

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

// A failure of the socket throws, which ends the connection: there is nobody left to tell.
class Connection {
 public:
  Connection(tcp::socket socket, const Handler& handler, const HttpLimits& limits,
             asio::thread_pool& workers)
      : stream_(std::move(socket)),
        buffer_(limits.header_bytes + kPieceBytes),
        handler_(handler),
        limits_(limits),
        workers_(workers) {}

  static awaitable<void> serve(Connection self) {
    self.stream_.socket().set_option(tcp::no_delay(true));
    for (bool keep_alive = true; keep_alive;) {
      Parser parser;
      Response response;
      try {
        response = co_await self.answer(parser);
      } catch (const beast::system_error& error) {
        response = self.malformed(error.code());
      }
      keep_alive = parser.is_done() && parser.keep_alive();
      co_await self.send(response, parser.get().method() != http::verb::head, keep_alive);
    }
    co_await self.hang_up();
  }

 private:
  // Throws unless `error` is about what the client sent.
  Response malformed(beast::error_code error) const {
    if (error == http::error::header_limit) {
      return problem_response(
          {431, fmt::format("the URL and headers exceed {} bytes. Send the options as JSON.",
                            limits_.header_bytes)});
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
        {413, fmt::format("the body exceeds the limit of {} bytes.", limits_.body_bytes)});
  }

  template <class T>
  awaitable<Result<T>> on_worker(const std::function<Result<T>()>& work) {
    const auto task = [&work]() -> awaitable<Result<T>> { co_return catching_exceptions(work); };
    co_return co_await asio::co_spawn(workers_.get_executor(), task(), use_awaitable);
  }

  awaitable<Response> answer(Parser& parser) {
    parser.header_limit(limits_.header_bytes);
    parser.body_limit(std::numeric_limits<uint64_t>::max());  // `receive` has a better message.
    stream_.expires_after(limits_.patience);
    co_await http::async_read_header(stream_, buffer_, parser, use_awaitable);

    const Request request = request_of(parser);
    const std::function<Result<Action>()> route = [&] { return handler_(request); };
    Result<Action> action = co_await on_worker(route);
    if (!action) co_return response_of(action.error());
    if (const Upload* upload = std::get_if<Upload>(&*action)) {
      co_return co_await receive(parser, *upload);
    }
    if (const Wait* wait = std::get_if<Wait>(&*action)) co_return co_await sleep(*wait);
    co_return std::get<Response>(*std::move(action));
  }

  awaitable<Response> receive(Parser& parser, const Upload& upload) {
    if (parser.content_length().value_or(0) > limits_.body_bytes) co_return too_large();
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
      stream_.expires_after(limits_.patience);
      try {
        co_await http::async_read(stream_, buffer_, parser, use_awaitable);
      } catch (const beast::system_error& error) {
        if (error.code() != http::error::need_buffer) throw;
      }
      filled = Bytes(piece).first(piece.size() - parser.get().body().size);
      total += filled.size();
      if (total > limits_.body_bytes) co_return too_large();
      const Status stored = co_await on_worker(store);
      if (!stored) co_return response_of(stored.error());
    }
    co_return response_of(co_await on_worker(upload.finish));
  }

  awaitable<Response> sleep(const Wait& wait) {
    const auto timer = std::make_shared<asio::steady_timer>(
        stream_.get_executor(), std::chrono::ceil<std::chrono::milliseconds>(wait.limit));
    // Even a wake that comes at once is posted, so it finds the timer waiting.
    const auto watch =
        wait.watch([timer] { asio::post(timer->get_executor(), [timer] { timer->cancel(); }); });
    try {
      co_await timer->async_wait(use_awaitable);
    } catch (const beast::system_error& error) {
      if (error.code() != asio::error::operation_aborted) throw;
    }
    co_return response_of(co_await on_worker(wait.finish));
  }

  awaitable<void> write(Bytes bytes) {
    while (!bytes.empty()) {
      stream_.expires_after(limits_.patience);
      const auto piece = asio::buffer(bytes.data(), std::min(bytes.size(), kPieceBytes));
      bytes = bytes.subspan(co_await asio::async_write(stream_, piece, use_awaitable));
    }
  }

  awaitable<void> send(Response& response, bool with_body, bool keep_alive) {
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
      const Status opened = co_await on_worker(open);
      if (!opened) response = response_of(opened.error());
    }

    http::response<http::empty_body> head;
    head.result(response.status);
    for (const auto& [name, value] : response.headers) head.set(name, value);
    head.set("X-Content-Type-Options", "nosniff");
    head.content_length(response.body.size() + unsent);
    head.keep_alive(keep_alive);
    std::ostringstream text;
    text << head.base() << (with_body ? response.body : "");
    co_await write(as_bytes(text.view()));
    if (with_body && unsent > 0) co_await send_file(file, unsent);
  }

  awaitable<void> send_file(beast::file& file, uint64_t unsent) {
    Buffer piece(kPieceBytes);
    const std::function<Result<size_t>()> read = [&] {
      beast::error_code ignored;  // A failure reads nothing.
      return file.read(piece.data(), piece.size(), ignored);
    };
    while (unsent > 0) {
      const Result<size_t> size = co_await on_worker(read);
      // The status is sent, so all that is left is to cut the reply short.
      if (!size || *size == 0) throw beast::system_error(http::error::short_read);
      co_await write(Bytes(piece).first(*size));
      unsent -= *size;
    }
  }

  // Closing with unread bytes would reset the connection, and the client might lose the reply.
  awaitable<void> hang_up() {
    stream_.socket().shutdown(tcp::socket::shutdown_send);
    stream_.expires_after(limits_.patience);
    buffer_.clear();
    const auto discarded = buffer_.prepare(kPieceBytes / 4);
    while (true) co_await stream_.async_read_some(discarded, use_awaitable);
  }

  beast::tcp_stream stream_;
  beast::flat_buffer buffer_;
  const Handler& handler_;
  const HttpLimits& limits_;
  asio::thread_pool& workers_;
};

}  // namespace

struct HttpServer::State {
  awaitable<void> accept(const Handler& handler) {
    asio::steady_timer pause(io);
    while (true) {
      try {
        tcp::socket socket = co_await acceptor.async_accept(use_awaitable);
        asio::co_spawn(io, Connection::serve({std::move(socket), handler, limits, workers}),
                       asio::detached);
        continue;
      } catch (const beast::system_error&) {
        // Out of file descriptors: the client waits in the backlog until a connection ends.
        pause.expires_after(std::chrono::milliseconds(50));
      }
      co_await pause.async_wait(use_awaitable);
    }
  }

  HttpLimits limits;
  asio::thread_pool workers{kWorkers};
  asio::io_context io{1};
  tcp::acceptor acceptor{io};
};

HttpServer::HttpServer(const HttpLimits& limits) : state_(new State{limits}) {}

HttpServer::~HttpServer() = default;

Result<std::unique_ptr<HttpServer>> HttpServer::listen(const ListenAddress& address,
                                                       const HttpLimits& limits) try {
  std::unique_ptr<HttpServer> server(new HttpServer(limits));
  const tcp::endpoint endpoint(asio::ip::make_address(address.ip), address.port);
  server->state_->acceptor = tcp::acceptor(server->state_->io, endpoint);
  return server;
} catch (const beast::system_error& error) {
  return Error::io("cannot listen on {}: {}. Give --listen another port, or 0 for any free one.",
                   address.url(), error.code().message());
}

ListenAddress HttpServer::address() const {
  const tcp::endpoint endpoint = state_->acceptor.local_endpoint();
  return {endpoint.address().to_string(), endpoint.port()};
}

void HttpServer::run(const Handler& handler, const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [this] { state_->io.stop(); });
  asio::co_spawn(state_->io, state_->accept(handler), asio::detached);
  state_->io.run();
  state_->acceptor.close();
  state_->workers.join();
}

}  // namespace dexmill::server
