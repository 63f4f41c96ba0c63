#pragma once

#include <string>
#include <vector>

namespace xsim {

/// Where Slurm's commands run, and the clock that waits for them. Tests supply their own.
class SlurmHost {
 public:
  struct Reply {
    bool is_ok = false;
    /// Standard output and standard error.
    std::string text;
  };

  /// Runs a command without a shell.
  virtual Reply run(std::vector<std::string> words) = 0;
  [[nodiscard]] virtual double now_s() const = 0;
  virtual void sleep(double seconds) = 0;

 protected:
  ~SlurmHost() = default;
};

SlurmHost& local_slurm_host();

}  // namespace xsim
