// A connection with or without TLS. This header is heavy: keep it out of other headers.
#pragma once

#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <optional>
#include <utility>

namespace dexmill::api {

// An AsyncStream. It chooses at run time, so that the HTTP code on top of it is compiled once.
class Transport {
 public:
  using Tls = boost::asio::ssl::stream<boost::beast::tcp_stream&>;
  using executor_type = boost::beast::tcp_stream::executor_type;

  explicit Transport(boost::asio::ip::tcp::socket socket) : tcp_(std::move(socket)) {}
  Transport(const Transport&) = delete;

  // Its time limit holds for TLS too.
  boost::beast::tcp_stream& tcp() { return tcp_; }
  // The caller then shakes hands.
  Tls& start_tls(boost::asio::ssl::context& context) { return tls_.emplace(tcp_, context); }

  executor_type get_executor() { return tcp_.get_executor(); }

  template <class Buffers, class Token>
  auto async_read_some(const Buffers& buffers, Token&& token) {
    if (tls_) return tls_->async_read_some(buffers, std::forward<Token>(token));
    return tcp_.async_read_some(buffers, std::forward<Token>(token));
  }

  template <class Buffers, class Token>
  auto async_write_some(const Buffers& buffers, Token&& token) {
    if (tls_) return tls_->async_write_some(buffers, std::forward<Token>(token));
    return tcp_.async_write_some(buffers, std::forward<Token>(token));
  }

 private:
  boost::beast::tcp_stream tcp_;
  std::optional<Tls> tls_;
};

}  // namespace dexmill::api
