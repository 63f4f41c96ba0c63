#include "sim/api/program_call.hpp"

#include <sys/wait.h>

#include <cstring>
#include <filesystem>

namespace xsim {
namespace {

std::string cause_of_death(int status) {
  const int code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return code > 128 ? strsignal(code - 128) : "exit code " + std::to_string(code);
}

}  // namespace

ProgramCall ProgramCall::command(const std::string& program, const std::string& name,
                                 const std::vector<std::string>& inputs, const Options& options) {
  SocketMessage request{protocol::command, std::filesystem::current_path(), name};
  // With `=` and `--`, no value is taken for a flag.
  for (const auto& [flag, value] : options) {
    request.push_back("--" + flag);
    if (value.empty()) {
      request.emplace_back();
    } else {
      request.back() += '=' + value;
    }
  }
  if (!inputs.empty()) request.emplace_back("--");
  request.insert(request.end(), inputs.begin(), inputs.end());
  return {program, request};
}

ProgramCall ProgramCall::page(const std::string& program, const protocol::Reply& reply) {
  const std::string& json = reply.page_json.empty() ? reply.json : reply.page_json;
  return {program, {protocol::page, reply.page_kind, json, reply.page_context}};
}

ProgramCall::ProgramCall(const std::string& program, const SocketMessage& request)
    : server_(ServerProcess::borrow(program)) {
  // If the server has died, `receive` says so.
  send_message(socket(), request);
}

std::optional<std::pair<std::string, std::string>> ProgramCall::receive() {
  std::optional<SocketMessage> message = receive_message(socket());
  if (!message) {
    reply = {protocol::internal_error,
             "the simulator's process ended early: " + cause_of_death(server_->stop())};
  } else if (message->at(0) == protocol::reply) {
    reply = protocol::Reply::from(std::move(*message));
    ServerProcess::give_back(std::move(server_));
  } else {
    return std::pair(message->at(0), message->at(1));
  }
  return std::nullopt;
}

}  // namespace xsim
