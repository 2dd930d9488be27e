#include "tests/service/sockets.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace dexmill::harness {
namespace {

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

int new_socket() { return checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

sockaddr_in loopback(uint16_t port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}}; }

}  // namespace

Socket::Socket(int descriptor) : descriptor_(descriptor) {}

Socket::~Socket() { close(descriptor_); }

Socket Socket::connect_to(const Endpoint& server) {
  const int descriptor = new_socket();
  const sockaddr_in address = loopback(server.port);
  checked(connect(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address));
  return Socket(descriptor);
}

void Socket::send(std::string_view bytes) const {
  checked(::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

std::string Socket::receive(std::string_view end) const {
  std::string text;
  std::array<char, 4096> piece{};
  while (end.empty() || text.find(end) == std::string::npos) {
    const ssize_t size = read(descriptor_, piece.data(), piece.size());
    if (size <= 0) break;
    text.append(piece.data(), size);
  }
  return text;
}

ReservedPort::ReservedPort() : socket_(new_socket()) {
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  const int yes = 1;
  checked(setsockopt(socket_.descriptor(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes));
  checked(bind(socket_.descriptor(), reinterpret_cast<sockaddr*>(&address), size));
  checked(getsockname(socket_.descriptor(), reinterpret_cast<sockaddr*>(&address), &size));
  port = ntohs(address.sin_port);
}

CannedServer::CannedServer(std::vector<std::string> replies) {
  checked(listen(socket_.descriptor(), 8));
  thread_ = std::jthread([this, replies = std::move(replies)] {
    for (size_t count = 0;; ++count) {
      const int accepted = accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC);
      if (accepted < 0) return;
      const Socket client(accepted);
      const std::string request = client.receive("\r\n\r\n");
      {
        const std::lock_guard lock(mutex_);
        requests_.push_back(request.substr(0, request.find("\r\n\r\n")));
      }
      client.send(replies[std::min(count, replies.size() - 1)]);
      shutdown(accepted, SHUT_WR);
      client.receive();
    }
  });
}

CannedServer::~CannedServer() { shutdown(socket_.descriptor(), SHUT_RDWR); }

std::string CannedServer::reply(unsigned status, std::string_view headers, std::string_view body) {
  return fmt::format("HTTP/1.1 {} Canned\r\n{}Content-Length: {}\r\n\r\n{}", status, headers,
                     body.size(), body);
}

std::vector<std::string> CannedServer::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

}  // namespace dexmill::harness
