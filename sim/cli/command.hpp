#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/config/machine.hpp"
#include "sim/engine/simulate.hpp"
#include "sim/report/report.hpp"

// The command line as plain data, so that only main.cpp includes the parser.
namespace xsim {

struct Arguments {
  std::string config;
  std::string workload;
  std::string trace;
  /// What `describe` is asked about.
  std::string subject;
  std::string output;
  std::string dram_log;
  std::string tilings;
  /// Of `compare`: the machines, and last the workload.
  std::vector<std::string> names;
  Count candidates = 24;
  std::vector<std::string> assignments;
  std::string dtype;
  std::string weight_dtype;
  std::string kv_dtype;
  std::optional<Fidelity> fidelity;
  Format format = Format::table;
  bool all_ops = false;
  bool binary = false;
  bool reference = false;
};

void run_command(const Arguments& arguments);
void describe_command(const Arguments& arguments);
void trace_command(const Arguments& arguments);
void replay_command(const Arguments& arguments);
void compare_command(const Arguments& given);
void tune_command(const Arguments& arguments);

/// Loads CONFIG with the `--set` flags meant for it. Without a workload, all must be.
Machine machine_from(const std::string& config, const Arguments& arguments);
Workload workload_from(const Arguments& arguments);

std::optional<SavedTilings> tilings_from(const Arguments& arguments);
/// Returns `path`, and throws InputError if it is one of the command's inputs.
const std::string& output_path(const std::string& path, const Arguments& arguments);

RunResult run_with_progress(RunOptions options,
                            const std::function<RunResult(const RunOptions&)>& simulation);
void print_warnings(const RunResult& result, const std::string& prefix = "");
/// Calls `simulation` with the options that the flags ask for, and prints its result.
void simulate_and_report(const Arguments& arguments, Fidelity usual,
                         const std::function<RunResult(const RunOptions&)>& simulation);

}  // namespace xsim
