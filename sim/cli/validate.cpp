#include <iostream>
#include <memory>

#include "sim/cli/measurement_flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/page_output.hpp"
#include "sim/cli/progress.hpp"
#include "sim/studies/validate/validation_report.hpp"

namespace xsim {
namespace {

void validate_command(const Arguments& arguments, const MeasurementFlags& source) {
  const Machine machine = machine_from(arguments.config, arguments);
  const Measurements measurements = source.read(machine);
  Validation validation{machine.name,
                        measurements.device,
                        arguments.fidelity.value_or(Fidelity::fast),
                        measurements.select(source.rows),
                        {}};
  check_output_paths(arguments, {.inputs = {source.path}});
  PageOutput page(arguments);
  ProgressLine line;
  validation.predictions = predict(machine, validation.rows, validation.fidelity,
                                   workers_with_progress(arguments, line, "simulated", "rows"));
  line.wipe();
  write_validation(validation, arguments.format, std::cout);
  page.write("validate",
             [&](std::ostream& out) { write_validation(validation, Format::json, out); });
}

const RegisteredCommand validate_entry(
    {60, "validate", "How far is the model from these measurements?", [](Flags& flags) {
       const auto source = std::make_shared<MeasurementFlags>();
       source->declare(flags.machine(), "The rows to take, counted from 0; default: all");
       flags.format().fidelity("fast").jobs().html();
       return [source](const Arguments& arguments) { validate_command(arguments, *source); };
     }});

}  // namespace
}  // namespace xsim
