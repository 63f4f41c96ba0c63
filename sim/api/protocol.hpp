#pragma once

#include <string>

#include "sim/jobs/sockets.hpp"

// What a caller and `xsim --answer-calls` send each other. The first part of a message is its kind.
namespace xsim::protocol {

inline constexpr const char* flag = "--answer-calls";
/// The server's end of the socket.
inline constexpr int server_socket = 3;

/// Requests: a working folder and the words after `xsim`; or the arguments of `write_page`.
inline constexpr const char* command = "command";
inline constexpr const char* page = "page";

/// Any number of these may come before the reply, each with a text.
inline constexpr const char* warning = "warning";
inline constexpr const char* note = "note";

inline constexpr const char* reply = "reply";

/// The program's exit codes.
enum Exit { done = 0, failed_check = 1, bad_input = 2, internal_error = 70 };

/// All that a command gave. What it does not have is empty.
struct Reply {
  int exit_code = done;
  std::string error{};
  /// Its standard output.
  std::string text{};
  std::string json{};
  std::string csv{};
  /// A page is mostly scripts, so only what it is made from is sent. Without `page_json`, it draws
  /// `json`.
  std::string page_kind{};
  std::string page_json{};
  std::string page_context{};

  [[nodiscard]] SocketMessage message() const {
    return {reply,       std::to_string(exit_code), error, text, json, csv, page_kind, page_json,
            page_context};
  }

  static Reply from(SocketMessage parts) {
    const auto take = [&](std::size_t i) { return std::move(parts.at(i)); };
    return {std::stoi(take(1)), take(2), take(3), take(4), take(5), take(6), take(7), take(8)};
  }
};

}  // namespace xsim::protocol
