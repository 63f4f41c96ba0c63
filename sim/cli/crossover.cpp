#include <memory>

#include <algorithm>
#include "sim/cli/study_flags.hpp"
#include "sim/core/text.hpp"
#include "sim/crossover/contests.hpp"

namespace xsim {
namespace {

struct CrossoverFlags : StudyFlags {
  std::string baseline;
  std::vector<std::string> against;
};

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
  flags.run(contests, parse_axis(flags.vary, machines.front().document), arguments);
}

const RegisteredCommand entry({30, "crossover", "Where does each precision pay?", [](Flags& flags) {
                                 const auto own = std::make_shared<CrossoverFlags>();
                                 own->declare(flags.machines_and_workload(1));
                                 flags.text("--baseline", own->baseline, "Default: fp32", "DTYPE")
                                     .texts("--against", own->against,
                                            "Default: all that the machine runs", "DTYPE,...");
                                 return [own](const Arguments& arguments) {
                                   crossover_command(arguments, *own);
                                 };
                               }});

}  // namespace
}  // namespace xsim
