#include "sim/ops/common/reference.hpp"

#include <cmath>

#include "sim/ops/linear_attention/linear_attention.hpp"

namespace xsim {
namespace {

Values read_out(const Values& factors, const ValueMatrix& state) {
  Values sums(state.front().size());
  for (std::size_t row = 0; row < state.size(); ++row) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += factors[row] * state[row][i];
  }
  return sums;
}

/// Token by token, so that it shares nothing with the chunked form.
void recur_head(const LinearAttentionTask& task, Count sequence, Count head,
                const ReferenceContext& run) {
  using enum VectorFunction;
  const Count width = task.value_dim;
  const auto parameter = [&](Count row) { return run.tensor(5, task.heads).get(row)[head]; };
  const double rate = std::exp(parameter(0));
  const double offset = parameter(1);
  const double skip = task.is_delta() ? 0 : parameter(2);
  const StoredRows states = run.tensor(6, run.op->precision.kv, width);
  const Count first = (sequence * task.heads + head) * task.key_dim;
  ValueMatrix state = states.get(first, task.key_dim);
  for (Count row = sequence * task.tokens; row < (sequence + 1) * task.tokens; ++row) {
    const auto of_group = [&](std::size_t tensor) {
      Values values = run.tensor(tensor, task.key_pitch())
                          .columns(head / (task.heads / task.groups) * task.key_dim, task.key_dim)
                          .get(row);
      const double length = task.is_delta() ? std::sqrt(dot(values, values) + norm_epsilon) : 1;
      for (double& value : values) value /= length;
      return values;
    };
    const auto gate = [&](Count column) {
      return run.tensor(4, task.gate_pitch).columns(column, 1).get(row).front();
    };
    const Values key = of_group(2);
    const Values v = run.tensor(3, task.value_pitch()).columns(head * width, width).get(row);
    const double step = apply(softplus, gate(head) + offset);
    const double kept = std::exp(-step * rate);
    for (Values& values : state) {
      for (double& value : values) value *= kept;
    }
    const double strength = task.is_delta() ? apply(sigmoid, gate(task.heads + head)) : step;
    const Values u = task.is_delta() ? each_value(subtract, v, read_out(key, state)) : v;
    for (Count n = 0; n < task.key_dim; ++n) {
      for (Count i = 0; i < width; ++i) state[n][i] += key[n] * strength * u[i];
    }
    Values y = read_out(of_group(1), state);
    for (Count i = 0; i < width; ++i) y[i] += skip * v[i];
    run.tensor(0, task.heads * width).columns(head * width, width).set(row, y);
  }
  for (Count n = 0; n < task.key_dim; ++n) states.set(first + n, state[n]);
}

}  // namespace

void compute_reference(const LinearAttentionTask& task, const ReferenceContext& run) {
  for (Count sequence = 0; sequence < task.sequences; ++sequence) {
    for (Count head = 0; head < task.heads; ++head) recur_head(task, sequence, head, run);
  }
}

}  // namespace xsim
