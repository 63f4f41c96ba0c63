#include "sim/core/vector_shape.hpp"

#include <algorithm>

namespace xsim {

Occupancy VectorShape::occupancy(VectorFunction function, Count rows, Count cols) const {
  const VectorFunctionInfo& body = info(function);
  // A function that treats all elements alike packs short rows into full vectors.
  const bool by_row =
      body.reductions > 0 || body.extent.find_first_not_of('t') != std::string::npos;
  const Count vectors =
      by_row ? product(rows, ceil_div(cols, lanes)) : ceil_div(product(rows, cols), lanes);
  const auto tree_depth =
      static_cast<Count>(std::bit_width(static_cast<std::uint64_t>(std::min(lanes, cols) - 1)));
  const Count tree_steps = body.reductions * tree_depth;
  const Cycles on_alus = ceil_div(product(vectors, body.alu) + product(rows, tree_steps), alus);
  const Cycles busy = std::max(on_alus, product(vectors, body.special, special_interval));
  return {busy, busy, busy + latency * (body.alu + body.special + tree_steps)};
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
