#include "sim/cli/study_flags.hpp"

#include <iostream>

#include "sim/cli/measurement_flags.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/page_output.hpp"
#include "sim/cli/policy_outputs.hpp"
#include "sim/cli/progress.hpp"
#include "sim/report/warning.hpp"
#include "sim/studies/crossover/study_report.hpp"

namespace xsim {

void StudyFlags::declare(Flags& flags) {
  flags
      .text("--vary", vary, "A size, an llm. key or a hardware key; default m=1..4096",
            "KEY=FROM..TO")
      .report("fast")
      .jobs()
      .html()
      .flag("--measure", options.measures, "Run the same sweep with the reference kernels here")
      .text("--measurements", options.measurements, "Hold the result against these times", "CSV")
      .excludes("--measure")
      .text("--device", options.device, "Whose rows to take, if that file holds several devices",
            "NAME")
      .text("--policy", policy, "Save the thresholds as JSON, which `xsim policy` updates", "FILE")
      .text("--header", header, "Save them as a C++ header", "FILE");
}

void StudyFlags::run(const Variant& usual, const std::vector<Contest>& contests, const Axis& axis,
                     const Arguments& arguments) const {
  if (!options.device.empty() && options.measurements.empty())
    throw InputError({"--device"}, "this picks rows of --measurements");
  check_output_paths(arguments, {.inputs = {options.measurements},
                                 .outputs = {{"--policy", policy}, {"--header", header}}});
  PolicyOutputs policy_files(policy, header);
  PageOutput page(arguments);
  ProgressLine line;
  StudyOptions own = options;
  own.fidelity = arguments.fidelity.value_or(Fidelity::fast);
  own.workers = workers_with_progress(arguments, line, "simulated", "runs in this round");
  const Study study = run_study(contests, axis, own);
  line.wipe();
  print_input_warnings(
      usual.machine_at(axis, axis.from),
      usual.workload_at(axis, round_up(axis.from, std::max<Count>(1, usual.grain(axis)))));
  if (!options.measurements.empty())
    print_table_warnings(options.measurements, options.device, study.findings.front().machine);
  for (const std::string& warning : study.warnings) print_warning(warning);
  policy_files.write(policy_of(study));
  write_study(study, arguments.format, arguments.all_ops, std::cout);
  page.write("study", [&](std::ostream& out) { write_study(study, Format::json, true, out); });
}

std::vector<Variant> variants_from(Arguments& arguments) {
  take_workload(arguments);
  const Node document = read_workload_file(arguments.workload);
  document.expect_map("a workload");
  std::vector<Variant> variants;
  variants.reserve(arguments.names.size());
  for (const std::string& config : arguments.names)
    variants.push_back(
        {"", config, machine_changes_from(arguments), document, workload_changes_from(arguments)});
  return variants;
}

}  // namespace xsim
