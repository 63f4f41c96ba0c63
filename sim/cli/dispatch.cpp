#include <memory>

#include "sim/base/text.hpp"
#include "sim/cli/console.hpp"
#include "sim/cli/flags.hpp"
#include "sim/cli/search_flags.hpp"
#include "sim/studies/dispatch/study.hpp"

namespace xsim {
namespace {

struct DispatchFlags : SearchFlags {
  studies::DispatchRequest request;
  std::vector<std::string> questions;
};

void dispatch_command(const Arguments& arguments, DispatchFlags& flags) {
  studies::DispatchRequest& request = flags.request;
  fill_request(arguments, request);
  if (!flags.vary.empty()) request.vary = parse_axis(flags.vary.back());
  request.questions = listed_words(flags.questions);
  for (std::string& question : request.questions) question = lower(question);
  flags.report(arguments, request, [&] { return call_with_console(studies::dispatch, request); });
}

const RegisteredCommand dispatch_entry(
    {40, "dispatch", "Which strategy or device wins where?", [](Flags& flags) {
       const auto own = std::make_shared<DispatchFlags>();
       studies::DispatchRequest& request = own->request;
       own->declare(flags, request, "A size, an llm. key or a hardware key; default m=1..4096");
       flags
           .texts("--question", own->questions,
                  "library, threads, attention, fusion or device; default: those that apply",
                  "NAME,...")
           .count("--threads", request.threads, 2, 1 << 20,
                  "What one thread is held against; default: all the cores")
           .text("--link", request.link, "From the first machine to the others; default pcie4",
                 "NAME")
           .flag("--copy-weights", request.copies_weights, "The weights are not resident")
           .flag("--no-pool", request.lacks_pool, "Each call allocates its buffers")
           .count("--calls", request.calls, 1, Count{1} << 40,
                  "Calls that share the first one's compilation; default: it is done");
       return [own](const Arguments& arguments) { dispatch_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
