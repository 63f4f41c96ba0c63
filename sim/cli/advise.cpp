#include <memory>

#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/studies/advise/study.hpp"

namespace xsim {
namespace {

void advise_command(const Arguments& arguments, studies::AdviseRequest& request) {
  fill_request(arguments, request);
  std::vector<std::string> command = flags_that_change_results(arguments);
  command.insert(command.begin(), {"xsim", "run", arguments.config, arguments.workload});
  const studies::AdviseResponse response = call_with_console(studies::advise, request);
  print_report(arguments, [&](Format format, std::ostream& out) {
    write_advice(response.advice, command, format, out);
  });
}

const RegisteredCommand advise_entry(
    {25, "advise", "Which change would help most?", [](Flags& flags) {
       const auto request = std::make_shared<studies::AdviseRequest>();
       flags.machine().workload().format().fidelity("fast").jobs().count(
           "--remedies", request->max_remedies, 1, 1000, "The most changes to simulate; default 7");
       return [request](const Arguments& arguments) { advise_command(arguments, *request); };
     }});

}  // namespace
}  // namespace xsim
