#include <memory>

#include "sim/cli/console.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/page_output.hpp"
#include "sim/cli/serving_flags.hpp"
#include "sim/report/timeline_files.hpp"
#include "sim/studies/serve/serving_report.hpp"
#include "sim/studies/serve/serving_timeline.hpp"
#include "sim/studies/serve/study.hpp"

namespace xsim {
namespace {

struct ServeFlags {
  LoadFlags load;
  CacheFlags cache;
  Count checked_steps = 0;
};

void serve_command(const Arguments& arguments, const ServeFlags& flags) {
  constexpr Count usual_events = 100'000;
  if (arguments.timeline_events > 0 && arguments.timeline.empty())
    throw InputError({"--timeline-events"}, "this needs --timeline");
  const Count events = arguments.timeline_events > 0 ? arguments.timeline_events : usual_events;
  studies::ServeRequest request{
      .cache = flags.cache.options(),
      .recording = {arguments.timeline.empty() ? 0 : events, flags.checked_steps}};
  fill_request(arguments, request);
  flags.load.add_to(request.overrides);
  check_output_paths(arguments);
  PageOutput page(arguments, flags.load.words());
  OptionalOutput timeline_file(arguments.timeline);
  const ServingRun run = call_with_console(studies::serve, request).run;
  page.write_with_report(
      "serve", [&](Format format, std::ostream& out) { write_serving(run, format, out); });
  timeline_file.save([&](std::ostream& out) {
    const Timeline timeline = serving_timeline(run, events);
    located({"--timeline"}, "", [&] { write_chrome_trace(timeline, out); });
    Console console;
    std::ranges::for_each(timeline.warnings, console.observer().on_warning);
  });
}

const RegisteredCommand serve_entry(
    {16, "serve", "What latency and throughput does a serving system have under a load?",
     [](Flags& flags) {
       const auto own = std::make_shared<ServeFlags>();
       own->load.declare(flags.machine().workload());
       flags.format()
           .fidelity("fast")
           .html()
           .text("--timeline", flags.arguments().timeline,
                 "Write the steps and requests as a Chrome trace, for Perfetto", "FILE")
           .count("--timeline-events", flags.arguments().timeline_events, 100, 5'000'000,
                  "The most events in the file; default 100000")
           .count("--check-steps", own->checked_steps, 1, 10'000,
                  "Also simulate so many of the steps whole, and compare their costs")
           .jobs();
       own->cache.declare(flags);
       return [own](const Arguments& arguments) { serve_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
