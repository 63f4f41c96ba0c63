#include <cmath>

#include "sim/ops/matmul/operands.hpp"
#include "sim/ops/matmul/tiled.hpp"

namespace xsim {
namespace {

/// Up to this many rows, dot products on the lanes are worth a try.
constexpr Count few_rows = 8;

class TiledPlanner {
 public:
  TiledPlanner(const MatmulTask& task, const TaskContext& context, Ranking& ranking,
               const TiledPlan& base)
      : task_(task),
        precision_(context.op->precision),
        target_(context, base.path, true),
        ranking_(ranking),
        base_(base),
        input_(base_.input_dtype(precision_)) {
    if (!base_.is_grid || base_.path.on_lanes) return;
    const KernelLibrary& library = target_.stack->library;
    if (target_.widens(precision_.weights)) base_.unpack_instructions = library.unpack_instructions;
    if (info(input_).element && !target_.widens(input_))
      base_.scale_instructions = library.scale_instructions / real(info(input_).block_values);
    if (base_.path.dtype == Dtype::int8)
      base_.scale_instructions += library.fragment_instructions / 32;
  }

  void rank() {
    const bool as_dot_products = base_.as_dot_products;
    const Count k_grain =
        std::max(info(precision_.weights).block_values, info(input_).block_values);
    const auto may_take = [&](Count depth) {
      return as_dot_products ? row_bytes(precision_.weights, depth) <= 8 * KiB
                             : row_bytes(precision_.weights, depth) * 15 / 16 <=
                                   target_.stack->library.deepest_step;
    };
    std::vector<Count> depths;
    // A step along k takes at least 64 B of each row of the weights, if it may.
    for (Count depth = std::max<Count>(may_take(16) ? 16 : 8, k_grain);
         depths.empty() || (depths.back() < task_.shape.k && may_take(depth)); depth *= 2) {
      if (row_bytes(precision_.weights, depth) >= 64 || !may_take(2 * depth) ||
          depth >= task_.shape.k)
        depths.push_back(depth);
    }
    if (!base_.quantises) {
      for (Count& depth : depths) depth = suited_depth(task_, input_, depth, k_grain);
    }
    TiledPlan plan = base_;
    for (const auto& [rows, cols] : result_tiles(as_dot_products)) {
      for (const Count m :
           ranking_.choices("tile_m", {as_dot_products ? std::min(rows, task_.shape.m) : rows})) {
        for (const Count n :
             ranking_.choices("tile_n", {as_dot_products ? std::min(cols, task_.shape.n) : cols},
                              task_.column_grain())) {
          for (const Count k : ranking_.choices("tile_k", depths, k_grain)) {
            plan.tile = {m, n, k};
            if (n % task_.column_grain() == 0) try_tile(plan);
          }
        }
      }
    }
  }

 private:
  [[nodiscard]] bool is_batched() const {
    return task_.batch > 1 && !target_.stack->library.batched_tiles.empty();
  }
  [[nodiscard]] Count max_splits() const {
    const Stack& stack = *target_.stack;
    return is_quantised(precision_.weights) && stack.library.quantised_splits > 0
               ? stack.library.quantised_splits
               : stack.library.max_splits;
  }

  [[nodiscard]] TileList library_tiles() const {
    const KernelLibrary& library = target_.stack->library;
    const TileList& all = is_batched() ? library.batched_tiles : library.tiles;
    const Dtype weights = precision_.weights;
    if (!base_.is_grid || !target_.widens(weights) ||
        (weights != Dtype::int4 && weights != Dtype::int8))
      return all;
    TileList padded;
    for (auto tile : all) {
      tile.first = std::max(tile.first, library.min_widening_rows);
      if (std::ranges::count(padded, tile) == 0) padded.push_back(tile);
    }
    return padded;
  }

