#include "sim/ops/matmul/operands.hpp"
#include "sim/ops/matmul/packed.hpp"

namespace xsim {
namespace {

class PackedPlanner {
 public:
  PackedPlanner(const MatmulTask& task, const TaskContext& context, Ranking& ranking,
                ArithmeticPath path)
      : task_(task),
        precision_(context.op->precision),
        target_(context, path, true),
        ranking_(ranking) {}

  void rank() {
    const Count block = info(precision_.weights).block_values;
    PackedPlan plan{.path = target_.path, .tile = {}};
    for (const auto& [rows, cols] : micro_tiles()) {
      plan.micro_m =
          ranking_.choices("micro_m", {ceil_div(task_.shape.m, ceil_div(task_.shape.m, rows))})
              .front();
      plan.micro_n =
          ranking_.choices("micro_n", {std::min(cols, task_.shape.n)}, task_.column_grain())
              .front();
      // A panel of the weights and two of the input must share the first cache.
      const Count deepest = std::max<Count>(
          block, target_.first_cache_bytes /
                     tile_bytes(plan.path.dtype, plan.micro_n + 2 * plan.micro_m, 1));
      std::vector<Count> depths =
          largest_sizes(task_.shape.k, std::max<Count>(16, block), deepest, 2);
      for (Count& depth : depths) depth = suited_depth(task_, precision_.activations, depth, block);
      for (const Count depth : ranking_.choices("tile_k", depths, block)) {
        plan.tile.k = depth;
        if (plan.micro_n % task_.column_grain() == 0 &&
            ranking_.resident(target_, footprint(plan)) > 0)
          try_blocks(plan);
      }
    }
  }

 private:
  [[nodiscard]] std::vector<std::pair<Count, Count>> micro_tiles() const {
    if (!target_.path.on_lanes) return {{2 * target_.array.rows, 2 * target_.array.cols}};
    std::vector<std::pair<Count, Count>> tiles;
    for (Count vectors = 1; vectors <= 4; ++vectors) {
      tiles.emplace_back(std::max<Count>(1, (target_.lanes.registers - vectors - 1) / vectors),
                         vectors * target_.lanes.lanes);
    }
    return tiles;
  }

  static std::vector<Count> largest_sizes(Count extent, Count grain, Count maximum,
                                          std::size_t count) {
    std::vector<Count> sizes = tile_sizes(extent, grain);
    sizes.erase(sizes.begin(), std::find_if(sizes.begin(), sizes.end() - 1,
                                            [&](Count size) { return size <= maximum; }));
    sizes.resize(std::min(count, sizes.size()));
    return sizes;
  }

  void try_blocks(PackedPlan plan) {
    const Count max_rows = target_.scratchpad_bytes / tile_bytes(plan.path.dtype, 1, plan.tile.k);
    const double call = real(target_
                                 .matmul({plan.micro_m, plan.micro_n, plan.tile.k},
                                         {plan.path.dtype, plan.path.dtype, false})
                                 .interval);
    for (const Count m :
         ranking_.choices("tile_m", largest_sizes(task_.shape.m, plan.micro_m, max_rows / 2, 8))) {
      for (const Count n :
           ranking_.choices("tile_n", largest_sizes(task_.shape.n, plan.micro_n, 2 * max_rows, 10),
                            task_.column_grain())) {
        plan.tile.m = m;
        plan.tile.n = n;
        for (const Count threads :
             ranking_.choices("threads", target_.thread_counts(), 1, target_.cores)) {
          plan.threads = target_.threads_for(threads, plan.tiles(task_));
          ranking_.offer(plan, cost(plan, call));
        }
      }
    }
  }

  [[nodiscard]] Count footprint(const PackedPlan& plan) const {
    Footprint room;
    room.add(precision_.activations, plan.micro_m, plan.tile.k, PackedPlan::slots);
    room.add(precision_.weights, plan.micro_n, plan.tile.k, PackedPlan::slots);
    room.add(plan.path.dtype, plan.micro_m + plan.micro_n, plan.tile.k, PackedPlan::slots);
    room.add(Dtype::fp32, plan.micro_m, plan.micro_n, 2 * PackedPlan::slots);
    ResultTile::add_room(room, task_, plan.result(), precision_.activations);
    return room.bytes();
  }

