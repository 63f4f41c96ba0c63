#include <fmt/core.h>

#include <algorithm>

#include "sim/compile/lowering/tiles.hpp"
#include "sim/ops/attention/plan.hpp"
#include "sim/ops/matmul/matmul.hpp"
#include "sim/ops/rows/rows.hpp"

namespace xsim {
namespace {

/// `AttentionTask::keys_at`, in a trace.
Expr keys_in(const AttentionTask& task, const Expr& step) {
  const Expr keys = task.kv_len + step * task.kv_growth;
  return task.restarts ? (keys - 1) % task.kv_capacity + 1 : min(keys, task.kv_capacity);
}

/// Flash attention: scores never leave the chip, and the softmax is updated tile by tile.
class AttentionKernel {
 public:
  AttentionKernel(Call& call, const AttentionTask& task, const AttentionPlan& plan,
                  const TaskContext& context)
      : task_(task),
        plan_(plan),
        precision_(context.op->precision),
        group_(plan.heads),
        sets_(task.heads / plan.heads),
        items_(product(task.batch, sets_, plan.q_splits, plan.kv_splits)),
        lanes_(context.machine->require(Role::vector_unit).can.vector),
        kernel_(call, "attention", plan.is_grid ? items_ : plan.threads),
        queries_(kernel_.tensor("queries", context.tensors[0])),
        keys_(kernel_.tensor("keys", context.tensors[1])),
        values_(kernel_.tensor("values", context.tensors[2])),
        output_(kernel_.tensor("output", is_split() ? context.workspace : context.tensors[3])),
        kv_len_(task.kv_growth == 0 ? Expr(task.kv_len)
                                    : kernel_.size("kv_len", keys_in(task, context.step))) {
    if (task.has_sinks) sinks_ = kernel_.tensor("sinks", context.tensors[4]);
    // The picks affect only addresses, so their seed is passed as one.
    if (task.picked_from > 0) seed_ = kernel_.tensor("seed", context.step * task.batch);
    const Dtype dtype = precision_.activations;
    const Count rows = plan.rows();
    const Count d = task.head_dim;
    const Count dv = task.value_width();
    const Count slots = plan.buffering;
    const Count lasting = plan.query_slots();
    kernel_.set_resident(plan.resident);
    q_ = kernel_.buffer("Q", dtype, rows, std::max(d, dv), lasting);
    k_ = kernel_.buffer("K", precision_.kv, plan.kv_tile, d, plan.kv_slots);
    if (!task.values_in_keys)
      v_ = kernel_.buffer("V", precision_.kv, plan.kv_tile, dv, plan.kv_slots);
    ArithmeticPath of_queries = plan.path;
    of_queries.on_lanes &= !plan.widens_queries;
    wide_q_ = {kernel_, "WideQ", dtype, of_queries, rows, d, lasting};
    wide_k_ = {kernel_, "WideK", precision_.kv, plan.path, plan.kv_tile, d, slots};
    if (!task.values_in_keys)
      wide_v_ = {kernel_, "WideV", precision_.kv, plan.path, plan.kv_tile, dv, slots};
    if (plan.transposes)
      turned_k_ = kernel_.buffer("TurnedK", plan.path.dtype, d, plan.kv_tile, slots, true);
    scores_ = kernel_.buffer("Scores", Dtype::fp32, rows, plan.kv_tile, slots, true);
    weights_ =
        kernel_.buffer("Weights", plan.path.dtype, rows, plan.kv_tile, plan.weight_slots(), true);
    statistics_ = kernel_.buffer("Stats", Dtype::fp32, rows, statistics_per_row, lasting, true);
    sums_ = kernel_.buffer("Sums", Dtype::fp32, rows, dv, lasting, true);
    // A block is done with its queries by the time it has their results.
    if (!is_split())
      out_ = plan.is_grid ? q_ : kernel_.buffer("Out", dtype, rows, dv, lasting, true);
  }

