#include "sim/studies/verify/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/compile/matmul/operands.hpp"
#include "sim/studies/verify/image_oracle.hpp"
#include "sim/studies/verify/scalar_math.hpp"

namespace xsim {
namespace {

using Matrix = std::vector<Values>;

Values softmax(Values row) {
  const double largest = std::ranges::max(row);
  for (double& value : row) value = std::exp(value - largest);
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  for (double& value : row) value /= sum;
  return row;
}

Values rms_norm(Values row, const Values& gains) {
  const double root = std::sqrt(dot(row, row) / real(std::ssize(row)) + norm_epsilon);
  for (std::size_t i = 0; i < row.size(); ++i) row[i] *= gains[i] / root;
  return row;
}

Values layer_norm(Values row, const Values& gains) {
  const double mean = std::accumulate(row.begin(), row.end(), 0.0) / real(std::ssize(row));
  for (double& value : row) value -= mean;
  return rms_norm(std::move(row), gains);
}

Values each_value(VectorFunction function, Values row, const Values& other = {}) {
  for (std::size_t i = 0; i < row.size(); ++i)
    row[i] = apply(function, row[i], other.empty() ? 0 : other[i]);
  return row;
}

/// One query over the first `visible` keys, or the last `window` of those. The scale is taken to be
/// part of the query.
Values attend(const Values& query, const Matrix& keys, const Matrix& values, Count visible,
              Count window = 0) {
  const Count first = window > 0 ? std::max<Count>(0, visible - window) : 0;
  Values scores;
  for (Count key = first; key < visible; ++key) scores.push_back(dot(query, keys[key]));
  const Values weights = softmax(scores);
  Values mixed(values.front().size());
  for (Count key = first; key < visible; ++key) {
    for (std::size_t i = 0; i < mixed.size(); ++i)
      mixed[i] += weights[key - first] * values[key][i];
  }
  return mixed;
}

/// A tensor as rows of one length.
struct Rows {
  ValueMemory* memory = nullptr;
  Count address = 0;
  Dtype dtype = Dtype::bf16;
  Count cols = 1;
  Count pitch = cols;

  [[nodiscard]] Values get(Count row) const {
    Values values(cols);
    memory->read(address + tile_bytes(dtype, row, pitch), dtype, values);
    return values;
  }
  [[nodiscard]] Matrix get(Count first, Count count) const {
    Matrix rows;
    for (Count row = first; row < first + count; ++row) rows.push_back(get(row));
    return rows;
  }
  void set(Count row, const Values& values) const {
    memory->write(address + tile_bytes(dtype, row, pitch), dtype, values);
  }
  /// `count` columns from `first` on.
  [[nodiscard]] Rows columns(Count first, Count count) const {
    return {memory, address + row_bytes(dtype, first), dtype, count, pitch};
  }
};

/// Each row of `input` times `count` rows of `weights` from `first` on.
Matrix multiply(const Matrix& input, const Rows& weights, Count first, Count count) {
  Matrix product(input.size(), Values(count));
  // A few at a time, so that a large input is not streamed once for each.
  for (Count done = 0; done < count; done += 16) {
    const Matrix some = weights.get(first + done, std::min<Count>(16, count - done));
    for (std::size_t i = 0; i < input.size(); ++i) {
      for (Count j = 0; j < std::ssize(some); ++j) product[i][done + j] = dot(input[i], some[j]);
    }
  }
  return product;
}

class TaskOracle {
 public:
  TaskOracle(const Machine& machine, const Op& op, const Task& task, Count layer, Count step,
             ValueMemory& memory)
      : machine_(&machine),
        op_(&op),
        dtype_(op.precision.activations),
        step_(step),
        memory_(&memory) {
    for (const Tensor& tensor : task.tensors) addresses_.push_back(tensor.address(layer, step));
  }

  void operator()(const MatmulTask& task) const {
    if (runs_by_channel(*machine_, task)) return convolve_depthwise(task);
    // A convolution's rows are many times its image, so only some are held at once.
    constexpr Count most_rows = 1024;
    const auto [m, n, k] = task.shape;
    for (Count batch = 0; batch < task.batch; ++batch) {
      for (Count first = 0; first < m; first += most_rows) {
        const Matrix sums = multiply(input_rows(task, batch, first, std::min(most_rows, m - first)),
                                     tensor(1, op_->precision.weights, k), batch * n, n);
        for (Count i = 0; i < std::ssize(sums); ++i)
          finish(task, sums[i], batch * m + first + i, task.has_group_biases ? batch : 0);
      }
    }
  }

