#include "sim/workload/workload.hpp"

namespace xsim {
namespace {

constexpr Count tensor_alignment = 4 * KiB;

struct TaskWork {
  Precision precision;
  Count step = 0;

  Work operator()(const MatmulTask& task) const {
    const auto [m, n, k] = task.shape;
    const Count outputs = task.swiglu_epilogue ? n / 2 : n;
    const Count inputs =
        checked_add(tile_bytes(precision.activations, m, k), tile_bytes(precision.weights, n, k));
    const Count epilogue =
        task.swiglu_epilogue ? info(VectorFunction::swiglu).flops_per_element : 0;
    return {product(task.batch, m, n, k), product(task.batch, m, outputs, epilogue),
            product(task.batch, inputs),
            product(task.batch, tile_bytes(precision.activations, m, outputs))};
  }

  Work operator()(const AttentionTask& task) const {
    const Count keys = task.kv_len + step * task.kv_growth;
    const Count queries = tile_bytes(precision.activations,
                                     product(task.batch, task.q_len, task.heads), task.head_dim);
    const Count cache =
        tile_bytes(precision.kv, product(2, task.batch, task.kv_heads, keys), task.head_dim);
    return {product(2, task.batch, task.heads, task.head_dim, task.pairs(keys)), 0,
            checked_add(queries, cache), queries};
  }

  Work operator()(const RowTask& task) const {
    const VectorFunctionInfo& function = info(task.function);
    Work work{0, product(task.rows, task.cols, function.flops_per_element), 0,
              tile_bytes(precision.activations, task.rows, task.cols)};
    for (const char extent : function.extent.substr(1)) {
      work.read_bytes =
          checked_add(work.read_bytes,
                      tile_bytes(precision.activations, extent == 'r' ? 1 : task.rows, task.cols));
    }
    return work;
  }

  Work operator()(const EmbeddingTask& task) const {
    return {0, 0, tile_bytes(precision.weights, task.tokens, task.hidden),
            tile_bytes(precision.activations, task.tokens, task.hidden)};
  }

  Work operator()(const KvAppendTask& task) const {
    const Count rows = product(2, task.batch, task.tokens, task.kv_heads);
    return {0, 0, tile_bytes(precision.activations, rows, task.head_dim),
            tile_bytes(precision.kv, rows, task.head_dim)};
  }
};

}  // namespace

Count AttentionTask::pairs(Count keys) const {
  return product(q_len, keys) - (causal ? product(q_len, q_len - 1) / 2 : 0);
}

Tensor Allocator::allocate(Count bytes, Count layers) {
  const Count each = product(ceil_div(bytes, tensor_alignment), tensor_alignment);
  const Tensor tensor{used_, layers > 1 ? each : 0, 0};
  used_ = checked_add(used_, product(each, layers));
  if (used_ > address_limit / 2) throw_too_large();
  return tensor;
}

void Work::add(const Work& other, Count times) {
  for (Count Work::*field :
       {&Work::macs, &Work::vector_flops, &Work::read_bytes, &Work::write_bytes}) {
    this->*field = checked_add(this->*field, product(other.*field, times));
  }
}

Work work_of(const Op& op, Count step) {
  Work work{0, 0, -op.internal_bytes, -op.internal_bytes};
  for (const Task& task : op.tasks) work.add(std::visit(TaskWork{op.precision, step}, task.shape));
  return work;
}

}  // namespace xsim
