#include "sim/ir/graph/workload.hpp"

#include <fmt/format.h>
#include "sim/base/text.hpp"

namespace xsim {
namespace {

constexpr Count tensor_alignment = 4 * KiB;

struct TaskWork {
  Precision precision;
  Count step = 0;

  Work operator()(const MatmulTask& task) const {
    const auto [m, n, k] = task.shape;
    const Count outputs = task.outputs(n);
    const Count rows = task.rows();
    const Count kept = task.sparsity.kept_of(k);
    const Count input = task.window ? tile_bytes(precision.activations,
                                                 product(task.batch, task.window->touched_pixels()),
                                                 task.window->channels)
                                    : tile_bytes(precision.activations, rows, k);
    const Count weights = task.weight_bytes(precision.weights);
    const Count epilogue = task.epilogue ? info(*task.epilogue).flops_per_element : 0;
    return {
        .macs = product(rows, n, k),
        .vector_flops = product(rows, outputs, epilogue),
        .read_bytes = checked_add(checked_add(input, weights),
                                  tile_bytes(precision.activations, task.all_addend_rows(), n)),
        .write_bytes = tile_bytes(task.output_dtype.value_or(precision.activations), rows, outputs),
        .skipped_macs = product(rows, n, k - kept)};
  }

  Work operator()(const PoolTask& task) const {
    const ImageWindow& window = task.window;
    return {0, product(window.outputs(), window.channels, window.taps()),
            tile_bytes(precision.activations, window.touched_pixels(), window.channels),
            tile_bytes(precision.activations, window.outputs(), window.channels)};
  }

  Work operator()(const CollectiveTask& task) const {
    using enum CollectiveTask::Kind;
    const Count part = row_bytes(precision.activations, task.part());
    const Count whole = row_bytes(precision.activations, task.values);
    const Count others = task.chips - 1;
    return {0, task.kind == all_reduce ? product(task.part(), others) : 0,
            task.kind == all_gather ? part : whole, whole,
            product(part, task.kind == send ? 1 : others, task.kind == all_reduce ? 2 : 1)};
  }