  void operator()(const AttentionTask& task) const {
    const Count length = task.keys_at(step_);
    const Count d = task.head_dim;
    const Count dv = task.value_width();
    const Count group = task.heads / task.kv_heads;
    if (!task.fused || op_->strategy == Strategy::matmuls) return attend_as_matmuls(task);
    for (Count cache = 0; cache < task.batch * task.kv_heads; ++cache) {
      const Matrix keys = tensor(1, op_->precision.kv, d).get(cache * task.kv_capacity, length);
      const Matrix values = tensor(2, op_->precision.kv, task.values_in_keys ? d : dv)
                                .columns(0, dv)
                                .get(cache * task.kv_capacity, length);
      for (Count member = 0; member < group; ++member) {
        const Count column = (cache % task.kv_heads * group + member) * d;
        const Rows queries = tensor(0, dtype_, task.query_pitch).columns(column, d);
        const Rows output = tensor(3, dtype_, task.heads * dv).columns(column / d * dv, dv);
        for (Count token = 0; token < task.q_len; ++token) {
          const Count row = cache / task.kv_heads * task.q_len + token;
          output.set(row, attend(queries.get(row), keys, values, visible(task, length, token),
                                 task.window));
        }
      }
    }
  }

  void operator()(const RowTask& task) const {
    for (Count row = 0; row < task.rows; ++row) {
      const auto input = [&](std::size_t i) {
        const std::string_view extent = info(task.function).extent;
        if (i >= extent.size()) return Values();
        return tensor(i, dtype_, task.input_pitch)
            .columns(0, task.cols)
            .get(extent[i] == 'r' ? 0 : row);
      };
      tensor(0, dtype_, task.output_pitch)
          .set(row, task.function == VectorFunction::softmax      ? softmax(input(1))
                    : task.function == VectorFunction::layer_norm ? layer_norm(input(1), input(2))
                    : task.function == VectorFunction::rms_norm
                        ? rms_norm(input(1), input(2))
                        : each_value(task.function, input(1), input(2)));
    }
  }

  void operator()(const EmbeddingTask& task) const {
    for (Count token = 0; token < task.tokens; ++token) {
      const auto word = static_cast<Count>(scramble(step_ * task.tokens + token) % task.vocabulary);
      tensor(1, dtype_, task.hidden)
          .set(token, tensor(0, op_->precision.weights, task.hidden).get(word));
    }
  }

  void operator()(const KvAppendTask& task) const {
    for (Count row = 0; row < task.batch * task.tokens; ++row) {
      for (Count head = 0; head < task.caches * task.kv_heads; ++head) {
        const Count cache = row / task.tokens * task.kv_heads + head % task.kv_heads;
        tensor(1 + head / task.kv_heads, op_->precision.kv, task.head_dim)
            .set(cache * task.kv_capacity + row % task.tokens,
                 tensor(0, dtype_, task.source_pitch)
                     .columns(head * task.head_dim, task.head_dim)
                     .get(row));
      }
    }
  }

  void operator()(const ConversionTask& task) const {
    for (Count row = 0; row < task.rows; ++row)
      tensor(1, dtype_, task.cols).set(row, tensor(0, task.from, task.cols).get(row));
  }

  /// An average's divisor is left out: a trace has no constants.
  void operator()(const PoolTask& task) const {
    const WindowedImage image{memory_, addresses_[0], dtype_, task.window};
    for (Count output = 0; output < task.window.outputs(); ++output)
      tensor(1, dtype_, task.window.channels).set(output, image.pooled(output, task.function));
  }

  void operator()(const CollectiveTask& /*task*/) const {
    throw std::logic_error("there is no oracle for an exchange");
  }

  void operator()(const LayerTask& task) const {
    const Rows residual = tensor(0, dtype_, task.hidden);
    const auto gains = [&](std::size_t i) { return tensor(i, dtype_, task.hidden).get(0); };
    const auto project = [&](const Values& input, std::size_t weights, Count first, Count count) {
      return multiply({input}, tensor(weights, op_->precision.weights, std::ssize(input)), first,
                      count)[0];
    };
    for (Count sequence = 0; sequence < task.attention.batch; ++sequence) {
      Values x = residual.get(sequence);
      const Values qkv = project(rms_norm(x, gains(1)), 2, 0, task.attention.query_pitch);
      x = each_value(VectorFunction::add, x,
                     project(append_and_attend(task.attention, sequence, qkv), 5, 0, task.hidden));
      const Values normed = rms_norm(x, gains(6));
      const Values gated =
          each_value(VectorFunction::swiglu, project(normed, 7, 0, task.intermediate),
                     project(normed, 7, task.intermediate, task.intermediate));
      residual.set(sequence, each_value(VectorFunction::add, x, project(gated, 8, 0, task.hidden)));
    }
  }

 private:
  [[nodiscard]] Rows tensor(std::size_t index, Dtype dtype, Count cols) const {
    return {memory_, addresses_.at(index), dtype, cols};
  }

  /// A convolution's are its windows, in the order in which the machine keeps a filter's weights.
  [[nodiscard]] Matrix input_rows(const MatmulTask& task, Count batch, Count first,
                                  Count count) const {
    if (!task.window)
      return tensor(0, dtype_, task.shape.k).get(batch * task.shape.m + first, count);
    const ImageWindow& window = *task.window;
    const WindowedImage image{
        memory_, addresses_[0] + tile_bytes(dtype_, batch * window.pixels(), window.channels),
        dtype_, window};
    const bool by_channel = style_of(*machine_) == Target::Style::scratchpad;
    Matrix rows;
    for (Count output = first; output < first + count; ++output)
      rows.push_back(image.row_of(output, by_channel));
    return rows;
  }

