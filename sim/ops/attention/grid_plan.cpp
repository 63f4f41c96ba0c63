#include <cmath>

#include "sim/ops/attention/plan.hpp"

namespace xsim {
namespace {

/// A block takes one tile of queries of one KV head, or a range of its keys.
class GridAttentionPlanner {
 public:
  GridAttentionPlanner(const AttentionTask& task, const Precision& precision, const Target& target,
                       Ranking& ranking)
      : task_(task),
        precision_(precision),
        target_(target),
        ranking_(ranking),
        group_(task.heads / task.kv_heads),
        keys_((task.kv_len + task.max_keys()) / 2) {}

  void rank(bool as_dots) {
    const KernelLibrary& library = target_.stack->library;
    const bool is_decode = task_.is_decode();
    const bool scales_cache = is_quantised(precision_.kv) && !as_dots;
    AttentionPlan plan{.path = target_.path,
                       .is_grid = true,
                       .score_instructions = as_dots
                                                 ? library.dot_instructions *
                                                       real(task_.head_dim + task_.value_width())
                                                 : library.score_instructions,
                       .cache_instructions = scales_cache ? library.cache_instructions : 0,
                       .block_instructions =
                           is_decode ? library.decode_instructions : library.prefill_instructions};
    const TileList& decode_tiles =
        task_.values_in_keys ? library.latent_tiles : library.decode_tiles;
    for (const auto& [usual_rows, usual_keys] : is_decode ? decode_tiles : library.prefill_tiles) {
      plan.padded_rows = ranking_.choices("tile_m", {as_dots ? 1 : usual_rows}).front();
      plan.kv_tile = ranking_.choices("tile_n", {usual_keys}).front();
      try_tile(plan);
    }
    // Large heads, or a small chip, may leave room for none of the stack's tiles.
    while (ranking_.is_empty() && plan.padded_rows * plan.kv_tile > 1) {
      Count& larger = plan.padded_rows > plan.kv_tile ? plan.padded_rows : plan.kv_tile;
      larger /= 2;
      try_tile(plan);
    }
  }

 private:
  void try_tile(AttentionPlan plan) {
    plan.heads = task_.is_decode() || target_.stack->library.packs_heads
                     ? std::min(group_, plan.padded_rows)
                     : 1;
    while (group_ % plan.heads != 0) --plan.heads;
    plan.q_tile = std::min(plan.padded_rows / plan.heads, task_.q_len);
    plan.q_splits = ceil_div(task_.q_len, plan.q_tile);
    try_splits(plan);
  }

  void try_splits(AttentionPlan plan) {
    const Stack& stack = *target_.stack;
    const Count sets = product(task_.batch, task_.heads / plan.heads);
    // The heads whose keys and values the cache can hold run together, longest tiles first.
    const Count head_bytes = tile_bytes(precision_.kv, 2 * task_.max_keys(), task_.head_dim);
    plan.section = std::clamp<Count>(
        target_.last_cache_bytes / 2 / head_bytes * (group_ / plan.heads), 1, sets);
    if (!stack.library.interleaves_heads && !task_.is_decode()) plan.section = 1;
    while (sets % plan.section != 0) --plan.section;
    const bool may_split =
        stack.library.splits_keys != KernelLibrary::KeySplits::grouped_heads || group_ > 1;
    const Count sharers =
        stack.library.splits_keys == KernelLibrary::KeySplits::per_batch ? task_.batch : 1;
    const Count maximum =
        may_split ? std::max<Count>(1, stack.library.max_key_splits / sharers) : 1;
    std::vector<Count> splits{1};
    for (Count parts = 2; parts <= maximum && parts * sets * plan.q_splits <= 4 * target_.cores &&
                          (parts - 1) * plan.kv_tile < keys_;
         parts += std::max<Count>(1, parts / 6))
      splits.push_back(parts);
    for (const Count kv_splits : ranking_.choices("split_k", splits, 1, maximum)) {
      plan.kv_splits = kv_splits;
      if (task_.can_split_keys(kv_splits))
        try_stages(plan, product(sets, plan.q_splits, kv_splits));
    }
  }

