#include <algorithm>
#include <memory>

#include "sim/base/text.hpp"
#include "sim/cli/study_flags.hpp"
#include "sim/frontend/op_changes.hpp"
#include "sim/report/warning.hpp"
#include "sim/studies/crossover/contests.hpp"

namespace xsim {
namespace {

struct CrossoverFlags : StudyFlags {
  std::string baseline;
  std::vector<std::string> against;
};

/// Each of these runs well, and answers another question than most users mean.
void warn_of_surprises(const Node& workload, const Axis& axis, bool has_baseline) {
  if (const Node* dtype = workload.find("dtype");
      !has_baseline && dtype != nullptr && lower(dtype->text) != "fp32") {
    print_warning("the baseline is fp32; for the workload's own dtype, add --baseline " +
                  dtype->text);
  }
  const Node* ops = workload.find("ops");
  const auto is_matmul = [](const Node& op) { return kind_of(op) == "matmul"; };
  if (axis.name == "batch" && ops != nullptr && std::ranges::any_of(ops->children, is_matmul))
    print_warning(
        "each of a matmul's batch has its own weights; for tokens that share them, vary m");
}

void crossover_command(Arguments arguments, const CrossoverFlags& flags) {
  if (!arguments.weight_dtype.empty())
    throw InputError({"--weight-dtype"}, "each variant sets this; name it in --against");
  if (!arguments.dtype.empty() && !flags.baseline.empty())
    throw InputError({"--dtype"}, "here this is another name for --baseline; give one of them");
  const std::string baseline = !flags.baseline.empty()    ? flags.baseline
                               : !arguments.dtype.empty() ? arguments.dtype
                                                          : "fp32";
  std::vector<std::string> against;
  for (const std::string& list : flags.against)
    std::ranges::copy(split(list, ", "), std::back_inserter(against));
  if (against.empty() && !flags.against.empty()) throw InputError({"--against"}, "names no dtype");
  const std::vector<Variant> machines = variants_from(arguments);
  std::vector<Contest> contests;
  for (const Variant& usual : machines)
    std::ranges::move(precision_contests(usual, baseline, against), std::back_inserter(contests));
  const Node& workload = machines.front().document;
  const Axis axis = parse_axis(flags.vary, workload);
  warn_of_surprises(workload, axis, !flags.baseline.empty() || !arguments.dtype.empty());
  flags.run(machines.front(), contests, axis, arguments);
}

const RegisteredCommand crossover_entry(
    {30, "crossover", "Where does each precision pay?", [](Flags& flags) {
       const auto own = std::make_shared<CrossoverFlags>();
       own->declare(flags.machines_and_workload());
       flags.text("--baseline", own->baseline, "Default: fp32", "DTYPE")
           .texts("--against", own->against, "Default: all that the machine runs", "DTYPE,...");
       return [own](const Arguments& arguments) { crossover_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
