#include "sim/api/server_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

#include "sim/api/protocol.hpp"

namespace xsim {
namespace {

struct IdleServers {
  std::mutex mutex;
  std::vector<std::unique_ptr<ServerProcess>> servers;
};

/// Never destroyed, since other threads may call during the exit. The servers end as their sockets
/// close.
IdleServers& idle_servers() {
  static IdleServers* const idle = [] {
    // A forked child must neither share its parent's servers nor find the mutex locked.
    pthread_atfork([] { idle_servers().mutex.lock(); }, [] { idle_servers().mutex.unlock(); },
                   [] {
                     idle_servers().servers.clear();
                     idle_servers().mutex.unlock();
                   });
    return new IdleServers;
  }();
  return *idle;
}

std::string with_environment(std::string program) {
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    program.append(1, '\0').append(*entry);
  return program;
}

/// Returns an error number, or 0.
int spawn_server(pid_t& process, std::string program, int socket) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, protocol::server_socket);
  posix_spawn_file_actions_addclosefrom_np(&files, protocol::server_socket + 1);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // In a group of its own, it does not get the caller's Ctrl-C, which the caller may handle.
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  std::string flag = protocol::flag;
  const std::array<char*, 3> words{program.data(), flag.data(), nullptr};
  const int error = posix_spawn(&process, words[0], &files, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

}  // namespace

std::unique_ptr<ServerProcess> ServerProcess::borrow(const std::string& program) {
  const std::string wanted = with_environment(program);
  IdleServers& idle = idle_servers();
  while (true) {
    std::unique_lock lock(idle.mutex);
    if (idle.servers.empty()) break;
    std::unique_ptr<ServerProcess> server = std::move(idle.servers.back());
    idle.servers.pop_back();
    lock.unlock();
    // An idle server sends nothing, so any event means that it was killed.
    pollfd event{server->socket_, POLLIN, 0};
    if (server->started_as_ == wanted && poll(&event, 1, 0) == 0) return server;
  }
  return std::make_unique<ServerProcess>(program);
}

void ServerProcess::give_back(std::unique_ptr<ServerProcess> server) {
  IdleServers& idle = idle_servers();
  const std::scoped_lock lock(idle.mutex);
  idle.servers.push_back(std::move(server));
}

ServerProcess::ServerProcess(const std::string& program)
    : started_as_(with_environment(program)), parent_(getpid()) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot start " + program);
  const int error = spawn_server(process_, program, ends[1]);
  close(ends[1]);
  if (error != 0) {
    close(ends[0]);
    throw std::system_error(error, std::generic_category(), "cannot start " + program);
  }
  socket_ = ends[0];
}

int ServerProcess::stop() {
  int status = 0;
  if (socket_ < 0) return status;
  if (getpid() == parent_) {
    // Closing would not do, since a forked child may hold a copy.
    shutdown(socket_, SHUT_RDWR);
    waitpid(process_, &status, 0);
  }
  close(std::exchange(socket_, -1));
  return status;
}

}  // namespace xsim
