#pragma once

#include <optional>

#include "sim/serving/engine/run_log.hpp"

namespace xsim::serving {

/// Some times, in order.
class Distribution {
 public:
  Distribution() = default;
  explicit Distribution(std::vector<double> times_s);
  explicit Distribution(const TimeHistogram& histogram);

  [[nodiscard]] bool empty() const { return times_s_.empty(); }
  [[nodiscard]] double mean() const { return mean_s_; }
  /// Interpolates between the two nearest times. There must be some.
  [[nodiscard]] double quantile(double share_below) const;

 private:
  std::vector<double> times_s_;
  /// For each, how many are at most as long. Empty if each counts once.
  std::vector<Count> counts_up_to_;
  double mean_s_ = 0;
};

/// What a request may take; absent for any time.
struct Limits {
  std::optional<double> ttft_s{};
  std::optional<double> tpot_s{};

  [[nodiscard]] bool are_kept_by(const Sequence& sequence) const {
    return !sequence.is_rejected && (!ttft_s || sequence.ttft_s() <= *ttft_s) &&
           (!tpot_s || sequence.made == 1 || sequence.tpot_s() <= *tpot_s);
  }
};

struct Summary {
  Distribution ttft, tpot, itl, latency;
  Count completed = 0;
  Count rejected = 0;
  Count within_limits = 0;
  Count preemptions = 0;
  /// Of the completed requests.
  Count input_tokens = 0;
  Count reused_tokens = 0;
  Count output_tokens = 0;
  /// From the first arrival to the last token.
  double duration_s = 0;
  /// By how many seconds the time to the first token grows in each second. Set only if that is more
  /// than chance explains: the system is then overloaded.
  std::optional<double> queue_growth;
  /// The requests stop coming within a few latencies. A backlog may then grow in the running batch,
  /// where it delays no first token.
  bool is_unsettled = false;
};

[[nodiscard]] Summary summarise_run(const RunLog& log, const Traffic& traffic,
                                    const Limits& limits = {});

}  // namespace xsim::serving
