#include <fmt/core.h>

#include <memory>

#include "sim/base/text.hpp"
#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/studies/crosscheck/study.hpp"

namespace xsim {
namespace {

void crosscheck_command(const Arguments& arguments, studies::CrosscheckRequest& request) {
  if (!arguments.output.empty()) request.folder = arguments.output;
  request.jobs = arguments.jobs;
  if (!arguments.assignments.empty())
    throw InputError({"--set"}, "the probe writes the config; change it, and run `xsim calibrate`");
  const studies::CrosscheckResponse response = call_with_console(studies::crosscheck, request);
  throw_if_failed(response);
  print_report(arguments, [&](Format format, std::ostream& out) {
    write_calibration(response.machine, response.result.value(), format, out);
  });
  print_note(fmt::format("wrote {0}/host.yaml, shapes.yaml, times.csv and fitted.yaml",
                         printable(request.folder)));
}

const RegisteredCommand crosscheck_entry(
    {115, "crosscheck", "How well does xsim predict this computer? Probe, time, fit and score.",
     [](Flags& flags) {
       const auto request = std::make_shared<studies::CrosscheckRequest>();
       flags.output("The folder for the configs and the times; default: crosscheck")
           .count("--shapes", request->shapes, 4, 5000,
                  "How many are held out, and as many fitted; default 200")
           .count("--seed", request->seed, 0, Count{1} << 32, "Of the shapes")
           .isa(request->isa)
           .format()
           .set()
           .jobs();
       return [request](const Arguments& arguments) { crosscheck_command(arguments, *request); };
     }});

}  // namespace
}  // namespace xsim