  [[nodiscard]] double cost(const PackedPlan& plan, double call) const {
    const auto [m, n, k] = plan.tile;
    const double threads = real(plan.threads);
    const auto moving = [&](double bytes, double working_set) {
      return target_.transfer_cycles(threads * bytes, bytes, working_set);
    };
    const double packed_a = real(tile_bytes(plan.path.dtype, m, k));
    const double packed_b = real(tile_bytes(plan.path.dtype, n, k));
    const double sums = k < task_.shape.k ? real(tile_bytes(Dtype::fp32, m, n)) : 0;
    const double cores = real(target_.cores);
    const double all_packed = cores * (2 * (packed_a + packed_b) + sums);

    // The first thread to read an operand gets it from memory; later ones from the cache level that
    // holds it.
    const double operands = real(tile_bytes(precision_.activations, task_.shape.m, task_.shape.k));
    const auto packing = [&](Dtype dtype, Count rows, Count passes, double packed) {
      const double bytes = real(tile_bytes(dtype, rows, k)) *
                           target_.byte_cost(row_bytes(dtype, k), row_bytes(dtype, task_.shape.k));
      const double reading =
          (moving(bytes, 0x1p62) +
           real(passes - 1) * moving(bytes, std::max(operands + all_packed,
                                                     cores * real(target_.scratchpad_bytes)))) /
          real(passes);
      return std::max(reading + moving(packed, all_packed),
                      target_.conversion(dtype, plan.path.dtype, rows, k));
    };
    const double pack = packing(precision_.activations, m, ceil_div(task_.shape.n, n), packed_a) +
                        packing(precision_.weights, n, ceil_div(task_.shape.m, m), packed_b);
    const double across = real(ceil_div(n, plan.micro_n));
    const double compute = real(m) / real(plan.micro_m) * across * call;
    const double loads =
        moving(across * packed_a, cores * 1.5 * packed_a) + moving(packed_b + 2 * sums, all_packed);
    const double steps = real(task_.shape.k) / real(k);
    const double result = moving(real(tile_bytes(precision_.activations, m, n)), 0x1p62) / 2;
    const double per_tile =
        steps * (pack + std::max(compute, loads) + 0.2 * std::min(compute, loads)) +
        std::ceil(steps) * 2 * target_.memory_latency + result;
    return target_.launch_cycles(plan.threads) +
           real(ceil_div(plan.tiles(task_), plan.threads)) * per_tile;
  }

  const MatmulTask& task_;
  Precision precision_;
  Target target_;
  Ranking& ranking_;
};

}  // namespace

Tiling PackedPlan::keys() const {
  Tiling keys;
  keys.set("kernel", "packed")
      .set("unit", path.on_lanes ? "lanes" : "matrix")
      .set("tile_m", tile.m, Tiling::Role::tile_side)
      .set("tile_n", tile.n, Tiling::Role::tile_side)
      .set("tile_k", tile.k, Tiling::Role::tile_depth);
  return keys.set("micro_m", micro_m).set("micro_n", micro_n).set("threads", threads);
}

void rank_packed_plans(const MatmulTask& task, const TaskContext& context, Ranking& ranking) {
  const Dtype dtype = context.op->precision.activations;
  // A packed panel has no scales, so the lanes take blocks as floats.
  const ArithmeticPath lanes =
      lanes_path(*context.machine, is_blocked(dtype) ? Dtype::fp32 : dtype);
  const ArithmeticPath usual = path_for(*context.machine, dtype);
  if (!usual.on_lanes && ranking.allows("unit", "matrix"))
    PackedPlanner(task, context, ranking, usual).rank();

  const bool must_call_unit = context.op->strategy == Strategy::library && !ranking.is_empty();
  if (!must_call_unit && ranking.allows("unit", "lanes"))
    PackedPlanner(task, context, ranking, lanes).rank();
}

}  // namespace xsim
