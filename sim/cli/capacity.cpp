#include <iostream>

#include "sim/base/units.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/progress.hpp"
#include "sim/studies/capacity/capacity.hpp"

namespace xsim {
namespace {

struct CapacityFlags {
  std::string tpot;
  std::string ttft;
};

std::optional<double> limit_of(const std::string& flag, const std::string& text) {
  if (text.empty()) return std::nullopt;
  const double seconds = located({flag}, "", [&] { return parse_seconds(text); });
  if (seconds <= 0) throw InputError({flag}, "must be above zero");
  return seconds;
}

void capacity_command(const Arguments& arguments, const CapacityFlags& flags) {
  const LatencyLimits limits{limit_of("--tpot", flags.tpot), limit_of("--ttft", flags.ttft)};
  const Machine machine = machine_from(arguments.config, arguments);
  const Node document = read_workload_file(arguments.workload);
  const WorkloadChanges changes = workload_changes_from(arguments);
  for (const Override& change : changes.overrides) {
    if (change.path == std::vector<std::string>{"llm", "batch"})
      throw InputError(change.value.where, "this command finds the batch");
  }
  const Workload given = build_workload(document, changes);
  if (!given.llm) throw InputError({given.source}, "only an `llm` has a batch to find");
  if (limits.tpot_s && given.llm->output_tokens == 1)
    throw InputError({"--tpot"}, "the workload makes only its first token; limit --ttft");
  const auto workload_at = [&](Count batch) {
    WorkloadChanges own = changes;
    own.overrides.push_back(parse_override("llm.batch=" + std::to_string(batch), "the batch"));
    return build_workload(document, own);
  };
  ProgressLine line;
  RunOptions options{arguments.fidelity.value_or(Fidelity::fast)};
  options.on_progress = [&](const Progress& progress) {
    line.show("trying batches, now in " + std::string(progress.activity));
  };
  const Capacity capacity = find_capacity(machine, workload_at, limits, options);
  line.wipe();
  print_warnings(capacity.tried.at(std::max<Count>(1, capacity.batch)));
  write_capacity(capacity, arguments.format, std::cout);
  if (capacity.batch == 0) throw CheckFailed("no batch fits and keeps the limits");
}

const RegisteredCommand capacity_entry(
    {15, "capacity", "What is the largest batch that fits, and keeps a latency?", [](Flags& flags) {
       const auto own = std::make_shared<CapacityFlags>();
       flags.machine()
           .workload()
           .format()
           .fidelity("fast")
           .text("--tpot", own->tpot, "The most for each token after the first, such as 50ms",
                 "TIME")
           .text("--ttft", own->ttft, "The most until the first token", "TIME");
       return [own](const Arguments& arguments) { capacity_command(arguments, *own); };
     }});

}  // namespace

}  // namespace xsim
