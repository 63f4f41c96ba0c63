#include "sim/compile/lowering/window_kernel.hpp"

#include "sim/compile/lowering/stream_tiling.hpp"
#include "sim/compile/lowering/window_loads.hpp"

namespace xsim {
namespace {

// A tile is a band of an image's rows, for some of its channels. In a volume, it reads such a
// band for each tap along z.

double cost(const WindowWork& work, const StreamTiling& tiling, const Target& target, Dtype dtype) {
  const Count run = row_bytes(dtype, tiling.tile_cols);
  const double bytes = real(work.pixels(tiling.tile_rows) + work.outputs(tiling.tile_rows)) *
                       real(run) * target.byte_cost(run, row_bytes(dtype, tiling.cols));
  const double iterations = real(ceil_div(tiling.tiles(), tiling.blocks));
  const double memory = target.transfer_cycles(real(tiling.tiles()) * bytes, iterations * bytes);
  const double compute =
      iterations *
      real(target
               .vector(work.function, product(work.outputs(tiling.tile_rows), work.window.taps()),
                       tiling.tile_cols)
               .latency);
  const double chain =
      (iterations * 2 * target.memory_latency + memory + compute) / real(tiling.slots);
  return target.launch_cycles(tiling.blocks) + std::max({memory, compute, chain}) +
         std::min(memory, compute) / iterations;
}

void rank(const WindowWork& work, const Precision& precision, const Target& target,
          Ranking& ranking) {
  constexpr Count usual_channels = 16;
  StreamTiling tiling{work.window.planes(), work.window.y.outputs(), work.window.channels};
  std::vector<Count> widths = tile_sizes(tiling.cols, usual_channels);
  while (widths.back() > 1) widths.push_back(widths.back() / 2);
  for (const Count cols : ranking.choices("tile_n", widths)) {
    for (const Count rows : ranking.choices("tile_m", tile_sizes(tiling.rows, 1))) {
      Footprint room;
      room.add(precision.activations,
               work.input_room(rows) + (work.has_addend() ? 2 : 1) * work.outputs(rows), cols, 1);
      room.add(precision.weights, cols, work.window.taps(), work.has_weights() ? 1 : 0);
      tiling.tile_rows = rows;
      tiling.tile_cols = cols;
      for (const Count slots : ranking.stages()) {
        if (ranking.resident(target, room.bytes() * slots) == 0) continue;
        tiling.slots = slots;
        for (const Count blocks : ranking.choices("blocks", target.thread_counts())) {
          tiling.blocks = target.threads_for(blocks, tiling.tiles());
          ranking.offer(tiling, cost(work, tiling, target, precision.activations));
        }
        break;
      }
    }
  }
}

/// Where each tap of each output lies in a slot that holds bands of `pixels` from row `top` on.
View taps_in_band(const ImageWindow& window, const StreamTile& tile, const Expr& top,
                  const Expr& pixels) {
  const Expr output = KernelBuilder::row() / window.taps();
  const Expr tap = KernelBuilder::row() % window.taps();
  const Count across = window.x.outputs();
  const Expr row = tap / window.x.taps;
  const Expr layer = window.z.taps == 1 ? Expr(0) : row / window.y.taps;
  const Expr y = tap_position(window.y, tile.row + output / across, row - layer * window.y.taps);
  const Expr x = tap_position(window.x, output % across, tap % window.x.taps);
  const Expr is_real = is_inside(window.y, y) * is_inside(window.x, x) *
                       is_inside(window.z, depth_of(window, tile.plane, layer));
  return {unless_padding(is_real, (layer * pixels + (y - top) * window.x.size + x) * tile.cols),
          tile.cols};
}

/// Those bands in memory.
Region bands_in(const ImageWindow& window, const Expr& images, Dtype dtype, const StreamTile& tile,
                const Expr& top, const Expr& pixels) {
  const auto first_pixel = [&](const Expr& layer) {
    return (input_plane(window, tile.plane, layer) * window.y.size + top) * window.x.size;
  };
  if (window.z.taps == 1)
    return StreamTile{0, first_pixel(0), tile.col, pixels, tile.cols}.in(images, dtype,
                                                                         window.channels);
  const Expr length = max(1, pixels);
  return {images + value_offset(dtype, tile.col), pixels * window.z.taps, tile.cols,
          row_bytes(dtype, window.channels),
          first_pixel(KernelBuilder::row() / length) + KernelBuilder::row() % length};
}

Call write(const WindowWork& work, const StreamTiling& tiling, const Precision& precision,
           const std::array<Expr, 4>& tensors) {
  const ImageWindow& window = work.window;
  const Dtype dtype = precision.activations;
  const Count max_outputs = work.outputs(tiling.tile_rows);
  Call call;
  KernelBuilder kernel(call, work.has_weights() ? "depthwise" : "pool", tiling.blocks);
  const Expr images = kernel.tensor("input", tensors[0]);
  const Expr output = kernel.tensor("output", tensors[2]);
  const Expr weights = work.has_weights() ? kernel.tensor("weights", tensors[1]) : Expr();
  const Expr addend = work.has_addend() ? kernel.tensor("addend", tensors[3]) : Expr();
  const Operand in =
      kernel.buffer("In", dtype, work.input_room(tiling.tile_rows), tiling.tile_cols, tiling.slots);
  const Operand out = kernel.buffer("Out", dtype, max_outputs, tiling.tile_cols, tiling.slots);
  std::vector operands{out, in};
  if (work.has_weights())
    operands.push_back(
        kernel.buffer("Weights", precision.weights, tiling.tile_cols, window.taps(), tiling.slots));
  std::vector finishing{out, out};
  if (work.has_addend())
    finishing.push_back(
        kernel.buffer("Addend", dtype, max_outputs, tiling.tile_cols, tiling.slots));
  for_each_tile(kernel, tiling, [&](const StreamTile& tile) {
    const Slide& y = window.y;
    const Expr top = kernel.let("from", min(y.size, max(0, tile.row * y.stride - y.before)));
    const Expr end =
        min(y.size, max(top, (tile.row + tile.rows - 1) * y.stride + (y.reach() - y.before)));
    const Expr pixels = (end - top) * window.x.size;
    const StreamTile made{0, (tile.plane * y.outputs() + tile.row) * window.x.outputs(), tile.col,
                          kernel.let("outputs", tile.rows * window.x.outputs()), tile.cols};
    kernel.load(in, bands_in(window, images, dtype, tile, top, pixels));
    if (work.has_weights())
      kernel.load(operands.back(),
                  {weights + tile.col * row_bytes(precision.weights, window.taps()), tile.cols,
                   window.taps()});
    kernel.vector(work.function, operands, made.rows, made.cols, 1);
    kernel.set(attribute::taps, window.taps());
    kernel.read_through(taps_in_band(window, tile, top, pixels));
    if (work.has_addend())
      kernel.load(
          finishing.back(),
          (work.epilogue == VectorFunction::bias ? StreamTile{0, 0, tile.col, 1, tile.cols} : made)
              .in(addend, dtype, window.channels));
    if (work.epilogue) kernel.vector(*work.epilogue, finishing, made.rows, made.cols);
    kernel.store(out, made.in(output, dtype, window.channels));
  });
  return call;
}

}  // namespace

Mapping map_windows(const WindowWork& work, const std::array<Expr, 4>& tensors,
                    const TaskContext& context) {
  Mapping mapping = choose_plan(context, [&](Ranking& ranking) {
    rank(work, context.op->precision, Target(context), ranking);
  });
  mapping.calls.push_back(
      write(work, *mapping.best<StreamTiling>(), context.op->precision, tensors));
  return mapping;
}

}  // namespace xsim
