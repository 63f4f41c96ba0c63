#include "sim/mapping/attention_plan.hpp"

#include <algorithm>
#include <numeric>

#include "sim/mapping/tiles.hpp"

namespace xsim {
namespace {

class Planner {
 public:
  Planner(const AttentionTask& task, const Op& op, const Target& target)
      : task_(task),
        precision_(op.precision),
        target_(target),
        group_(task.heads / task.kv_heads),
        heads_(product(task.batch, task.kv_heads)),
        most_keys_(task.kv_growth > 0 ? task.kv_capacity : task.kv_len),
        ranking_(target) {}

  Ranking<AttentionPlan> rank() {
    const MatmulShape fold = target_.array.fold_extents(precision_.activations);
    // Keys are the n of one product and the k of the other.
    const Count kv_grain = std::max(fold.n, fold.k);
    const Count q_grain = ceil_div(fold.m, group_);
    const Count splits = target_.cores / std::gcd(target_.cores, heads_);
    AttentionPlan plan;
    for (const Count q_splits : split_counts(splits)) {
      for (const Count kv_splits : split_counts(splits / q_splits)) {
        // Under a mask, every split must hold keys that the first query sees.
        const Count least_keys = task_.causal ? task_.q_len : 1;
        if (kv_splits > 1 && task_.kv_len / kv_splits < least_keys) continue;
        plan.q_splits = q_splits;
        plan.kv_splits = kv_splits;
        for (const Count q_tile : tile_sizes(task_.q_len, q_grain)) {
          if (ceil_div(task_.q_len, q_tile) < q_splits) continue;
          for (const Count kv_tile : tile_sizes(ceil_div(most_keys_, kv_splits), kv_grain)) {
            plan.q_tile = q_tile;
            plan.kv_tile = kv_tile;
            try_tile(plan);
          }
        }
      }
    }
    return ranking_;
  }

 private:
  [[nodiscard]] Count q_tiles(const AttentionPlan& plan) const {
    return ceil_div(ceil_div(task_.q_len, plan.q_tile), plan.q_splits);
  }

  void try_tile(AttentionPlan plan) {
    const Count kv_tiles = ceil_div(ceil_div(most_keys_, plan.kv_splits), plan.kv_tile);
    for (const bool keeps_kv : {false, true}) {
      if (keeps_kv && q_tiles(plan) == 1) continue;
      plan.keeps_kv = keeps_kv;
      for (plan.buffering = target_.buffering; plan.buffering > 0; --plan.buffering) {
        plan.kv_slots = keeps_kv ? kv_tiles + plan.buffering - 1 : plan.buffering;
        if (!ranking_.fits(footprint(plan))) continue;
        ranking_.offer(plan, cost(plan));
        break;
      }
    }
  }

  [[nodiscard]] Count footprint(const AttentionPlan& plan) const {
    const Dtype dtype = precision_.activations;
    const Count rows = plan.q_tile * group_;
    const Count d = task_.head_dim;
    Footprint room;
    room.add(dtype, rows, d, (plan.kv_splits > 1 ? 1 : 2) * plan.buffering);
    room.add(precision_.kv, plan.kv_tile, d, 2 * plan.kv_slots);
    room.add(dtype, plan.kv_tile, d, precision_.kv != dtype ? 2 * plan.buffering : 0);
    room.add(Dtype::fp32, rows, plan.kv_tile + d + statistics_per_row, plan.buffering);
    room.add(dtype, rows, plan.kv_tile, plan.buffering);
    return room.bytes();
  }

  [[nodiscard]] double cost(const AttentionPlan& plan) const {
    const Dtype dtype = precision_.activations;
    const Count rows = plan.q_tile * group_;
    const Count d = task_.head_dim;
    const Count keys = ceil_div((task_.kv_len + most_keys_) / 2, plan.kv_splits);
    // A tile of queries meets the keys up to its last token's, and the splits take turns at them.
    const Count masked =
        task_.causal ? task_.q_len - std::min(task_.q_len, plan.q_tile * plan.q_splits) : 0;
    const Count seen = std::max<Count>(1, keys - masked / 2 / plan.kv_splits);
    const Count width = std::min(plan.kv_tile, seen);
    const double full_steps = real(seen) / real(width);
    const double steps = masked > 0 ? full_steps + 0.5 : real(ceil_div(seen, width));

    const Occupancy scores = target_.matmul({rows, width, d}, dtype);
    const Occupancy mix = target_.matmul({rows, d, width}, dtype);
    const Occupancy softmax = target_.vector(VectorFunction::online_softmax, rows, width);
    const Occupancy rescale = target_.vector(VectorFunction::rescale, rows, d);
    const double convert = precision_.kv != dtype
                               ? 2 * real(target_.vector(VectorFunction::convert, width, d).busy)
                               : 0;

    const Count items = heads_ * plan.q_splits * plan.kv_splits;
    const double active = real(std::min(items, target_.cores));
    const auto transfer = [&](double bytes) {
      return target_.transfer_cycles(active * bytes, bytes);
    };
    const double key_bytes = 2 * real(row_bytes(precision_.kv, d));
    const double kv_load = transfer(key_bytes * real(width));
    const double q_move = transfer(
        real(tile_bytes(dtype, rows, d)) *
        target_.byte_cost(row_bytes(dtype, group_ * d), row_bytes(dtype, task_.query_pitch)));
    const double tiles = real(q_tiles(plan));
    const double memory = transfer(key_bytes * (plan.keeps_kv ? real(keys) : tiles * real(seen))) +
                          2 * tiles * q_move;

    const double chain = real(scores.latency + softmax.latency + mix.latency) + convert;
    const double load_chain = plan.keeps_kv ? 0 : target_.memory_latency + kv_load;
    const double per_tile =
        std::max({full_steps * real(scores.interval + mix.interval),
                  full_steps * (real(softmax.busy) + convert) +
                      steps * real(rescale.latency + softmax.latency - softmax.busy),
                  full_steps * real(mix.interval) +
                      steps * real(rescale.latency + mix.latency - mix.interval),
                  steps * (chain + load_chain) / real(plan.buffering)});
    const double waves = real(ceil_div(items, target_.cores));
    const double first_load = q_move + kv_load;
    double cycles = std::max(waves * tiles * per_tile + first_load, waves * memory) + chain +
                    q_move + 2 * target_.memory_latency + target_.launch_overhead;
    if (plan.kv_splits > 1) {
      cycles += 5 * waves * tiles * q_move + combine_overhead(plan.kv_splits, target_);
    }
    const bool reads_once = plan.q_splits * plan.kv_splits == 1 && (plan.keeps_kv || tiles == 1);
    return ranked_cost(cycles, waves * memory, reads_once);
  }

  const AttentionTask& task_;
  Precision precision_;
  const Target& target_;
  Count group_;
  Count heads_;
  Count most_keys_;
  Ranking<AttentionPlan> ranking_;
};

}  // namespace

AttentionPlan plan_attention(const AttentionTask& task, const Op& op, const Target& target) {
  return Planner(task, op, target).rank().winner(op);
}

}  // namespace xsim
