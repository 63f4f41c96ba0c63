#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/cli/command.hpp"
#include "sim/frontend/tiling_file.hpp"
#include "sim/machine/machine_loader.hpp"
#include "sim/studies/run/checked_run.hpp"

namespace xsim {
namespace {

std::vector<Override> overrides_for(bool workload, const Arguments& arguments) {
  std::vector<Override> overrides;
  for (const std::string& assignment : arguments.assignments) {
    Override change = parse_override(assignment);
    if (is_workload_override(change) && arguments.workload.empty()) {
      throw InputError(change.value.where, "this changes a workload, and the command takes none");
    }
    if (is_workload_override(change) == workload) overrides.push_back(std::move(change));
  }
  return overrides;
}

/// Several machines get one workload, so they must agree.
std::optional<Precision> topology_precision_from(const Arguments& arguments) {
  if (arguments.names.empty()) return topology_precision(arguments.config);
  const auto has_none = [](const std::string& config) { return !topology_precision(config); };
  if (std::ranges::any_of(arguments.names, has_none)) return std::nullopt;
  return topology_precision(arguments.names.front());
}

}  // namespace

void take_workload(Arguments& arguments) {
  arguments.workload = arguments.names.back();
  arguments.names.pop_back();
}

Machine machine_from(const std::string& config, const Arguments& arguments) {
  return load_machine(config, overrides_for(false, arguments));
}

std::optional<SavedTilings> tilings_from(const Arguments& arguments) {
  return arguments.tilings.empty() ? std::nullopt : std::optional(read_tilings(arguments.tilings));
}

std::vector<Override> machine_changes_from(const Arguments& arguments) {
  return overrides_for(false, arguments);
}

Workload workload_from(const Arguments& arguments) {
  return load_workload(arguments.workload, workload_changes_from(arguments));
}

WorkloadChanges workload_changes_from(const Arguments& arguments) {
  WorkloadChanges changes{overrides_for(true, arguments), {}};
  for (const std::string& size : arguments.dims) {
    Override change = parse_override(size, "--dim " + printable(size));
    // A name may have dots in it.
    change.path = {"onnx", "dims", std::string(trim(size.substr(0, size.find('='))))};
    changes.overrides.push_back(std::move(change));
  }
  if (arguments.rounds_up)
    changes.overrides.push_back(parse_override("scalesim.round_up=true", "--round-up"));
  changes.of_topologies = topology_precision_from(arguments);
  PrecisionChoice& precision = changes.precision;
  if (!arguments.dtype.empty()) {
    precision.base = located({"--dtype"}, "", [&] { return parse_precision(arguments.dtype); });
  }
  if (!arguments.weight_dtype.empty()) {
    precision.weights =
        located({"--weight-dtype"}, "", [&] { return parse_dtype(arguments.weight_dtype); });
  }
  if (!arguments.kv_dtype.empty()) {
    precision.kv = located({"--kv-dtype"}, "", [&] { return parse_dtype(arguments.kv_dtype); });
  }
  return changes;
}

std::vector<std::string> flags_that_change_results(const Arguments& arguments) {
  std::vector<std::string> words;
  const auto add = [&](const char* flag, std::string_view value) {
    if (!value.empty()) words.insert(words.end(), {flag, std::string(value)});
  };
  add("--dtype", arguments.dtype);
  add("--weight-dtype", arguments.weight_dtype);
  add("--kv-dtype", arguments.kv_dtype);
  for (const std::string& assignment : arguments.assignments) add("--set", assignment);
  for (const std::string& dim : arguments.dims) add("--dim", dim);
  if (arguments.rounds_up) words.emplace_back("--round-up");
  add("--tilings", arguments.tilings);
  if (const Fidelity fidelity = arguments.fidelity.value_or(Fidelity::fast);
      fidelity != Fidelity::fast)
    add("--fidelity", name_in(fidelity_names, fidelity));
  return words;
}

}  // namespace xsim
