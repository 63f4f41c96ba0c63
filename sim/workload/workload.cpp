#include "sim/workload/workload.hpp"

#include <fmt/format.h>

namespace xsim {
namespace {

constexpr Count tensor_alignment = 4 * KiB;

struct TaskWork {
  Precision precision;
  Count step = 0;

  Work operator()(const MatmulTask& task) const {
    const auto [m, n, k] = task.shape;
    const Count outputs = task.outputs(n);
    const Count inputs =
        checked_add(tile_bytes(precision.activations, m, k), tile_bytes(precision.weights, n, k));
    const Count epilogue = task.epilogue ? info(*task.epilogue).flops_per_element : 0;
    return {
        product(task.batch, m, n, k), product(task.batch, m, outputs, epilogue),
        checked_add(product(task.batch, inputs),
                    tile_bytes(precision.activations, task.addend_rows(product(task.batch, m)), n)),
        product(task.batch,
                tile_bytes(task.output_dtype.value_or(precision.activations), m, outputs))};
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

  Work operator()(const LayerTask& task) const {
    const AttentionTask& attention = task.attention;
    const Count residual = tile_bytes(precision.activations, attention.batch, task.hidden);
    const Count weights =
        tile_bytes(precision.weights, attention.query_pitch + 2 * task.intermediate, task.hidden) +
        tile_bytes(precision.weights, task.hidden, attention.heads * attention.head_dim) +
        tile_bytes(precision.weights, task.hidden, task.intermediate);
    const Count token = tile_bytes(precision.kv, product(2, attention.batch, attention.kv_heads),
                                   attention.head_dim);
    const Count cached = attention.kv_len + step * attention.kv_growth - 1;
    return {checked_add((*this)(attention).macs, product(attention.batch, task.weight_values())), 0,
            checked_add(weights + residual + tile_bytes(precision.activations, 2, task.hidden),
                        product(token, cached)),
            residual + token};
  }

  Work operator()(const EmbeddingTask& task) const {
    return {0, 0,
            tile_bytes(precision.weights, std::min(task.tokens, task.vocabulary), task.hidden),
            tile_bytes(precision.activations, task.tokens, task.hidden)};
  }

  Work operator()(const ConversionTask& task) const {
    return {0, 0, tile_bytes(task.from, task.rows, task.cols),
            tile_bytes(precision.activations, task.rows, task.cols)};
  }

  Work operator()(const KvAppendTask& task) const {
    const Count rows = product(2, task.batch, task.tokens, task.kv_heads);
    return {0, 0, tile_bytes(precision.activations, rows, task.head_dim),
            tile_bytes(precision.kv, rows, task.head_dim)};
  }
};

struct TaskSignature {
  std::string operator()(const MatmulTask& task) const {
    return fmt::format("matmul batch={} m={} n={} k={}{}{}", task.batch, task.shape.m, task.shape.n,
                       task.shape.k, task.epilogue ? " then " : "",
                       task.epilogue ? info(*task.epilogue).name : "");
  }
  std::string operator()(const AttentionTask& task) const {
    return fmt::format("attention batch={} heads={}/{} head_dim={} q_len={} kv_len={}{}{}{}",
                       task.batch, task.heads, task.kv_heads, task.head_dim, task.q_len,
                       task.kv_len, task.kv_growth > 0 ? fmt::format("..{}", task.kv_capacity) : "",
                       task.causal ? " causal" : "", task.fused ? "" : " unfused");
  }
  std::string operator()(const RowTask& task) const {
    return fmt::format(
        "{} m={} n={}{}", info(task.function).name, task.rows, task.cols,
        task.input_pitch != task.cols ? fmt::format(" pitch={}", task.input_pitch) : "");
  }
  std::string operator()(const EmbeddingTask& task) const {
    return fmt::format("embedding m={} hidden={}", task.tokens, task.hidden);
  }
  std::string operator()(const ConversionTask& task) const {
    return fmt::format("convert m={} n={} from={}", task.rows, task.cols, info(task.from).name);
  }
  std::string operator()(const KvAppendTask& task) const {
    return fmt::format("kv_append batch={} tokens={} kv_heads={} head_dim={}", task.batch,
                       task.tokens, task.kv_heads, task.head_dim);
  }
  std::string operator()(const LayerTask& task) const {
    return fmt::format("layer hidden={} intermediate={} {}", task.hidden, task.intermediate,
                       (*this)(task.attention));
  }
};

}  // namespace

std::string signature_of(const Task& task, const Op& op) {
  return fmt::format(
      "{} {}/{}/{}{}{}", std::visit(TaskSignature{}, task.shape),
      info(op.precision.activations).name, info(op.precision.weights).name,
      info(op.precision.kv).name, op.threads > 0 ? fmt::format(" threads={}", op.threads) : "",
      op.strategy != Strategy::automatic
          ? fmt::format(" {}", strategy_names.at(static_cast<std::size_t>(op.strategy)))
          : "");
}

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
  Work work{0, 0, -op.internal_bytes - op.shared_bytes, -op.internal_bytes};
  for (const Task& task : op.tasks) work.add(std::visit(TaskWork{op.precision, step}, task.shape));
  return work;
}

}  // namespace xsim