  [[nodiscard]] TileList result_tiles(bool as_dot_products) const {
    if (!as_dot_products) return library_tiles();
    if (base_.is_grid) {
      // Every block reads the input from the same few cache slices, so the input must be a small
      // part of its traffic.
      const Count even =
          std::max<Count>(1, row_bytes(input_, 1024) * 9 / 8 / row_bytes(precision_.weights, 1024));
      const Count minimum = task_.shape.n >= 8 * even * target_.cores ? 8 * even : 8;
      return {{few_rows, minimum}, {few_rows, 2 * minimum}, {few_rows, 4 * minimum}};
    }
    return {{1, 8}, {2, 8}, {4, 4}, {6, 4}, {3, 6}, {2, 2}};
  }

  void try_tile(TiledPlan plan) {
    const auto [m, n, k] = plan.tile;
    const double bytes =
        real(tile_bytes(input_, std::min(m, task_.shape.m), input_width(task_, k)) +
             tile_bytes(precision_.weights, std::min(n, task_.shape.n), k));
    const Occupancy multiply = target_.matmul(plan.tile, {input_, precision_.weights, true});
    const double widening =
        target_.widening(input_, m, k) + target_.widening(precision_.weights, n, k) +
        plan.unpack_instructions * target_.conversion(plan.path.dtype, plan.path.dtype, n, k);
    // The sums are not free for the next step until they are scaled.
    const double scaling =
        plan.scale_instructions * real(k) * target_.conversion(Dtype::fp32, Dtype::fp32, m, n);
    const double reads =
        plan.path.on_lanes
            ? bytes
            : real(tile_bytes(input_, m, k) * ceil_div(n, target_.array.patch) +
                   tile_bytes(precision_.weights, n, k) * ceil_div(m, target_.array.patch));
    const Step step{bytes,
                    std::max({real(multiply.interval) + scaling +
                                  (plan.path.on_lanes ? 0 : target_.lanes.issue_share * widening),
                              widening, (bytes + reads) / target_.scratchpad_bytes_per_cycle}),
                    real(multiply.latency) + widening + scaling};
    const Count unsplit = TiledPlan(plan).tiles(task_);
    std::vector<Count> splits{1};
    for (Count parts = 2; base_.is_grid && !task_.epilogue && !is_batched() &&
                          parts <= max_splits() && parts * unsplit <= 4 * target_.cores;
         parts += std::max<Count>(1, parts / 6))
      splits.push_back(parts);

    for (const Count split_k :
         ranking_.choices("split_k", splits, 1, task_.epilogue ? 1 : max_splits())) {
      plan.split_k = split_k;
      if (plan.k_share(task_) * (split_k - 1) >= task_.shape.k) continue;
      for (const Count stages : stages_) {
        // A library's tiles always load ahead.
        if (stages == 1 && !plan.as_dot_products && stages_.size() > 1 && !ranking_.is_empty())
          break;
        plan.stages = stages;
        const Count room = resident(plan);
        if (room == 0) continue;
        const Count useful = std::min(room, ceil_div(plan.tiles(task_), target_.cores));
        plan.group = ranking_.choices("group", {usual_group(plan.tile, useful)}).front();
        plan.resident = ranking_.choices("resident", {useful}).front();
        if (plan.resident > room) continue;
        for (const Count threads :
             base_.is_grid
                 ? std::vector{target_.cores}
                 : ranking_.choices("threads", target_.thread_counts(), 1, target_.cores)) {
          plan.threads = target_.threads_for(threads, plan.tiles(task_));
          ranking_.offer(plan, cost(plan, step));
        }
        // Fewer stages only help by making room for more blocks.
        if (useful == ceil_div(plan.tiles(task_), target_.cores) || room == target_.resident(1, 0))
          break;
      }
    }
  }

  [[nodiscard]] Count usual_group(const MatmulShape& tile, Count resident) const {
    const Count down = ceil_div(task_.shape.m, tile.m);
    if (!base_.is_grid) return std::min(down, std::max<Count>(1, 64 / tile.m));
    if (info(input_).block_bytes == 1 && !target_.stack->library.groups_quantised_tiles)
      return down <= ceil_div(task_.shape.n, tile.n) ? down : 1;
    // A group size that makes a wave of blocks about square minimises the operand traffic.
    const auto square = static_cast<Count>(std::sqrt(
        real(target_.cores * resident) * real(row_bytes(precision_.weights, 256) * tile.n) /
        real(row_bytes(input_, 256) * tile.m)));
    return std::clamp<Count>(square, 1, down);
  }

