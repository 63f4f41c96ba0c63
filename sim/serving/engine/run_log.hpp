#pragma once

#include <map>

#include "sim/serving/engine/sequence.hpp"
#include "sim/serving/engine/step.hpp"

namespace xsim::serving {

/// A histogram of durations. Each bin is at most 0.1% as wide as the durations in it.
class TimeHistogram {
 public:
  struct Bin {
    Count count = 0;
    double sum_s = 0;
  };

  void add(double seconds, Count times);
  /// The shortest times first.
  [[nodiscard]] std::vector<Bin> bins() const;

 private:
  std::map<std::uint64_t, std::vector<Bin>> octaves_;
};

/// What all workers hold at one time.
struct Usage {
  double waiting = 0;
  double running = 0;
  double blocks = 0;

  void add(const Usage& other, double times) {
    waiting += other.waiting * times;
    running += other.running * times;
    blocks += other.blocks * times;
  }
};

/// The usage over time, in a bounded number of equal intervals.
class UsageSeries {
 public:
  /// `usage` has held from the last call up to `now_s`.
  void advance(double now_s, const Usage& usage);

  [[nodiscard]] double interval_s() const { return interval_s_; }
  [[nodiscard]] std::vector<Usage> means() const;
  [[nodiscard]] Usage mean() const;
  [[nodiscard]] const Usage& peak() const { return peak_; }

 private:
  double interval_s_ = 1e-6;
  double now_s_ = 0;
  /// Usage times seconds.
  std::vector<Usage> sums_{1};
  Usage peak_;
};

struct StepRecord {
  Count worker = 0;
  double start_s = 0;
  double end_s = 0;
  Count decodes = 0;
  Count prompts = 0;
  Count prompt_tokens = 0;
};

/// What to keep of the steps themselves.
struct Recording {
  /// The first so many.
  Count steps = 0;
  /// The shapes of up to so many, drawn evenly: half with prompts, and half without.
  Count samples = 0;
};

/// All that a run leaves.
struct RunLog {
  /// One for each request.
  std::vector<Sequence> sequences;
  TimeHistogram token_gaps;
  UsageSeries usage;
  /// The blocks in use when the run has ended.
  Count blocks_left = 0;
  Count steps = 0;
  /// Over all steps: their sequences, and the tokens of prompts, recomputed ones included.
  Count slots = 0;
  Count prompt_tokens = 0;
  /// Beyond the static power.
  double joules = 0;
  std::vector<StepRecord> first_steps;
  std::vector<StepShape> sampled_steps;
};

}  // namespace xsim::serving
