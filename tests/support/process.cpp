#include "tests/support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/inputs.hpp"

namespace xsim::test {

Process spawn(std::vector<std::string> words, const std::string& input) {
  const Scratch scratch;
  const std::string out = scratch.path("out");
  const std::string err = scratch.path("err");
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, pointers[0], &files, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) throw std::runtime_error("cannot run " + words[0]);

  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  const auto to_seconds = [](const timeval& time) {
    return real(time.tv_sec) + real(time.tv_usec) / 1e6;
  };
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out),
          read_file(err), to_seconds(usage.ru_utime) + to_seconds(usage.ru_stime),
          real(usage.ru_maxrss) / 1024};
}

Process must_spawn(const std::vector<std::string>& words) {
  Process process = spawn(words);
  if (process.exit_code != 0) throw std::runtime_error(words[0] + " failed: " + process.err);
  return process;
}

std::string xsim_program() { return XSIM_PROGRAM; }

Process run_xsim(std::vector<std::string> arguments, const std::string& input) {
  arguments.insert(arguments.begin(), xsim_program());
  return spawn(std::move(arguments), input);
}

Process run_xsim_in_shell(const std::string& script, const std::string& zeroth,
                          std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"bash", "-c", script, zeroth, xsim_program()});
  return spawn(std::move(arguments));
}

}  // namespace xsim::test
