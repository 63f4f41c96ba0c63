#include "sim/runtime/timeline/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/runtime/timeline/scope_slices.hpp"
#include "sim/runtime/timeline/tile_drawer.hpp"

namespace xsim {
namespace {

/// The minimum number of events that shows anything of a launch.
constexpr Count min_room = 24;
/// The total bytes of transfers that are simulated again for an overview.
constexpr Count overview_bytes = Count{1} << 29;

/// The events for tiles; the rest are for scopes.
Count tile_events(const TimelineRequest& request) { return request.events / 4 * 3; }

/// Drops the numeric suffix that the mapper gives to repeated loop names.
std::string loop_name(const Trace& trace, std::size_t site) {
  const std::string& name = trace.main.variables[trace.main.statements[site].subject];
  for (const std::string stem : {"token", "group", "layer", "repeat"}) {
    if (name.starts_with(stem + '_') &&
        name.find_first_not_of("0123456789", stem.size() + 1) == std::string::npos)
      return stem;
  }
  return name;
}

}  // namespace

TimelineRecorder::TimelineRecorder(TimelineRequest request) : request_(std::move(request)) {}
TimelineRecorder::~TimelineRecorder() = default;

void TimelineRecorder::begin(const Machine& machine, const Trace& trace) {
  const std::vector<std::string> names = names_in(trace.ops);
  if (!request_.op.empty() && std::ranges::count(names, request_.op) == 0)
    throw InputError({"--timeline-op"}, unknown_name("op", request_.op, names));
  machine_ = &machine;
  trace_ = trace;
  timeline_.clock = machine.clock;
  drawer_ = std::make_unique<TileDrawer>(machine, timeline_);
  if (request_.window) {
    const auto cycle_at = [&](double time_s) {
      return std::llround(std::min(time_s * machine.clock.hertz(), real(never)));
    };
    window_.from = cycle_at(request_.window->first);
    window_.to = std::max<Cycles>(window_.from + 1, cycle_at(request_.window->second));
  }
  bool is_shown = is_wanted(0);
  std::size_t streams_end = 0;
  for (const Statement& statement : trace.main.statements) {
    if (statement.verb == Verb::streams) streams_end = statement.partner;
    is_in_streams_.push_back(is_in_streams_.size() < streams_end);
    if (statement.verb == Verb::op) is_shown = is_wanted(statement.subject);
    if (statement.verb == Verb::warmup) is_shown = false;
    awaits_share_.push_back(statement.verb == Verb::run && is_shown && !request_.window);
  }
  awaiting_ = std::ranges::count(awaits_share_, true);
  share_ = tile_events(request_) / std::max<Count>(1, awaiting_);
}

void TimelineRecorder::open_loop(std::size_t site) {
  const std::vector<Statement>& all = trace_.main.statements;
  const auto body = std::span(all).subspan(site, all[site].partner - site);
  if (std::ranges::count(body, Verb::op, &Statement::verb) > 0) tree_.close(Scope::Kind::op);
  tree_.open({Scope::Kind::loop, ""});
}

void TimelineRecorder::open_iteration(std::size_t site, Count iteration, Count stands_for) {
  tree_.open({Scope::Kind::iteration, loop_name(trace_, site), 0, 0, {}, iteration, stands_for});
}

void TimelineRecorder::open_op(std::size_t op) {
  op_ = op;
  if (is_wanted(op)) ++wanted_runs_;
  tree_.close(Scope::Kind::op);
  tree_.open({.kind = Scope::Kind::op, .name = trace_.ops[op].name, .phase = trace_.ops[op].phase});
}

void TimelineRecorder::add_leaf(Scope leaf) {
  if (!tree_.is_in_op()) open_op(op_);
  now_ += leaf.cycles;
  tree_.add(std::move(leaf));
}

void TimelineRecorder::add_host_work(HostWork work, Cycles cycles) {
  add_leaf({Scope::Kind::host, fmt::format("host: {} overhead", name_in(host_work_names, work)),
            cycles});
}

void TimelineRecorder::add_launch(std::size_t site, const Launch& launch, const Tally& tally,
                                  bool was_simulated) {
  add_leaf({.kind = Scope::Kind::launch,
            .name = launch.kernel->name,
            .cycles = tally.cycles.total(),
            .memory_bytes = real(tally.off_chip(*machine_, "read_bytes") +
                                 tally.off_chip(*machine_, "write_bytes")),
            .op = op_,
            .site = site,
            .arguments = launch.arguments,
            .is_reused = !was_simulated,
            .is_extrapolated = tally.host_cycles + tally.simulated_cycles < tally.cycles.total()});
}

bool TimelineRecorder::is_wanted(std::size_t op) const {
  return request_.op.empty() || trace_.ops[op].name == request_.op;
}

Count TimelineRecorder::room_for(std::size_t site, bool may_repeat) {
  const Count left = tile_events(request_) - timeline_.events();
  Count room = left - awaiting_ * share_;
  if (awaits_share_[site]) {
    awaits_share_[site] = false;
    room = std::min(left, std::max(min_room, left / awaiting_--));
  } else if (!may_repeat) {
    return 0;
  }
  if (room >= min_room) return room;
  lacks_tiles_ = true;
  return 0;
}

Tally TimelineRecorder::run_watched(KernelRunner& runner, std::size_t site, const Launch& launch) {
  if (!tree_.is_in_op()) open_op(op_);
  const bool is_chosen = is_wanted(op_) && now_ < window_.to &&
                         (request_.op.empty() || request_.window || wanted_runs_ == 1);
  const Count room = is_chosen ? room_for(site, true) : 0;
  if (room == 0) return runner.run(launch);
  TileCapture capture(*machine_, runner, {now_, window_, room});
  Tally tally = runner.run(launch);
  capture.finish();
  lacks_tiles_ |= !drawer_->draw(capture, room, "");
  return tally;
}

void TimelineRecorder::run_again(const Span& whole, bool only_streams) {
  const bool is_overview = request_.op.empty() && !request_.window;
  const Count bytes = is_overview ? overview_bytes / std::max<Count>(1, awaiting_) : never;
  // Launches share a chip, and so its caches, until one is broken off.
  std::optional<KernelRunner> runner;
  // A wide window of nested loops may unfold into more spans than could ever be drawn.
  Count visits_left = request_.window ? 100 * request_.events : never;
  visit_spans(whole, window_, request_.window.has_value(), [&](const Span& span) {
    const Scope& scope = *span.scope;
    if (scope.kind != Scope::Kind::launch || !is_wanted(scope.op) ||
        (only_streams && !is_in_streams_[scope.site]))
      return --visits_left > 0;
    const Count room = room_for(scope.site, !is_overview);
    if (room == 0) return awaiting_ > 0;
    const Launch launch =
        launch_of(*machine_, trace_, trace_.main.statements[scope.site], scope.arguments);
    if (!runner) runner.emplace(*machine_, nullptr);
    bool was_broken_off = false;
    {
      TileCapture capture(*machine_, *runner,
                          {span.time.from, span.time.within(window_), room, bytes, true});
      try {
        runner->run(launch);
        capture.finish();
      } catch (const TileCapture::Enough&) {
        was_broken_off = true;
      }
      lacks_tiles_ |= !drawer_->draw(capture, room, "simulated again");
    }
    if (was_broken_off) runner.reset();
    return --visits_left > 0;
  });
}

Interval TimelineRecorder::first_run_of_op(const Span& whole) const {
  Interval time{0, 0};
  visit_spans(whole, {}, false, [&](const Span& span) {
    if (span.scope->kind == Scope::Kind::op && span.scope->name == request_.op) time = span.time;
    return time.to == 0;
  });
  return time;
}

Timeline TimelineRecorder::draw(const RunResult& result) {
  timeline_.machine = result.machine;
  timeline_.workload = result.workload;
  tree_.close(Scope::Kind::op);
  // Waits between a pipeline's stages are worked out after the trace has run.
  for (const OpResult& op : result.ops) {
    if (std::ranges::find(trace_.ops, op.name, &TraceOp::name) == trace_.ops.end())
      tree_.add({.kind = Scope::Kind::op,
                 .name = op.name,
                 .cycles = op.figures.cycles.total(),
                 .phase = op.phase_name});
  }
  const Scope root = tree_.finish();
  const Span whole{&root, {0, root.cycles}, false, 0, 1, root.memory_bytes};
  if (!request_.op.empty() && !request_.window) window_ = first_run_of_op(whole);
  const bool is_exact = result.fidelity != Fidelity::fast;
  if (!is_exact || std::ranges::count(is_in_streams_, true) > 0) run_again(whole, is_exact);
  const bool has_tiles = !timeline_.slices.empty();
  const bool has_all_scopes =
      draw_scopes(whole, window_, request_.window.has_value(), request_.events - timeline_.events(),
                  machine_->main_memory().name, timeline_);

  std::vector<std::string>& warnings = timeline_.warnings;
  const bool is_chosen = request_.window || !request_.op.empty();
  if (!has_all_scopes || (lacks_tiles_ && is_chosen)) {
    warnings.push_back(fmt::format(
        "the timeline leaves out some {} to stay within {} events; narrow --timeline-window or "
        "raise --timeline-events",
        has_all_scopes ? "tiles" : "scopes", format_count(request_.events)));
  } else if (is_chosen && !has_tiles) {
    warnings.push_back(
        fmt::format("no tile lies in the chosen part of the timeline, which ends at {}",
                    format_seconds(machine_->clock.seconds(root.cycles))));
  }
  if (result.overlapped_s > 0) {
    warnings.push_back(fmt::format(
        "the timeline shows the ops one after another, {} longer than they take at once",
        format_seconds(result.overlapped_s)));
  }
  return std::move(timeline_);
}

}  // namespace xsim
