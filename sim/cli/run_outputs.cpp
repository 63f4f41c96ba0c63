#include "sim/cli/run_outputs.hpp"

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/cli/console.hpp"
#include "sim/report/timeline_files.hpp"

namespace xsim {
namespace {

std::pair<double, double> parse_window(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos)
    throw ValueError(quote(text) + " is not FROM..TO; write e.g. 10us..20us");
  const auto time_or = [](std::string_view end, double fallback) {
    return end.empty() ? fallback : end == "0" ? 0 : parse_seconds(end);
  };
  const double from = time_or(trim(text.substr(0, dots)), 0);
  const double to = time_or(trim(text.substr(dots + 2)), HUGE_VAL);
  if (from < 0 || to <= from) throw ValueError(quote(text) + " must end later than it begins");
  return {from, to};
}

std::optional<TimelineRequest> timeline_from(const Arguments& arguments) {
  if (arguments.timeline.empty() && arguments.vcd.empty()) {
    for (const auto& [flag, is_given] :
         {std::pair{"--timeline-op", !arguments.timeline_op.empty()},
          std::pair{"--timeline-window", !arguments.timeline_window.empty()},
          std::pair{"--timeline-events", arguments.timeline_events > 0}}) {
      if (is_given) throw InputError({flag}, "needs --timeline FILE or --vcd FILE");
    }
    return std::nullopt;
  }
  TimelineRequest request{arguments.timeline_op, std::nullopt};
  if (arguments.timeline_events > 0) request.events = arguments.timeline_events;
  if (!arguments.timeline_window.empty()) {
    request.window =
        located({"--timeline-window"}, "", [&] { return parse_window(arguments.timeline_window); });
  }
  return request;
}

Location timeline_flag(const Arguments& arguments) {
  return {arguments.timeline.empty() ? "--vcd" : "--timeline"};
}

}  // namespace

RunOutputs::RunOutputs(const Arguments& arguments)
    : arguments_(&arguments),
      page_(arguments),
      dram_log_(arguments.dram_log),
      chrome_trace_(arguments.timeline),
      vcd_(arguments.vcd) {}

studies::Recording RunOutputs::recording() {
  return {dram_log_.stream(), timeline_from(*arguments_), timeline_flag(*arguments_)};
}

void RunOutputs::write(const studies::RunResponse& response) {
  located(timeline_flag(*arguments_), "", [&] {
    if (std::ostream* out = chrome_trace_.stream()) write_chrome_trace(*response.timeline, *out);
    if (std::ostream* out = vcd_.stream()) write_vcd(*response.timeline, *out);
  });
  chrome_trace_.commit();
  vcd_.commit();
  dram_log_.commit();
  page_.write_with_report("run",
                          [&](Format format, std::ostream& out) {
                            write_run(response.result, format, arguments_->all_ops, out);
                          },
                          {&response.machine, 1});
  throw_if_failed(response);
}

}  // namespace xsim
