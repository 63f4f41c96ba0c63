#include "sim/ops/attention/plan.hpp"

#include <algorithm>
#include <numeric>

#include "sim/compile/lowering/tiles.hpp"

namespace xsim {
namespace {

constexpr Count max_sampled_tiles = 7;
/// The share of a step's shorter part, its work or its latency, that the longer does not hide.
constexpr double idle_share = 0.15;

class AttentionPlanner {
 public:
  AttentionPlanner(const AttentionTask& task, const Precision& precision, const Target& target,
                   Ranking& ranking, bool as_dots, KvReuse reuse)
      : as_dots_(as_dots),
        places_tiles_(reuse == KvReuse::in_scratchpad),
        task_(task),
        precision_(precision),
        target_(target),
        group_(task.heads / task.kv_heads),
        heads_(product(task.batch, task.kv_heads)),
        max_keys_(task.max_keys()),
        ranking_(ranking) {}

  void rank(Count threads) {
    AttentionPlan plan{.path = target_.path, .heads = group_};
    const KernelLibrary& library = target_.stack->library;
    plan.widens_queries = !places_tiles_ && library.widens_attention;
    if (!places_tiles_ && library.dot_rows > 0) {
      plan.transposes = !as_dots_ && plan.path.on_lanes && task_.q_len * group_ > library.dot_rows;
      fixed_tile_ = (plan.transposes ? library.prefill_tiles : library.decode_tiles).front();
      return rank(threads, plan);
    }
    plan.may_transpose = plan.path.on_lanes && !as_dots_ && places_tiles_;
    rank(threads, plan);
    plan.transposes = true;
    if (plan.may_transpose) rank(threads, plan);
  }

 private:
  void rank(Count threads, AttentionPlan plan) {
    const MatmulShape fold = target_.array.fold_extents(target_.path.dtype);
    // Keys are the n of one product and the k of the other.
    const Count kv_grain = std::max(fold.n, fold.k);
    const Count q_grain = ceil_div(fold.m, group_);
    const Count splits = threads / std::gcd(threads, heads_);
    for (const Count q_splits : ranking_.choices("split_m", split_counts(splits))) {
      for (const Count kv_splits : ranking_.choices(
               "split_k",
               split_counts(std::min(target_.stack->library.max_key_splits, splits / q_splits)))) {
        if (!task_.can_split_keys(kv_splits)) continue;
        plan.q_splits = q_splits;
        plan.kv_splits = kv_splits;
        plan.threads = target_.threads_for(threads, product(heads_, q_splits, kv_splits));
        for (const Count q_tile : ranking_.choices("tile_m", query_tiles(q_grain, q_splits))) {
          if (ceil_div(task_.q_len, q_tile) < q_splits) continue;
          for (const Count kv_tile :
               ranking_.choices("tile_n", key_tiles(ceil_div(max_keys_, kv_splits), kv_grain))) {
            plan.q_tile = q_tile;
            plan.kv_tile = kv_tile;
            if (!places_tiles_)
              plan.block_instructions =
                  2 * target_.stack->library.row_instructions * real(plan.rows());
            try_tile(plan);
          }
        }
      }
    }
  }

  [[nodiscard]] std::vector<Count> query_tiles(Count grain, Count splits) const {
    if (as_dots_) return {1};
    if (!fixed_tile_) return tile_sizes(task_.q_len, grain);
    const Count tiles = std::max(splits, ceil_div(task_.q_len * group_, fixed_tile_->first));
    return {ceil_div(task_.q_len, tiles)};
  }

  [[nodiscard]] std::vector<Count> key_tiles(Count keys, Count grain) const {
    return fixed_tile_ ? std::vector{std::min(keys, fixed_tile_->second)} : tile_sizes(keys, grain);
  }

  [[nodiscard]] Count q_tiles(const AttentionPlan& plan) const {
    return ceil_div(ceil_div(task_.q_len, plan.q_tile), plan.q_splits);
  }

