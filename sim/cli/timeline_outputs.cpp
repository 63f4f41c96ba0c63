#include "sim/cli/timeline_outputs.hpp"

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/ir/tile/trace_io.hpp"
#include "sim/report/timeline_files.hpp"
#include "sim/report/warning.hpp"

namespace xsim {
namespace {

namespace fs = std::filesystem;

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

TimelineRequest request_from(const Arguments& arguments) {
  TimelineRequest request{arguments.timeline_op, std::nullopt};
  if (arguments.timeline_events > 0) request.events = arguments.timeline_events;
  if (!arguments.timeline_window.empty()) {
    request.window =
        located({"--timeline-window"}, "", [&] { return parse_window(arguments.timeline_window); });
  }
  return request;
}

[[noreturn]] void refuse_address_trace(const std::string& flag) {
  throw InputError({flag}, "an address trace has no ops or tiles; --dram-log shows its commands");
}

}  // namespace

TimelineOutputs::TimelineOutputs(const Arguments& arguments, Fidelity fidelity)
    : flag_(arguments.timeline.empty() ? "--vcd" : "--timeline") {
  if (arguments.timeline.empty() && arguments.vcd.empty()) {
    for (const auto& [flag, is_given] :
         {std::pair{"--timeline-op", !arguments.timeline_op.empty()},
          std::pair{"--timeline-window", !arguments.timeline_window.empty()},
          std::pair{"--timeline-events", arguments.timeline_events > 0}}) {
      if (is_given) throw InputError({flag}, "needs --timeline FILE or --vcd FILE");
    }
    return;
  }
  if (fidelity == Fidelity::roofline)
    throw InputError({flag_}, "the roofline simulates nothing; use --fidelity fast or exact");
  // A pipe cannot be read twice, so `write` refuses that.
  if (std::error_code ignored; fs::is_regular_file(arguments.trace, ignored)) {
    InputFile file(arguments.trace);
    if (!is_tile_trace(file)) refuse_address_trace(flag_);
  }
  recorder_.emplace(request_from(arguments));
  if (!arguments.timeline.empty()) trace_.emplace(arguments.timeline);
  if (!arguments.vcd.empty()) vcd_.emplace(arguments.vcd);
}

void TimelineOutputs::write(const RunResult& result) {
  if (!recorder_) return;
  if (!recorder_->has_begun()) refuse_address_trace(flag_);
  const Timeline timeline = located({flag_}, "", [&] {
    Timeline drawn = recorder_->draw(result);
    if (trace_) write_chrome_trace(drawn, trace_->stream());
    if (vcd_) write_vcd(drawn, vcd_->stream());
    return drawn;
  });
  if (trace_) trace_->commit();
  if (vcd_) vcd_->commit();
  for (const std::string& warning : timeline.warnings) print_warning(warning);
}

}  // namespace xsim
