#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/page_output.hpp"
#include "sim/studies/compare/study.hpp"

namespace xsim {
namespace {

void compare_command(const Arguments& arguments) {
  studies::CompareRequest request;
  fill_request(arguments, request);
  check_output_paths(arguments);
  PageOutput page(arguments);
  const studies::CompareResponse response = call_with_console(studies::compare, request);
  page.write_with_report(
      "compare",
      [&](Format format, std::ostream& out) {
        write_comparison(response.results, format, arguments.all_ops, out);
      },
      response.machines);
}

const RegisteredCommand compare_entry({10, "compare", "Which machine is best for a workload?",
                                       [](Flags& flags) {
                                         flags.machines_and_workload().report("fast").html().jobs();
                                         return compare_command;
                                       }});

}  // namespace
}  // namespace xsim
