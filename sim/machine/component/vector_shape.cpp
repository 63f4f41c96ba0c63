#include "sim/machine/component/vector_shape.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "sim/machine/component/micro_kernel.hpp"

namespace xsim {

Occupancy VectorShape::occupancy(VectorFunction function, Count rows, Count cols, Dtype result,
                                 Dtype source) const {
  VectorFunctionInfo body = info(function);
  double further = 0;
  if (loops.exp_instructions > 0)
    further +=
        real(std::exchange(body.special, body.divisions) - body.divisions) * loops.exp_instructions;
  // Each reduction is a pass of its own, which reads the row again; the second also writes it.
  if (result != Dtype::fp32)
    further += real(std::max<Count>(1, body.reductions)) * loops.convert_instructions;
  if (source != Dtype::fp32)
    further += real(std::ssize(body.access) - 1 + body.reductions) * loops.convert_instructions;
  return occupancy(body, rows, cols, lanes, further);
}

/// A unit with packed arithmetic in `to` makes that many more values with each instruction.
Occupancy VectorShape::conversion(Dtype from, Dtype to, Count rows, Count cols) const {
  VectorFunctionInfo body = info(VectorFunction::convert);
  body.alu = std::max<Count>(1, conversion_steps(from, to));
  const bool is_packed = !is_blocked(to) && (from == to || info(to).has_packed_conversion);
  return occupancy(body, rows, cols,
                   lanes * std::max<Count>(1, is_packed ? rounded(rates.of(to)) : 1));
}

Occupancy VectorShape::occupancy(const VectorFunctionInfo& body, Count rows, Count cols,
                                 Count values_per_vector, double further_instructions) const {
  // A function that treats all elements alike packs short rows into full vectors.
  const bool by_row =
      !simt && (body.reductions > 0 || body.extent.find_first_not_of('t') != std::string::npos);
  const Count vectors = by_row ? product(rows, ceil_div(cols, values_per_vector))
                               : ceil_div(product(rows, cols), values_per_vector);
  // A few threads share a row, so many rows are reduced at once.
  const Count lanes_per_row = simt ? std::max<Count>(4, lanes / rows) : lanes;
  const auto tree_depth = static_cast<Count>(
      std::bit_width(static_cast<std::uint64_t>(std::min(lanes_per_row, cols) - 1)));
  const Count tree_steps = body.reductions * tree_depth;
  const Count on_alus = product(vectors, body.alu) + rounded(real(vectors) * further_instructions) +
                        product(ceil_div(product(rows, lanes_per_row), lanes), tree_steps);

  Count loads = 0;
  Count stores = 0;
  for (std::size_t i = 0; i < body.access.size(); ++i) {
    if (body.extent[i] == 's' || body.extent[i] == 'c') continue;
    loads += body.access[i] != 'w' ? ceil_div(vectors, vectors_per_load) : 0;
    stores += body.access[i] != 'r' ? ceil_div(vectors, vectors_per_load) : 0;
  }
  const Count special = product(vectors, body.special);
  const Cycles busy =
      std::max({ceil_div(on_alus, alus), product(special, special_interval),
                ceil_div(loads, pipeline.ports[static_cast<std::size_t>(Port::load)]),
                ceil_div(stores, pipeline.ports[static_cast<std::size_t>(Port::store)]),
                ceil_div(on_alus + special + loads + stores, pipeline.issue_width)});
  const Cycles stalled = product(rows, body.reductions, loops.reduction_overhead);
  const Cycles interval = busy + stalled;
  return in_core_cycles(
      {busy, interval, interval + latency * (body.alu + body.special + tree_steps), stalled});
}

Occupancy VectorShape::in_core_cycles(const Occupancy& own) const {
  if (cycle_length == 1) return own;
  const auto up = [&](Cycles cycles) {
    return rounded(std::ceil(real(cycles) * cycle_length - 1e-9));
  };
  const Cycles busy = up(own.busy);
  return {busy, up(own.interval), up(own.latency), up(own.busy + own.stalled) - busy};
}

Dtype VectorShape::computes_in(Dtype input) const {
  if (rates.has(input)) return input;
  const Dtype plain = unpacked(input);
  return rates.has(plain) ? plain : Dtype::fp32;
}

std::pair<Count, Count> VectorShape::piece(Count rows, Count cols, Count index, Count units) const {
  const auto cut = [&](Count extent, Count grain) {
    const Count each = round_up(ceil_div(extent, units), grain);
    return std::clamp<Count>(extent - index * each, 0, each);
  };
  if (rows >= units) return {cut(rows, 1), cols};
  return {rows, cut(cols, lanes)};
}

}  // namespace xsim
