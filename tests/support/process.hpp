#pragma once

#include <string>
#include <vector>

namespace xsim::test {

struct Process {
  int exit_code = 0;
  std::string out;
  std::string err;
  double cpu_s = 0;
  double peak_mib = 0;
};

/// Runs a program, found on PATH, without a shell. `input` is the file for its standard input.
Process spawn(std::vector<std::string> words, const std::string& input = "/dev/null");
/// The same, and throws unless it exits with 0.
Process must_spawn(const std::vector<std::string>& words);
/// The xsim that was built with the tests.
std::string xsim_program();
Process run_xsim(std::vector<std::string> arguments, const std::string& input = "/dev/null");
/// Runs a bash script that gets xsim's command as "$@", and `zeroth` as $0.
Process run_xsim_in_shell(const std::string& script, const std::string& zeroth,
                          std::vector<std::string> arguments);

}  // namespace xsim::test
