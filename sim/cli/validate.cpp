#include <memory>

#include "sim/base/text.hpp"
#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/measurement_flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/page_output.hpp"
#include "sim/cli/serving_flags.hpp"
#include "sim/studies/accuracy/study.hpp"

namespace xsim {
namespace {

void validate_command(const Arguments& arguments, studies::ValidateRequest& request,
                      const std::vector<std::string>& variations, const CacheFlags& cache) {
  fill_request(arguments, request);
  for (const std::string& text : variations)
    request.variations.push_back(parse_override(text, "--vary " + printable(text)));
  check_output_paths(arguments, {.inputs = {request.measurements.path}});
  request.cache = cache.options();
  request.needs_page = !arguments.html.empty();
  PageOutput page(arguments);
  const studies::AccuracyResponse response = call_with_console(studies::validate, request);
  const auto report = [&](Format format, std::ostream& out) {
    write_accuracy(response, format, out);
  };
  if (response.is_served()) return print_report(arguments, report);
  cache.warn_if_given();
  page.write_with_report("validate", report);
}

const RegisteredCommand validate_entry(
    {60, "validate", "How far is the model from these measurements?", [](Flags& flags) {
       const auto request = std::make_shared<studies::ValidateRequest>();
       declare_measurements(flags.machine(), request->measurements,
                            "The rows to take, counted from 0; default: all");
       const auto variations = std::make_shared<std::vector<std::string>>();
       flags.texts("--vary", *variations, "Also estimate how this change would move each row",
                   "KEY=VALUE");
       flags.format().fidelity("fast").jobs().html();
       const auto cache = std::make_shared<CacheFlags>();
       cache->declare(flags);
       return [request, variations, cache](const Arguments& arguments) {
         validate_command(arguments, *request, *variations, *cache);
       };
     }});

}  // namespace
}  // namespace xsim
