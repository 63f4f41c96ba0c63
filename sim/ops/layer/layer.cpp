#include "sim/ops/layer/layer.hpp"

#include <fmt/format.h>

#include "sim/ops/common/reference.hpp"

namespace xsim {
namespace {

/// The attention of a fused layer, for one sequence's new token.
Values append_and_attend(const AttentionTask& task, Count sequence, const Values& qkv,
                         const ReferenceContext& run) {
  const Count length = task.kv_len + run.step * task.kv_growth;
  const Count d = task.head_dim;
  const Count group = task.heads / task.kv_heads;
  const auto head = [&](Count i) { return Values(qkv.begin() + i * d, qkv.begin() + (i + 1) * d); };
  const StoredRows key_cache = run.tensor(3, run.op->precision.kv, d);
  const StoredRows value_cache = run.tensor(4, run.op->precision.kv, d);
  Values attended;
  for (Count kv_head = 0; kv_head < task.kv_heads; ++kv_head) {
    const Count first = (sequence * task.kv_heads + kv_head) * task.kv_capacity;
    key_cache.set(first + length - 1, each_value(VectorFunction::rope, head(task.heads + kv_head)));
    value_cache.set(first + length - 1, head(task.heads + task.kv_heads + kv_head));
    const ValueMatrix keys = key_cache.get(first, length);
    const ValueMatrix values = value_cache.get(first, length);
    for (Count member = 0; member < group; ++member) {
      const Values query = each_value(VectorFunction::rope, head(kv_head * group + member));
      std::ranges::copy(attend(query, keys, values, length), std::back_inserter(attended));
    }
  }
  return attended;
}

}  // namespace

std::vector<TaskOperand> operands_of(const LayerTask& task, const Precision& precision) {
  using enum TaskOperand::Access;
  const AttentionTask& heads = task.attention;
  const auto weights = [&](std::string_view name, Count n, Count k) {
    return TaskOperand{name, {n, k}, precision.weights, read, Content::weights};
  };
  const std::vector cache{heads.batch, heads.kv_heads, heads.kv_capacity, heads.head_dim};
  return {{"residual", {heads.batch, task.hidden}, precision.activations, update},
          {"attention_gain", {1, task.hidden}, precision.activations},
          weights("qkv", heads.query_pitch, task.hidden),
          {"keys", cache, precision.kv, update, Content::kv_cache},
          {"values", cache, precision.kv, update, Content::kv_cache},
          weights("attention_out", task.hidden, product(heads.heads, heads.head_dim)),
          {"ffn_gain", {1, task.hidden}, precision.activations},
          weights("gate_up", 2 * task.intermediate, task.hidden),
          weights("down", task.hidden, task.intermediate)};
}

Work work_of(const LayerTask& task, const Precision& precision, Count step) {
  const AttentionTask& attention = task.attention;
  const Count residual = tile_bytes(precision.activations, attention.batch, task.hidden);
  Count weights = 0;
  for (const TaskOperand& operand : operands_of(task, precision)) {
    if (operand.content == Content::weights) weights = checked_add(weights, operand.bytes());
  }
  const Count token = attention.cache_bytes(precision.kv, 1);
  const Count cached = attention.kv_len + step * attention.kv_growth - 1;
  return {checked_add(work_of(attention, precision, step).macs,
                      product(attention.batch, task.weight_values())),
          0,
          checked_add(weights + residual + tile_bytes(precision.activations, 2, task.hidden),
                      product(token, cached)),
          residual + token};
}

std::string signature_of(const LayerTask& task) {
  return fmt::format("layer hidden={} intermediate={} {}", task.hidden, task.intermediate,
                     signature_of(task.attention));
}

void compute_reference(const LayerTask& task, const ReferenceContext& run) {
  const StoredRows residual = run.tensor(0, task.hidden);
  const auto gains = [&](std::size_t i) { return run.tensor(i, task.hidden).get(0); };
  const auto project = [&](const Values& input, std::size_t weights, Count first, Count count) {
    return multiply_rows({input}, run.tensor(weights, run.op->precision.weights, std::ssize(input)),
                         first, count)[0];
  };
  for (Count sequence = 0; sequence < task.attention.batch; ++sequence) {
    Values x = residual.get(sequence);
    const Values qkv = project(rms_norm(x, gains(1)), 2, 0, task.attention.query_pitch);
    x = each_value(
        VectorFunction::add, x,
        project(append_and_attend(task.attention, sequence, qkv, run), 5, 0, task.hidden));
    const Values normed = rms_norm(x, gains(6));
    const Values gated =
        each_value(VectorFunction::swiglu, project(normed, 7, 0, task.intermediate),
                   project(normed, 7, task.intermediate, task.intermediate));
    residual.set(sequence, each_value(VectorFunction::add, x, project(gated, 8, 0, task.hidden)));
  }
}

}  // namespace xsim
