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

/// One run of one variant.
struct Trial {
  /// Why the variant cannot run; empty if it can.
  std::string reason;
  double time_s = 0;
  double arithmetic_intensity = 0;
  /// The bottleneck, in words: "the memory".
  TimeLimiter limit{};
  /// `exact` lies within this of `time_s`.
  double margin_s = 0;
};

enum class Verdict { loses, ties, wins };

struct TrialPair {
  Trial baseline;
  Trial variant;

  [[nodiscard]] double speedup() const { return baseline.time_s / variant.time_s; }
};

struct Crossing {
  /// The winning value that is next to one that does not win.
  Count at = 0;
  bool starts_winning = false;
  /// The crossing's 80% confidence interval, and the probability that it exists.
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

  [[nodiscard]] Verdict verdict(const TrialPair& point) const;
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