  Work operator()(const AttentionTask& task) const {
    const Count keys = task.keys_at(step);
    const Count rows = product(task.batch, task.q_len, task.heads);
    const Count cache = task.cache_bytes(precision.kv, keys);
    return {product(task.batch, task.heads, task.head_dim + task.value_width(), task.pairs(keys)),
            0, checked_add(tile_bytes(precision.activations, rows, task.head_dim), cache),
            tile_bytes(precision.activations, rows, task.value_width())};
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
    Count weights = 0;
    for (const auto& [tensor, bytes] : task.weight_bytes(precision.weights))
      weights = checked_add(weights, bytes);
    const Count token = attention.cache_bytes(precision.kv, 1);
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
    const Count rows = product(task.caches, task.batch, task.tokens, task.kv_heads);
    return {0, 0, tile_bytes(precision.activations, rows, task.head_dim),
            tile_bytes(precision.kv, rows, task.head_dim)};
  }
};

struct TaskSignature {
  std::string operator()(const MatmulTask& task) const {
    return fmt::format("matmul batch={} m={} n={} k={}{}{}{}{}", task.batch, task.shape.m,
                       task.shape.n, task.shape.k, task.epilogue ? " then " : "",
                       task.epilogue ? info(*task.epilogue).name : "",
                       task.window ? ' ' + task.window->text() : "",
                       task.sparsity.is_dense() ? "" : " sparsity=" + task.sparsity.text());
  }
  std::string operator()(const PoolTask& task) const {
    return fmt::format("{} {}", info(task.function).name, task.window.text());
  }
  std::string operator()(const CollectiveTask& task) const {
    return fmt::format("{} values={} chips={}", task.name(), task.values, task.chips);
  }
  std::string operator()(const AttentionTask& task) const {
    return fmt::format("attention batch={} heads={}/{} head_dim={} q_len={} kv_len={}{}{}{}{}{}{}",
                       task.batch, task.heads, task.kv_heads, task.head_dim, task.q_len,
                       task.kv_len, task.kv_growth > 0 ? fmt::format("..{}", task.kv_capacity) : "",
                       task.causal ? " causal" : "", task.fused ? "" : " unfused",
                       task.window > 0 ? fmt::format(" window={}", task.window) : "",
                       task.value_dim > 0 ? fmt::format(" value_dim={}", task.value_dim) : "",
                       task.values_in_keys ? " latent" : "");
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
    return fmt::format("convert m={} n={} from={}{}", task.rows, task.cols, info(task.from).name,
                       task.has_row_blocks ? " by rows" : "");
  }
  std::string operator()(const KvAppendTask& task) const {
    return fmt::format("kv_append batch={} tokens={} kv_heads={} head_dim={}{}", task.batch,
                       task.tokens, task.kv_heads, task.head_dim, task.caches == 1 ? " keys" : "");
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
      op.strategy != Strategy::automatic ? fmt::format(" {}", name_in(strategy_names, op.strategy))
                                         : "");
}

std::vector<WeightMatrix> weights_of(const Op& op) {
  std::vector<WeightMatrix> matrices;
  for (const Task& task : op.tasks) {
    if (const auto* matmul = std::get_if<MatmulTask>(&task.shape))
      matrices.push_back({task.tensors[1], matmul->weight_bytes(op.precision.weights)});
    if (const auto* layer = std::get_if<LayerTask>(&task.shape)) {
      for (const auto& [tensor, bytes] : layer->weight_bytes(op.precision.weights))
        matrices.push_back({task.tensors[tensor], bytes});
    }
  }
  return matrices;
}

std::array<std::pair<std::size_t, Count>, 4> LayerTask::weight_bytes(Dtype dtype) const {
  return {{{2, tile_bytes(dtype, attention.query_pitch, hidden)},
           {5, tile_bytes(dtype, hidden, product(attention.heads, attention.head_dim))},
           {7, tile_bytes(dtype, 2 * intermediate, hidden)},
           {8, tile_bytes(dtype, hidden, intermediate)}}};
}

Count AttentionTask::cache_bytes(Dtype dtype, Count keys) const {
  const Count rows = product(batch, kv_heads, keys);
  return checked_add(tile_bytes(dtype, rows, head_dim),
                     tile_bytes(dtype, values_in_keys ? 0 : rows, value_width()));
}

Count AttentionTask::pairs(Count keys) const {
  // The last query would see `too_many` keys more than its window holds, and each before it one
  // less.
  const Count too_many = window > 0 ? std::max<Count>(0, keys - window) : 0;
  const Count first = std::max<Count>(0, too_many - q_len);
  const Count too_old = (product(too_many, too_many + 1) - product(first, first + 1)) / 2;
  return product(q_len, keys) - (causal ? product(q_len, q_len - 1) / 2 : 0) - too_old;
}

Tensor Allocator::allocate(Count bytes, Count layers) {
  const Count each = product(ceil_div(bytes, tensor_alignment), tensor_alignment);
  const Tensor tensor{used_, layers > 1 ? each : 0, 0};
  used_ = checked_add(used_, product(each, layers));
  if (used_ > address_limit / 2) throw_too_large();
  return tensor;
}

void Work::add(const Work& other, Count times) {
  for (Count Work::*field : {&Work::macs, &Work::vector_flops, &Work::read_bytes,
                             &Work::write_bytes, &Work::link_bytes, &Work::skipped_macs}) {
    this->*field = checked_add(this->*field, product(other.*field, times));
  }
}

Work work_of(const Op& op, Count step) {
  Work work{0, 0, -op.internal_bytes - op.shared_bytes, -op.internal_bytes};
  for (const Task& task : op.tasks) work.add(std::visit(TaskWork{op.precision, step}, task.shape));
  return work;
}

}  // namespace xsim
