#include "sim/compile/lowering/tiles.hpp"

#include <bit>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace xsim {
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

Expr extent_at(const Expr& start, Count tile, Count end) {
  return end % tile == 0 || end < tile ? Expr(std::min(tile, end)) : clipped(start, tile, end);
}

double ranked_cost(double cycles, double transfer_cycles) {
  constexpr double traffic_weight = 0.05;
  return cycles + traffic_weight * transfer_cycles;
}

void spend_instructions(KernelBuilder& kernel, const Operand& tile, double instructions, Count rows,
                        Count cols) {
  if (instructions == 0) return;
  kernel.vector(VectorFunction::convert, {tile, tile}, 1, 1);
  kernel.pad(static_cast<Count>(std::ceil(instructions * real(rows))), cols);
}

Region StreamTile::in(const Expr& base, Dtype dtype, Count pitch) const {
  const Count pitch_bytes = row_bytes(dtype, pitch);
  return {base + row * pitch_bytes + value_offset(dtype, col), rows, cols, pitch_bytes};
}

Count transposing_steps(const VectorShape& lanes) {
  return std::max<Count>(
      1, static_cast<Count>(std::bit_width(static_cast<std::uint64_t>(lanes.lanes - 1))));
}

void transpose(KernelBuilder& kernel, const Operand& into, const Operand& from, const Expr& rows,
               const Expr& cols, Count steps) {
  kernel.vector(VectorFunction::convert, {into, from}, rows, cols);
  kernel.set(attribute::transposes, 1);
  kernel.set(attribute::pad_rows, rows * steps);
}

Widener::Widener(KernelBuilder& kernel, const std::string& name, Dtype stored, ArithmeticPath path,
                 Count rows, Count cols, Count slots) {
  if (!path.on_lanes && stored != path.dtype)
    wide_ = kernel.buffer(name, path.dtype, rows, cols, slots, true);
}

Operand Widener::widen(KernelBuilder& kernel, const Operand& stored, const Expr& rows,
                       const Expr& cols) const {
  if (!wide_) return stored;
  kernel.vector(VectorFunction::convert, {*wide_, stored}, rows, cols);
  return *wide_;
}

}  // namespace xsim
