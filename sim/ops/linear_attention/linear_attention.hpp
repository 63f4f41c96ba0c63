#pragma once

#include "sim/compile/lowering/task_mapping.hpp"

namespace xsim {

/// A recurrence on a matrix S for each head, with step = softplus(gate + bias):
///
///     S = exp(-step exp(A_log)) S;  S += outer(k, u);  output = q S
///
/// Mamba-2 (`ssd`) has u = step v, and adds D v to the output. Gated DeltaNet has
/// u = sigmoid(b) (v - k S), and scales q and k to a length of 1.
///
/// Tensors: output [sequences][tokens][heads][value_dim]; queries and keys, [groups][key_dim] for
/// each token; values; a token's gates [heads], and then any b [heads]; the parameters A_log, bias
/// and any D, each [heads]; and the state [sequences][heads][key_dim][value_dim].
struct LinearAttentionTask {
  enum class Rule { ssd, gated_delta };

  Rule rule = Rule::ssd;
  Count sequences = 1;
  Count tokens = 1;
  Count heads = 1;
  /// The heads of a group share their queries and keys.
  Count groups = 0;
  Count key_dim = 1;
  Count value_dim = 0;
  /// Values from one token to the next: of the queries, keys and values, and of the gates.
  Count input_pitch = 1;
  Count gate_pitch = 1;

  [[nodiscard]] bool is_delta() const { return rule == Rule::gated_delta; }
  [[nodiscard]] const char* name() const { return is_delta() ? "gated_delta" : "ssd"; }
  /// A pitch of 0 stands for tensors that are each dense.
  [[nodiscard]] Count key_pitch() const {
    return input_pitch > 0 ? input_pitch : product(groups, key_dim);
  }
  [[nodiscard]] Count value_pitch() const {
    return input_pitch > 0 ? input_pitch : product(heads, value_dim);
  }
};

std::vector<TaskOperand> operands_of(const LinearAttentionTask& task, const Precision& precision);
Work work_of(const LinearAttentionTask& task, const Precision& precision, Count step);
std::string signature_of(const LinearAttentionTask& task);
TaskTraits traits_of(const LinearAttentionTask& task, const Precision& precision);
Mapping map_task(const LinearAttentionTask& task, const TaskContext& context);
void compute_reference(const LinearAttentionTask& task, const ReferenceContext& run);

}  // namespace xsim
