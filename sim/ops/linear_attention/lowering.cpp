// An item is some heads of one group and sequence, and some columns of their states, which stay on
// the core. One token updates them on the lanes. A prompt takes matmuls, chunk by chunk: with g the
// decay's exponent since the chunk began, and L[i][j] = exp(g[j] - g[i]) for j <= i,
//
//   U = step V, or else the solution of (I + beta (K K' * L below the diagonal)) U =
//       beta (V - exp(-g) K S)
//   Y = exp(-g) Q S + (Q K' * L) U
//   S = exp(-g[last]) S + K' (exp(g - g[last]) U)

#include "sim/ops/common/recurrence.hpp"
#include "sim/ops/linear_attention/estimate.hpp"

namespace xsim {
namespace {

class LinearAttentionKernel {
 public:
  LinearAttentionKernel(Call& call, const LinearAttentionTask& task, const ScanPlan& plan,
                        const Target& target, const TaskContext& context)
      : task_(task),
        plan_(plan),
        target_(&target),
        precision_(context.op->precision),
        across_(ceil_div(task.value_dim, plan.cols)),
        state_slots_(decodes() ? 2 * plan.slots : plan.heads),
        kernel_(call, decodes() ? "state_update" : task.name(), plan.blocks),
        state_(kernel_, precision_.kv, task.key_dim, plan.cols, state_slots_) {
    const std::vector<TaskOperand> operands = operands_of(task, precision_);
    for (std::size_t i = 0; i < operands.size(); ++i)
      tensors_.push_back(kernel_.tensor(std::string(operands[i].name), context.tensors[i]));
    declare_buffers();
  }

  [[nodiscard]] ScanCost cost() const { return estimate(task_, plan_, precision_, *target_); }

  void write() {
    const Count sets = task_.heads / plan_.heads;
    kernel_.loop("item", kernel_.block(), product(task_.sequences, sets, across_), kernel_.grid(),
                 [&](const Expr& item) {
                   item_ = item;
                   sequence_ = kernel_.let("sequence", item / (sets * across_));
                   first_head_ = kernel_.let("first_head", item / across_ % sets * plan_.heads);
                   col_ = kernel_.let("left", item % across_ * plan_.cols);
                   cols_ = kernel_.let("width", extent_at(col_, plan_.cols, task_.value_dim));
                   write_item();
                 });
  }

 private:
  using enum VectorFunction;
  enum class Tensor : std::size_t { output, queries, keys, values, gates, parameters, state };

  [[nodiscard]] bool decodes() const { return task_.tokens == 1; }
  [[nodiscard]] bool converts_keys() const {
    return task_.is_delta() || target_->path.dtype != precision_.activations;
  }

  void declare_buffers() {
    const auto [rows, cols, heads, slots, blocks] = plan_;
    const Count depth = task_.key_dim;
    const auto stream = [&](const char* name, Count height, Count width) {
      return kernel_.buffer(name, precision_.activations, height, width, plan_.slots);
    };
    const auto sums = [&](const char* name, Count height, Count width, Count count = 1) {
      return kernel_.buffer(name, Dtype::fp32, height, width, count, true);
    };
    const auto factor = [&](const char* name, Count height, Count width, Count count = 1) {
      return kernel_.buffer(name, target_->path.dtype, height, width, count,
                            count > 1 || decodes());
    };
    // One value that a command gives to all of its rows needs room for as many.
    logs_ = stream("RateLogs", 1, heads);
    biases_ = stream("Biases", 1, heads);
    if (!task_.is_delta()) skips_ = stream("Skips", 1, std::max(heads, rows));
    gates_ = kernel_.buffer("Gates", precision_.activations, rows, heads, 2 * slots);
    rates_ = sums("Rates", 1, heads);
    steps_ = sums("Steps", rows, heads);
    strengths_ = task_.is_delta() ? sums("Strengths", rows, heads) : steps_;
    decays_ = sums("Decays", 1, std::max(rows * heads, depth));
    loaded_q_ = stream("Q", rows, depth);
    loaded_k_ = stream("K", rows, depth);
    q_ = converts_keys() ? factor("Queries", rows, depth) : loaded_q_;
    k_ = converts_keys() ? factor("Keys", rows, depth) : loaded_k_;
    v_ = kernel_.buffer("V", precision_.activations, rows, cols, decodes() ? state_slots_ : slots);
    out_ = stream("Out", rows, cols);
    u_ = factor("U", rows, cols, slots);
    y_ = sums("Y", rows, cols, slots);
    if (decodes()) return;
    elapsed_ = sums("Elapsed", rows, heads);
    remaining_ = sums("Remaining", rows, heads);
    turned_k_ = factor("TurnedK", depth, rows);
    scores_ = sums("Scores", rows, rows);
    mixing_ = factor("Mixing", rows, rows, slots);
    if (target_->path.dtype != Dtype::fp32) narrow_ = factor("NarrowState", depth, cols, slots);
    if (!task_.is_delta()) return;
    overlaps_ = sums("Overlaps", rows, rows);
    system_ = sums("System", rows, rows, slots);
  }

