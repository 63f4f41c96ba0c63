#include "sim/ops/linear_attention/estimate.hpp"

namespace xsim {
namespace {

/// The commands of a chunk mostly wait for each other, so their latencies add up.
double chunk_cycles(const LinearAttentionTask& task, const ScanPlan& plan, const Target& target) {
  using enum VectorFunction;
  const Count rows = plan.rows;
  const Count cols = plan.cols;
  const Count depth = task.key_dim;
  const auto lanes = [&](VectorFunction function, Count height, Count width) {
    return real(target.vector(function, height, width).latency);
  };
  const auto times = [&](Count m, Count n, Count k) {
    return real(target.matmul({m, n, k}, {target.path.dtype, target.path.dtype}).latency);
  };
  const double passes = task.is_delta() ? 2 : 1;
  double shared = 6 * lanes(decay, rows, plan.heads) +
                  2 * lanes(task.is_delta() ? l2_norm : convert, rows, depth);
  double each = passes * (times(rows, cols, depth) + 4 * lanes(scale_rows, rows, cols)) +
                lanes(scale_rows, depth, cols) + times(depth, cols, rows);
  if (task.tokens > 1) {
    shared += lanes(convert, rows * transposing_steps(target.lanes), depth) +
              passes * times(rows, rows, depth);
    each += lanes(convert, depth, cols) +
            passes * (lanes(decay_mask, rows, rows) + times(rows, cols, rows));
    if (task.is_delta()) each += lanes(invert_lower, rows * ((rows + 1) / 2), rows);
  }
  return shared + real(plan.heads) * each;
}

}  // namespace

ScanCost estimate(const LinearAttentionTask& task, const ScanPlan& plan, const Precision& precision,
                  const Target& target) {
  const auto bytes = [&](Dtype dtype, Count cols, Count pitch) {
    const Count run = row_bytes(dtype, cols);
    return real(run) * target.byte_cost(run, row_bytes(dtype, pitch));
  };
  const Dtype dtype = precision.activations;
  const double heads = real(plan.heads);
  const double token = 2 * bytes(dtype, task.key_dim, task.key_pitch()) +
                       2 * heads * bytes(dtype, plan.cols, task.value_pitch()) +
                       bytes(dtype, plan.heads, task.gate_pitch);
  const double state = heads * real(task.key_dim) * bytes(precision.kv, plan.cols, task.value_dim);
  const double chunks = real(ceil_div(task.tokens, plan.rows));
  return {product(task.sequences, task.heads / plan.heads, ceil_div(task.value_dim, plan.cols)),
          chunks * heads, real(task.tokens) * token + 2 * state,
          chunks * chunk_cycles(task, plan, target)};
}

}  // namespace xsim
