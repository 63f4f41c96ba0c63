#include <iostream>
#include <memory>

#include "sim/base/output_file.hpp"
#include "sim/cli/isa_flag.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/native/probe/host_config.hpp"
#include "sim/report/progress_line.hpp"
#include "sim/report/warning.hpp"
#include "sim/studies/probe/probe_report.hpp"

namespace xsim {
namespace {

void probe_command(const Arguments& arguments, const kernels::InstructionSet& isa) {
  check_output_paths(arguments);
  std::optional<OutputFile> file;
  if (!arguments.output.empty()) file.emplace(arguments.output);
  ProgressLine line;
  const probe::Findings findings = probe::probe_host(
      isa, [&](std::string_view step) { line.show("measuring " + std::string(step)); });
  line.wipe();
  if (findings.is_noisy) print_warning("this computer was noisy; stop other work and probe again");
  if (!findings.library_s)
    print_warning(
        "oneDNN cannot be loaded, so its cost is not measured; install libdnnl-dev (Debian's name) "
        "and build xsim again");
  if (file) {
    file->stream() << probe::host_config(findings);
    file->commit();
  }
  probe::write_findings(findings, arguments.format, std::cout);
}

const RegisteredCommand probe_entry(
    {110, "probe", "Measure this computer, and write a config for it.", [](Flags& flags) {
       const auto isa = std::make_shared<IsaFlag>();
       isa->declare(flags.format()).output("Write the config here");
       return [isa](const Arguments& arguments) { probe_command(arguments, isa->chosen()); };
     }});

}  // namespace
}  // namespace xsim
