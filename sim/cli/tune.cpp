#include <memory>

#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/optional_output.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/studies/tune/study.hpp"

namespace xsim {
namespace {

void tune_command(const Arguments& arguments, studies::TuneRequest& request) {
  fill_request(arguments, request);
  check_output_paths(arguments);
  OptionalOutput file(arguments.output);
  const TuneResult result = call_with_console(studies::tune, request).result;
  file.save([&](std::ostream& out) { write_tilings(result, out); });
  print_report(arguments, [&](Format format, std::ostream& out) {
    write_tuning(result, format, arguments.all_ops, out);
  });
}

const RegisteredCommand tune_entry({20, "tune", "Which tiling is best for each op?",
                                    [](Flags& flags) {
                                      const auto request = std::make_shared<studies::TuneRequest>();
                                      flags.machine()
                                          .workload()
                                          .report("fast")
                                          .count("--candidates", request->candidates, 1, 10000,
                                                 "Tilings to simulate for each op; default 24")
                                          .output("Save the best, for --tilings")
                                          .jobs();
                                      return [request](const Arguments& arguments) {
                                        tune_command(arguments, *request);
                                      };
                                    }});

}  // namespace
}  // namespace xsim
