#include <fmt/core.h>

#include <memory>

#include "sim/base/output_file.hpp"
#include "sim/base/text.hpp"
#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/measurement_flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/serving_flags.hpp"
#include "sim/studies/accuracy/study.hpp"

namespace xsim {
namespace {

void calibrate_command(const Arguments& arguments, studies::CalibrateRequest& request,
                       const std::vector<std::string>& free, const CacheFlags& cache) {
  fill_request(arguments, request);
  std::ranges::transform(free, std::back_inserter(request.free), parse_free_key);
  request.destination = arguments.output;
  if (arguments.output.empty()) throw InputError({"--output"}, "name a file");
  check_output_paths(arguments, {.inputs = {request.measurements.path}});
  // Checks the path before the fit, without leaving a temporary file behind if the fit is
  // interrupted.
  static_cast<void>(OutputFile(arguments.output));

  request.cache = cache.options();
  const studies::AccuracyResponse response = call_with_console(studies::calibrate, request);
  if (!response.is_served()) cache.warn_if_given();
  OutputFile file(arguments.output);
  file.stream() << response.fitted_config;
  file.commit();
  print_report(arguments,
               [&](Format format, std::ostream& out) { write_accuracy(response, format, out); });
  print_note(fmt::format("wrote {}; name it in place of {}", printable(arguments.output),
                         printable(arguments.config)));
}

const RegisteredCommand calibrate_entry(
    {70, "calibrate", "Fit a config's free parameters to measurements", [](Flags& flags) {
       const auto request = std::make_shared<studies::CalibrateRequest>();
       const auto free = std::make_shared<std::vector<std::string>>();
       declare_measurements(flags.machine(), request->measurements,
                            "The rows to fit; the others are held out. Default: three in four")
           .output("The fitted config")
           .required()
           .texts("--free", *free, "Fit only these: clock, stack.op_overhead=0us..50us, stack",
                  "KEY[=LOW..HIGH]")
           .count("--passes", request->passes, 1, 1000,
                  fmt::format("How often the search may simulate its rows; default {}",
                              request->passes))
           .format()
           .fidelity("fast")
           .jobs();
       const auto cache = std::make_shared<CacheFlags>();
       cache->declare(flags);
       return [request, free, cache](const Arguments& arguments) {
         calibrate_command(arguments, *request, *free, *cache);
       };
     }});

}  // namespace
}  // namespace xsim