  void try_tile(AttentionPlan plan) {
    const Count kv_tiles = ceil_div(ceil_div(max_keys_, plan.kv_splits), plan.kv_tile);
    for (const bool keeps_kv : {false, true}) {
      if (keeps_kv && (q_tiles(plan) == 1 || task_.window > 0 || !places_tiles_)) continue;
      plan.keeps_kv = keeps_kv;
      for (const Count stages : stages_) {
        plan.buffering = stages;
        plan.kv_slots = keeps_kv ? kv_tiles + stages - 1 : stages;
        const auto [staged, registers] = attention_room(task_, plan, precision_);
        if (ranking_.resident(target_, staged, registers) == 0) continue;
        ranking_.offer(plan, cost(plan), reread_bytes(plan));
        break;
      }
    }
  }

  [[nodiscard]] double reread_bytes(const AttentionPlan& plan) const {
    constexpr std::size_t keys = 1;
    if (target_.is_on_chip(keys)) return 0;
    const double passes = real(plan.q_splits) * (plan.keeps_kv ? 1 : real(q_tiles(plan)));
    return (passes - 1) * (task_.causal ? 0.5 : 1) * real(heads_) * real(max_keys_) *
           real(row_bytes(precision_.kv, cached_width(task_)));
  }

  /// The mean over some query tiles of their steps, of which the last is ragged. A short step
  /// still pays for each row's reductions and rescaling.
  [[nodiscard]] double query_tile_cycles(const AttentionPlan& plan, Count keys,
                                         double load_per_key) const {
    const auto step_cycles = [&](Count width) {
      if (width == 0) return 0.0;
      const AttentionStep step(target_, precision_, plan, plan.q_tile * group_, width,
                               task_.head_dim);
      const double load = plan.keeps_kv ? 0 : target_.memory_latency + load_per_key * real(width);
      const double waiting = std::max(step.serial, (step.chain + load) / real(plan.buffering));
      // A unit idles before the dependencies alone would set the pace.
      return std::max(step.busy, waiting) + idle_share * std::min(step.busy, waiting);
    };
    const Count tiles = q_tiles(plan);
    const Count samples = task_.causal ? std::min(tiles, max_sampled_tiles) : 1;
    const double whole = step_cycles(std::min(plan.kv_tile, keys));
    double cycles = 0;
    for (Count i = 0; i < samples; ++i) {
      // The slowest split has the last tile.
      const Count later = (2 * i + 1) * tiles / (2 * samples) * plan.q_splits * plan.q_tile;
      const Count masked = task_.causal && later > 0 ? later - ragged_queries(plan) : 0;
      const Count seen = std::clamp<Count>(
          keys - masked / plan.kv_splits, 1,
          task_.window > 0 ? task_.window + plan.q_tile + plan.kv_tile / 2 : keys);
      cycles += real(seen / plan.kv_tile) * whole + step_cycles(seen % plan.kv_tile);
    }
    return cycles / real(samples);
  }

  /// The queries that the last tile lacks.
  [[nodiscard]] Count ragged_queries(const AttentionPlan& plan) const {
    return round_up(task_.q_len, plan.q_tile) - task_.q_len;
  }

