#pragma once

#include <sys/types.h>

#include <memory>
#include <string>

namespace xsim {

/// A running `xsim --answer-calls`. It is spawned, never forked, so the caller may have threads.
class ServerProcess {
 public:
  /// An idle server of this program and the present environment, or else a new one. Thread-safe.
  static std::unique_ptr<ServerProcess> borrow(const std::string& program);
  /// Keeps a server that has answered its request for a later one.
  static void give_back(std::unique_ptr<ServerProcess> server);

  explicit ServerProcess(const std::string& program);
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;
  ~ServerProcess() { stop(); }

  [[nodiscard]] int socket() const { return socket_; }
  /// Hangs up, and waits until any command has stopped. Returns the status that `waitpid` gave.
  int stop();

 private:
  std::string started_as_;
  pid_t parent_;
  pid_t process_ = 0;
  int socket_ = -1;
};

}  // namespace xsim
