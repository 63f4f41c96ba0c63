#include <memory>

#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/optional_output.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/studies/kernels/study.hpp"

namespace xsim {
namespace {

void kernels_command(const Arguments& arguments, studies::KernelsRequest& request) {
  fill_request(arguments, request);
  check_output_paths(arguments);
  OptionalOutput file(arguments.output);
  const studies::KernelsResponse response = call_with_console(studies::kernels, request);
  file.save([&](std::ostream& out) { kernels::write_measurements(response.result, out); });
  print_report(arguments, [&](Format format, std::ostream& out) {
    kernels::write_suite(response.result, format, out);
  });
  throw_if_failed(response);
}

const RegisteredCommand kernels_entry(
    {100, "kernels", "Check and time the reference kernels on this computer.", [](Flags& flags) {
       const auto request = std::make_shared<studies::KernelsRequest>();
       flags.text("WORKLOAD", flags.arguments().workload, "Its ops; default: the suite `kernels`")
           .required(false)
           .set()
           .dtypes()
           .format()
           .isa(request->isa)
           .count("--threads", request->threads, 1, 1 << 20,
                  "For ops that name none; default: as many as pay")
           .count("--sample-ms", request->sample_ms, 1, 60'000,
                  "How long each kernel is timed; default 200")
           .count("--passes", request->passes, 1, 100,
                  "How often all are timed; each keeps its fastest pass. Default 1")
           .output("Save the times as measurements, for validate and calibrate")
           .jobs();
       return [request](const Arguments& arguments) { kernels_command(arguments, *request); };
     }});

}  // namespace
}  // namespace xsim
