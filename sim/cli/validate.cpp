#include <iostream>
#include <memory>

#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/measurement_flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/page_output.hpp"
#include "sim/studies/validate/study.hpp"

namespace xsim {
namespace {

void validate_command(const Arguments& arguments, studies::ValidateRequest& request) {
  fill_request(arguments, request);
  check_output_paths(arguments, {.inputs = {request.measurements.path}});
  PageOutput page(arguments);
  const Validation validation = call_with_console(studies::validate, request).validation;
  write_validation(validation, arguments.format, std::cout);
  page.write("validate",
             [&](std::ostream& out) { write_validation(validation, Format::json, out); });
}

const RegisteredCommand validate_entry(
    {60, "validate", "How far is the model from these measurements?", [](Flags& flags) {
       const auto request = std::make_shared<studies::ValidateRequest>();
       declare_measurements(flags.machine(), request->measurements,
                            "The rows to take, counted from 0; default: all");
       flags.format().fidelity("fast").jobs().html();
       return [request](const Arguments& arguments) { validate_command(arguments, *request); };
     }});

}  // namespace
}  // namespace xsim
