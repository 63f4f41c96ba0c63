#include <algorithm>

#include "sim/compile/stream_tiling.hpp"
#include "sim/compile/window_loads.hpp"

namespace xsim {
namespace {

/// Moves tiles from one place in memory to another, converting them if the dtypes differ.
class Copy {
 public:
  Copy(const std::string& name, const StreamTiling& extents, Dtype from, Dtype to,
       const TaskContext& context, bool has_row_blocks = false)
      : converts_(from != to),
        tiling_(choose(extents, from, to, context, has_row_blocks)),
        kernel_(call_, name, tiling_.blocks),
        in_(kernel_.buffer("In", from, tiling_.tile_rows, tiling_.tile_cols, tiling_.slots)),
        out_(converts_
                 ? kernel_.buffer("Out", to, tiling_.tile_rows, tiling_.tile_cols, tiling_.slots)
                 : in_) {
    kernel_.set_resident(resident_);
  }

  KernelBuilder& kernel() { return kernel_; }
  [[nodiscard]] Count tile_cols() const { return tiling_.tile_cols; }

  Mapping write(const std::function<Region(const StreamTile&)>& source,
                const std::function<Region(const StreamTile&)>& destination) {
    return write_viewed([&](const StreamTile& tile) { return InputTile{source(tile)}; },
                        destination);
  }

  /// Only a conversion reads through the view.
  Mapping write_viewed(const std::function<InputTile(const StreamTile&)>& source,
                       const std::function<Region(const StreamTile&)>& destination) {
    for_each_tile(kernel_, tiling_, [&](const StreamTile& tile) {
      const InputTile loaded = source(tile);
      kernel_.load(in_, loaded.region);
      if (converts_) {
        kernel_.vector(VectorFunction::convert, {out_, in_}, tile.rows, tile.cols);
        kernel_.read_through(loaded.view);
      }
      kernel_.store(out_, destination(tile));
    });
    return {{call_}, ranked_};
  }

 private:
  StreamTiling choose(const StreamTiling& extents, Dtype from, Dtype to, const TaskContext& context,
                      bool has_row_blocks) {
    const Target target(context);
    const auto bytes = [&](Count rows, Count cols) {
      Footprint room;
      room.add(from, rows, cols, 1);
      room.add(to, rows, cols, converts_ ? 1 : 0);
      return room.bytes();
    };
    Ranking ranking(context);
    if (has_row_blocks) {
      // What a block's threads load at once.
      constexpr Count widest = 8192;
      const Count cols = std::min(extents.cols, widest);
      resident_ = std::min(ranking.resident(target, 2 * bytes(1, cols)),
                           ceil_div(extents.rows, target.cores));
      if (resident_ > 0)
        ranking.offer(StreamTiling{1, extents.rows, extents.cols, 1, cols, 2, extents.rows}, 1);
    }
    resident_ = std::max<Count>(1, resident_);
    if (ranking.is_empty()) rank_stream_tilings(extents, {bytes}, target, ranking);
    ranked_ = ranking.ranked(target);
    return *ranking.best<StreamTiling>();
  }

  bool converts_;
  Count resident_ = 1;
  std::vector<Candidate> ranked_;
  StreamTiling tiling_;
  Call call_;
  KernelBuilder kernel_;
  Operand in_;
  Operand out_;
};

}  // namespace

Mapping map_task(const ConversionTask& task, const TaskContext& context) {
  return map_conversion(task, context.op->precision.activations, context);
}

Mapping map_conversion(const ConversionTask& task, Dtype to, const TaskContext& context) {
  const Dtype from = task.from;
  const bool by_rows = task.has_row_blocks && Target(context).style == Target::Style::threads;
  const Count cols = by_rows ? task.cols : task.rows * task.cols;
  Copy copy("quantise", {1, by_rows ? task.rows : 1, cols}, from, to, context, by_rows);
  const Expr input = copy.kernel().tensor("input", context.tensors[0]);
  const Expr output = copy.kernel().tensor("output", context.tensors[1]);
  return copy.write([&](const StreamTile& tile) { return tile.in(input, from, cols); },
                    [&](const StreamTile& tile) { return tile.in(output, to, cols); });
}

Mapping map_window_conversion(const MatmulTask& task, Dtype to, const TaskContext& context) {
  const ImageWindow& window = task.window.value();
  const Dtype from = context.op->precision.activations;
  Copy copy("quantise", {task.batch, task.shape.m, task.shape.k}, from, to, context);
  const Expr input = copy.kernel().tensor("input", context.tensors[0]);
  const Expr output = copy.kernel().tensor("output", context.tensors[1]);
  return copy.write_viewed(
      [&](const StreamTile& tile) {
        const Expr image = input + tile.plane * tile_bytes(from, window.pixels(), window.channels);
        return WindowGather(window, copy.tile_cols()).load(copy.kernel(), image, from, tile);
      },
      [&](const StreamTile& tile) {
        return tile.in(output + tile.plane * tile_bytes(to, task.shape.m, task.shape.k), to,
                       task.shape.k);
      });
}

Mapping map_task(const EmbeddingTask& task, const TaskContext& context) {
  const Precision& precision = context.op->precision;
  Copy copy("embedding", {1, task.tokens, task.hidden}, precision.weights, precision.activations,
            context);
  const Expr table = copy.kernel().tensor("table", context.tensors[0]);
  const Expr output = copy.kernel().tensor("output", context.tensors[1]);
  // Which rows are read changes only addresses, so the seed is not a size.
  const Expr seed = copy.kernel().tensor("seed", context.step * task.tokens);
  return copy.write(
      [&](const StreamTile& tile) {
        return Region{table + value_offset(precision.weights, tile.col), tile.rows, tile.cols,
                      row_bytes(precision.weights, task.hidden),
                      random(seed + tile.row + KernelBuilder::row(), task.vocabulary)};
      },
      [&](const StreamTile& tile) { return tile.in(output, precision.activations, task.hidden); });
}

Mapping map_task(const KvAppendTask& task, const TaskContext& context) {
  const Precision& precision = context.op->precision;
  const Count heads = task.kv_heads;
  const Count planes = task.caches * heads;
  Copy copy("kv_append", {product(task.batch, planes), task.tokens, task.head_dim},
            precision.activations, precision.kv, context);
  const Expr source = copy.kernel().tensor("source", context.tensors[0]);
  const Expr keys = copy.kernel().tensor("keys", context.tensors[1]);
  const Expr values = copy.kernel().tensor("values", context.tensors[2]);
  return copy.write(
      [&](const StreamTile& tile) {
        const Expr first_value = tile.plane / planes * product(task.tokens, task.source_pitch) +
                                 tile.plane % planes * task.head_dim;
        return tile.in(source + value_offset(precision.activations, first_value),
                       precision.activations, task.source_pitch);
      },
      [&](const StreamTile& tile) {
        const Expr cache =
            Expr::apply(Expr::Op::pick, {tile.plane / heads % task.caches, keys, values});
        const Expr head = tile.plane / planes * heads + tile.plane % heads;
        return tile.in(cache + head * tile_bytes(precision.kv, task.kv_capacity, task.head_dim),
                       precision.kv, task.head_dim);
      });
}

}  // namespace xsim
