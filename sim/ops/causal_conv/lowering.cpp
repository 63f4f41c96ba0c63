#include "sim/ops/causal_conv/causal_conv.hpp"
#include "sim/ops/common/recurrence.hpp"

namespace xsim {
namespace {

/// The first tokens of a sequence see the state, and their items also write the new one. A tile of
/// those is one token of several sequences, and a tile of the later ones is a run of tokens.
class CausalConvKernel {
 public:
  CausalConvKernel(Call& call, const CausalConvTask& task, const ScanPlan& plan,
                   const Target& target, const TaskContext& context)
      : task_(task),
        plan_(plan),
        target_(&target),
        dtype_(context.op->precision.activations),
        state_dtype_(context.op->precision.kv),
        kept_(task.taps - 1),
        early_(std::min(task.tokens, kept_)),
        together_(task.tokens > kept_ ? 1 : plan.rows),
        across_(ceil_div(task.channels, plan.cols)),
        kernel_(call, "causal_conv", plan.blocks),
        output_(kernel_.tensor("output", context.tensors[0])),
        input_(kernel_.tensor("input", context.tensors[1])),
        filters_(kernel_.tensor("weights", context.tensors[2])),
        state_(kernel_.tensor("state", context.tensors[3])),
        weights_(kernel_.buffer("Weights", dtype_, 1, plan.cols, task.weight_rows() * plan.slots)),
        old_(kernel_.buffer("State", state_dtype_, together_, plan.cols, kept_ * plan.slots)),
        new_(kernel_.buffer("Early", dtype_, together_, plan.cols, early_ * plan.slots)),
        sums_(kernel_.buffer("Sums", Dtype::fp32, plan.rows, plan.cols, 1, true)),
        out_(kernel_.buffer("Out", dtype_, plan.rows, plan.cols, plan.slots)) {
    if (task.tokens > kept_)
      run_ = kernel_.buffer("In", dtype_, plan.rows + kept_, plan.cols, plan.slots);
  }

  [[nodiscard]] ScanCost cost() const {
    const bool has_runs = task_.tokens > kept_;
    const Count rows = has_runs ? plan_.rows : plan_.rows * early_;
    const Count moved = 2 * rows + task_.weight_rows() + (has_runs ? kept_ : 2 * kept_ * together_);
    const Count run = row_bytes(dtype_, plan_.cols);
    const auto cycles = [&](VectorFunction function) {
      return real(target_->vector(function, rows, plan_.cols).latency);
    };
    return {early_items() + later_items(), 1,
            real(moved) * real(run) * target_->byte_cost(run, row_bytes(dtype_, task_.input_pitch)),
            real(task_.weight_rows()) * cycles(VectorFunction::multiply_add) +
                cycles(VectorFunction::silu)};
  }

  void write() {
    const Count early = early_items();
    kernel_.loop(
        "item", kernel_.block(), early + later_items(), kernel_.grid(), [&](const Expr& item) {
          slot_ = kernel_.let("slot", item / kernel_.grid() % plan_.slots);
          col_ = kernel_.let("left", item % across_ * plan_.cols);
          cols_ = kernel_.let("width", extent_at(col_, plan_.cols, task_.channels));
          for (Count row = 0; row < task_.weight_rows(); ++row)
            kernel_.load(weight(row),
                         StreamTile{0, row, col_, 1, cols_}.in(filters_, dtype_, task_.channels));
          if (later_items() == 0) return write_early(item / across_);
          kernel_.when(less(item, early), [&] { write_early(item / across_); });
          kernel_.when(at_least(item, early), [&] { write_later((item - early) / across_); });
        });
  }

 private:
  [[nodiscard]] Count runs() const { return ceil_div(task_.tokens - early_, plan_.rows); }
  [[nodiscard]] Count early_items() const {
    return product(ceil_div(task_.sequences, together_), across_);
  }
  [[nodiscard]] Count later_items() const { return product(task_.sequences, runs(), across_); }
  [[nodiscard]] Operand weight(Count row) const {
    return in_slot(weights_, slot_ * task_.weight_rows() + row);
  }

