#include "sim/compile/lowering/tiles.hpp"
#include "sim/ops/indexer/indexer.hpp"

namespace xsim {
namespace {

/// A block keeps some tokens' queries, and passes a share of the keys by them.
struct IndexerPlan {
  Count tokens = 1;
  Count keys_per_tile = 1;
  Count splits = 1;
  Count blocks = 1;

  static constexpr Count slots = 2;

  [[nodiscard]] Tiling keys() const {
    Tiling tiling;
    return tiling.set("tile_m", tokens, Tiling::Role::tile_side)
        .set("tile_n", keys_per_tile, Tiling::Role::tile_side)
        .set("split_k", splits, Tiling::Role::depth_split);
  }
};

void rank_indexer_plans(const IndexerTask& task, const TaskContext& context, Ranking& ranking) {
  constexpr Count slots = IndexerPlan::slots;
  const Precision& precision = context.op->precision;
  const Target target(context, path_for(*context.machine, precision.activations), true);
  const Count cores = target.thread_counts().front();
  const Count d = task.head_dim;
  const auto room_to_widen = [&](Dtype dtype, Count count) {
    return target.widens(dtype) ? count : 0;
  };
  for (const Count tokens :
       ranking.choices("tile_m", tile_sizes(std::min<Count>(task.q_len, 16), 1))) {
    for (const Count keys :
         ranking.choices("tile_n", tile_sizes(std::min<Count>(task.kv_len, 1024), 16))) {
      Footprint staged;
      staged.add(precision.activations, task.heads, d + 1, tokens);
      staged.add(precision.kv, keys, d, slots);
      Footprint registers;
      registers.add(target.path.dtype, task.heads, d, room_to_widen(precision.activations, slots));
      registers.add(target.path.dtype, keys, d, room_to_widen(precision.kv, slots));
      registers.add(Dtype::fp32, task.heads, keys, slots);
      registers.add(precision.activations, 1, keys, slots);
      if (ranking.resident(target, staged.bytes(), registers.bytes()) == 0) continue;
      const Count tiles = product(task.batch, ceil_div(task.q_len, tokens));
      const Count key_tiles = ceil_div(task.kv_len, keys);
      const Count splits =
          ranking.choices("split_k", {std::clamp<Count>(cores / tiles, 1, key_tiles)}).front();
      const Count blocks = std::min(cores, product(tiles, splits));
      const double bytes = real(tile_bytes(precision.kv, keys, d));
      const Occupancy scores =
          target.matmul({task.heads, keys, d}, {precision.activations, precision.kv, true});
      const Occupancy pass = target.vector(VectorFunction::relu, task.heads, keys);
      const double step = std::max(real(tokens) * real(scores.latency + 2 * pass.latency),
                                   target.transfer_cycles(real(blocks) * bytes, bytes));
      ranking.offer(IndexerPlan{tokens, keys, splits, blocks},
                    real(ceil_div(product(tiles, splits), blocks)) *
                        (real(ceil_div(key_tiles, splits)) * step + target.memory_latency));
    }
  }
}

void write_indexer(Call& call, const IndexerTask& task, const IndexerPlan& plan,
                   const TaskContext& context) {
  constexpr Count slots = IndexerPlan::slots;
  const Dtype dtype = context.op->precision.activations;
  const Dtype kv = context.op->precision.kv;
  const ArithmeticPath path = path_for(*context.machine, dtype);
  const Count d = task.head_dim;
  const Count tile = plan.keys_per_tile;
  KernelBuilder kernel(call, "indexer", plan.blocks);
  const Expr queries = kernel.tensor("queries", context.tensors[0]);
  const Expr weights = kernel.tensor("weights", context.tensors[1]);
  const Expr keys = kernel.tensor("keys", context.tensors[2]);
  const Expr scores = kernel.tensor("scores", context.tensors[3]);
  const Expr kv_len = task.kv_growth == 0
                          ? Expr(task.kv_len)
                          : kernel.size("kv_len", task.kv_len + context.step * task.kv_growth);
  const Operand q = kernel.buffer("Q", dtype, task.heads, d, plan.tokens);
  const Operand w = kernel.buffer("W", dtype, 1, task.heads, plan.tokens);
  const Operand k = kernel.buffer("K", kv, tile, d, slots);
  const Widener wide_q(kernel, "WideQ", dtype, path, task.heads, d, slots);
  const Widener wide_k(kernel, "WideK", kv, path, tile, d, slots);
  const Operand products = kernel.buffer("Products", Dtype::fp32, task.heads, tile, slots, true);
  const Operand sums = kernel.buffer("Sums", dtype, 1, tile, slots, true);
  const auto of_token = [](Operand operand, const Expr& token) {
    operand.slot = token;
    return operand;
  };

  const Count tiles = ceil_div(task.q_len, plan.tokens);
  kernel.loop(
      "item", kernel.block(), product(task.batch, tiles, plan.splits), plan.blocks,
      [&](const Expr& item) {
        const Expr sequence = item / (tiles * plan.splits);
        const Expr first = kernel.let("first", item / plan.splits % tiles * plan.tokens);
        const Expr tokens = kernel.let("tokens", extent_at(first, plan.tokens, task.q_len));
        const Expr first_row = kernel.let("first_row", sequence * task.q_len + first);
        const Expr seen = kernel.let("seen", kv_len - task.q_len + first + 1);
        kernel.loop("token", 0, tokens, 1, [&](const Expr& token) {
          const Expr row = first_row + token;
          kernel.load(of_token(q, token),
                      StreamTile{0, row * task.heads, 0, task.heads, d}.in(queries, dtype, d));
          kernel.load(of_token(w, token),
                      StreamTile{0, row, 0, 1, task.heads}.in(weights, dtype, task.heads));
        });
        const Expr end = kernel.let("visible", seen + tokens - 1);
        kernel.loop(
            "key", item % plan.splits * tile, end, tile * plan.splits, [&](const Expr& key) {
              const Expr loaded = kernel.let("loaded", clipped(key, tile, end));
              kernel.load(k, StreamTile{0, sequence * task.kv_capacity + key, 0, loaded, d}.in(
                                 keys, kv, d));
              const Operand wide = wide_k.widen(kernel, k, loaded, d);
              kernel.loop("query", max(0, key + 1 - seen), tokens, 1, [&](const Expr& token) {
                const Expr width = kernel.let("width", clipped(key, tile, seen + token));
                kernel.matmul(
                    {products, wide_q.widen(kernel, of_token(q, token), task.heads, d), wide},
                    task.heads, width, d, {}, true, path.on_lanes);
                kernel.vector(VectorFunction::relu, {products, products}, task.heads, width);
                kernel.matmul({sums, of_token(w, token), products}, 1, width, task.heads, {}, false,
                              true);
                kernel.store(sums, StreamTile{0, first_row + token, key, 1, width}.in(
                                       scores, dtype, task.kv_capacity));
              });
            });
      });
}

}  // namespace

Mapping map_task(const IndexerTask& task, const TaskContext& context) {
  Mapping mapping =
      choose_plan(context, [&](Ranking& ranking) { rank_indexer_plans(task, context, ranking); });
  write_indexer(mapping.calls.emplace_back(), task, *mapping.best<IndexerPlan>(), context);
  return mapping;
}

}  // namespace xsim
