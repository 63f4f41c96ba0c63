#include "sim/serving/engine/summary.hpp"

#include <algorithm>
#include <numeric>

namespace xsim::serving {
namespace {

/// Holds the middle fifth of the requests against the last. The start is left out, since even a
/// system that keeps up is faster while it is empty.
std::optional<double> queue_growth_in(const std::vector<const Sequence*>& served) {
  const std::size_t fifth = served.size() / 5;
  if (fifth == 0) return std::nullopt;
  double later_s = 0;
  double longer_s = 0;
  for (std::size_t last = served.size() - fifth; last < served.size(); ++last) {
    const Sequence& middle = *served[last - 2 * fifth];
    later_s += served[last]->arrival_s - middle.arrival_s;
    longer_s += served[last]->ttft_s() - middle.ttft_s();
  }
  // At just the rate that it can serve, a queue of Poisson arrivals drifts by one such deviation.
  const double deviation = 1 / std::sqrt(2 * static_cast<double>(fifth));
  const double growth = share(longer_s, later_s);
  return growth > 1.5 * deviation ? std::optional(growth) : std::nullopt;
}

}  // namespace

Distribution::Distribution(std::vector<double> times_s) : times_s_(std::move(times_s)) {
  std::ranges::sort(times_s_);
  mean_s_ =
      share(std::accumulate(times_s_.begin(), times_s_.end(), 0.0), real(std::ssize(times_s_)));
}

Distribution::Distribution(const TimeHistogram& histogram) {
  Count count = 0;
  double sum_s = 0;
  for (const TimeHistogram::Bin& bin : histogram.bins()) {
    times_s_.push_back(bin.sum_s / real(bin.count));
    counts_up_to_.push_back(count += bin.count);
    sum_s += bin.sum_s;
  }
  mean_s_ = share(sum_s, real(count));
}

double Distribution::quantile(double share_below) const {
  const Count last = (counts_up_to_.empty() ? std::ssize(times_s_) : counts_up_to_.back()) - 1;
  const auto time_s = [&](Count rank) {
    if (counts_up_to_.empty()) return times_s_[rank];
    return times_s_[std::ranges::upper_bound(counts_up_to_, rank) - counts_up_to_.begin()];
  };
  const double place = share_below * real(last);
  const auto below = static_cast<Count>(place);
  return time_s(below) +
         (time_s(std::min(last, below + 1)) - time_s(below)) * (place - real(below));
}

Summary summarise_run(const RunLog& log, const Traffic& traffic, const Limits& limits) {
  Summary summary;
  std::vector<const Sequence*> served;
  std::vector<double> ttft, tpot, latency;
  for (const Sequence& sequence : log.sequences) {
    if (sequence.is_rejected) continue;
    served.push_back(&sequence);
    ttft.push_back(sequence.ttft_s());
    if (sequence.made > 1) tpot.push_back(sequence.tpot_s());
    latency.push_back(sequence.latency_s());
    summary.within_limits += limits.are_kept_by(sequence) ? 1 : 0;
    summary.preemptions += sequence.preemptions;
    summary.input_tokens += sequence.request->input_tokens;
    summary.reused_tokens += sequence.reused_tokens;
    summary.output_tokens += sequence.made;
    summary.duration_s = std::max(summary.duration_s, sequence.last_token_s);
  }
  summary.completed = std::ssize(served);
  summary.rejected = std::ssize(log.sequences) - summary.completed;
  summary.ttft = Distribution(std::move(ttft));
  summary.tpot = Distribution(std::move(tpot));
  summary.itl = Distribution(log.token_gaps);
  summary.latency = Distribution(std::move(latency));
  // Clients that wait for their answers cannot overload it.
  if (traffic.clients == 0) summary.queue_growth = queue_growth_in(served);
  constexpr double latencies_to_settle = 5;
  summary.is_unsettled = traffic.clients == 0 && !served.empty() &&
                         served.back()->arrival_s < latencies_to_settle * summary.latency.mean();
  return summary;
}

}  // namespace xsim::serving
