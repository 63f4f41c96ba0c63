#include <fmt/core.h>

#include <iostream>
#include <memory>

#include "sim/base/output_file.hpp"
#include "sim/base/text.hpp"
#include "sim/cli/isa_flag.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/report/progress_line.hpp"
#include "sim/report/warning.hpp"
#include "sim/studies/kernels/suite_report.hpp"

namespace xsim {
namespace {

struct KernelFlags {
  IsaFlag isa;
  Count threads = 0;
  Count milliseconds = 200;
};

kernels::SuiteResult run_with_progress(const Workload& workload, const KernelFlags& flags) {
  ProgressLine line;
  kernels::SuiteResult result = kernels::run_suite(
      workload,
      {.isa = &flags.isa.chosen(),
       .threads = flags.threads,
       .seconds = real(flags.milliseconds) / 1e3,
       .warn = print_warning,
       .on_progress = [&](std::size_t done, std::size_t all, const Op& next) {
         line.show(fmt::format("kernel {} of {}: {:.50}", done + 1, all, printable(next.name)));
       }});
  line.wipe();
  if (result.noisy() > 0) {
    print_warning(fmt::format(
        "this computer was too noisy to trust {} of the {} timings; stop other work and run again",
        result.noisy(), result.kernels.size()));
  }
  return result;
}

void kernels_command(Arguments arguments, const KernelFlags& flags) {
  check_output_paths(arguments);
  if (arguments.workload.empty()) arguments.workload = "kernels";
  const Workload workload = workload_from(arguments);
  std::optional<OutputFile> file;
  if (!arguments.output.empty()) file.emplace(arguments.output);
  const kernels::SuiteResult result = run_with_progress(workload, flags);
  if (file) {
    kernels::write_measurements(result, file->stream());
    file->commit();
  }
  kernels::write_suite(result, arguments.format, std::cout);
  if (const std::string failure = result.failure(); !failure.empty()) throw CheckFailed(failure);
}

const RegisteredCommand kernels_entry(
    {100, "kernels", "Check and time the reference kernels on this computer.", [](Flags& flags) {
       const auto own = std::make_shared<KernelFlags>();
       flags.text("WORKLOAD", flags.arguments().workload, "Its ops; default: the suite `kernels`")
           .required(false)
           .set()
           .dtypes()
           .format();
       own->isa.declare(flags)
           .count("--threads", own->threads, 1, 1 << 20,
                  "For ops that name none; default: as many as pay")
           .count("--sample-ms", own->milliseconds, 1, 60'000,
                  "How long each kernel is timed; default 200")
           .output("Save the times as measurements, for validate and calibrate");
       return [own](const Arguments& arguments) { kernels_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
