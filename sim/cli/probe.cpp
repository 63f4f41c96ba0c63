#include <memory>

#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/optional_output.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/studies/probe/study.hpp"

namespace xsim {
namespace {

void probe_command(const Arguments& arguments, const studies::ProbeRequest& request) {
  check_output_paths(arguments);
  warn_of_unused_flags(arguments);
  OptionalOutput file(arguments.output);
  const probe::Findings findings = call_with_console(studies::probe, request).findings;
  file.save([&](std::ostream& out) { out << probe::host_config(findings); });
  print_report(arguments, [&](Format format, std::ostream& out) {
    probe::write_findings(findings, format, out);
  });
}

const RegisteredCommand probe_entry(
    {110, "probe", "Measure this computer, and write a config for it.", [](Flags& flags) {
       const auto request = std::make_shared<studies::ProbeRequest>();
       flags.format().isa(request->isa).output("Write the config here").set().jobs();
       return [request](const Arguments& arguments) { probe_command(arguments, *request); };
     }});

}  // namespace
}  // namespace xsim
