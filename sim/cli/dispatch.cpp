#include <algorithm>
#include <memory>

#include "sim/base/text.hpp"
#include "sim/cli/study_flags.hpp"
#include "sim/studies/crossover/contests.hpp"

namespace xsim {
namespace {

struct DispatchFlags : StudyFlags {
  DispatchSetup setup;
  std::vector<std::string> questions;
  std::string link;
  bool lacks_pool = false;
};

void dispatch_command(Arguments arguments, DispatchFlags flags) {
  const Variant usual = variants_from(arguments).front();
  DispatchSetup& setup = flags.setup;
  for (const std::string& list : flags.questions)
    std::ranges::copy(split(lower(list), ", "), std::back_inserter(setup.questions));
  setup.accelerators.assign(arguments.names.begin() + 1, arguments.names.end());
  setup.offload.has_pool = !flags.lacks_pool;
  setup.offload.link = load_host_link(flags.link.empty() ? "pcie4" : flags.link);
  const Axis axis = parse_axis(flags.vary, usual.document);
  const std::vector<Contest> contests = dispatch_contests(usual, axis, setup);
  const auto asks = [&](const char* question) {
    return std::ranges::count(contests, question, &Contest::question) > 0;
  };
  if (!asks("device") && (!flags.link.empty() || flags.lacks_pool || setup.offload.copies_weights ||
                          setup.offload.calls > 0))
    throw InputError(
        {},
        "--link, --copy-weights, --no-pool and --calls need an accelerator: name a second machine");
  if (!asks("threads") && setup.threads > 0)
    throw InputError({"--threads"}, "this is for the question `threads`, on a CPU");
  flags.run(usual, contests, axis, arguments);
}

const RegisteredCommand dispatch_entry(
    {40, "dispatch", "Which strategy or device wins where?", [](Flags& flags) {
       const auto own = std::make_shared<DispatchFlags>();
       own->declare(flags.machines_and_workload());
       flags
           .texts("--question", own->questions,
                  "library, threads, attention, fusion or device; default: those that apply",
                  "NAME,...")
           .count("--threads", own->setup.threads, 2, 1 << 20,
                  "What one thread is held against; default: all the cores")
           .text("--link", own->link, "From the first machine to the others; default pcie4", "NAME")
           .flag("--copy-weights", own->setup.offload.copies_weights,
                 "The weights are not resident")
           .flag("--no-pool", own->lacks_pool, "Each call allocates its buffers")
           .count("--calls", own->setup.offload.calls, 1, Count{1} << 40,
                  "Calls that share the first one's compilation; default: it is done");
       return [own](const Arguments& arguments) { dispatch_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
