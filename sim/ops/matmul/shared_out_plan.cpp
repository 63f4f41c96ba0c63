#include <algorithm>
#include <cmath>

#include "sim/ops/matmul/shared_out_estimate.hpp"

namespace xsim {
namespace {

using enum MatmulOperand;

class SharedOutPlanner {
  using Position = SharedOutEstimate::Position;
  using TileCost = SharedOutEstimate::TileCost;

 public:
  SharedOutPlanner(const MatmulTask& task, const Precision& precision, const Target& target,
                   const Machine& machine, Ranking& ranking, bool transposes)
      : transposes_(transposes),
        multicasts_(target.multicast && !ranking.pins("multicast", "neither")),
        task_(task),
        precision_(precision),
        target_(target),
        estimate_(task, precision, target, machine, transposes),
        grain_(target.array.fold_extents(target.path.dtype)),
        ranking_(ranking) {
    grain_.k = round_up(grain_.k, info(precision_.weights).block_values);
    grain_.n = round_up(grain_.n, task.column_grain());
  }

  void rank() {
    const Count cores = target_.cores;
    std::vector<Spread> spreads;
    const auto splits = [&](const char* key, Count maximum) {
      return ranking_.choices(key, split_counts(maximum), 1, cores);
    };
    for (const Count batch_cores : splits("split_batch", std::min(cores, task_.batch))) {
      for (const Count n_cores : splits("split_n", cores / batch_cores)) {
        for (const Count m_cores : splits("split_m", cores / batch_cores / n_cores)) {
          const Count left = std::min(task_.epilogue ? 1 : target_.stack->library.max_splits,
                                      cores / batch_cores / n_cores / m_cores);
          for (const Count k_cores : splits("split_k", left)) {
            if (k_cores <= left) add_spread(batch_cores, {m_cores, n_cores, k_cores}, spreads);
          }
        }
      }
    }
    // A good plan found early rules out most others.
    std::ranges::stable_sort(spreads, {}, &Spread::min_cost);
    for (const Spread& spread : spreads) {
      if (ranking_.could_win(spread.min_cost)) try_spread(spread.plan, spread.compute);
    }
  }

 private:
  /// A way to share out the work, with one tile for each core, and lower bounds for any tiles.
  struct Spread {
    SharedOutPlan plan;
    double compute;
    double min_cost;
  };

  void add_spread(Count batch_cores, const MatmulShape& cores, std::vector<Spread>& spreads) const {
    const auto m = even_share(task_.shape.m, cores.m, grain_.m);
    const auto n = even_share(task_.shape.n, cores.n, grain_.n);
    const auto k = even_share(task_.shape.k, cores.k, grain_.k);
    if (!m || !n || !k) return;
    const SharedOutPlan plan{.batch_cores = batch_cores,
                             .cores = cores,
                             .share = {*m, *n, *k},
                             .tile = {*m, *n, *k},
                             .path = target_.path,
                             .transposes = transposes_};
    const double compute =
        real(estimate_.batches(plan)) * real(estimate_.multiply(plan.share).interval);
    spreads.push_back({plan, compute, estimate_.min_cost(plan, compute)});
  }

  void try_spread(SharedOutPlan plan, double min_compute) {
    // Without overlap, every cut of the streaming dimension pays another fill and drain.
    const bool keeps_stream_whole = !target_.array.overlap_folds && !target_.array.resumes_folds &&
                                    ranking_.resident(target_, footprint(plan)) > 0;
    const auto sizes = [&](const char* key, Count MatmulShape::*side, Count min_grain) {
      const bool is_whole = keeps_stream_whole && side == target_.array.streaming_side();
      std::vector<Count> usual =
          tile_sizes(plan.share.*side, is_whole ? plan.share.*side : grain_.*side);
      return ranking_.choices(key, std::move(usual), min_grain);
    };
    const std::vector<Count> n_sizes = sizes("tile_n", &MatmulShape::n, task_.column_grain());
    // All of k need not be whole blocks, but then it suits no spread that splits k.
    const Count k_grain = info(precision_.weights).block_values;
    if (plan.cores.k > 1 && task_.shape.k % k_grain != 0 && ranking_.pins("tile_k", task_.shape.k))
      return;
    const std::vector<Count> k_sizes = sizes("tile_k", &MatmulShape::k, k_grain);
    for (const Count tile_m : sizes("tile_m", &MatmulShape::m, 1)) {
      for (const Count tile_n : n_sizes) {
        plan.tile = {tile_m, tile_n, plan.share.k};
        if (!ranking_.could_win(estimate_.min_cost(plan, min_compute))) continue;
        for (const Count tile_k : k_sizes) {
          plan.tile.k = tile_k;
          if (!ranking_.could_win(waiting_for_slots(plan))) break;
          try_tile(plan);
        }
      }
    }
  }

  /// Each step holds a slot for at least the memory's latency.
  [[nodiscard]] double waiting_for_slots(const SharedOutPlan& plan) const {
    const auto [m, n, k] = plan.tiles();
    return real(m) * real(n) * real(k) * target_.memory_latency / real(stages_.front());
  }

