#include <memory>

#include "sim/base/units.hpp"
#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/studies/capacity/study.hpp"

namespace xsim {
namespace {

struct CapacityFlags {
  std::string tpot;
  std::string ttft;
};

std::optional<double> seconds_of(const std::string& flag, const std::string& text) {
  if (text.empty()) return std::nullopt;
  return located({flag}, "", [&] { return parse_seconds(text); });
}

void capacity_command(const Arguments& arguments, const CapacityFlags& flags) {
  studies::CapacityRequest request{
      .limits = {seconds_of("--tpot", flags.tpot), seconds_of("--ttft", flags.ttft)}};
  fill_request(arguments, request);
  const studies::CapacityResponse response = call_with_console(studies::capacity, request);
  print_report(arguments, [&](Format format, std::ostream& out) {
    write_capacity(response.capacity, format, out);
  });
  throw_if_failed(response);
}

const RegisteredCommand capacity_entry(
    {15, "capacity", "What is the largest batch that fits, and keeps a latency?", [](Flags& flags) {
       const auto own = std::make_shared<CapacityFlags>();
       flags.machine()
           .workload()
           .format()
           .fidelity("fast")
           .text("--tpot", own->tpot, "The most for each token after the first, such as 50ms",
                 "TIME")
           .text("--ttft", own->ttft, "The most until the first token", "TIME")
           .jobs();
       return [own](const Arguments& arguments) { capacity_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