  void try_stages(AttentionPlan plan, Count blocks) {
    Count wanted = ceil_div(blocks, target_.cores);
    if (const Count most = target_.stack->library.prefill_resident; most > 0 && !task_.is_decode())
      wanted = std::min(wanted, most);
    for (const Count stages : ranking_.stages(target_.stack->library.attention_stages)) {
      plan.kv_slots = stages;
      plan.buffering = std::min<Count>(2, stages);
      const auto [staged, registers] = attention_room(task_, plan, precision_);
      const Count room = ranking_.resident(target_, staged, registers);
      plan.resident = ranking_.choices("resident", {std::min(room, wanted)}).front();
      if (room == 0 || plan.resident > room) continue;
      ranking_.offer(plan, cost(plan, blocks));
      if (room >= std::min(wanted, target_.stack->library.max_resident)) break;
    }
  }

  [[nodiscard]] double cost(const AttentionPlan& plan, Count blocks) const {
    const Count rows = plan.q_tile * plan.heads;
    const Count d = task_.head_dim;
    const double longest = real(keys_) / real(plan.kv_splits);
    const double masked =
        task_.causal ? real(task_.q_len - plan.q_tile) / 2 / real(plan.kv_splits) : 0;
    const double seen = std::max(
        1.0,
        std::min(longest - masked, task_.window > 0 ? real(task_.window + plan.q_tile) : longest));
    const auto width = std::min(plan.kv_tile, static_cast<Count>(std::ceil(seen)));
    const AttentionStep step(target_, precision_, plan, plan.rows(), plan.kv_tile, d);
    const double steps = masked > 0 ? std::max(1.0, seen / real(plan.kv_tile) + 0.4)
                                    : std::ceil(seen / real(plan.kv_tile));
    const double key_bytes =
        real(row_bytes(precision_.kv, d)) * real(cached_width(task_)) / real(d);
    const double query_bytes = real(tile_bytes(precision_.activations, 2 * rows, d));
    const double loads = key_bytes * seen + query_bytes;
    const double from_memory =
        key_bytes * longest / real(plan.q_splits * (group_ / plan.heads)) + query_bytes;
    const double on_core = real(ceil_div(blocks, target_.cores));
    // Blocks of unequal length even out over the cores.
    const double share =
        masked > 0 ? std::max(real(blocks) / real(target_.cores) + 0.3, longest / seen) : on_core;
    const double step_load = target_.transfer_cycles(0, key_bytes * real(width), 0);
    const double compute =
        share * (plan.block_instructions *
                     target_.conversion(Dtype::fp32, Dtype::fp32, 4, target_.lanes.lanes) / 4 +
                 steps * std::max(step.busy, 2 * key_bytes * real(width) /
                                                 target_.scratchpad_bytes_per_cycle));
    const double moving =
        std::max(target_.transfer_cycles(real(blocks) * from_memory, share * from_memory),
                 target_.transfer_cycles(real(blocks) * loads, share * loads, 0));
    const double in_turn = std::max(1.0, share / real(plan.resident));
    const double chain =
        in_turn * (steps - 1) *
        std::max({step.chain / real(plan.buffering), step.serial,
                  (step.chain + target_.memory_latency + step_load) / real(plan.kv_slots)});
    const double ends = in_turn / real(plan.resident) *
                        (2 * target_.memory_latency + target_.block_overhead + step.chain +
                         target_.transfer_cycles(0, query_bytes, 0));
    double cycles =
        target_.launch_cycles(blocks) + ends +
        std::pow(std::pow(compute, 6) + std::pow(moving, 6) + std::pow(chain, 6), 1.0 / 6);
    if (plan.kv_splits > 1)
      cycles +=
          combine_overhead(plan.kv_splits, target_) +
          target_.transfer_cycles(real(blocks) * 2 * query_bytes, on_core * 2 * query_bytes, 0);
    return cycles;
  }

  const AttentionTask& task_;
  Precision precision_;
  const Target& target_;
  Ranking& ranking_;
  Count group_;
  Count keys_;
};

}  // namespace

void rank_grid_attention_plans(const AttentionTask& task, const TaskContext& context,
                               Ranking& ranking, bool as_dots) {
  const Target target = attention_target(context, as_dots);
  GridAttentionPlanner(task, context.op->precision, target, ranking).rank(as_dots);
}

}  // namespace xsim
