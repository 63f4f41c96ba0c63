#include <algorithm>
#include <cmath>

#include "sim/native/checks.hpp"
#include "sim/native/host.hpp"
#include "sim/native/threads.hpp"

namespace xsim::kernels {
namespace {

constexpr Count max_queries_for_dots = 8;
/// A multiple of every micro-kernel's rows.
constexpr Count max_tile_rows = 96;
constexpr Count float_bytes = sizeof(float);

float* floats(std::byte* bytes) { return reinterpret_cast<float*>(bytes); }

/// Attention computed in fp32. The heads that share a KV head are rows of the same tile.
class Attention {
 public:
  Attention(const AttentionTask& task, const Matrix& queries, const Matrix& keys,
            const Matrix& values, Matrix& output, const Execution& execution)
      : task_(task),
        queries_(queries),
        keys_(keys),
        values_(values),
        output_(output),
        isa_(*execution.isa),
        threads_(execution.threads),
        routines_(isa_.matmul(Dtype::fp32, keys.dtype())),
        on_floats_(isa_.matmul(Dtype::fp32, Dtype::fp32)),
        group_(task.heads / task.kv_heads),
        rows_(task.q_len * group_),
        heads_(task.batch * task.kv_heads),
        width_(round_up(task.head_dim, isa_.panel_cols())),
        pitch_(width_ * float_bytes + 64),
        packs_(execution.strategy == Strategy::matmuls ||
               (execution.strategy != Strategy::dots && rows_ > max_queries_for_dots)),
        factor_(1 / std::sqrt(static_cast<float>(task.head_dim))) {
    const Count tiles = std::max(ceil_div(rows_, max_tile_rows), ceil_div(threads_, heads_));
    tile_rows_ = std::min(rows_, round_up(ceil_div(rows_, tiles), packs_ ? isa_.micro_rows : 1));
    tile_keys_ =
        round_up(std::min(task.kv_len, packs_ ? Count{128} : Count{64}), isa_.panel_cols());
  }

  /// A tile of scores never leaves the core's caches.
  void run_flash() const {
    const Count score_pitch = tile_keys_ * float_bytes + 64;
    for_each_tile(tile_rows_ * score_pitch, [&](const Tile& tile) {
      std::array<SoftmaxState, max_tile_rows> states{};
      load_queries(tile);
      const Count end = visible(tile.top + tile.rows - 1);
      for (Count first = 0; first < end; first += tile_keys_) {
        const Count count = std::min(tile_keys_, end - first);
        score(tile, first, count, tile.scores, score_pitch);
        for (Count i = 0; i < tile.rows; ++i) {
          weigh(tile.top + i, first, count, floats(tile.scores + i * score_pitch), states[i],
                floats(tile.sums + i * pitch_));
        }
        mix(tile, first, count, tile.scores, score_pitch);
      }
      for (Count i = 0; i < tile.rows; ++i) store(tile, i, 1 / states[i].sum);
    });
  }

  /// Three passes, with all the scores in memory between them.
  void run_plain() const {
    const Count keys = task_.kv_len;
    const Count score_pitch = round_up(keys, isa_.panel_cols()) * float_bytes + 64;
    std::byte* all = workspace(Use::call, product(heads_, rows_, score_pitch));
    const auto each_step = [&](const Tile& tile, auto step) {
      std::byte* scores = all + (tile.head * rows_ + tile.top) * score_pitch;
      for (Count first = 0; first < keys; first += tile_keys_) {
        (this->*step)(tile, first, std::min(tile_keys_, keys - first), scores + first * float_bytes,
                      score_pitch);
      }
    };
    for_each_tile(0, [&](const Tile& tile) {
      load_queries(tile);
      each_step(tile, &Attention::score);
    });
    for_each_tile(0, [&](const Tile& tile) {
      for (Count row = tile.top; row < tile.top + tile.rows; ++row) {
        std::byte* scores = all + (tile.head * rows_ + row) * score_pitch;
        SoftmaxState state;
        weigh(row, 0, keys, floats(scores), state, nullptr);
        isa_.narrow(Dtype::fp32, floats(scores), 1 / state.sum, scores, visible(row));
      }
    });
    for_each_tile(0, [&](const Tile& tile) {
      each_step(tile, &Attention::mix);
      for (Count i = 0; i < tile.rows; ++i) store(tile, i, 1);
    });
  }

 private:
  struct Tile {
    /// The index among the KV heads of all sequences.
    Count head;
    Count top, rows;
    /// The thread's workspace. `staged` holds packed keys, and then values.
    std::byte *queries, *sums, *staged, *scores;
  };