  [[nodiscard]] double cost(const AttentionPlan& plan) const {
    const Dtype dtype = precision_.activations;
    const Count rows = plan.q_tile * group_;
    const Count d = task_.head_dim;
    const Count keys = ceil_div((task_.kv_len + max_keys_) / 2, plan.kv_splits);
    // A query tile sees the keys up to its last token, and query tiles are dealt round-robin to the
    // splits.
    const Count masked =
        task_.causal ? task_.q_len - std::min(task_.q_len, plan.q_tile * plan.q_splits) : 0;
    const Count seen =
        std::clamp<Count>(keys - masked / 2 / plan.kv_splits, 1,
                          task_.window > 0 ? task_.window + plan.q_tile + plan.kv_tile / 2 : keys);
    const Count width = std::min(plan.kv_tile, seen);
    const double full_steps = real(seen) / real(width);
    const double steps = masked > 0 ? full_steps + 0.5 : real(ceil_div(seen, width));

    const AttentionStep step(target_, precision_, plan, rows, width, d);
    const Count items = heads_ * plan.q_splits * plan.kv_splits;
    const double active = real(plan.threads);
    const auto transfer = [&](double bytes) {
      return target_.transfer_cycles(active * bytes, bytes);
    };
    const double key_bytes = real(row_bytes(precision_.kv, cached_width(task_)));
    const double kv_load = transfer(key_bytes * real(width));
    const double q_move = transfer(
        real(tile_bytes(dtype, rows, d)) *
        target_.byte_cost(row_bytes(dtype, group_ * d), row_bytes(dtype, task_.query_pitch)));
    const double tiles = real(q_tiles(plan));
    const double all_keys = key_bytes * real(keys);
    const double again =
        plan.keeps_kv ? 0 : std::max(0.0, key_bytes * tiles * real(seen) - all_keys);
    // Without caches, the memory turns its bus around for each tile of results.
    const double turnaround =
        places_tiles_ && target_.last_cache_bytes == 0 ? target_.memory_latency : 0;
    const double memory = transfer(all_keys) +
                          target_.transfer_cycles(active * again, again, active * all_keys) +
                          2 * tiles * q_move + tiles * turnaround;
    const double chain = step.chain;
    const double load_chain = plan.keeps_kv ? 0 : target_.memory_latency + kv_load;
    const double per_tile = places_tiles_
                                ? query_tile_cycles(plan, keys, kv_load / real(width))
                                : std::max({full_steps * step.busy, steps * step.serial,
                                            steps * (chain + load_chain) / real(plan.buffering)});
    const double waves = real(ceil_div(items, plan.threads));
    const double first_load = q_move + kv_load;
    double cycles = std::max(waves * tiles * per_tile + first_load, waves * memory) + chain +
                    q_move + 2 * target_.memory_latency + target_.launch_cycles(plan.threads);
    if (plan.kv_splits > 1) {
      cycles += 5 * waves * tiles * q_move + combine_overhead(plan.kv_splits, target_);
    }
    const bool reads_once = plan.q_splits * plan.kv_splits == 1 && (plan.keeps_kv || tiles == 1);
    constexpr double handicap = 1.1;
    return ranked_cost(cycles * (reads_once ? 1 : handicap), waves * memory);
  }

