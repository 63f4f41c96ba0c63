#include "sim/studies/serve/serving_timeline.hpp"

#include <fmt/format.h>

#include <set>

namespace xsim {
namespace {

Cycles nanoseconds_of(double seconds) { return rounded(seconds * 1e9); }

/// Gives slices that overlap, in the order of their starts, tracks of their own.
class Lanes {
 public:
  Lanes(Timeline& timeline, Timeline::TrackKind kind, std::string unit)
      : timeline_(&timeline), kind_(kind), unit_(std::move(unit)) {}

  std::size_t track_for(Cycles from, Cycles to) {
    for (; !busy_.empty() && busy_.begin()->first <= from; busy_.erase(busy_.begin()))
      free_.insert(busy_.begin()->second);
    if (free_.empty()) {
      free_.insert(timeline_->tracks.size());
      timeline_->tracks.push_back({kind_, unit_, busy_.size()});
    }
    return busy_.emplace(to, free_.extract(free_.begin()).value())->second;
  }

 private:
  Timeline* timeline_;
  Timeline::TrackKind kind_;
  std::string unit_;
  std::multimap<Cycles, std::size_t> busy_;
  std::set<std::size_t> free_;
};

void draw_usage(const ServingRun& run, Count max_points, Timeline& timeline) {
  timeline.counters = {{"waiting", "requests"}, {"running", "requests"}, {"KV cache", "percent"}};
  const std::vector<serving::Usage> means = run.log.usage.means();
  for (Count i = 0; i < std::ssize(means); i += ceil_div(std::ssize(means), max_points)) {
    const Cycles at = nanoseconds_of(real(i) * run.log.usage.interval_s());
    timeline.counters[0].values.emplace_back(at, means[i].waiting);
    timeline.counters[1].values.emplace_back(at, means[i].running);
    timeline.counters[2].values.emplace_back(at,
                                             100 * share(means[i].blocks, real(run.all_blocks)));
  }
}

void draw_step(const ServingRun& run, const serving::StepRecord& step,
               std::map<Count, Lanes>& lanes, Timeline& timeline) {
  const std::string worker = step.worker < run.workers
                                 ? fmt::format("worker[{}]", step.worker)
                                 : fmt::format("prefill worker[{}]", step.worker - run.workers);
  const Cycles from = nanoseconds_of(step.start_s);
  const Cycles to = nanoseconds_of(step.end_s);
  const std::size_t track =
      lanes.try_emplace(step.worker, timeline, Timeline::TrackKind::compute, worker)
          .first->second.track_for(from, to);
  timeline.slices.push_back({track, from, to, "step",
                             step.prompts == 0   ? "decode"
                             : step.decodes == 0 ? "prefill"
                                                 : "mixed",
                             "",
                             fmt::format("{} decodes, {} tokens of {} prompts", step.decodes,
                                         step.prompt_tokens, step.prompts)});
}

void draw_request(const serving::Sequence& sequence, Count number, Lanes& lanes,
                  Timeline& timeline) {
  const std::array times{nanoseconds_of(sequence.arrival_s), nanoseconds_of(sequence.scheduled_s),
                         nanoseconds_of(sequence.first_token_s),
                         nanoseconds_of(sequence.last_token_s)};
  const std::size_t track = lanes.track_for(times.front(), times.back());
  timeline.slices.push_back({track, times.front(), times.back(), "request",
                             fmt::format("request {}", number), "",
                             fmt::format("{} + {} tokens", sequence.request->input_tokens,
                                         sequence.request->output_tokens)});
  for (std::size_t i = 0; const char* phase : {"queued", "prefill", "decode"}) {
    if (times[i + 1] > times[i])
      timeline.slices.push_back({track, times[i], times[i + 1], "phase", phase});
    ++i;
  }
}

}  // namespace

Timeline serving_timeline(const ServingRun& run, Count max_events) {
  Timeline timeline{run.machine, run.workload, Clock(), {}, {}, {}, {}};
  draw_usage(run, max_events / 30, timeline);
  // A step may add a track, and a request one and four slices.
  const auto has_room = [&] { return timeline.events() + 7 <= max_events; };
  std::map<Count, Lanes> workers;
  Lanes requests(timeline, Timeline::TrackKind::transfers, "requests");
  const std::vector<serving::Sequence>& sequences = run.log.sequences;
  Count steps = 0;
  Count number = 0;
  for (const serving::StepRecord& step : run.log.first_steps) {
    for (; number < std::ssize(sequences) && sequences[number].scheduled_s <= step.start_s &&
           has_room();
         ++number) {
      if (!sequences[number].is_rejected)
        draw_request(sequences[number], number, requests, timeline);
    }
    if (!has_room()) break;
    draw_step(run, step, workers, timeline);
    ++steps;
  }
  if (steps < run.log.steps)
    timeline.warnings.push_back(
        fmt::format("the timeline has the first {} of {} steps; --timeline-events raises its limit",
                    format_count(steps), format_count(run.log.steps)));
  return timeline;
}

}  // namespace xsim
