#include <memory>

#include "sim/base/text.hpp"
#include "sim/cli/console.hpp"
#include "sim/cli/output_paths.hpp"
#include "sim/cli/page_output.hpp"
#include "sim/cli/serving_flags.hpp"
#include "sim/studies/plan/study.hpp"

namespace xsim {
namespace {

struct PlanFlags {
  LoadFlags load;
  CacheFlags cache;
  std::string percentile = "99";
  std::vector<std::string> vary;
  studies::PlanRequest request;
};

std::optional<double> quantile_of(const std::string& percentile) {
  const std::string text = lower(percentile);
  if (text == "mean") return std::nullopt;
  return located({"--percentile"}, "", [&] {
    const Node number = Node::scalar("", text.substr(text.starts_with('p') ? 1 : 0), {});
    return accepts::number(1, 100).read(number) / 100;
  });
}

void plan_command(const Arguments& arguments, const PlanFlags& flags) {
  studies::PlanRequest request = flags.request;
  fill_request(arguments, request);
  flags.load.add_to(request.overrides);
  request.cache = flags.cache.options();
  request.goal.quantile = quantile_of(flags.percentile);
  std::ranges::transform(flags.vary, std::back_inserter(request.axes), parse_grid_axis);
  std::vector<std::string> serve_flags = flags.load.words();
  std::ranges::move(flags_that_change_results(arguments), std::back_inserter(serve_flags));
  check_output_paths(arguments);
  PageOutput page(arguments, flags.load.words());
  const studies::PlanResponse response =
      call_with_console(studies::plan, request, Console::Log::every_ten_seconds);
  page.write_with_report("plan", [&](Format format, std::ostream& out) {
    write_plans(response.plans, serve_flags, format, out);
  });
  throw_if_failed(response);
}

const RegisteredCommand plan_entry(
    {17, "plan", "Which deployment serves a load within its limits, at the least cost?",
     [](Flags& flags) {
       const auto own = std::make_shared<PlanFlags>();
       own->load.declare(flags.machines_and_workload());
       flags
           .text("--percentile", own->percentile,
                 "Of the requests that the limits hold for, or mean; default: 99", "P")
           .choice(
               "--rank", {"chips", "cost"},
               [own](std::size_t i) { own->request.order = static_cast<PlanOrder>(i); },
               "Default: cost, if every machine has a chip_hour_price")
           .count("--max-chips", own->request.goal.max_chips, 1, 4096, "Of a plan; default: 1024")
           .texts("--vary", own->vary, "Search these values: serving.engine=vllm,trtllm",
                  "KEY=VALUES")
           .format()
           .fidelity("fast")
           .html()
           .jobs();
       own->cache.declare(flags);
       return [own](const Arguments& arguments) { plan_command(arguments, *own); };
     }});

}  // namespace
}  // namespace xsim
