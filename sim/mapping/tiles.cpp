#include "sim/mapping/tiles.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace xsim {
namespace {

/// A multiple of every block format's length.
constexpr Count column_grain = 256;
constexpr Count largest_stream_tile = 128 * KiB;
constexpr Count smallest_stream_tile = 2 * KiB;
constexpr Count stream_tiles_per_core = 4;

}  // namespace

std::vector<Count> tile_sizes(Count extent, Count grain) {
  std::vector<Count> sizes{extent};
  const auto add = [&](Count pieces) {
    const Count size = round_up(ceil_div(extent, pieces), grain);
    if (size < sizes.back()) sizes.push_back(size);
  };
  for (Count pieces = 2; sizes.back() > grain; pieces *= 2) {
    add(pieces);
    add(pieces + pieces / 2);
  }
  return sizes;
}

std::optional<Count> even_share(Count extent, Count parts, Count grain) {
  const Count each = std::min(extent, round_up(ceil_div(extent, parts), grain));
  if (each * (parts - 1) >= extent) return std::nullopt;
  return each;
}

std::vector<Count> split_counts(Count limit) {
  std::vector<Count> counts;
  for (Count count = limit; count >= 1; --count) {
    if (limit % count == 0 || is_power_of_two(count) || count == 3) counts.push_back(count);
  }
  return counts;
}

Expr value_offset(Dtype dtype, const Expr& index) {
  return index / info(dtype).block_values * info(dtype).block_bytes;
}

Expr clipped(const Expr& start, Count tile, const Expr& end) { return min(tile, end - start); }

double ranked_cost(double cycles, double transfer_cycles, bool reads_once) {
  constexpr double reread_handicap = 1.1;
  constexpr double traffic_weight = 0.05;
  return cycles * (reads_once ? 1 : reread_handicap) + traffic_weight * transfer_cycles;
}

double combine_overhead(Count parts, const Target& target) {
  return target.launch_overhead + target.memory_latency * real(2 + parts / target.buffering);
}

std::string StreamTiling::summary() const {
  return fmt::format("{} x {} tiles, {} buffered", tile_rows, tile_cols, slots);
}

Region StreamTile::in(const Expr& base, Dtype dtype, Count pitch) const {
  const Count pitch_bytes = row_bytes(dtype, pitch);
  return {base + row * pitch_bytes + value_offset(dtype, col), rows, cols, pitch_bytes};
}

std::optional<StreamTiling> choose_stream_tiling(StreamTiling tiling, Dtype dtype, bool whole_rows,
                                                 const Target& target, const Op& op,
                                                 const StreamFootprint& footprint) {
  const Count all_bytes = tile_bytes(dtype, product(tiling.planes, tiling.rows), tiling.cols);
  const Count wanted_bytes = std::clamp(ceil_div(all_bytes, target.cores * stream_tiles_per_core),
                                        smallest_stream_tile, largest_stream_tile);
  const Count least_cols = whole_rows ? tiling.cols : std::min(tiling.cols, column_grain);
  const auto fits = [&](Count rows, Count cols) {
    return footprint(rows, cols, tiling.slots) <= target.scratchpad_bytes;
  };
  for (tiling.slots = target.buffering; !fits(1, least_cols); --tiling.slots) {
    if (tiling.slots > 1) continue;
    if (whole_rows) return std::nullopt;
    target.refuse(op.name, footprint(1, least_cols, 1));
  }
  const auto largest = [&](Count extent, Count grain, const auto& is_good) {
    const std::vector<Count> sizes = tile_sizes(extent, grain);
    return *std::find_if(sizes.begin(), sizes.end() - 1, is_good);
  };
  const auto suits = [&](Count rows, Count cols) {
    return tile_bytes(dtype, rows, cols) <= wanted_bytes && fits(rows, cols);
  };
  tiling.tile_cols = largest(tiling.cols, least_cols, [&](Count cols) { return suits(1, cols); });
  tiling.tile_rows =
      largest(tiling.rows, 1, [&](Count rows) { return suits(rows, tiling.tile_cols); });
  return tiling;
}

