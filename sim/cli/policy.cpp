#include <iostream>
#include <memory>

#include "sim/cli/study_flags.hpp"
#include "sim/crossover/policy_file.hpp"

namespace xsim {
namespace {

struct PolicyFlags {
  std::string path;
  std::vector<std::string> measurements;
  std::string device;
  std::string header;
};

void policy_command(Arguments arguments, const PolicyFlags& flags) {
  if (!flags.device.empty() && flags.measurements.empty())
    throw InputError({"--device"}, "this picks rows of --measurements");
  Policy policy = read_policy(flags.path);
  for (const std::string& path : flags.measurements) {
    arguments.trace = path;
    for (const std::string& written : {arguments.output, flags.header})
      static_cast<void>(output_path(written, arguments));
    if (learn_from(policy, path, flags.device) == 0)
      throw InputError({path}, "has no size at which both sides of a rule were measured");
  }
  arguments.config = flags.path;
  const bool updates_in_place = arguments.output.empty() && !flags.measurements.empty();
  save_policy(policy, updates_in_place ? flags.path : arguments.output,
              output_path(flags.header, arguments));
  write_policy(policy, arguments.format, std::cout);
}

const RegisteredCommand entry(
    {50, "policy", "Show a saved policy, or let it learn from measurements.", [](Flags& flags) {
       const auto own = std::make_shared<PolicyFlags>();
       flags.text("POLICY", own->path, "What --policy saved")
           .format()
           .texts("--measurements", own->measurements, "Times to learn from, the oldest first",
                  "CSV")
           .text("--device", own->device, "Whose rows to take, if a file holds several devices",
                 "NAME")
           .text("--header", own->header, "Save the thresholds as a C++ header", "FILE")
           .output("Where to save it; default: in place");
       return [own](const Arguments& arguments) { policy_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
