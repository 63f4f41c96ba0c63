#include <memory>

#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/policy_outputs.hpp"
#include "sim/studies/policy/study.hpp"

namespace xsim {
namespace {

struct PolicyFlags {
  studies::PolicyRequest request;
  std::string header;
};

void policy_command(const Arguments& arguments, const PolicyFlags& flags) {
  const studies::PolicyRequest& request = flags.request;
  const bool updates_in_place = arguments.output.empty() && !request.measurements.empty();
  const std::string& updated = updates_in_place ? request.policy : arguments.output;
  // --output may overwrite the input policy; --header may not.
  const OwnPaths::Output header{"--header", flags.header};
  check_output_paths({}, {request.measurements, {{"--output", updated}, header}});
  check_output_paths({}, {{request.policy}, {header}});
  warn_of_unused_flags(arguments);
  const Policy policy = call_with_console(studies::policy, request).policy;
  PolicyOutputs(updated, flags.header).write(policy);
  print_report(arguments,
               [&](Format format, std::ostream& out) { write_policy(policy, format, out); });
}

const RegisteredCommand policy_entry(
    {50, "policy", "Show a saved policy, or let it learn from measurements.", [](Flags& flags) {
       const auto own = std::make_shared<PolicyFlags>();
       studies::PolicyRequest& request = own->request;
       flags.text("POLICY", request.policy, "What --policy saved")
           .format()
           .texts("--measurements", request.measurements, "Times to learn from, the oldest first",
                  "CSV")
           .text("--device", request.device, "Whose rows to take, if a file holds several devices",
                 "NAME")
           .text("--header", own->header, "Save the thresholds as a C++ header", "FILE")
           .output("Where to save it; default: in place")
           .set()
           .jobs();
       return [own](const Arguments& arguments) { policy_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