  /// `source` gives a tap's input, and the row of it that the first output sees.
  void convolve(const Expr& rows, const std::function<std::pair<Operand, Count>(Count)>& source,
                const Region& into) {
    for (Count tap = 0; tap < task_.taps; ++tap) {
      const auto [input, first] = source(tap);
      kernel_.vector(VectorFunction::multiply_add, {sums_, input, weight(tap)}, rows, cols_,
                     tap == 0 ? Expr(1) : Expr());
      kernel_.read_through({(KernelBuilder::row() + first) * cols_, cols_});
    }
    if (task_.has_bias)
      kernel_.vector(VectorFunction::bias, {sums_, sums_, weight(task_.taps)}, rows, cols_);
    kernel_.vector(VectorFunction::silu, {out_, sums_}, rows, cols_);
    kernel_.store(out_, into);
  }

  void write_early(const Expr& index) {
    const Expr first = kernel_.let("sequence", index * together_);
    const Expr rows = kernel_.let("sequences", extent_at(first, together_, task_.sequences));
    // One of the `length` rows that each sequence has.
    const auto of_each = [&](const Expr& base, Dtype dtype, Count pitch, Count length, Count row) {
      return StreamTile{0, first, col_, rows, cols_}.in(base + tile_bytes(dtype, row, pitch), dtype,
                                                        product(length, pitch));
    };
    const auto token = [&](Count row) {
      return of_each(input_, dtype_, task_.input_pitch, task_.tokens, row);
    };
    const auto state = [&](Count row) {
      return of_each(state_, state_dtype_, task_.channels, kept_, row);
    };
    // The state's rows, and then the first tokens.
    const auto seen = [&](Count row) {
      return row < kept_ ? in_slot(old_, slot_ * kept_ + row)
                         : in_slot(new_, slot_ * early_ + (row - kept_));
    };
    for (Count row = 0; row < kept_ + early_; ++row)
      kernel_.load(seen(row), row < kept_ ? state(row) : token(row - kept_));
    for (Count row = 0; row < early_; ++row)
      convolve(
          rows, [&](Count tap) { return std::pair(seen(row + tap), Count{0}); },
          of_each(output_, dtype_, task_.channels, task_.tokens, row));
    for (Count row = 0; row < kept_; ++row) {
      Operand kept = seen(row + early_);
      if (task_.tokens > kept_) kernel_.load(kept, token(task_.tokens - kept_ + row));
      if (row + early_ >= kept_ && dtype_ != state_dtype_) {
        kernel_.vector(VectorFunction::convert, {seen(row), kept}, rows, cols_);
        kept = seen(row);
      }
      kernel_.store(kept, state(row));
    }
  }

  void write_later(const Expr& index) {
    const Expr token = kernel_.let("token", index % runs() * plan_.rows + kept_);
    const Expr rows = kernel_.let("tokens", clipped(token, plan_.rows, task_.tokens));
    const Expr row = kernel_.let("top", index / runs() * task_.tokens + token);
    kernel_.load(run_, StreamTile{0, row - kept_, col_, rows + kept_, cols_}.in(input_, dtype_,
                                                                                task_.input_pitch));
    convolve(
        rows, [&](Count tap) { return std::pair(run_, tap); },
        StreamTile{0, row, col_, rows, cols_}.in(output_, dtype_, task_.channels));
  }

  CausalConvTask task_;
  ScanPlan plan_;
  const Target* target_;
  Dtype dtype_, state_dtype_;
  /// The tokens of the state, those that see it, and the sequences in a tile of those.
  Count kept_, early_, together_;
  Count across_;
  KernelBuilder kernel_;
  Expr output_, input_, filters_, state_;
  Operand weights_, old_, new_, sums_, out_, run_;
  Expr slot_, col_, cols_;
};

}  // namespace

Mapping map_task(const CausalConvTask& task, const TaskContext& context) {
  const Count rows = task.tokens < task.taps ? task.sequences : task.tokens - (task.taps - 1);
  return map_scan<CausalConvKernel>(task, {halvings(rows, 256), tile_sizes(task.channels, 32)},
                                    Target(context), context);
}

}  // namespace xsim