void for_each_tile(KernelBuilder& kernel, const StreamTiling& tiling,
                   const std::function<void(const StreamTile&)>& body) {
  const Count across = ceil_div(tiling.cols, tiling.tile_cols);
  const Count down = ceil_div(tiling.rows, tiling.tile_rows);
  kernel.loop("tile", kernel.block(), tiling.tiles(), kernel.grid(), [&](const Expr& index) {
    StreamTile tile;
    tile.plane = kernel.let("plane", tiling.planes == 1 ? Expr(0) : index / (across * down));
    tile.row = kernel.let("top", index / across % down * tiling.tile_rows);
    tile.col = kernel.let("left", index % across * tiling.tile_cols);
    tile.rows = kernel.let("height", clipped(tile.row, tiling.tile_rows, tiling.rows));
    tile.cols = kernel.let("width", clipped(tile.col, tiling.tile_cols, tiling.cols));
    body(tile);
  });
}

Call combine_parts(Count parts, Count rows, Count cols, bool statistics, const Expr& output,
                   const TaskContext& context) {
  const Target target(*context.machine, {.vector = true});
  const Dtype dtype = context.op->precision.activations;
  const Count statistics_cols = statistics ? statistics_per_row : 0;
  const StreamTiling tiling = *choose_stream_tiling(
      {1, rows, cols}, Dtype::fp32, false, target, *context.op, [&](Count r, Count c, Count slots) {
        return (2 * tile_bytes(Dtype::fp32, r, c + statistics_cols) + tile_bytes(dtype, r, c)) *
               slots;
      });
  Call call;
  KernelBuilder kernel(call, "combine", std::min(target.cores, tiling.tiles()));
  const Expr partials = kernel.tensor("partials", context.workspace);
  const Expr result = kernel.tensor("output", output);
  const auto buffer = [&](const char* name, Dtype type, Count width) {
    return width == 0 ? Operand{}
                      : kernel.buffer(name, type, tiling.tile_rows, width, tiling.slots);
  };
  const Operand part = buffer("Part", Dtype::fp32, tiling.tile_cols);
  const Operand sum = buffer("Sum", Dtype::fp32, tiling.tile_cols);
  const Operand out = buffer("Out", dtype, tiling.tile_cols);
  const Operand part_statistics = buffer("PartStats", Dtype::fp32, statistics_cols);
  const Operand sum_statistics = buffer("Stats", Dtype::fp32, statistics_cols);
  const Count part_bytes = tile_bytes(Dtype::fp32, rows, cols);
  for_each_tile(kernel, tiling, [&](const StreamTile& tile) {
    kernel.loop("part", 0, parts, 1, [&](const Expr& index) {
      kernel.load(part, tile.in(partials + index * part_bytes, Dtype::fp32, cols));
      const Expr first = equal(index, 0);
      if (!statistics) {
        kernel.vector(VectorFunction::accumulate, {sum, part}, tile.rows, tile.cols, first);
        return;
      }
      const Expr row_statistics =
          partials + product(parts, part_bytes) +
          (index * rows + tile.row) * row_bytes(Dtype::fp32, statistics_cols);
      kernel.load(part_statistics, {row_statistics, tile.rows, statistics_cols});
      kernel.vector(VectorFunction::merge, {sum, part, sum_statistics, part_statistics}, tile.rows,
                    tile.cols, first);
    });
    if (statistics) {
      kernel.vector(VectorFunction::normalize, {out, sum, sum_statistics}, tile.rows, tile.cols);
    } else {
      kernel.vector(VectorFunction::convert, {out, sum}, tile.rows, tile.cols);
    }
    kernel.store(out, tile.in(result, dtype, cols));
  });
  return call;
}

}  // namespace xsim
