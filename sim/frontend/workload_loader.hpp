#pragma once

#include <span>

#include "sim/frontend/op_list.hpp"
#include "sim/input/yaml_reader.hpp"
#include "sim/ir/graph/workload.hpp"

namespace xsim {

/// What the command line changes in a workload.
struct WorkloadChanges {
  std::vector<Override> overrides;
  PrecisionChoice precision;
  /// The dtype of a SCALE-Sim topology, unless something else names one.
  std::optional<Precision> of_topologies{};
};

/// Whether an override is meant for the workload rather than the machine.
bool is_workload_override(const Override& change);

/// A workload's file or bundled name, as the keys of a workload. A file of another kind becomes a
/// workload that names it.
Node read_workload_file(const std::string& name);

/// Loads a workload by path or bundled name. A model's file or name stands for an LLM workload.
Workload load_workload(const std::string& name, const WorkloadChanges& changes = {});
Workload build_workload(Node document, const WorkloadChanges& changes = {});

const std::vector<Parameter>& workload_parameters();
const std::vector<Parameter>& llm_parameters();

}  // namespace xsim
