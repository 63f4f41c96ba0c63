#pragma once

#include <optional>
#include <string>
#include <vector>

// Blocking transfers between xsim's own processes. Each fails if the other end has closed.
namespace xsim {

bool send_all(int socket, const void* bytes, std::size_t size);
bool receive_all(int socket, void* bytes, std::size_t size);

using SocketMessage = std::vector<std::string>;

bool send_message(int socket, const SocketMessage& message);
std::optional<SocketMessage> receive_message(int socket);

}  // namespace xsim