  void write() {
    const auto write_item = [&](const Expr& item) {
      item_ = item;
      part_ = kernel_.let("part", item % plan_.kv_splits);
      const Expr unsplit = item / plan_.kv_splits;
      head_ = kernel_.let("head", unsplit / (plan_.section * plan_.q_splits) * plan_.section +
                                      unsplit % plan_.section);
      if (!task_.kv_lens.empty())
        kv_len_ = kernel_.let("own_keys", task_.kv_lens.rows_of(head_ / sets_));
      if (!task_.q_lens.empty())
        q_len_ = kernel_.let("own_tokens", task_.q_lens.rows_of(head_ / sets_));
      first_key_ = kernel_.let("first_key", kv_len_ * part_ / plan_.kv_splits);
      end_key_ = kernel_.let("end_key", kv_len_ * (part_ + 1) / plan_.kv_splits);
      if (task_.restarts && is_split()) {
        // A new chunk may have fewer keys than parts. An empty part takes one key, and masks it.
        hidden_keys_ = kernel_.let("hidden_keys", equal(first_key_, end_key_) * kv_len_);
        end_key_ = kernel_.let("some_keys", max(end_key_, first_key_ + 1));
      }
      const Expr iteration = unsplit / plan_.section % plan_.q_splits;
      // Under a mask the last queries take longest, so a grid starts with them.
      if (plan_.is_grid) {
        const Expr token = kernel_.let("token", (plan_.q_splits - 1 - iteration) * plan_.q_tile);
        return kernel_.when(task_.q_lens.empty() ? Expr(1) : less(token, q_len_),
                            [&] { write_query_tile(token); });
      }
      kernel_.loop("token", iteration * plan_.q_tile, q_len_, token_step(),
                   [&](const Expr& token) { write_query_tile(token); });
    };
    if (plan_.is_grid) return write_item(kernel_.block());
    kernel_.loop("item", kernel_.block(), items_, kernel_.grid(), write_item);
  }

 private:
  [[nodiscard]] bool is_split() const { return plan_.kv_splits > 1; }
  /// The last key that the mask shows the first query.
  [[nodiscard]] Expr first_diagonal() const { return kv_len_ - q_len_ + task_.lookahead; }
  [[nodiscard]] Count token_step() const { return plan_.q_tile * plan_.q_splits; }

  void pad(Count cols, Count depth = 1) {
    if (plan_.is_grid) kernel_.pad(plan_.padded_rows, cols, depth);
  }

  /// The end of the keys that the queries before `end_token` see.
  [[nodiscard]] Expr visible_end(const Expr& end_token) const {
    if (!task_.causal || task_.q_len == 1) return end_key_;
    return min(end_key_, first_diagonal() + end_token);
  }

  void write_query_tile(const Expr& token) {
    const Expr tokens = kernel_.let("tokens", clipped(token, plan_.q_tile, q_len_));
    const Expr rows = kernel_.let("rows", tokens * group_);
    const Expr first_row = kernel_.let("first_row", task_.first_token_of(head_ / sets_) + token);
    // A token's values for the heads of this group, of which each head has `width`.
    const auto tile = [&](const Expr& row, Count width) {
      return StreamTile{0, row, head_ % sets_ * (group_ * width), tokens, group_ * width};
    };
    const Dtype dtype = precision_.activations;
    const Count d = task_.head_dim;
    kernel_.load(q_, tile(first_row, d).in(queries_, dtype, task_.query_pitch));
    query_ = wide_q_.widen(kernel_, q_, rows, d);
    const Expr end = kernel_.let("visible", visible_end(token + tokens));
    // A window skips the tiles that lie wholly before it.
    if (task_.window > 0)
      first_key_ = kernel_.let("oldest", max(0, first_diagonal() + token + (1 - task_.window)) /
                                             plan_.kv_tile * plan_.kv_tile);
    const Count dv = task_.value_width();
    kernel_.loop("key", first_key_, end, plan_.kv_tile,
                 [&](const Expr& key) { write_key_tile(token, rows, key, end); });
    if (task_.has_sinks) kernel_.when(equal(part_, 0), [&] { write_sinks(tokens, rows); });
    spend_instructions(kernel_, {statistics_.buffer, 0}, plan_.block_instructions, 1, lanes_.lanes);

    if (!is_split()) {
      kernel_.vector(VectorFunction::normalize, {out_, sums_, statistics_}, rows, dv);
      kernel_.store(out_, tile(first_row, dv).in(output_, dtype, task_.heads * dv));
      return;
    }
    const Count all_tokens = product(task_.batch, task_.q_len);
    const Expr row = part_ * all_tokens + first_row;
    const Count partial_bytes =
        tile_bytes(Dtype::fp32, product(plan_.kv_splits, all_tokens, task_.heads), dv);
    kernel_.store(sums_, tile(row, dv).in(output_, Dtype::fp32, task_.heads * dv));
    kernel_.store(statistics_,
                  tile(row, statistics_per_row)
                      .in(output_ + partial_bytes, Dtype::fp32, task_.heads * statistics_per_row));
  }

