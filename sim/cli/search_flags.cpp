#include "sim/cli/search_flags.hpp"

#include "sim/cli/output_paths.hpp"
#include "sim/cli/page_output.hpp"
#include "sim/cli/policy_outputs.hpp"
#include "sim/studies/crossover/findings_report.hpp"

namespace xsim {

void SearchFlags::declare(Flags& flags, studies::SearchRequest& request,
                          const std::string& vary_help) {
  Evidence& evidence = request.evidence;
  flags.machines_and_workload()
      .texts("--vary", vary, vary_help, "KEY=FROM..TO")
      .report("fast")
      .jobs()
      .html()
      .flag("--measure", evidence.measures, "Run the same sweep with the reference kernels here")
      .text("--measurements", evidence.measurements, "Hold the result against these times", "CSV")
      .excludes("--measure")
      .text("--device", evidence.device, "Whose rows to take, if that file holds several devices",
            "NAME")
      .text("--policy", policy, "Save the thresholds as JSON, which `xsim policy` updates", "FILE")
      .text("--header", header, "Save them as a C++ header", "FILE");
}

void SearchFlags::report(const Arguments& arguments, const studies::SearchRequest& request,
                         const std::function<studies::SearchResponse()>& study,
                         const std::vector<std::string>& own_flags) const {
  check_output_paths(arguments, {.inputs = {request.evidence.measurements},
                                 .outputs = {{"--policy", policy}, {"--header", header}}});
  PolicyOutputs policy_files(policy, header);
  PageOutput page(arguments, own_flags);
  const Findings found = study().findings;
  policy_files.write(policy_of(found));
  page.write_with_report(found.map ? "map" : "study", [&](Format format, std::ostream& out) {
    write_findings(found, format, arguments.all_ops, out);
  });
}

}  // namespace xsim
