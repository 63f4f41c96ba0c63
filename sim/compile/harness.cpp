#include "sim/compile/harness.hpp"

#include <algorithm>

#include "sim/compile/layout.hpp"
#include "sim/ops/attention/attention.hpp"
#include "sim/ops/convert/convert.hpp"
#include "sim/ops/kv_append/kv_append.hpp"
#include "sim/ops/matmul/matmul.hpp"
#include "sim/ops/rows/rows.hpp"

namespace xsim {
namespace {

template <class Visit>
void for_each_listed_op(Workload& workload, Visit visit) {
  if (workload.llm) return;
  const std::size_t storages = workload.storages.all().size();
  for_each_op(workload, [&](Op& op) {
    OpBuilder builder(op, workload.storages);
    if (op.keys) located(op.where, op.name, [&] { visit(op, builder); });
  });
  if (workload.storages.all().size() > storages) lay_out_tensors(workload);
}

void add_to_matmul(const Harness& harness, Op& op, OpBuilder& builder) {
  if (op.tasks.size() != 1) return;
  Task& task = op.tasks.front();
  auto& matmul = *task.shape.as<MatmulTask>();
  const Count rows = product(matmul.batch, matmul.shape.m);
  if (harness.adds_bias && !matmul.epilogue && info(op.precision.activations).block_bytes > 1) {
    builder.add(dense_rows(VectorFunction::bias, rows, matmul.shape.n),
                {{0, task.tensors[2]}, {1, task.tensors[2]}});
    return;
  }
  if (harness.wide_outputs && info(op.precision.activations).block_bytes == 1) {
    matmul.output_dtype = Dtype::bf16;
    for (std::size_t i = 2; i < task.tensors.size(); ++i)
      task.tensors[i] = builder.allocate({"wide", {rows, matmul.shape.n}, Dtype::bf16});
  }
  const DtypeInfo& input = info(op.precision.matmul_input());
  const bool is_fp8 = op.precision.activations == Dtype::fp8;
  const bool is_fp4 = input.block_bytes < input.block_values;
  const Count passes = is_fp8 ? harness.fp8_passes : is_fp4 ? harness.fp4_passes : 0;
  if (passes == 0) return;
  const Count fp8_step = harness.fp8_row_blocks ? harness.fp8_row_step : 0;
  const Task pass{
      ConversionTask{rows, matmul.shape.k, Dtype::bf16, is_fp8 ? fp8_step : harness.fp4_row_step},
      {builder.allocate({"source", {rows, matmul.shape.k}, Dtype::bf16}), task.tensors[0]}};
  op.tasks.insert(op.tasks.begin(), passes, pass);
}

void add_to_attention(const Harness& harness, Op& op, OpBuilder& builder) {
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

/// Omits warm-up runs whose data would be evicted before the timed run, or that would evict
/// nothing.
void add_warmup(const Machine& machine, Op& op, OpBuilder& builder) {
  const Count cache = machine.cache_capacity();
  const Count own_bytes = work_of(op, 0).bytes();
  if (own_bytes > 24 * cache) return;
  op.warmup = op.tasks;
  if (op.kind != "matmul") return;
  const auto main = std::ranges::find_if(
      op.tasks, [](const Task& task) { return task.shape.as<MatmulTask>() != nullptr; });
  const TaskOperand weights = main->shape.operands(op.precision).at(1);
  const Count bytes = weights.bytes();
  const Count others = machine.stack.harness.weight_copies - 1;
  const double in_all = real(others) * real(bytes) + real(own_bytes);
  if (others == 0 || in_all < 0.7 * real(cache)) return;
  const bool is_forgotten = in_all > 1.3 * real(cache);
  if (is_forgotten) op.warmup.clear();
  const Count runs = is_forgotten ? 1 : others;
  for (Count copy = 0; copy < runs; ++copy) {
    Task& run = op.warmup.emplace_back(*main);
    run.tensors[1] = builder.allocate(weights);
  }
}

}  // namespace

void add_harness_tasks(const Harness& harness, Workload& workload) {
  for_each_listed_op(workload, [&](Op& op, OpBuilder& builder) {
    if (op.kind == "matmul") add_to_matmul(harness, op, builder);
    if (op.kind == "attention") add_to_attention(harness, op, builder);
  });
}

void add_warmups(const Machine& machine, Workload& workload) {
  if (!machine.stack.harness.warm_caches || machine.cache_capacity() == 0) return;
  for_each_listed_op(workload,
                     [&](Op& op, OpBuilder& builder) { add_warmup(machine, op, builder); });
}

}  // namespace xsim
