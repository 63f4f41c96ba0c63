#pragma once

#include <utility>

#include "sim/api/protocol.hpp"
#include "sim/api/server_process.hpp"

namespace xsim {

/// One request to the program, which runs in another process: SystemC, plug-ins, signal handlers
/// and forked workers then stay out of the caller's. The C++ and Python libraries are both built on
/// it.
class ProgramCall {
 public:
  /// Flags without their dashes, and their values.
  using Options = std::vector<std::pair<std::string, std::string>>;

  /// Starts a command in the present working folder.
  static ProgramCall command(const std::string& program, const std::string& name,
                             const std::vector<std::string>& inputs, const Options& options);
  /// Starts drawing the page of an earlier reply, which becomes the text of this one.
  static ProgramCall page(const std::string& program, const protocol::Reply& reply);

  /// Until the reply has come or the call is cancelled. Readable when `receive` would not wait.
  [[nodiscard]] int socket() const { return server_->socket(); }
  /// The kind and the text of the next warning or note; none once the reply has come.
  std::optional<std::pair<std::string, std::string>> receive();
  /// Stops a command that still runs, as the destructor does.
  void cancel() { server_.reset(); }

  protocol::Reply reply;

 private:
  ProgramCall(const std::string& program, const SocketMessage& request);

  std::unique_ptr<ServerProcess> server_;
};

}  // namespace xsim
