#pragma once

#include <deque>
#include <functional>

#include "sim/native/oracle.hpp"
#include "sim/ops/attention/attention.hpp"
#include "sim/ops/rows/rows.hpp"
#include "sim/report/fields.hpp"

namespace xsim::kernels {

/// How far a kernel's output is from the scalar reference.
struct Agreement {
  /// The largest difference, as a share of the largest value.
  double error = 0;
  double tolerance = 0;
  bool is_finite = true;

  [[nodiscard]] bool holds() const { return is_finite && error <= tolerance; }
};

/// Compares the first row, the last, and seeded others up to `max_rows`. Values are taken to be at
/// least `typical` in size, so that a lone result near zero is not held to every digit.
Agreement compare(const Matrix& output, const std::function<oracle::Row(Count)>& expected,
                  Count max_rows, double typical, double tolerance);

/// An op as a row of a measurements file names it.
struct Description {
  /// The keys of the op's kind.
  Fields keys;
  /// For attention, the KV cache's dtype.
  Dtype weights = Dtype::fp32;
  Count tokens = 1;
};

/// Throws ValueError, with the reason, unless there is a native kernel for the op.
Description describe(const Op& op);

/// An op of a workload, with seeded tensors to run on.
class Problem {
 public:
  /// Throws as `describe` does.
  explicit Problem(const Op& op);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  void run(const InstructionSet& isa, Count threads) const { run_({&isa, threads, strategy_}); }
  /// Checks the latest run's output. The reference computes about `max_macs`, and at least two
  /// rows.
  [[nodiscard]] Agreement check(Count max_macs) const;

 private:
  Matrix& add_tensor(Dtype dtype, Count rows, Count cols, double deviation);
  Matrix& add_weights(Count rows, Count cols);
  void pose_matmul(const Op& op);
  void pose_ffn(const Op& op);
  void pose(const AttentionTask& task);
  void pose(const RowTask& task);

  Precision precision_;
  Strategy strategy_;
  Work work_;
  std::deque<Matrix> tensors_;
  Matrix* output_ = nullptr;
  std::function<void(const Execution&)> run_;
  std::function<oracle::Row(Count)> expected_;
  double typical_ = 1;
  double tolerance_ = 0;
};

}  // namespace xsim::kernels