  void try_tile(SharedOutPlan plan) {
    const MatmulShape tiles = plan.tiles();
    const Count sums = tiles.k > 1 ? tile_bytes(Dtype::fp32, plan.tile.m, plan.tile.n) : 0;
    if (estimate_.accumulator_room() > 0 && sums > estimate_.accumulator_room()) return;
    plan.buffering = stages_.back();
    if (ranking_.resident(target_, footprint(plan)) == 0) return;
    const TileCost tile = estimate_.cost_of_tiles(plan);
    if (!ranking_.could_win(estimate_.min_cost(plan, real(estimate_.batches(plan)) * tile.compute)))
      return;
    for (const MatmulOperand kept : {neither, input, weights}) {
      if ((kept == input && tiles.n == 1) || (kept == weights && tiles.m == 1)) continue;
      plan.kept = kept;
      for (const Count stages : stages_) {
        plan.buffering = stages;
        if (ranking_.resident(target_, footprint(plan)) == 0) continue;
        const bool share_input = multicasts_ && plan.cores.n > 1;
        const bool share_weights = multicasts_ && plan.cores.m > 1;
        for (const MatmulOperand shared : {input, weights, neither}) {
          if (shared == input     ? share_input
              : shared == weights ? share_weights
                                  : !share_input && !share_weights) {
            plan.shared = shared;
            offer(plan, tile);
          }
        }
        plan.shared = both;
        if (share_input && share_weights && can_share_both(plan)) offer(plan, tile);
        break;
      }
    }
  }

  void offer(const SharedOutPlan& plan, const TileCost& tile) {
    const auto [m, n, k] = task_.shape;
    const auto again = [&](Position position, MatmulOperand operand, Count cores, Count tiles) {
      const Count reads = (plan.kept == operand ? 1 : tiles) * cores / plan.sharers(operand);
      return target_.is_on_chip(position) ? 0 : real(task_.batch) * real(reads - 1);
    };
    const std::optional<double> cycles = estimate_.cost(plan, tile, ranking_);
    if (!cycles || !ranking_.could_win(*cycles)) return;
    const MatmulShape tiles = plan.tiles();
    ranking_.offer(plan, *cycles,
                   again(Position::of_input, input, plan.cores.n, tiles.n) *
                           input_share(task_, plan.tile.m) * real(m) *
                           real(row_bytes(precision_.activations, k)) +
                       again(Position::of_weights, weights, plan.cores.m, tiles.m) * real(n) *
                           real(row_bytes(precision_.weights, k)));
  }

  /// All cores of the grid wait for each other at each load, so none may skip one at an edge. With
  /// few cores, one axis saves enough.
  [[nodiscard]] bool can_share_both(const SharedOutPlan& plan) const {
    constexpr Count min_cores = 16;
    const auto has_all_tiles = [&](Count MatmulShape::*side) {
      const Count last = task_.shape.*side - (plan.cores.*side - 1) * plan.share.*side;
      return ceil_div(last, plan.tile.*side) == plan.tiles().*side;
    };
    return plan.cores.m * plan.cores.n >= min_cores && !task_.window &&
           has_all_tiles(&MatmulShape::m) && has_all_tiles(&MatmulShape::n);
  }

  [[nodiscard]] Count footprint(const SharedOutPlan& plan) const {
    const auto [m, n, k] = plan.tile;
    Footprint room;
    room.add(precision_.activations, 1, input_room(task_, plan.tile, precision_.activations),
             plan.slots(input));
    room.add(precision_.weights, n, task_.weight_width(k, precision_.weights), plan.slots(weights));
    if (plan.converts_input(precision_))
      room.add(plan.path.dtype, 1, converted_room(task_, plan.tile), plan.buffering);
    if (plan.converts_weights(precision_)) room.add(plan.path.dtype, n, k, plan.buffering);
    if (estimate_.accumulator_room() == 0) room.add(Dtype::fp32, m, n, plan.tiles().k > 1 ? 1 : 0);
    room.add(plan.output_dtype(precision_), m, n, plan.output_slots());
    ResultTile::add_room(room, task_, plan.result(precision_), precision_.activations);
    return room.bytes();
  }

  bool transposes_;
  bool multicasts_;
  const MatmulTask& task_;
  Precision precision_;
  const Target& target_;
  SharedOutEstimate estimate_;
  MatmulShape grain_;
  Ranking& ranking_;
  std::vector<Count> stages_ = ranking_.stages();
};

}  // namespace

Tiling SharedOutPlan::keys() const {
  const auto name = [](MatmulOperand operand) {
    return std::array{"neither", "input", "weights", "both"}.at(static_cast<std::size_t>(operand));
  };
  Tiling keys;
  if (path.on_lanes) keys.set("kernel", transposes ? "outer" : "dot");
  keys.set("tile_m", tile.m, Tiling::Role::tile_side)
      .set("tile_n", tile.n, Tiling::Role::tile_side)
      .set("tile_k", tile.k, Tiling::Role::tile_depth)
      .set("stages", buffering, Tiling::Role::schedule);
  keys.set("split_batch", batch_cores)
      .set("split_m", cores.m)
      .set("split_n", cores.n)
      .set("split_k", cores.k, Tiling::Role::depth_split);
  return keys.set("kept", name(kept)).set("multicast", name(shared));
}

void rank_shared_out_plans(const MatmulTask& task, const TaskContext& context, Ranking& ranking) {
  const Precision& precision = context.op->precision;
  const bool is_inline = context.op->strategy == Strategy::inline_lanes;
  const ArithmeticPath path =
      (is_inline ? lanes_path : path_for)(*context.machine, precision.activations);
  const Target target(
      context, path,
      task.epilogue || precision.weights != path.dtype || precision.activations != path.dtype);
  SharedOutPlanner(task, precision, target, *context.machine, ranking, false).rank();
  if (path.on_lanes && !is_inline)
    SharedOutPlanner(task, precision, target, *context.machine, ranking, true).rank();
}

}  // namespace xsim