  Count resident(const TiledPlan& plan) {
    const auto [m, n, k] = plan.tile;
    Footprint staged;
    staged.add(input_, m, input_width(task_, k), plan.stages);
    staged.add(precision_.weights, n, task_.weight_width(k, precision_.weights), plan.stages);
    Footprint registers;
    registers.add(Dtype::fp32, m, n, plan.result().slots);
    registers.add(plan.path.dtype,
                  (target_.widens(input_) ? m : 0) + (target_.widens(precision_.weights) ? n : 0),
                  k, 2);
    ResultTile::add_room(registers, task_, plan.result(), precision_.activations);
    return ranking_.resident(target_, staged.bytes(), registers.bytes());
  }

  /// One step along k: what it loads, how long it holds the core, and how long it takes alone.
  struct Step {
    double bytes;
    double interval;
    double latency;
  };

  [[nodiscard]] double cost(const TiledPlan& plan, const Step& step) const {
    const auto [m, n, k] = task_.shape;
    const Count tiles = plan.tiles(task_);
    const Count depth = std::min(k, plan.k_share(task_));
    const double steps = real(ceil_div(depth, plan.tile.k));
    // The last step may be short.
    const double full_steps = real(depth) / real(plan.tile.k);
    const Count wave = plan.threads * plan.resident;

    const auto stored = [&](Dtype dtype, Count rows) {
      return real(task_.batch) * real(tile_bytes(dtype, rows, k)) *
             target_.byte_cost(row_bytes(dtype, std::min(k, plan.tile.k)), row_bytes(dtype, k));
    };
    const double inputs =
        stored(input_, ceil_div(task_.rows(), task_.batch)) * input_share(task_, m);
    const double weights = stored(precision_.weights, n);
    const double cache = 0.8 * real(target_.last_cache_bytes);
    const Count group_rows = plan.group * plan.tile.m;
    const double group_bytes = real(tile_bytes(input_, std::min(m, group_rows), depth));
    const double wave_cols = std::max(1.0, real(wave) / real(plan.group)) * real(plan.tile.n);
    const double weight_passes = (weights + inputs) / real(task_.batch * plan.split_k) < cache
                                     ? 1
                                     : real(ceil_div(m, group_rows));
    const double input_passes =
        group_bytes + wave_cols * real(row_bytes(precision_.weights, depth)) < cache
            ? 1
            : std::max(1.0, real(n) / wave_cols);
    const double result_bytes = real(tile_bytes(
        plan.split_k > 1 ? Dtype::fp32 : task_.output_dtype.value_or(precision_.activations),
        std::min(m, plan.tile.m), std::min(n, plan.tile.n)));
    const double results = result_bytes * real(tiles);
    const double from_memory =
        (inputs * input_passes + weights * weight_passes + std::max(0.0, results - cache)) /
        real(tiles);
    const double loads = step.bytes * full_steps;
    const double near = base_.is_grid ? 0 : real(target_.cores) * (group_bytes + loads);
    const double finish = ResultTile::cycles(target_, task_, plan.result()) +
                          (plan.as_dot_products ? 0
                                                : target_.stack->library.result_instructions *
                                                      target_.conversion(Dtype::fp32, Dtype::fp32,
                                                                         plan.tile.m, plan.tile.n));
    const double finish_share = plan.path.on_lanes ? 1 : target_.lanes.issue_share;

    const auto wave_cycles = [&](Count blocks) {
      const double on_core = real(ceil_div(blocks, plan.threads));
      const double memory =
          target_.transfer_cycles(real(blocks) * from_memory, on_core * from_memory);
      const double link = target_.transfer_cycles(real(blocks) * loads, on_core * loads, near);
      const double compute = on_core * (full_steps * step.interval + finish_share * finish);
      const double moving = std::max(memory, link);
      if (!base_.is_grid) return std::max(compute, moving) + 0.1 * std::min(compute, moving);
      const double chain = steps *
                           (target_.memory_latency + step.latency + link / on_core / steps) /
                           real(plan.stages);
      const double ends =
          1.5 * target_.memory_latency + target_.block_overhead + (1 - finish_share) * finish +
          target_.transfer_cycles(real(blocks) / on_core * result_bytes, result_bytes, 0);
      // A smooth maximum: two nearly equal limits take longer than either alone.
      const double steady = std::pow(
          std::pow(compute, 6) + std::pow(moving, 6) + std::pow(chain * (1 - 1 / steps), 6),
          1.0 / 6);
      return steady + (ends + std::min(compute, moving) / steps) / (tiles > wave ? on_core : 1);
    };
    double cycles = target_.launch_cycles(plan.threads) + real(tiles / wave) * wave_cycles(wave) +
                    (tiles % wave > 0 ? wave_cycles(tiles % wave) : 0);
    if (!base_.is_grid) cycles += target_.memory_latency + step.latency;
    if (plan.split_k > 1)
      cycles += combine_overhead(plan.split_k, target_) +
                target_.transfer_cycles(results, results / real(target_.cores), results);
    return cycles;
  }

