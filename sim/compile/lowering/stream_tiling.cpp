#include "sim/compile/lowering/stream_tiling.hpp"

namespace xsim {
namespace {

/// A multiple of every block format's length.
constexpr Count column_grain = 256;

/// Tiles may take this many memory latencies to move.
constexpr double max_latencies_per_tile = 128;
/// Beyond this many they gain only while the cores stay in step, which a simulation has to show.
constexpr double useful_latencies_per_tile = 16;

/// In a stream this long each core gets this many tiles. Fewer gain 2 to 3%, and leave `fast` too
/// few iterations to sample.
constexpr double long_stream_bytes = 256 * MiB;
constexpr double min_long_tiles = 256;

/// A preload or a sum of parts. No search simulates its tiles and no pin fixes them, so they stay
/// small, where the estimate risks least.
bool only_assists(const StreamTiling& tiling, const StreamWork& work) {
  return work.function == VectorFunction::accumulate ||
         (work.function == VectorFunction::convert && tiling.planes == 1 && tiling.rows == 1);
}

/// Without caches to gather its writes, the memory turns its bus around for each tile.
bool takes_large_tiles(const StreamTiling& tiling, const StreamWork& work, const Target& target) {
  return target.last_cache_bytes == 0 && !only_assists(tiling, work);
}

Count max_tile_bytes(const StreamTiling& tiling, const StreamWork& work, const Target& target) {
  const Count usual = target.backend->max_stream_bytes(target.first_cache_bytes);
  if (!takes_large_tiles(tiling, work, target)) return usual;
  const double cycles_per_byte = target.transfer_cycles(real(target.cores), 1);
  double most = max_latencies_per_tile * target.memory_latency / cycles_per_byte;
  const double all = real(tiling.planes) * real(tiling.rows) * real(work.bytes(1, tiling.cols));
  if (all > long_stream_bytes) most = std::min(most, all / (min_long_tiles * real(target.cores)));
  return std::max(usual, rounded(most));
}

double cost(const StreamTiling& tiling, const StreamWork& work, const Target& target) {
  const double bytes = real(work.bytes(tiling.tile_rows, tiling.tile_cols));
  // Memory is less efficient for contiguous runs that are short or end inside a burst.
  const double weighted = bytes * target.byte_cost(2 * tiling.tile_cols, 2 * tiling.cols);
  const double all = real(tiling.planes) * real(tiling.rows) * real(tiling.cols) /
                     real(tiling.tile_rows * tiling.tile_cols);
  const double iterations = real(ceil_div(tiling.tiles(), tiling.blocks) * work.passes);
  const double compute =
      real(target.vector(work.function, tiling.tile_rows, tiling.tile_cols).latency);
  const double alone = target.transfer_cycles(weighted, weighted);
  const double memory =
      target.transfer_cycles(all * real(work.passes) * weighted, iterations * weighted);
  const double chain =
      (iterations - 1) * (target.memory_latency + alone + compute) / real(tiling.slots);
  const double computing = iterations * compute;
  const double fixed = target.launch_cycles(tiling.blocks) + 2 * target.memory_latency;
  if (takes_large_tiles(tiling, work, target)) {
    // A slot is taken from the start of its load to the end of its store, which is answered sooner.
    // The lanes wait for the first load and the last store.
    const double moving = memory / iterations;
    const double round = 1.5 * target.memory_latency + moving + compute;
    const double turns =
        std::max((iterations - 1) * target.memory_latency, memory / useful_latencies_per_tile);
    return fixed + std::max({memory + turns + 0.1 * (moving + compute), computing + moving,
                             moving + compute + (iterations - 1) * round / real(tiling.slots)});
  }
  return fixed + std::max({memory, computing, chain}) + 0.1 * chain +
         std::min(memory, computing) / iterations + 0.25 * memory / iterations;
}

}  // namespace

Tiling StreamTiling::keys() const {
  return Tiling()
      .set("tile_m", tile_rows, Tiling::Role::tile_side)
      .set("tile_n", tile_cols, Tiling::Role::tile_side)
      .set("stages", slots, Tiling::Role::schedule)
      .set("blocks", blocks);
}

void rank_stream_tilings(const StreamTiling& extents, const StreamWork& work, const Target& target,
                         Ranking& ranking) {
  using enum StreamWork::Rows;
  StreamTiling tiling = extents;
  const Count largest = max_tile_bytes(tiling, work, target);
  const std::vector<Count> widths = ranking.choices(
      "tile_n", tile_sizes(tiling.cols, work.rows == stay_whole ? tiling.cols : column_grain),
      column_grain);
  for (const Count cols : widths) {
    if (work.rows == stay_whole && cols < tiling.cols) continue;
    const bool takes_rows = cols >= tiling.cols && work.rows != one_at_a_time;
    const std::vector<Count> heights =
        ranking.choices("tile_m", tile_sizes(takes_rows ? tiling.rows : 1, 1), 1,
                        work.rows == one_at_a_time ? 1 : INT32_MAX);
    for (const Count rows : heights) {
      const Count bytes = work.bytes(rows, cols);
      if (bytes > largest && (rows != heights.back() || cols != widths.back())) continue;
      tiling.tile_rows = rows;
      tiling.tile_cols = cols;
      for (const Count slots : ranking.stages()) {
        if (ranking.resident(target, bytes * slots) == 0) continue;
        tiling.slots = slots;
        for (const Count blocks : ranking.choices("blocks", target.thread_counts())) {
          tiling.blocks =
              target.threads_for(blocks, work.rows == one_at_a_time ? tiling.rows : tiling.tiles());
          ranking.offer(tiling, cost(tiling, work, target));
        }
        break;
      }
    }
  }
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

}  // namespace xsim