  /// A sink is one more score for each row, with no value to add. It takes the queries' room.
  void write_sinks(const Expr& tokens, const Expr& rows) {
    const Expr first = sinks_ + head_ % sets_ * row_bytes(precision_.activations, group_);
    kernel_.load(q_, {first, tokens, group_, 0});
    kernel_.vector(VectorFunction::online_softmax, {weights_, q_, statistics_}, rows, 1, 0);
    kernel_.vector(VectorFunction::rescale, {sums_, statistics_}, rows, task_.value_width());
  }

  /// `count` rows of `width` values from `key` on, of the keys or the values.
  [[nodiscard]] Region cached(const Expr& tensor, const Expr& row, const Expr& key,
                              const Expr& count, Count width) const {
    const Count bytes = row_bytes(precision_.kv, width);
    if (task_.picked_from == 0) return {tensor + row * bytes, count, width};
    const Expr entry = head_ / sets_;
    const Expr seen = entry % task_.chunks + task_.picked_from;
    const Expr pick = key + KernelBuilder::row();
    const Expr from = pick * seen / task_.kv_len;
    const Expr gap = (pick + 1) * seen / task_.kv_len - from;
    return {tensor + (row - key) * bytes, count, width, bytes,
            from + random((seed_ + entry) * task_.kv_len + pick, gap)};
  }

  void write_key_tile(const Expr& token, const Expr& rows, const Expr& key, const Expr& end) {
    const Count d = task_.head_dim;
    const Count dv = task_.value_width();
    const Expr width = kernel_.let("width", clipped(key, plan_.kv_tile, end));
    Operand k = k_;
    Operand v = v_;
    Expr is_new = 1;
    Expr loaded = width;
    if (plan_.keeps_kv) {
      const Count tiles = plan_.kv_slots - plan_.buffering + 1;
      k.slot = kernel_.let(
          "slot",
          (item_ / kernel_.grid() * tiles + (key - first_key_) / plan_.kv_tile) % plan_.kv_slots);
      v.slot = k.slot;
      is_new = max(less(token, token_step()),
                   at_least(key, visible_end(token - token_step() + plan_.q_tile)));
      loaded = clipped(key, plan_.kv_tile, end_key_);
    }
    kernel_.when(is_new, [&] {
      const Expr row =
          kernel_.let("cached", task_.first_key_of(head_ / (sets_ / task_.kv_heads)) + key);
      kernel_.load(k, cached(keys_, row, key, loaded, d));
      if (!task_.values_in_keys) kernel_.load(v, cached(values_, row, key, loaded, dv));
    });
    k = wide_k_.widen(kernel_, k, width, d);
    v = task_.values_in_keys ? k : wide_v_.widen(kernel_, v, width, dv);
    const Expr is_later = kernel_.let("later", less(first_key_, key));
    const Expr diagonal = task_.causal ? first_diagonal() + token - key - hidden_keys_ : Expr();
    if (plan_.transposes) transpose(kernel_, turned_k_, k, width, d, transposing_steps(lanes_));
    kernel_.matmul({scores_, query_, plan_.transposes ? turned_k_ : k}, rows, width, d, {},
                   !plan_.transposes, plan_.path.on_lanes);
    pad(plan_.kv_tile);
    kernel_.vector(VectorFunction::online_softmax, {weights_, scores_, statistics_}, rows, width,
                   equal(is_later, 0), diagonal);
    if (task_.window > 0) kernel_.set(attribute::window, task_.window);
    pad(plan_.kv_tile);
    spend_instructions(kernel_, {statistics_.buffer, 0},
                       (task_.has_position_bias ? bias_instructions : 0) +
                           plan_.score_instructions +
                           plan_.cache_instructions * real(d) / real(plan_.rows()),
                       plan_.rows(), plan_.kv_tile);
    kernel_.when(is_later, [&] {
      kernel_.vector(VectorFunction::rescale, {sums_, statistics_}, rows, dv);
      pad(dv);
    });
    kernel_.matmul({sums_, weights_, v}, rows, dv, width, is_later, false, plan_.path.on_lanes);
    pad(dv, plan_.kv_tile);
  }

