#include "sim/ops/linear_attention/linear_attention.hpp"

#include <fmt/format.h>

#include "sim/ops/common/op_kinds.hpp"
#include "sim/ops/common/recurrence.hpp"

namespace xsim {
namespace {

Schema<LinearAttentionTask> linear_attention_schema() {
  using Keys = LinearAttentionTask;
  return Schema<Keys>()
      .optional("batch", &Keys::sequences, dimension(), "1", "Sequences.")
      .required("tokens", &Keys::tokens, dimension(), "New tokens of each sequence.")
      .required("heads", &Keys::heads, dimension(), "Each has a state of its own.");
}

void add_linear_attention(LinearAttentionTask task, const char* groups_key, OpBuilder& builder) {
  if (task.heads % task.groups != 0)
    throw ValueError(fmt::format("heads, {}, must be a multiple of {}, {}", task.heads, groups_key,
                                 task.groups));
  task.input_pitch = 0;
  task.gate_pitch = (task.is_delta() ? 2 : 1) * task.heads;
  builder.add(task);
}

OpKind ssd_kind() {
  using Keys = LinearAttentionTask;
  return make_kind(
      "ssd", "Mamba-2's scan, with its skip connection.",
      linear_attention_schema()
          .required("head_dim", &Keys::value_dim, dimension(), "Values in a head.")
          .required("state_size", &Keys::key_dim, dimension(), "Values of the state for each.")
          .optional("groups", &Keys::groups, dimension(), "1", "Sets of heads that share B and C."),
      [](const Keys& task, OpBuilder& builder) { add_linear_attention(task, "groups", builder); });
}

OpKind gated_delta_kind() {
  using Keys = LinearAttentionTask;
  return make_kind(
      "gated_delta", "Gated DeltaNet's recurrence, with the norms of its queries and keys.",
      linear_attention_schema()
          .derived("key_heads", &Keys::groups, dimension(), "heads", "Query and key heads.")
          .required("head_dim", &Keys::key_dim, dimension(), "Values in a query or a key.")
          .derived("value_dim", &Keys::value_dim, dimension(), "head_dim",
                   "The same for the values and the output."),
      [](Keys task, OpBuilder& builder) {
        task.rule = Keys::Rule::gated_delta;
        if (task.groups == 0) task.groups = task.heads;
        if (task.value_dim == 0) task.value_dim = task.key_dim;
        add_linear_attention(task, "key_heads", builder);
      });
}

const RegisteredOp ssd_op{ssd_kind};
const RegisteredOp gated_delta_op{gated_delta_kind};

}  // namespace

std::vector<TaskOperand> operands_of(const LinearAttentionTask& task, const Precision& precision) {
  const Dtype dtype = precision.activations;
  const std::vector values{task.sequences, task.tokens, task.heads, task.value_dim};
  const std::vector keys{task.sequences, task.tokens, task.groups, task.key_dim};
  return {{"output", values, dtype, TaskOperand::Access::write},
          {"queries", keys, dtype},
          {"keys", keys, dtype},
          {"values", values, dtype},
          {"gates", {task.sequences, task.tokens, task.is_delta() ? 2 : 1, task.heads}, dtype},
          {"parameters", {task.is_delta() ? 2 : 3, task.heads}, dtype},
          state_operand({task.sequences, task.heads, task.key_dim, task.value_dim}, precision)};
}

/// The products are those of the recurrence, which a chunked scan exceeds. That decays its state
/// only once a chunk, so one decay counts.
Work work_of(const LinearAttentionTask& task, const Precision& precision, Count /*step*/) {
  const Count columns = product(task.sequences, task.heads, task.value_dim);
  Work work{.macs = product(columns, task.tokens, task.key_dim, task.is_delta() ? 3 : 2),
            .vector_flops = product(columns, 2 * task.tokens + task.key_dim)};
  for (const TaskOperand& operand : operands_of(task, precision)) work.add(operand.traffic());
  return work;
}

TaskTraits traits_of(const LinearAttentionTask& task, const Precision& /*precision*/) {
  // The scan of a prompt has other products than the recurrence.
  return {.tokens = product(task.sequences, task.tokens), .has_exact_macs = task.tokens <= 1};
}

std::string signature_of(const LinearAttentionTask& task) {
  return fmt::format("{} batch={} tokens={} heads={}/{} state={}x{} pitch={}/{}", task.name(),
                     task.sequences, task.tokens, task.heads, task.groups, task.key_dim,
                     task.value_dim, task.value_pitch(), task.gate_pitch);
}

}  // namespace xsim
