#pragma once

#include <string>
#include <vector>

#include "sim/frontend/workload_loader.hpp"
#include "sim/machine/machine.hpp"
#include "sim/report/report.hpp"
#include "sim/runtime/simulate.hpp"

// What the commands share.
namespace xsim {

struct Arguments {
  std::string config;
  std::string workload;
  std::string trace;
  std::string output;
  std::string dram_log;
  std::string tilings;
  std::string html;
  std::string timeline;
  std::string vcd;
  std::string timeline_op;
  std::string timeline_window;
  Count timeline_events = 0;
  /// NAME=SIZE, of an ONNX graph.
  std::vector<std::string> dims;
  bool rounds_up = false;
  /// Several machines, and last the workload until `take_workload` moves it.
  std::vector<std::string> names;
  /// 0 for one on each core.
  Count jobs = 0;
  std::vector<std::string> assignments;
  std::string dtype;
  std::string weight_dtype;
  std::string kv_dtype;
  std::optional<Fidelity> fidelity;
  Format format = Format::table;
  bool all_ops = false;
};

/// A check that the user asked for has failed. The report is already printed.
struct CheckFailed : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Moves the last of `names` to `workload`.
void take_workload(Arguments& arguments);

/// Loads CONFIG with the `--set` flags meant for it. Without a workload, all must be.
Machine machine_from(const std::string& config, const Arguments& arguments);
Workload workload_from(const Arguments& arguments);
std::vector<Override> machine_changes_from(const Arguments& arguments);
WorkloadChanges workload_changes_from(const Arguments& arguments);
std::optional<SavedTilings> tilings_from(const Arguments& arguments);

/// As words of a command line. `fast` goes without saying.
std::vector<std::string> flags_that_change_results(const Arguments& arguments);

}  // namespace xsim
