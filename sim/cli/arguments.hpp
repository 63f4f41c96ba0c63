#pragma once

#include <string>
#include <vector>

#include "sim/studies/common/study.hpp"

namespace xsim {

/// The flags that several commands share, as they were typed.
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
  /// NAME=SIZE for each symbolic dimension of an ONNX graph.
  std::vector<std::string> dims;
  bool rounds_up = false;
  /// Several machines, and last the workload.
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

[[nodiscard]] Overrides overrides_from(const Arguments& arguments);

/// Fills in those members of a study's request that the shared flags stand for.
template <class Request>
void fill_request(const Arguments& arguments, Request& request) {
  if constexpr (requires { request.machines; }) {
    request.machines.assign(arguments.names.begin(), arguments.names.end() - 1);
    request.workload = arguments.names.back();
  } else if constexpr (requires { request.workload; }) {
    request.workload = arguments.workload;
  }
  if constexpr (requires { request.machine; }) request.machine = arguments.config;
  if constexpr (requires { request.overrides.keys; }) {
    request.overrides = overrides_from(arguments);
  } else {
    request.overrides = overrides_from(arguments).keys;
  }
  if constexpr (requires { request.fidelity; })
    request.fidelity = arguments.fidelity.value_or(request.fidelity);
  if constexpr (requires { request.tilings; }) request.tilings = arguments.tilings;
  request.jobs = arguments.jobs;
}

/// The words of flags such as `--against a,b --against c`.
[[nodiscard]] std::vector<std::string> listed_words(const std::vector<std::string>& lists);

/// The flags that affect results, as command-line words. Omits the default fidelity, `fast`.
[[nodiscard]] std::vector<std::string> flags_that_change_results(const Arguments& arguments);

}  // namespace xsim
