#include "sim/cli/call_server.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <iostream>
#include <sstream>

#include "sim/base/error.hpp"
#include "sim/cli/caller.hpp"
#include "sim/report/page/page.hpp"

namespace xsim {
namespace {

void check_system_call(int result, const char* name) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), name);
}

protocol::Reply reply_to(const SocketMessage& request, const CommandRunner& run) {
  std::ostringstream printed;
  if (request.at(0) == protocol::page) {
    write_page(request.at(1), request.at(2), printed, request.at(3));
    return {.text = std::move(printed).str()};
  }
  if (chdir(request.at(1).c_str()) != 0)
    return {protocol::bad_input, InputError({request[1]}, std::strerror(errno)).what()};
  Caller& present = caller().emplace(Caller{{request.begin() + 2, request.end()}});
  std::streambuf* const usual = std::cout.rdbuf(printed.rdbuf());
  const protocol::Reply ending = run(present.arguments);
  std::cout.rdbuf(usual);
  present.reply.exit_code = ending.exit_code;
  present.reply.error = ending.error;
  present.reply.text = std::move(printed).str();
  return std::move(present.reply);
}

[[noreturn]] void answer_one_call(const CommandRunner& run) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (const std::optional<SocketMessage> request = receive_message(protocol::server_socket))
    send_message(protocol::server_socket, reply_to(*request, run).message());
  _exit(0);
}

}  // namespace

int answer_calls(const CommandRunner& run) {
  // Slurm's commands must not hold the socket open.
  check_system_call(fcntl(protocol::server_socket, F_SETFD, FD_CLOEXEC), protocol::flag);
  while (true) {
    // The child holds this pipe open until it ends.
    std::array<int, 2> life{};
    check_system_call(pipe2(life.data(), O_CLOEXEC), "pipe");
    const pid_t child = fork();
    check_system_call(child, "fork");
    if (child == 0) answer_one_call(run);
    close(life[1]);
    std::array events{pollfd{protocol::server_socket, POLLRDHUP, 0}, pollfd{life[0], POLLIN, 0}};
    check_system_call(poll(events.data(), events.size(), -1), "poll");
    const bool has_hung_up = events[0].revents != 0;
    // On this signal a command removes its unfinished files and cancels its Slurm jobs.
    if (has_hung_up) kill(child, SIGTERM);
    int status = 0;
    waitpid(child, &status, 0);
    close(life[0]);
    if (has_hung_up) return 0;
    if (status != 0) return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
}

}  // namespace xsim
