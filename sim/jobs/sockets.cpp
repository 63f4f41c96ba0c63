#include "sim/jobs/sockets.hpp"

#include <sys/socket.h>

#include <cerrno>

namespace xsim {
namespace {

template <class Byte, class Transfer>
bool transfer_all(Byte* bytes, std::size_t size, Transfer transfer) {
  while (size > 0) {
    const ssize_t moved = transfer(bytes, size);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    size -= moved;
  }
  return true;
}

}  // namespace

bool send_all(int socket, const void* bytes, std::size_t size) {
  return transfer_all(static_cast<const char*>(bytes), size, [&](const char* at, std::size_t left) {
    return send(socket, at, left, MSG_NOSIGNAL);
  });
}

bool receive_all(int socket, void* bytes, std::size_t size) {
  return transfer_all(static_cast<char*>(bytes), size,
                      [&](char* at, std::size_t left) { return recv(socket, at, left, 0); });
}

bool send_message(int socket, const SocketMessage& message) {
  std::string bytes;
  const auto add_size = [&](std::size_t size) {
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
  };
  add_size(message.size());
  for (const std::string& part : message) add_size(part.size());
  for (const std::string& part : message) bytes += part;
  return send_all(socket, bytes.data(), bytes.size());
}

std::optional<SocketMessage> receive_message(int socket) {
  std::size_t parts = 0;
  if (!receive_all(socket, &parts, sizeof parts)) return std::nullopt;
  std::vector<std::size_t> sizes(parts);
  if (!receive_all(socket, sizes.data(), parts * sizeof(std::size_t))) return std::nullopt;
  SocketMessage message;
  for (const std::size_t size : sizes) {
    if (!receive_all(socket, message.emplace_back(size, '\0').data(), size)) return std::nullopt;
  }
  return message;
}

}  // namespace xsim
