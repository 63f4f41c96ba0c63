#include "sim/jobs/slurm_host.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstring>
#include <string_view>
#include <thread>

namespace xsim {
namespace {

class LocalHost final : public SlurmHost {
 public:
  Reply run(std::vector<std::string> words) override;
  [[nodiscard]] double now_s() const override {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
  }
  void sleep(double seconds) override {
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  }
};

SlurmHost::Reply LocalHost::run(std::vector<std::string> words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    // Drop the user's filter variables, which could hide the job.
    const std::string_view name = *entry;
    if (!name.starts_with("SQUEUE_") && !name.starts_with("SCANCEL_"))
      environment.push_back(*entry);
  }
  environment.push_back(nullptr);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {false, std::strerror(errno)};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDERR_FILENO);
  // Use a separate process group, so that Ctrl-C cannot lose the id of a job that was just
  // submitted.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, arguments[0], &files, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  Reply reply;
  std::array<char, 4096> chunk{};
  for (ssize_t got = 0; (got = read(ends[0], chunk.data(), chunk.size())) > 0;)
    reply.text.append(chunk.data(), got);
  close(ends[0]);
  if (failure != 0) return {false, "cannot run " + words[0] + ": " + std::strerror(failure)};
  int status = 0;
  reply.is_ok = waitpid(child, &status, 0) == child && status == 0;
  return reply;
}

}  // namespace

SlurmHost& local_slurm_host() {
  static LocalHost host;
  return host;
}

}  // namespace xsim
