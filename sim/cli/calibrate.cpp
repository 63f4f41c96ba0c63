#include <fmt/core.h>

#include <iostream>
#include <memory>

#include "sim/base/output_file.hpp"
#include "sim/base/text.hpp"
#include "sim/cli/measurement_flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/progress.hpp"
#include "sim/studies/calibrate/calibration_report.hpp"

namespace xsim {
namespace {

struct CalibrateFlags {
  MeasurementFlags source;
  std::vector<std::string> free;
  Count passes = FitOptions().passes;
};

void check_output(const Arguments& arguments, const FittedConfig& config, const std::string& csv) {
  if (arguments.output.empty()) throw InputError({"--output"}, "name a file");
  check_output_paths(arguments, {.inputs = {csv}});
  if (config.is_read_from(arguments.output)) refuse_as_input(arguments.output);
  // Fails now rather than after the fit, and leaves no draft if that is interrupted.
  const OutputFile trial(arguments.output);
}

void calibrate_command(const Arguments& arguments, const CalibrateFlags& flags) {
  FitOptions options{arguments.fidelity.value_or(Fidelity::fast), flags.passes};
  if (options.fidelity == Fidelity::roofline)
    throw InputError({"--fidelity"}, "a fitted roofline is in every report; fit fast or exact");
  std::vector<Override> sets;
  sets.reserve(arguments.assignments.size());
  for (const std::string& assignment : arguments.assignments)
    sets.push_back(parse_override(assignment));
  const FittedConfig config(arguments.config, sets);
  const Machine machine = machine_from(arguments.config, arguments);
  const FreeParameters free = free_parameters(config, flags.free);
  const Measurements measurements = flags.source.read(machine);
  check_output(arguments, config, flags.source.path);

  ProgressLine line;
  options.workers = workers_with_progress(arguments, line, "simulated", "rows in this step");
  options.on_step = [&](const std::string& text) {
    line.wipe();
    std::cerr << "xsim: " << printable(text) << '\n';
  };
  const CalibrationResult result =
      calibrate(config, free, measurements, flags.source.rows, options);
  line.wipe();
  const std::filesystem::path csv = measurements.rows.front().where.source;
  OutputFile file(arguments.output);
  result.fit.config.write(result.spread(csv.filename()), arguments.output, file.stream());
  file.commit();
  for (const std::string& warning : result.warnings) print_warning(warning);
  write_calibration(machine.name, result, arguments.format, std::cout);
  std::cout.flush();
  std::cerr << fmt::format("xsim: wrote {}; name it in place of {}\n", printable(arguments.output),
                           printable(arguments.config));
}

const RegisteredCommand calibrate_entry(
    {70, "calibrate", "Fit a config's free parameters to measurements", [](Flags& flags) {
       const auto own = std::make_shared<CalibrateFlags>();
       own->source.declare(flags.machine(),
                           "The rows to fit; the others are held out. Default: three in four");
       flags.output("The fitted config")
           .required()
           .texts("--free", own->free, "Fit only these: clock, stack.op_overhead=0us..50us, stack",
                  "KEY[=LOW..HIGH]")
           .count(
               "--passes", own->passes, 1, 1000,
               fmt::format("How often the search may simulate its rows; default {}", own->passes))
           .format()
           .fidelity("fast")
           .jobs();
       return [own](const Arguments& arguments) { calibrate_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