  const MatmulTask& task_;
  Precision precision_;
  Target target_;
  Ranking& ranking_;
  TiledPlan base_;
  Dtype input_;
  std::vector<Count> stages_ = ranking_.stages();
};

}  // namespace

Tiling TiledPlan::keys() const {
  Tiling keys;
  keys.set("kernel", kernel_name())
      .set("unit", unit_name())
      .set("tile_m", tile.m, Tiling::Role::tile_side)
      .set("tile_n", tile.n, Tiling::Role::tile_side)
      .set("tile_k", tile.k, Tiling::Role::tile_depth);
  keys.set("stages", stages, Tiling::Role::schedule)
      .set("split_k", split_k, Tiling::Role::depth_split)
      .set("group", group, Tiling::Role::schedule);
  return is_grid ? keys.set("resident", resident, Tiling::Role::schedule)
                 : keys.set("threads", threads);
}

TiledKernels::TiledKernels(const MatmulTask& task, const TaskContext& context, Ranking& ranking,
                           Launch launch)
    : task_(task),
      context_(context),
      ranking_(ranking),
      launch_(launch),
      is_pinned_(ranking.pins_any({"unit", "kernel", "split_k", "stages", "group"})),
      may_dot_(context.op->strategy != Strategy::library && task.sparsity.is_dense() &&
               (task.batch == 1 || context.machine->stack.library.batched_tiles.empty())) {}

bool TiledKernels::suits_dots() const {
  return task_.shape.m <= few_rows || is_pinned_ || context_.op->strategy == Strategy::inline_lanes;
}

bool TiledKernels::rank_integer_dots() const {
  const Precision& precision = context_.op->precision;
  if (!may_dot_ || task_.shape.k % info(Dtype::q8_0).block_values != 0 ||
      !context_.backend->has_integer_dot(*context_.machine, precision.activations,
                                         precision.weights))
    return false;
  rank({.path = {true, Dtype::int8}, .quantises = true, .as_dot_products = true});
  return task_.shape.m <= few_rows && !is_pinned_;
}

void TiledKernels::rank_dots() const {
  if (!may_dot_) return;
  rank({.path = lanes_path(*context_.machine, context_.op->precision.activations),
        .as_dot_products = true});
}

void TiledKernels::rank_tiles() const {
  rank({.path = path_for(*context_.machine, context_.op->precision.activations)});
}

void TiledKernels::rank(TiledPlan base) const {
  base.is_grid = launch_ == Launch::grid;
  if (ranking_.allows("unit", base.unit_name()) && ranking_.allows("kernel", base.kernel_name()))
    TiledPlanner(task_, context_, ranking_, base).rank();
}

}  // namespace xsim