  /// To look a score's bias up and add it.
  static constexpr double bias_instructions = 2;

  AttentionTask task_;
  AttentionPlan plan_;
  Precision precision_;
  /// The query heads per block, and the number of such head sets per sequence.
  Count group_;
  Count sets_;
  Count items_;
  const VectorShape& lanes_;
  KernelBuilder kernel_;
  Expr queries_, keys_, values_, output_, kv_len_, sinks_, seed_;
  Operand q_, query_, k_, turned_k_, v_, scores_, weights_, statistics_, sums_, out_;
  Widener wide_q_, wide_k_, wide_v_;
  Expr item_, part_, head_, first_key_, end_key_;
  Expr hidden_keys_ = 0;
  Expr q_len_ = task_.q_len;
};

/// Two matmuls and a softmax, with all the scores in memory, masked or not. The first matmul takes
/// the task's plan.
Mapping map_unfused(const AttentionTask& task, const TaskContext& context) {
  if (task.window > 0) throw ValueError("only fused attention has a window");
  if (task.has_sinks || task.chunks > 1 || task.picked_from > 0)
    throw ValueError("only fused attention has sinks, chunks or top_k");
  Op op = *context.op;
  op.precision.weights = op.precision.kv;
  if (op.strategy != Strategy::automatic)
    op.strategy = op.strategy == Strategy::dots ? Strategy::inline_lanes : Strategy::library;
  const Count products = product(task.batch, task.kv_heads);
  const Count rows = product(task.q_len, task.heads / task.kv_heads);
  const Expr& scores = context.workspace;
  const auto with = [&](std::vector<Expr> tensors) {
    TaskContext own =
        context.helper(std::move(tensors),
                       tile_bytes(op.precision.activations, product(products, rows), task.kv_len));
    own.op = &op;
    return own;
  };
  TaskContext first = with({context.tensors[0], context.tensors[1], scores});
  first.plan = context.plan;
  first.pins = context.pins;
  first.candidates = context.candidates;
  Mapping mapping = map_task(MatmulTask{{rows, task.kv_len, task.head_dim}, products}, first);
  mapping.append(map_masked_rows(
      RowTask{VectorFunction::softmax, products * rows, task.kv_len, task.kv_len, task.kv_len},
      task.causal ? task.q_len : 1, with({scores, scores})));
  mapping.append(map_task(MatmulTask{{rows, task.value_width(), task.kv_len}, products},
                          with({scores, context.tensors[2], context.tensors[3]})));
  return mapping;
}

}  // namespace

Mapping map_task(const AttentionTask& task, const TaskContext& context) {
  if (!task.fused || context.op->strategy == Strategy::matmuls) return map_unfused(task, context);
  Mapping mapping = choose_plan(
      context, [&](Ranking& ranking) { context.backend->rank_plans(task, context, ranking); });
  const AttentionPlan& plan = *mapping.best<AttentionPlan>();
  AttentionKernel(mapping.calls.emplace_back(), task, plan, context).write();
  if (plan.kv_splits > 1) {
    mapping.calls.push_back(
        combine_parts(plan.kv_splits, product(task.batch, task.q_len, task.heads),
                      task.value_width(), true, context.helper({context.tensors[3]})));
  }
  return mapping;
}

}  // namespace xsim