  /// Applies the epilogue to one row of sums, and writes it.
  void finish(const MatmulTask& task, const Values& sums, Count row, Count bias_row) const {
    const Dtype dtype = task.output_dtype.value_or(dtype_);
    const Count n = std::ssize(sums);
    Values result = sums;
    Values other;
    if (task.epilogue == VectorFunction::swiglu) {
      result.clear();
      for (Count j = 0; j < n; ++j) (j % 2 == 0 ? result : other).push_back(sums[j]);
    } else if (task.addend_rows(1) > 0) {
      other = tensor(3, dtype, n).get(task.epilogue == VectorFunction::bias ? bias_row : row);
    }
    tensor(2, dtype, task.outputs(n))
        .set(row, each_value(task.epilogue.value_or(VectorFunction::convert), result, other));
  }

  /// On the lanes, the groups are the channels of one image and of one output.
  void convolve_depthwise(const MatmulTask& task) const {
    WindowedImage image{memory_, addresses_[0], dtype_, task.window.value()};
    image.window.channels = task.batch;
    const Count taps = task.shape.k;
    const Matrix filters = tensor(1, op_->precision.weights, taps).get(0, task.batch);
    for (Count output = 0; output < task.shape.m; ++output) {
      const Values under = image.row_of(output, true);
      Values sums(task.batch);
      for (Count channel = 0; channel < task.batch; ++channel)
        sums[channel] = dot(std::span(under).subspan(channel * taps, taps), filters[channel]);
      finish(task, sums, output, 0);
    }
  }

  static Count visible(const AttentionTask& task, Count length, Count token) {
    return task.causal ? length - task.q_len + token + 1 : length;
  }

  /// Batched matmuls want other layouts: queries and output [batch][heads][q_len]
  /// [head_dim], and values [batch][kv_heads][head_dim][kv_len].
  void attend_as_matmuls(const AttentionTask& task) const {
    const Count dv = task.value_width();
    const Count d = task.head_dim;
    const Count group = task.heads / task.kv_heads;
    for (Count cache = 0; cache < task.batch * task.kv_heads; ++cache) {
      const Matrix keys = tensor(1, op_->precision.kv, d).get(cache * task.kv_len, task.kv_len);
      const Matrix across = tensor(2, op_->precision.kv, task.kv_len).get(cache * dv, dv);
      Matrix values(task.kv_len, Values(dv));
      for (Count key = 0; key < task.kv_len; ++key) {
        for (Count i = 0; i < dv; ++i) values[key][i] = across[i][key];
      }
      for (Count query = 0; query < task.q_len * group; ++query) {
        const Count row = cache * task.q_len * group + query;
        tensor(3, dtype_, dv)
            .set(row, attend(tensor(0, dtype_, d).get(row), keys, values,
                             visible(task, task.kv_len, query % task.q_len)));
      }
    }
  }

  /// The attention of a fused layer, for one sequence's new token.
  [[nodiscard]] Values append_and_attend(const AttentionTask& task, Count sequence,
                                         const Values& qkv) const {
    const Count length = task.kv_len + step_ * task.kv_growth;
    const Count d = task.head_dim;
    const Count group = task.heads / task.kv_heads;
    const auto head = [&](Count i) {
      return Values(qkv.begin() + i * d, qkv.begin() + (i + 1) * d);
    };
    const Rows key_cache = tensor(3, op_->precision.kv, d);
    const Rows value_cache = tensor(4, op_->precision.kv, d);
    Values attended;
    for (Count kv_head = 0; kv_head < task.kv_heads; ++kv_head) {
      const Count first = (sequence * task.kv_heads + kv_head) * task.kv_capacity;
      key_cache.set(first + length - 1,
                    each_value(VectorFunction::rope, head(task.heads + kv_head)));
      value_cache.set(first + length - 1, head(task.heads + task.kv_heads + kv_head));
      const Matrix keys = key_cache.get(first, length);
      const Matrix values = value_cache.get(first, length);
      for (Count member = 0; member < group; ++member) {
        const Values query = each_value(VectorFunction::rope, head(kv_head * group + member));
        std::ranges::copy(attend(query, keys, values, length), std::back_inserter(attended));
      }
    }
    return attended;
  }

  const Machine* machine_;
  const Op* op_;
  Dtype dtype_;
  Count step_;
  ValueMemory* memory_;
  std::vector<Count> addresses_;
};

}  // namespace

bool has_oracle(const Op& op) {
  return std::ranges::none_of(op.tasks, [](const Task& task) {
    if (const auto* matmul = std::get_if<MatmulTask>(&task.shape))
      return !matmul->sparsity.is_dense();
    return std::holds_alternative<CollectiveTask>(task.shape);
  });
}

void run_oracle(const Machine& machine, const Op& op, Count layer, Count step,
                ValueMemory& memory) {
  for (const Task& task : op.tasks) {
    memory.start_launch();
    std::visit(TaskOracle(machine, op, task, layer, step, memory), task.shape);
  }
}

}  // namespace xsim
