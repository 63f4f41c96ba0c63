#include "sim/ops/attention/attention.hpp"
#include "sim/ops/kv_append/kv_append.hpp"
#include "sim/ops/rows/rows.hpp"

namespace xsim {
namespace {

void add_to_attention(const Harness& harness, OpBuilder& builder) {
  Op& op = builder.op();
  const auto task = *op.tasks.front().shape.as<AttentionTask>();
  const std::vector<TensorRef> tensors = op.tasks.front().tensors;
  const Count tokens = product(task.batch, task.q_len);
  if (harness.appends_kv && task.chunks == 1 && task.q_len <= task.kv_len &&
      task.value_width() == task.head_dim && !task.values_in_keys) {
    const Count pitch = product(2, task.kv_heads, task.head_dim);
    const Count cached = tile_bytes(op.precision.kv, task.kv_len - task.q_len, task.head_dim);
    op.tasks.insert(op.tasks.begin(),
                    {KvAppendTask{task.batch, task.q_len, task.kv_heads, task.head_dim, pitch,
                                  task.kv_capacity},
                     {builder.allocate({"new_kv", {tokens, pitch}, op.precision.activations}),
                      tensors[1].plus(cached), tensors[2].plus(cached)}});
  }
  if (harness.rotates_queries && !task.is_decode()) {
    op.tasks.insert(op.tasks.begin(), {RowTask{VectorFunction::rope, tokens, task.query_pitch,
                                               task.query_pitch, task.query_pitch},
                                       {tensors[0], tensors[0]}});
  }
}

}  // namespace

HarnessHooks attention_harness() {
  return {.add_tasks = add_to_attention,
          .host_work = [](const Harness&, const Op&) { return std::vector{HostWork::attention}; }};
}

}  // namespace xsim