  template <class Body>
  void for_each_tile(Count score_bytes, Body body) const {
    const Count tiles = ceil_div(rows_, tile_rows_);
    const Count block = tile_rows_ * pitch_;
    for_each_item(heads_ * tiles, threads_, [&](Count item) {
      // Threads take whole heads if those divide evenly; otherwise each head's tiles go
      // round-robin.
      const bool by_head = heads_ % threads_ == 0;
      const Count head =
          by_head ? item / (threads_ * tiles) * threads_ + item % threads_ : item / tiles;
      const Count top = (by_head ? item / threads_ : item) % tiles * tile_rows_;
      std::byte* room = workspace(Use::thread, 2 * block + tile_keys_ * pitch_ + score_bytes);
      body(Tile{head, top, std::min(tile_rows_, rows_ - top), room, room + block, room + 2 * block,
                room + 2 * block + tile_keys_ * pitch_});
    });
  }

  [[nodiscard]] Count visible(Count row) const {
    return task_.causal ? task_.kv_len - task_.q_len + row / group_ + 1 : task_.kv_len;
  }

  /// The row of the queries and of the output that tile row `i` maps to.
  [[nodiscard]] Count place(const Tile& tile, Count i) const {
    const Count token = tile.head / task_.kv_heads * task_.q_len + (tile.top + i) / group_;
    return token * task_.heads + tile.head % task_.kv_heads * group_ + (tile.top + i) % group_;
  }

  void load_row(const Matrix& from, Count row, std::byte* to) const {
    isa_.widen(from.dtype(), from.at(row), floats(to), task_.head_dim);
    std::fill(floats(to) + task_.head_dim, floats(to) + width_, 0.0F);
  }

  void load_queries(const Tile& tile) const {
    for (Count i = 0; i < tile.rows; ++i)
      load_row(queries_, place(tile, i), tile.queries + i * pitch_);
  }

  void score(const Tile& tile, Count first, Count count, std::byte* scores, Count pitch) const {
    const std::byte* keys = keys_.at(tile.head * task_.kv_len + first);
    const Count depth = task_.head_dim;
    if (!packs_) {
      routines_.dots({tile.queries, pitch_, keys, keys_.pitch(), 0, scores, pitch, tile.rows, count,
                      depth, false, streams_});
      return;
    }
    const Count panel = isa_.panel_cols();
    routines_.pack_weights({keys, keys_.pitch(), tile.staged, panel * pitch_, count, depth});
    routines_.multiply({tile.queries, pitch_, tile.staged, panel * float_bytes, panel * pitch_,
                        scores, pitch, tile.rows, count, depth});
  }

  /// Turns a row's scores for `count` keys into weights; those under the mask get none.
  void weigh(Count row, Count first, Count count, float* scores, SoftmaxState& state,
             float* sums) const {
    const Count seen = std::clamp<Count>(visible(row) - first, 0, count);
    if (seen > 0) isa_.online_softmax(scores, seen, factor_, state, sums, width_);
    std::fill(scores + seen, scores + count, 0.0F);
  }

  void mix(const Tile& tile, Count first, Count count, const std::byte* scores, Count pitch) const {
    const Count row = tile.head * task_.kv_len + first;
    Product job{scores,
                pitch,
                values_.at(row),
                values_.pitch(),
                row_bytes(values_.dtype(), isa_.panel_cols()),
                tile.sums,
                pitch_,
                tile.rows,
                width_,
                count,
                first > 0,
                streams_};
    // A panel that passes a row's end reads the next one, into sums that are never stored.
    const bool may_read_on = width_ <= 2 * task_.head_dim && row + count < values_.rows();
    if (!packs_ && (width_ == task_.head_dim || may_read_on)) return routines_.mix(job);
    for (Count i = 0; i < count; ++i) load_row(values_, row + i, tile.staged + i * pitch_);
    job.weights = tile.staged;
    job.weight_pitch = pitch_;
    job.panel_pitch = isa_.panel_cols() * float_bytes;
    on_floats_.multiply(job);
  }

  void store(const Tile& tile, Count i, float factor) const {
    isa_.narrow(output_.dtype(), floats(tile.sums + i * pitch_), factor, output_.at(place(tile, i)),
                task_.head_dim);
  }

  const AttentionTask& task_;
  const Matrix& queries_;
  const Matrix& keys_;
  const Matrix& values_;
  Matrix& output_;
  const InstructionSet& isa_;
  Count threads_;
  MatmulRoutines routines_, on_floats_;
  Count group_, rows_, heads_;
  /// The head dimension rounded up to whole panels, and the fp32 row pitch in bytes, padded to
  /// avoid powers of two.
  Count width_, pitch_;
  bool packs_;
  bool streams_ = keys_.rows() * keys_.pitch() > host().caches[1].bytes;
  float factor_;
  Count tile_rows_ = 1;
  Count tile_keys_ = 1;
};

}  // namespace

void attention(const AttentionTask& task, const Matrix& queries, const Matrix& keys,
               const Matrix& values, Matrix& output, const Execution& execution) {
  check_execution(execution);
  check_inputs(task, queries, keys, values);
  check_float_dtype(queries.dtype(), "attention");
  check_float_dtype(keys.dtype(), "attention");
  output.require("the output", queries.rows(), queries.cols(), queries.dtype());
  const Attention kernel(task, queries, keys, values, output, execution);
  if (task.fused) {
    kernel.run_flash();
  } else {
    kernel.run_plain();
  }
}

}  // namespace xsim::kernels
