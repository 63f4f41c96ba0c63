#include "sim/compile/harness.hpp"

#include <algorithm>

namespace xsim {
namespace {

template <class Visit>
void for_each_listed_op(Workload& workload, Visit visit) {
  if (workload.llm) return;
  Allocator memory;
  memory.allocate(workload.memory_bytes);
  for (Stage& stage : workload.phases.front().stages) {
    for (Op& op : stage.ops) {
      if (op.keys) located(op.where, op.name, [&] { visit(op, memory); });
    }
  }
  workload.memory_bytes = memory.used();
}

void add_to_matmul(const Stack& stack, Op& op, Allocator& memory) {
  if (op.tasks.size() != 1) return;
  Task& task = op.tasks.front();
  auto& matmul = std::get<MatmulTask>(task.shape);
  const Count rows = product(matmul.batch, matmul.shape.m);
  if (stack.harness.adds_bias && !matmul.epilogue &&
      info(op.precision.activations).block_bytes > 1) {
    const Count n = matmul.shape.n;
    op.tasks.push_back({RowTask{VectorFunction::bias, rows, n, n, n},
                        {task.tensors[2], task.tensors[2],
                         memory.allocate(row_bytes(op.precision.activations, n))}});
    return;
  }
  if (stack.harness.wide_outputs && info(op.precision.activations).block_bytes == 1) {
    matmul.output_dtype = Dtype::bf16;
    for (std::size_t i = 2; i < task.tensors.size(); ++i)
      task.tensors[i] = memory.allocate(tile_bytes(Dtype::bf16, rows, matmul.shape.n));
  }
  if (op.precision.activations != Dtype::fp8 || stack.harness.fp8_passes == 0) return;
  const Task pass{
      ConversionTask{rows, matmul.shape.k, Dtype::bf16, stack.harness.fp8_row_blocks},
      {memory.allocate(tile_bytes(Dtype::bf16, rows, matmul.shape.k)), task.tensors[0]}};
  op.tasks.insert(op.tasks.begin(), stack.harness.fp8_passes, pass);
}

void add_to_attention(const Stack& stack, Op& op, Allocator& memory) {
  const auto task = std::get<AttentionTask>(op.tasks.front().shape);
  const std::vector<Tensor> tensors = op.tasks.front().tensors;
  const Count tokens = product(task.batch, task.q_len);
  if (stack.harness.appends_kv && task.q_len <= task.kv_len &&
      task.value_width() == task.head_dim) {
    const Count pitch = product(2, task.kv_heads, task.head_dim);
    const Count cached = tile_bytes(op.precision.kv, task.kv_len - task.q_len, task.head_dim);
    op.tasks.insert(op.tasks.begin(),
                    {KvAppendTask{task.batch, task.q_len, task.kv_heads, task.head_dim, pitch,
                                  task.kv_capacity},
                     {memory.allocate(tile_bytes(op.precision.activations, tokens, pitch)),
                      tensors[1].offset(cached), tensors[2].offset(cached)}});
  }
  if (stack.harness.rotates_queries && task.q_len > 1) {
    op.tasks.insert(op.tasks.begin(), {RowTask{VectorFunction::rope, tokens, task.query_pitch,
                                               task.query_pitch, task.query_pitch},
                                       {tensors[0], tensors[0]}});
  }
}

/// Runs that the caches would have forgotten, or that would displace nothing, are left out.
void add_warmup(const Machine& machine, Op& op, Allocator& memory) {
  const Count cache = machine.cache_capacity();
  const Count own_bytes = work_of(op, 0).bytes();
  if (own_bytes > 24 * cache) return;
  op.warmup = op.tasks;
  if (op.kind != "matmul") return;
  const auto main = std::ranges::find_if(
      op.tasks, [](const Task& task) { return std::holds_alternative<MatmulTask>(task.shape); });
  const auto& matmul = std::get<MatmulTask>(main->shape);
  const Count bytes =
      tile_bytes(op.precision.weights, product(matmul.batch, matmul.shape.n), matmul.shape.k);
  const Count others = machine.stack.harness.weight_copies - 1;
  const double in_all = real(others) * real(bytes) + real(own_bytes);
  if (others == 0 || in_all < 0.7 * real(cache)) return;
  const bool is_forgotten = in_all > 1.3 * real(cache);
  if (is_forgotten) op.warmup.clear();
  const Count runs = is_forgotten ? 1 : others;
  for (Count copy = 0; copy < runs; ++copy) {
    Task& run = op.warmup.emplace_back(*main);
    run.tensors[1] = memory.allocate(bytes);
  }
}

}  // namespace

void add_harness_tasks(const Stack& stack, Workload& workload) {
  for_each_listed_op(workload, [&](Op& op, Allocator& memory) {
    if (op.kind == "matmul") add_to_matmul(stack, op, memory);
    if (op.kind == "attention") add_to_attention(stack, op, memory);
  });
}

void add_warmups(const Machine& machine, Workload& workload) {
  if (!machine.stack.harness.warm_caches || machine.cache_capacity() == 0) return;
  for_each_listed_op(workload, [&](Op& op, Allocator& memory) { add_warmup(machine, op, memory); });
}

}  // namespace xsim