  bool as_dots_;
  bool places_tiles_;
  const AttentionTask& task_;
  Precision precision_;
  const Target& target_;
  Count group_;
  Count heads_;
  Count max_keys_;
  Ranking& ranking_;
  /// Rows and keys, if the library has only one tile for this.
  std::optional<std::pair<Count, Count>> fixed_tile_;
  std::vector<Count> stages_ = ranking_.stages();
};

}  // namespace

Tiling AttentionPlan::keys() const {
  Tiling keys;
  if (may_transpose) keys.set("kernel", transposes ? "outer" : "dot");
  keys.set("tile_m", is_grid ? padded_rows : q_tile, Tiling::Role::tile_side)
      .set("tile_n", kv_tile, Tiling::Role::tile_side)
      .set("stages", is_grid ? kv_slots : buffering, Tiling::Role::schedule)
      .set("split_k", kv_splits, Tiling::Role::depth_split);
  if (is_grid) return keys.set("resident", resident, Tiling::Role::schedule);
  return keys.set("split_m", q_splits)
      .set("kept", keeps_kv ? "keys" : "neither")
      .set("threads", threads);
}

std::pair<Count, Count> attention_room(const AttentionTask& task, const AttentionPlan& plan,
                                       const Precision& precision) {
  const Count rows = plan.rows();
  const Count d = task.head_dim;
  const auto widens = [&](Dtype dtype) { return !plan.path.on_lanes && dtype != plan.path.dtype; };
  Footprint staged;
  const Count dv = task.value_width();
  staged.add(precision.activations, rows, std::max(d, dv), plan.query_slots());
  staged.add(precision.kv, plan.kv_tile, d, plan.kv_slots);
  staged.add(precision.kv, plan.kv_tile, dv, task.values_in_keys ? 0 : plan.kv_slots);
  Footprint registers;
  registers.add(precision.activations, rows, dv,
                plan.kv_splits > 1 || plan.is_grid ? 0 : plan.query_slots());
  const bool copies_queries = plan.widens_queries ? precision.activations != plan.path.dtype
                                                  : widens(precision.activations);
  registers.add(plan.path.dtype, rows, d, copies_queries ? plan.query_slots() : 0);
  registers.add(plan.path.dtype, plan.kv_tile, cached_width(task),
                widens(precision.kv) ? plan.buffering : 0);
  registers.add(plan.path.dtype, plan.kv_tile, d, plan.transposes ? plan.buffering : 0);
  registers.add(Dtype::fp32, rows, dv + statistics_per_row, plan.query_slots());
  registers.add(Dtype::fp32, rows, plan.kv_tile, plan.buffering);
  registers.add(plan.path.dtype, rows, plan.kv_tile, plan.weight_slots());
  return {staged.bytes(), registers.bytes()};
}

AttentionStep::AttentionStep(const Target& target, const Precision& precision,
                             const AttentionPlan& plan, Count rows, Count width, Count head_dim) {
  const bool transposes = plan.transposes;
  const Occupancy scores = target.matmul(
      {rows, width, head_dim},
      {precision.activations, transposes ? target.path.dtype : precision.kv, !transposes});
  const Occupancy mix =
      target.matmul({rows, head_dim, width}, {target.path.dtype, precision.kv, false});
  const Occupancy softmax = target.vector(VectorFunction::online_softmax, rows, width);
  const Occupancy rescale = target.vector(VectorFunction::rescale, rows, head_dim);
  const auto spent = [&](double instructions, Count count) {
    return plan.is_grid ? instructions * target.conversion(Dtype::fp32, Dtype::fp32, count, width)
                        : 0;
  };
  const double extra =
      spent(plan.score_instructions, rows) + spent(plan.cache_instructions, head_dim);
  const double turning = transposes
                             ? target.conversion(precision.kv, target.path.dtype,
                                                 width * transposing_steps(target.lanes), head_dim)
                             : 0;
  const double widening = 2 * target.widening(precision.kv, width, head_dim) + turning + extra;
  const double matmuls = real(scores.interval + mix.interval);
  const double vectors = real(softmax.latency + rescale.latency) + widening;
  busy = target.path.on_lanes ? matmuls + vectors
                              : std::max(matmuls + target.lanes.issue_share * vectors, vectors);
  chain = real(scores.latency + softmax.latency + mix.latency) + widening;
  serial = real(mix.latency + rescale.latency);
}

Target attention_target(const TaskContext& context, bool as_dots) {
  const Machine& machine = *context.machine;
  if (context.backend->widens_attention(machine.stack.library))
    return {context, lanes_path(machine, Dtype::fp32), true};
  return {context, (as_dots ? lanes_path : path_for)(machine, context.op->precision.activations),
          true};
}

void rank_attention_plans(const AttentionTask& task, const TaskContext& context, Ranking& ranking,
                          KvReuse reuse) {
  const bool as_dots = context.op->strategy == Strategy::dots;
  const Target target = attention_target(context, as_dots);
  for (const Count threads : ranking.choices("threads", target.thread_counts(), 1, target.cores))
    AttentionPlanner(task, context.op->precision, target, ranking, as_dots, reuse).rank(threads);
}

}  // namespace xsim
