#include "sim/compile/lowering/copy_kernel.hpp"

#include <algorithm>

namespace xsim {
namespace {

void rank_copies(const StreamTiling& extents, Dtype from, Dtype to, const Target& target,
                 Count row_step, Ranking& ranking) {
  const auto bytes = [&](Count rows, Count cols) {
    Footprint room;
    room.add(from, rows, cols, 1);
    room.add(to, rows, cols, from != to ? 1 : 0);
    return room.bytes();
  };
  if (row_step > 0) {
    // Rows with few threads share a block of the usual size, once every core has its blocks.
    constexpr Count usual_step = 8192;
    const Count grain = std::max(info(from).block_values, info(to).block_values);
    const Count cols = std::min(extents.cols, round_up(row_step, grain));
    const Count rows =
        std::clamp<Count>(extents.rows / (target.cores * target.stack->library.max_resident), 1,
                          ceil_div(usual_step, row_step));
    const Count blocks = ceil_div(extents.rows, rows);
    const Count resident =
        std::min(ranking.resident(target, 2 * bytes(rows, cols)), ceil_div(blocks, target.cores));
    if (resident > 0)
      ranking.offer(StreamTiling{1, extents.rows, extents.cols, rows, cols, 2, blocks, resident},
                    1);
  }
  if (ranking.is_empty()) rank_stream_tilings(extents, {bytes}, target, ranking);
}

}  // namespace

CopyKernel::CopyKernel(const std::string& name, const StreamTiling& extents, Dtype from, Dtype to,
                       const TaskContext& context, Count row_step)
    : converts_(from != to),
      mapping_(choose_plan(context,
                           [&](Ranking& ranking) {
                             rank_copies(extents, from, to, Target(context), row_step, ranking);
                           })),
      tiling_(*mapping_.best<StreamTiling>()),
      kernel_(mapping_.calls.emplace_back(), name, tiling_.blocks),
      in_(kernel_.buffer("In", from, tiling_.tile_rows, tiling_.tile_cols, tiling_.slots)),
      out_(converts_
               ? kernel_.buffer("Out", to, tiling_.tile_rows, tiling_.tile_cols, tiling_.slots)
               : in_) {
  kernel_.set_resident(tiling_.resident);
}

Mapping CopyKernel::write(const std::function<Region(const StreamTile&)>& source,
                          const std::function<Region(const StreamTile&)>& destination) {
  return write_viewed([&](const StreamTile& tile) { return InputTile{source(tile)}; }, destination);
}

Mapping CopyKernel::write_viewed(const std::function<InputTile(const StreamTile&)>& source,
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
  return mapping_;
}

}  // namespace xsim
