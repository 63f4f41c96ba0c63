#include <fmt/core.h>

#include <iostream>
#include <memory>

#include "sim/base/text.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/progress.hpp"
#include "sim/compile/mapper.hpp"
#include "sim/report/warning.hpp"
#include "sim/runtime/tile_search.hpp"
#include "sim/studies/verify/verify_report.hpp"

namespace xsim {
namespace {

void verify_command(const Arguments& arguments, VerifyOptions options) {
  using enum OpVerdict::Status;
  const Machine machine = machine_from(arguments.config, arguments);
  static_cast<void>(machine.require(Role::vector_unit));
  Workload workload = workload_from(arguments);
  print_input_warnings(machine, workload);
  const std::optional<SavedTilings> saved = tilings_from(arguments);
  const MappedWorkload mapped = located({workload.source}, "", [&] {
    std::ranges::for_each(choose_tilings(machine, workload, saved ? &*saved : nullptr),
                          print_warning);
    return map_workload(machine, workload);
  });
  ProgressLine line;
  options.workers = workers_with_progress(arguments, line, "checked", "runs");
  const Verification result{machine.name, workload.name,
                            verify(machine, workload, mapped.trace, options), mapped.tilings};
  line.wipe();
  if (result.count(skipped) == std::ssize(result.ops)) {
    throw InputError({workload.source}, "no op was checked; " + printable(result.ops.front().name) +
                                            " is " + result.ops.front().reason);
  }
  write_verification(result, arguments.format, std::cout);
  if (result.count(skipped) > 0)
    print_warning(fmt::format("ops that were too large to check, or of a kind with no check: {}",
                              result.count(skipped)));
  if (result.count(failed) > 0)
    throw CheckFailed(fmt::format("ops whose trace is wrong: {}", result.count(failed)));
}

const RegisteredCommand verify_entry(
    {120, "verify", "Does the tile trace compute what plain loops do?", [](Flags& flags) {
       const auto options = std::make_shared<VerifyOptions>();
       flags.machine().workload().tilings().format().jobs().count(
           "--max-macs", options->most_macs, 1, Count{1} << 60,
           fmt::format("Skip an op with more multiply-accumulates; default {}",
                       options->most_macs));
       return [options](const Arguments& arguments) { verify_command(arguments, *options); };
     }});

}  // namespace
}  // namespace xsim
