#include <algorithm>

#include "sim/native/checks.hpp"
#include "sim/native/formats.hpp"
#include "sim/native/host.hpp"
#include "sim/native/library.hpp"
#include "sim/native/threads.hpp"

namespace xsim::kernels {
namespace {

/// With more rows than this, packing the weights pays.
constexpr Count max_rows_for_dots = 8;
constexpr Count word_bytes = 4;

/// The pitch of a row of `words`: whole cache lines, padded to avoid powers of two.
Count padded_pitch(Count words) { return round_up(words * word_bytes, 128) + 64; }

/// The size of equal pieces of at most about `maximum`.
Count even_piece(Count extent, Count maximum, Count grain) {
  return round_up(ceil_div(extent, ceil_div(extent, maximum)), grain);
}

class Matmul {
 public:
  Matmul(const MatmulTask& task, const MatmulInputs& inputs, Matrix& output,
         const Execution& execution)
      : task_(task),
        shape_(task.shape),
        input_(inputs.input),
        weights_(inputs.weights),
        inputs_(inputs),
        output_(output),
        isa_(*execution.isa),
        threads_(execution.threads),
        routines_(isa_.matmul(input_.dtype(), weights_.dtype())) {}

  /// Each thread packs blocks of both operands for its tiles of the output.
  void run_packed() const {
    const MatmulShape tile = cache_blocks();
    const Count down = ceil_div(shape_.m, tile.m);
    const Count across = ceil_div(shape_.n, tile.n);
    for_each_item(task_.batch * down * across, threads_, [&](Count index) {
      const Count top = index % down * tile.m;
      const Count left = index / down % across * tile.n;
      packed_tile({index / (down * across), top, left, std::min(tile.m, shape_.m - top),
                   std::min(tile.n, shape_.n - left)},
                  tile.k);
    });
  }

  /// The input is packed or quantised once, and the weights are read where they lie.
  void run_dots() const {
    const Count pitch = is_blocked(weights_.dtype())
                            ? shape_.k / block_values * Count{sizeof(Q8Block)}
                            : padded_pitch(ceil_div(shape_.k, routines_.values_per_word));
    std::byte* packed = workspace(Use::call, product(input_.rows(), pitch));
    for_each_part(input_.rows(), max_rows_for_dots, threads_, [&](Count first, Count rows) {
      routines_.pack_input(
          {input_.at(first), input_.pitch(), packed + first * pitch, pitch, rows, shape_.k});
    });
    constexpr Count max_rows = 16;
    constexpr Count max_cols = 512;
    for_each_part(
        weights_.rows(), task_.batch == 1 ? 16 : shape_.n, threads_, [&](Count first, Count count) {
          for (Count at = first, cols = 0; at < first + count; at += cols) {
            const Count left = at % shape_.n;
            cols = std::min({max_cols, shape_.n - left, first + count - at});
            for (Count top = 0; top < shape_.m; top += max_rows) {
              dot_tile({at / shape_.n, top, left, std::min(max_rows, shape_.m - top), cols}, packed,
                       pitch);
            }
          }
        });
  }

  void run_library() const {
    const Count m = shape_.m;
    const Count n = shape_.n;
    const Count k = shape_.k;
    const bool is_direct = output_.dtype() == Dtype::fp32 && !task_.epilogue && inputs_.scale == 1;
    auto* room =
        reinterpret_cast<float*>(workspace(Use::call, (m * n + m * k + n * k) * word_bytes));
    for (Count batch = 0; batch < task_.batch; ++batch) {
      float* sums = is_direct ? reinterpret_cast<float*>(output_.at(batch * m)) : room;
      if (is_integer()) {
        library_gemm(shape_, reinterpret_cast<const std::int8_t*>(input_.at(batch * m)),
                     reinterpret_cast<const std::int8_t*>(weights_.at(batch * n)),
                     reinterpret_cast<std::int32_t*>(sums), threads_);
      } else {
        library_gemm(shape_, as_floats(input_, batch * m, m, room + m * n),
                     as_floats(weights_, batch * n, n, room + m * n + m * k), sums, threads_);
      }
      if (is_direct) continue;
      for_each_part(m, 16, threads_, [&](Count top, Count rows) {
        finish({batch, top, 0, rows, n}, reinterpret_cast<std::byte*>(sums + top * n),
               n * word_bytes, workspace(Use::thread, n * word_bytes), 0);
      });
    }
  }

  [[nodiscard]] bool can_pack() const { return routines_.multiply != nullptr; }

 private:
  struct Tile {
    Count batch, top, left, rows, cols;
  };

  [[nodiscard]] bool is_integer() const { return input_.dtype() == Dtype::int8; }

  /// A weight panel takes half of L1, and the input block half of L2.
  [[nodiscard]] MatmulShape cache_blocks() const {
    const Count panel = isa_.panel_cols();
    const Count words = std::max(isa_.lanes, host().caches[0].bytes / 2 / (panel * word_bytes));
    const Count rows =
        std::clamp<Count>(host().caches[1].bytes / 2 / (words * word_bytes), 48, 512);
    Count down = ceil_div(shape_.m, rows);
    Count across = ceil_div(shape_.n, 2 * rows);
    // Split further, until the tiles divide evenly among the threads, are plentiful, or get too
    // small.
    while (task_.batch * down * across % threads_ != 0 &&
           task_.batch * down * across < 8 * threads_) {
      const bool cuts_rows = shape_.m / down > shape_.n / across;
      if ((cuts_rows ? shape_.m / down : shape_.n / across) <= panel) break;
      ++(cuts_rows ? down : across);
    }
    const Count per_word = routines_.values_per_word;
    return {round_up(ceil_div(shape_.m, down), isa_.micro_rows),
            round_up(ceil_div(shape_.n, across), panel),
            even_piece(shape_.k, words * per_word, isa_.lanes * per_word)};
  }

