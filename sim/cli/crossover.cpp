#include <memory>

#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/search_flags.hpp"
#include "sim/studies/crossover/study.hpp"

namespace xsim {
namespace {

struct CrossoverFlags : SearchFlags {
  studies::CrossoverRequest request;
  std::vector<std::string> against;
};

void crossover_command(const Arguments& arguments, CrossoverFlags& flags) {
  studies::CrossoverRequest& request = flags.request;
  fill_request(arguments, request);
  // Here --dtype is another name for --baseline.
  if (request.baseline.empty()) {
    request.baseline = arguments.dtype;
    request.overrides.precision.base.reset();
  }
  request.against = listed_words(flags.against);
  if (request.against.empty() && !flags.against.empty())
    throw InputError({"--against"}, "names no dtype");
  flags.report(arguments, request, [&] { return call_with_console(studies::crossover, request); });
}

const RegisteredCommand crossover_entry(
    {30, "crossover", "Where does each precision pay?", [](Flags& flags) {
       const auto own = std::make_shared<CrossoverFlags>();
       own->declare(flags, own->request);
       flags.text("--baseline", own->request.baseline, "Default: fp32", "DTYPE")
           .texts("--against", own->against, "Default: all that the machine runs", "DTYPE,...");
       return [own](const Arguments& arguments) { crossover_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