  [[nodiscard]] Region region(Tensor tensor, const StreamTile& tile, Count pitch) const {
    return tile.in(tensors_[static_cast<std::size_t>(tensor)],
                   tensor == Tensor::state ? precision_.kv : precision_.activations, pitch);
  }
  void product_of(const Operand& into, const Operand& left, const Operand& right,
                  const std::array<Expr, 3>& sizes, bool adds = false) {
    kernel_.matmul({into, left, right}, sizes[0], sizes[1], sizes[2], adds ? Expr(1) : Expr(),
                   false, target_->path.on_lanes);
  }
  /// A function whose first input is the head's column of a tile of gates.
  void by_token(VectorFunction function, const Operand& into, const Operand& gates,
                const Operand& from, const Expr& cols) {
    kernel_.vector(function, {into, gates, from}, rows_, cols);
    kernel_.read_through(one_column(head_, plan_.heads));
  }
  void decay_state(const Operand& state) {
    kernel_.vector(scale_rows, {state, decays_, state}, task_.key_dim, cols_);
    kernel_.read_through(one_value((rows_ - 1) * plan_.heads + head_));
  }

  void write_item() {
    const auto load_parameter = [&](const Operand& into, Count row) {
      kernel_.load(into,
                   region(Tensor::parameters, {0, row, first_head_, 1, plan_.heads}, task_.heads));
    };
    load_parameter(logs_, 0);
    load_parameter(biases_, 1);
    if (!task_.is_delta()) load_parameter(skips_, 2);
    kernel_.vector(exp, {rates_, logs_}, 1, plan_.heads);
    kernel_.loop("token", 0, task_.tokens, plan_.rows, [&](const Expr& token) {
      row_ = kernel_.let("top", sequence_ * task_.tokens + token);
      rows_ = kernel_.let("tokens", extent_at(token, plan_.rows, task_.tokens));
      write_gates();
      write_keys();
      kernel_.loop("head", 0, plan_.heads, 1, [&](const Expr& head) {
        head_ = head;
        write_head(equal(token, 0), at_least(token + plan_.rows, task_.tokens));
      });
    });
  }

  void write_gates() {
    const Count heads = plan_.heads;
    const auto load = [&](Count first) {
      kernel_.load(gates_, region(Tensor::gates, {0, row_, first_head_ + first, rows_, heads},
                                  task_.gate_pitch));
    };
    load(0);
    kernel_.vector(bias, {steps_, gates_, biases_}, rows_, heads);
    kernel_.vector(softplus, {steps_, steps_}, rows_, heads);
    if (task_.is_delta()) {
      load(task_.heads);
      kernel_.vector(sigmoid, {strengths_, gates_}, rows_, heads);
    }
    if (decodes()) return kernel_.vector(decay, {decays_, steps_, rates_}, 1, heads);
    kernel_.vector(prefix_sum, {elapsed_, steps_}, rows_, heads);
    kernel_.vector(decay, {decays_, elapsed_, rates_}, rows_, heads);
    kernel_.vector(scale, {elapsed_, elapsed_, rates_}, rows_, heads);
    kernel_.vector(decay_to_end, {remaining_, elapsed_}, rows_, heads);
  }

  void write_keys() {
    const Count depth = task_.key_dim;
    const StreamTile tile{0, row_, first_head_ / (task_.heads / task_.groups) * depth, rows_,
                          depth};
    kernel_.load(loaded_q_, region(Tensor::queries, tile, task_.key_pitch()));
    kernel_.load(loaded_k_, region(Tensor::keys, tile, task_.key_pitch()));
    if (converts_keys()) {
      kernel_.vector(task_.is_delta() ? l2_norm : convert, {q_, loaded_q_}, rows_, depth);
      kernel_.vector(task_.is_delta() ? l2_norm : convert, {k_, loaded_k_}, rows_, depth);
    }
    if (decodes()) return;
    transpose(kernel_, turned_k_, k_, rows_, depth, transposing_steps(target_->lanes));
    product_of(scores_, q_, turned_k_, {rows_, rows_, depth});
    if (task_.is_delta()) product_of(overlaps_, k_, turned_k_, {rows_, rows_, depth});
  }

