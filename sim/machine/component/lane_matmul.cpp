#include "sim/machine/component/lane_matmul.hpp"

#include <bit>
#include <cmath>

namespace xsim {

std::pair<Count, Count> LaneMatmul::register_tile(Count rows, Count cols) const {
  std::pair<Count, Count> best{1, 1};
  double min_loads = 3;
  for (Count across = 1; across <= std::min<Count>(cols, 8); ++across) {
    Count down = std::min(rows, shape_.registers / across);
    while (down > 1 && MicroKernel{down, across}.registers() > shape_.registers) --down;
    if (down < 1 || MicroKernel{down, across}.registers() > shape_.registers) break;
    const double loads =
        real(ceil_div(cols, across)) / real(cols) + real(ceil_div(rows, down)) / real(rows);
    if (loads < min_loads) best = {down, across};
    min_loads = std::min(min_loads, loads);
  }
  return best;
}

Occupancy LaneMatmul::occupancy(const MatmulShape& shape, const MatmulOperands& operands) const {
  const Dtype dtype = shape_.computes_in(operands.input);
  const double rate = shape_.rates.of(dtype);
  // A CPU without a four-way dot product widens with a multiply, which applies the scale for free.
  const bool has_scales =
      unpacked(dtype) == Dtype::int8 && is_blocked(operands.weights) && (shape_.simt || rate >= 4);
  MicroKernel kernel{.input_steps = conversion_steps(operands.input, dtype),
                     .weight_steps = conversion_steps(operands.weights, dtype),
                     .scale_steps = has_scales ? 1 : 0,
                     .operands_per_load = shape_.vectors_per_load};

  // The lanes lie along n or along k. Threads may lie along all three.
  Count lanes_along_k = operands.transposed ? shape_.lanes : 1;
  Count rows = shape.m;
  Count cols = operands.transposed ? shape.n : ceil_div(shape.n, shape_.lanes);
  if (shape_.simt) {
    constexpr Count thread_side = 8;
    rows = std::min(shape.m, thread_side);
    const Count threads = ceil_div(shape.m, rows) * ceil_div(shape.n, thread_side);
    lanes_along_k = std::max<Count>(1, shape_.lanes / threads);
    cols = thread_side * ceil_div(threads, shape_.lanes);
  }
  const auto steps = static_cast<Count>(std::ceil(real(ceil_div(shape.k, lanes_along_k)) / rate));
  // Threads keep their own sums from one command to the next.
  const Count reduction =
      shape_.simt ? 0
                  : static_cast<Count>(std::bit_width(
                        static_cast<std::uint64_t>(std::min(lanes_along_k, shape.k) - 1)));

  const double summing = reduction > 0 && shape_.loops.sum_instructions > 0
                             ? shape_.loops.sum_instructions
                             : real(reduction);

  const auto [tile_rows, tile_cols] = register_tile(rows, cols);
  const Cycles drain =
      shape_.pipeline.latencies[static_cast<std::size_t>(Port::load)] + shape_.latency;
  double busy = 0;
  Cycles interval = 0;
  for (const auto& [height, down] :
       {std::pair(tile_rows, rows / tile_rows), std::pair(rows % tile_rows, Count{1})}) {
    for (const auto& [width, across] :
         {std::pair(tile_cols, cols / tile_cols), std::pair(cols % tile_cols, Count{1})}) {
      if (height == 0 || width == 0) continue;
      kernel.rows = height;
      kernel.cols = width;
      auto found = timings_.find(kernel);
      if (found == timings_.end())
        found = timings_.try_emplace(kernel, shape_.pipeline, kernel.body()).first;
      const Cycles reducing = ceil_div(rounded(real(height * width) * summing), shape_.alus);
      // Each row needs registers for its integer sums and for its scaled ones.
      constexpr Count rows_per_unpacking = 4;
      const double on_blocks =
          is_blocked(operands.weights) && unpacked(dtype) == Dtype::int8
              ? real(width) *
                    (real(ceil_div(height, rows_per_unpacking)) * shape_.loops.block_instructions +
                     real(height) * shape_.loops.block_product_instructions)
              : 0;
      const double issuing =
          std::max(found->second.issue_cycles_per_iteration(), on_blocks / real(shape_.alus)) *
          real(steps);
      // A micro-kernel's drain overlaps the start of the next.
      const Cycles running =
          std::max(static_cast<Cycles>(std::ceil(issuing)), found->second.cycles(steps) - drain);
      busy += real(down * across) * (issuing + real(reducing));
      interval = checked_add(interval, product(down, across, running + reducing));
    }
  }
  const auto issued = std::min(interval, static_cast<Cycles>(std::ceil(busy)));
  interval += shape_.command_overhead;
  if (operands.transposed) {
    const Count bytes = row_bytes(operands.weights, shape.k);
    const Count vector_bytes = 4 * shape_.lanes;
    const bool splits = !is_blocked(operands.weights) && bytes % vector_bytes != 0;
    interval +=
        rounded(real(shape.n) *
                (shape_.loops.dot_overhead +
                 (splits ? shape_.loops.split_overhead * real(bytes) / real(vector_bytes) : 0)));
  }
  return {issued, interval, interval + drain + reduction * shape_.latency, interval - issued};
}

}  // namespace xsim
