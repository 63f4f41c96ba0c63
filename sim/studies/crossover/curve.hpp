#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/machine/calibration.hpp"

namespace xsim {

/// What sets a time, in words: "the vector lanes".
struct TimeLimiter {
  std::string name{};
  bool is_plural = false;
};

/// Where a variant wins, over a whole curve.
enum class CurveVerdict { unsupported, never_wins, tie, sometimes_wins, always_wins };
constexpr std::array<std::string_view, 5> curve_verdict_names{"unsupported", "never", "tie",
                                                              "sometimes", "always"};

/// The approximate error of `fast` against `exact` on each of two times.
constexpr double min_tie = 0.03;

/// One run of one variant.
struct Trial {
  /// Why the variant cannot run; empty if it can.
  std::string reason;
  /// The metric, or its reciprocal if more is better. It is 0 if a served model has no result.
  double cost = 0;
  /// Absent unless one batch has run.
  std::optional<double> arithmetic_intensity{};
  /// The bottleneck, in words: "the memory". Empty if it is not known.
  TimeLimiter limit{};
  /// `exact` lies within this of `cost`.
  double margin = 0;
  double time_s = 0;
  /// What keeps it from winning, as in "does not fit in memory"; empty if nothing does.
  std::string obstacle{};
  /// Of a served variant whose load is a number of clients.
  Count clients = 0;

  [[nodiscard]] bool fits() const { return obstacle.empty(); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(reason, cost, arithmetic_intensity, limit.name, limit.is_plural, margin, time_s,
            obstacle, clients);
  }
};

/// With `neither`, both sides have an obstacle.
enum class Verdict { loses, ties, wins, neither };

struct TrialPair {
  Trial baseline;
  Trial variant;

  [[nodiscard]] bool has_speedup() const { return baseline.cost > 0 && variant.cost > 0; }
  [[nodiscard]] bool both_fit() const { return baseline.fits() && variant.fits(); }
  [[nodiscard]] double speedup() const { return baseline.cost / variant.cost; }
  /// The share by which the speed-up may be off: `tie`, or the sampler's error if that is more.
  [[nodiscard]] double uncertainty(double tie) const;
  [[nodiscard]] Verdict verdict(double tie) const;
};

struct Crossing {
  /// The winning value that is next to one that does not win.
  Count at = 0;
  bool starts_winning = false;
  /// The crossing's 80% confidence interval, and the probability that it exists. One that an
  /// obstacle causes has none.
  std::optional<double> low{}, high{}, confidence{};
};

/// A variant's speed-up along an axis.
struct Curve {
  using Range = std::pair<Count, Count>;

  std::map<Count, TrialPair> points;
  /// A speed-up within this share of 1 is a tie.
  double tie = 0;
  /// Why some value could not run.
  std::string reason{};

  [[nodiscard]] Verdict verdict(const TrialPair& point) const { return point.verdict(tie); }
  [[nodiscard]] std::vector<Range> ranges(Verdict wanted) const;
  [[nodiscard]] CurveVerdict summary() const;
  [[nodiscard]] std::vector<Crossing> crossings(const std::optional<Calibration>& errors) const;
};

/// How well following `predicted` does on `measured`, at the values that both have.
struct Agreement {
  Count points = 0;
  /// The time lost by following the prediction, as a share of the faster variant's time.
  double mean_regret = 0;
  double worst_regret = 0;
  /// The points where the two variants differ by more than 10%, and those of them where the
  /// prediction is right.
  Count clear_points = 0;
  Count right_choices = 0;
};

Agreement agreement_of(const Curve& predicted, const Curve& measured);

}  // namespace xsim