  void packed_tile(const Tile& tile, Count tile_depth) const {
    const Count words = tile_depth / routines_.values_per_word;
    const Count panel_row = isa_.panel_cols() * word_bytes;
    const Count panels = ceil_div(tile.cols, isa_.panel_cols());
    const Count input_pitch = padded_pitch(words);
    const Count panel_pitch = words * panel_row;
    const Count sum_pitch = padded_pitch(panels * isa_.panel_cols());
    std::byte* input = workspace(
        Use::thread, tile.rows * input_pitch + panels * panel_pitch + (tile.rows + 1) * sum_pitch);
    std::byte* weights = input + tile.rows * input_pitch;
    std::byte* sums = weights + panels * panel_pitch;
    for (Count at = 0; at < shape_.k; at += tile_depth) {
      const Count depth = std::min(tile_depth, shape_.k - at);
      routines_.pack_weights({weights_.at(tile.batch * shape_.n + tile.left, at), weights_.pitch(),
                              weights, panel_pitch, tile.cols, depth});
      routines_.pack_input({input_.at(tile.batch * shape_.m + tile.top, at), input_.pitch(), input,
                            input_pitch, tile.rows, depth});
      routines_.multiply({input, input_pitch, weights, panel_row, panel_pitch, sums, sum_pitch,
                          tile.rows, tile.cols, depth, at > 0});
    }
    finish(tile, sums, sum_pitch, sums + tile.rows * sum_pitch, routines_.weight_offset);
  }

  void dot_tile(const Tile& tile, const std::byte* packed, Count pitch) const {
    const Count sum_pitch = padded_pitch(tile.cols);
    std::byte* sums = workspace(Use::thread, (tile.rows + 1) * sum_pitch);
    routines_.dots({packed + (tile.batch * shape_.m + tile.top) * pitch, pitch,
                    weights_.at(tile.batch * shape_.n + tile.left), weights_.pitch(), 0, sums,
                    sum_pitch, tile.rows, tile.cols, shape_.k});
    finish(tile, sums, sum_pitch, sums + tile.rows * sum_pitch, routines_.weight_offset);
  }

  /// Scales the sums, applies the epilogue and stores them. `spare` has room for one more row.
  void finish(const Tile& tile, std::byte* sums, Count pitch, std::byte* spare,
              int weight_offset) const {
    for (Count i = 0; i < tile.rows; ++i, sums += pitch) {
      const Count row = tile.batch * shape_.m + tile.top + i;
      auto* values = reinterpret_cast<float*>(sums);
      if (is_integer()) {
        isa_.scale_integers(values, weight_offset == 0 ? 0 : weight_offset * input_sum(row),
                            inputs_.scale, tile.cols);
      } else if (inputs_.scale != 1) {
        isa_.narrow(Dtype::fp32, values, inputs_.scale, sums, tile.cols);
      }
      if (const Matrix* addend = inputs_.addend) {
        isa_.widen(addend->dtype(), addend->at(row % addend->rows(), tile.left),
                   reinterpret_cast<float*>(spare), tile.cols);
      }
      if (task_.epilogue == VectorFunction::swiglu) {
        isa_.swiglu_pairs(values, tile.cols / 2);
      } else if (task_.epilogue) {
        isa_.map_rows(*task_.epilogue, Dtype::fp32, {sums, sums, spare, 1, tile.cols});
      }
      isa_.narrow(output_.dtype(), values, 1, output_.at(row, task_.outputs(tile.left)),
                  task_.outputs(tile.cols));
    }
  }

  [[nodiscard]] std::int32_t input_sum(Count row) const {
    return isa_.sum_bytes(reinterpret_cast<const std::int8_t*>(input_.at(row)), shape_.k);
  }

  const float* as_floats(const Matrix& matrix, Count first, Count rows, float* room) const {
    if (matrix.dtype() == Dtype::fp32) return reinterpret_cast<const float*>(matrix.at(first));
    for_each_part(rows, 16, threads_, [&](Count top, Count count) {
      isa_.widen(matrix.dtype(), matrix.at(first + top), room + top * shape_.k, count * shape_.k);
    });
    return room;
  }

  const MatmulTask& task_;
  MatmulShape shape_;
  const Matrix& input_;
  const Matrix& weights_;
  const MatmulInputs& inputs_;
  Matrix& output_;
  const InstructionSet& isa_;
  Count threads_;
  MatmulRoutines routines_;
};

}  // namespace

void matmul(const MatmulTask& task, const MatmulInputs& inputs, Matrix& output,
            const Execution& execution) {
  check_execution(execution);
  check_inputs(task, inputs);
  check_matmul_dtypes(inputs.input.dtype(), inputs.weights.dtype(), execution.strategy);
  output.require("the output", inputs.input.rows(), task.outputs(task.shape.n),
                 inputs.input.dtype());
  const Matmul kernel(task, inputs, output, execution);
  if (execution.strategy == Strategy::library) {
    kernel.run_library();
  } else if (execution.strategy == Strategy::inline_lanes || !kernel.can_pack() ||
             task.shape.m <= max_rows_for_dots) {
    kernel.run_dots();
  } else {
    kernel.run_packed();
  }
}

}  // namespace xsim::kernels