  void write_head(const Expr& is_first, const Expr& is_last) {
    const Expr count = item_ / kernel_.grid() * plan_.heads + head_;
    const Expr slot = kernel_.let("slot", count % state_slots_);
    tile_slot_ = kernel_.let("tile_slot", count % plan_.slots);
    const Expr head = first_head_ + head_;
    const Region stored =
        region(Tensor::state,
               {0, (sequence_ * task_.heads + head) * task_.key_dim, col_, task_.key_dim, cols_},
               task_.value_dim);
    const StreamTile tile{0, row_, head * task_.value_dim + col_, rows_, cols_};
    kernel_.when(is_first, [&] { state_.load(slot, stored); });
    kernel_.load(v_, region(Tensor::values, tile, task_.value_pitch()));
    const Operand y = in_slot(y_, tile_slot_);
    const Operand u = in_slot(u_, tile_slot_);
    if (decodes()) {
      write_update(state_.at(slot), u, y);
    } else {
      write_chunk(state_.at(slot), u, y);
    }
    if (!task_.is_delta()) {
      kernel_.vector(add_scaled_rows, {y, skips_, v_}, rows_, cols_);
      kernel_.read_through(one_value(head_));
    }
    kernel_.vector(convert, {out_, y}, rows_, cols_);
    kernel_.store(out_, region(Tensor::output, tile, product(task_.heads, task_.value_dim)));
    kernel_.when(is_last, [&] { state_.store(slot, stored); });
  }

  void write_update(const Operand& state, const Operand& u, const Operand& y) {
    decay_state(state);
    if (task_.is_delta()) {
      product_of(y, k_, state, {1, cols_, task_.key_dim});
      kernel_.vector(subtract, {y, v_, y}, 1, cols_);
    }
    by_token(scale_rows, u, strengths_, task_.is_delta() ? y : v_, cols_);
    product_of(state, k_, u, {task_.key_dim, cols_, 1}, true);
    product_of(y, q_, state, {1, cols_, task_.key_dim});
  }

  void write_chunk(const Operand& state, const Operand& u, const Operand& y) {
    const Operand old = narrow_ ? in_slot(*narrow_, tile_slot_) : state;
    const Operand mixing = in_slot(mixing_, tile_slot_);
    const auto read_state = [&](const Operand& factors) {
      product_of(y, factors, old, {rows_, cols_, task_.key_dim});
      by_token(scale_rows, y, decays_, y, cols_);
    };
    if (narrow_) kernel_.vector(convert, {old, state}, task_.key_dim, cols_);
    if (task_.is_delta()) {
      const Operand system = in_slot(system_, tile_slot_);
      read_state(k_);
      by_token(decay_mask, system, elapsed_, overlaps_, rows_);
      by_token(scale_rows, system, strengths_, system, rows_);
      kernel_.vector(invert_lower, {mixing, system}, rows_, rows_);
      // Each row takes in those above it.
      kernel_.set(attribute::taps, (rows_ + 1) / 2);
      kernel_.vector(subtract, {y, v_, y}, rows_, cols_);
      by_token(scale_rows, u, strengths_, y, cols_);
      product_of(y, mixing, u, {rows_, cols_, rows_});
      kernel_.vector(convert, {u, y}, rows_, cols_);
    } else {
      by_token(scale_rows, u, strengths_, v_, cols_);
    }
    by_token(decay_mask, mixing, elapsed_, scores_, rows_);
    read_state(q_);
    product_of(y, mixing, u, {rows_, cols_, rows_}, true);
    decay_state(state);
    by_token(scale_rows, u, remaining_, u, cols_);
    product_of(state, turned_k_, u, {task_.key_dim, cols_, rows_}, true);
  }

  LinearAttentionTask task_;
  ScanPlan plan_;
  const Target* target_;
  Precision precision_;
  Count across_, state_slots_;
  KernelBuilder kernel_;
  StateTiles state_;
  std::vector<Expr> tensors_;
  Operand logs_, biases_, skips_, gates_, rates_, steps_, strengths_, decays_, elapsed_, remaining_;
  Operand loaded_q_, loaded_k_, q_, k_, turned_k_, scores_, overlaps_;
  Operand v_, u_, y_, out_, mixing_, system_;
  /// The state in the dtype that the matmuls take, if that is not fp32.
  std::optional<Operand> narrow_;
  Expr item_, sequence_, first_head_, col_, cols_, row_, rows_, head_, tile_slot_;
};

}  // namespace

Mapping map_task(const LinearAttentionTask& task, const TaskContext& context) {
  constexpr Count max_heads = 32;
  ScanSizes sizes{halvings(task.tokens, 256), tile_sizes(task.value_dim, 16), {}};
  for (Count heads = max_heads; heads > 0; --heads) {
    if (task.heads / task.groups % heads == 0) sizes.heads.push_back(heads);
  }
  const ArithmeticPath path = task.tokens == 1
                                  ? ArithmeticPath{true, Dtype::fp32}
                                  : path_for(*context.machine, context.op->precision.activations);
  return map_scan<LinearAttentionKernel>(task, sizes, Target(context, path, true), context);
}

}  // namespace xsim
