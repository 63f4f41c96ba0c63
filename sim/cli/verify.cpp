#include <fmt/core.h>

#include <memory>

#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/studies/verify/study.hpp"

namespace xsim {
namespace {

void verify_command(const Arguments& arguments, studies::VerifyRequest& request) {
  fill_request(arguments, request);
  const studies::VerifyResponse response = call_with_console(studies::verify, request);
  print_report(arguments, [&](Format format, std::ostream& out) {
    write_verification(response.verification, format, out);
  });
  throw_if_failed(response);
}

const RegisteredCommand verify_entry(
    {120, "verify", "Does the tile trace compute what plain loops do?", [](Flags& flags) {
       const auto request = std::make_shared<studies::VerifyRequest>();
       flags.machine()
           .workload()
           .tilings()
           .text("--trace", request->trace, "Check this tile trace in place of the workload's own",
                 "FILE")
           .format()
           .jobs()
           .count("--max-macs", request->max_macs, 1, Count{1} << 60,
                  fmt::format("Skip an op with more multiply-accumulates; default {}",
                              request->max_macs));
       return [request](const Arguments& arguments) { verify_command(arguments, *request); };
     }});

}  // namespace
}  // namespace xsim
