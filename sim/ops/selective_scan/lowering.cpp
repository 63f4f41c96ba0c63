#include "sim/ops/common/recurrence.hpp"
#include "sim/ops/selective_scan/selective_scan.hpp"

namespace xsim {
namespace {

/// An item is some channels of one sequence. A prompt is scanned chunk by chunk, for one row of the
/// state at a time, which stays on the core. One token updates all rows at once.
class SelectiveScanKernel {
 public:
  SelectiveScanKernel(Call& call, const SelectiveScanTask& task, const ScanPlan& plan,
                      const Target& target, const TaskContext& context)
      : task_(task),
        plan_(plan),
        target_(&target),
        dtype_(context.op->precision.activations),
        state_dtype_(context.op->precision.kv),
        size_(task.state_size),
        across_(ceil_div(task.channels, plan.cols)),
        kernel_(call, decodes() ? "state_update" : "selective_scan", plan.blocks),
        state_(kernel_, state_dtype_, decodes() ? size_ : 1, plan.cols,
               decodes() ? plan.slots : size_) {
    const std::vector<TaskOperand> operands = operands_of(task, context.op->precision);
    for (std::size_t i = 0; i < operands.size(); ++i)
      tensors_.push_back(kernel_.tensor(std::string(operands[i].name), context.tensors[i]));
    const auto stream = [&](const char* name, Count rows) {
      return kernel_.buffer(name, dtype_, rows, plan.cols, plan.slots);
    };
    const auto wide = [&](const char* name, Count rows) {
      return kernel_.buffer(name, Dtype::fp32, rows, plan.cols, 1, true);
    };
    x_ = stream("X", plan.rows);
    dt_ = stream("Dt", plan.rows);
    z_ = stream("Z", plan.rows);
    out_ = stream("Out", plan.rows);
    skip_ = stream("Skip", 1);
    bias_ = stream("Bias", 1);
    rates_ =
        decodes() ? stream("Rates", size_) : kernel_.buffer("Rates", dtype_, 1, plan.cols, size_);
    coefficients_ = kernel_.buffer("Coefficients", dtype_, plan.rows, 2 * size_,
                                   (decodes() ? 2 : 1) * plan.slots);
    steps_ = wide("Steps", plan.rows);
    inputs_ = wide("Inputs", plan.rows);
    sums_ = wide("Sums", plan.rows);
    decays_ = wide("Decays", decodes() ? size_ : plan.rows);
    terms_ = decodes() ? kernel_.buffer("Factors", Dtype::fp32, 1, size_, 1, true)
                       : wide("Terms", plan.rows);
  }

  [[nodiscard]] ScanCost cost() const {
    using enum VectorFunction;
    const auto cycles = [&](std::initializer_list<VectorFunction> functions, Count rows) {
      double sum = 0;
      for (const VectorFunction function : functions)
        sum += real(target_->vector(function, rows, plan_.cols).latency);
      return sum;
    };
    const double chunks = real(ceil_div(task_.tokens, plan_.rows));
    const double scanning =
        decodes()
            ? cycles({decay, multiply, multiply_add, multiply_add}, size_)
            : real(size_) * cycles({decay, scale_rows, linear_scan, add_scaled_rows}, plan_.rows);
    const auto bytes = [&](Dtype dtype, double rows) {
      const Count run = row_bytes(dtype, plan_.cols);
      return rows * real(run) * target_->byte_cost(run, row_bytes(dtype, task_.channels));
    };
    return {product(task_.sequences, across_), chunks,
            bytes(dtype_, 4 * real(task_.tokens) + real(size_ + 2)) +
                bytes(state_dtype_, 2 * real(size_)) +
                real(task_.tokens) * real(row_bytes(dtype_, 2 * size_)),
            chunks * (scanning + cycles({bias, softplus, multiply, scale, swiglu}, plan_.rows))};
  }

  void write() {
    kernel_.loop("item", kernel_.block(), product(task_.sequences, across_), kernel_.grid(),
                 [&](const Expr& item) {
                   sequence_ = kernel_.let("sequence", item / across_);
                   col_ = kernel_.let("left", item % across_ * plan_.cols);
                   cols_ = kernel_.let("width", extent_at(col_, plan_.cols, task_.channels));
                   kernel_.load(skip_, rows_of(Tensor::parameters, size_, 1));
                   kernel_.load(bias_, rows_of(Tensor::parameters, size_ + 1, 1));
                   if (!decodes()) return write_scan();
                   write_update(kernel_.let("slot", item / kernel_.grid() % plan_.slots));
                 });
  }

 private:
  enum class Tensor : std::size_t { output, x, dt, coefficients, z, parameters, state };

  [[nodiscard]] bool decodes() const { return task_.tokens == 1; }
  [[nodiscard]] const Expr& base(Tensor tensor) const {
    return tensors_[static_cast<std::size_t>(tensor)];
  }
  /// Rows of a tensor, for the item's channels.
  [[nodiscard]] Region rows_of(Tensor tensor, const Expr& first, const Expr& rows) const {
    return StreamTile{0, first, col_, rows, cols_}.in(
        base(tensor), tensor == Tensor::state ? state_dtype_ : dtype_,
        tensor == Tensor::z ? task_.gate_pitch : task_.channels);
  }
  void load_coefficients(const Expr& row, const Expr& rows, Count first, Count count) {
    kernel_.load(coefficients_, StreamTile{0, row, first, rows, count}.in(
                                    base(Tensor::coefficients), dtype_, task_.coefficient_pitch));
  }

  /// `recur` adds the state's part of the outputs to the sums.
  void write_tokens(const Expr& row, const Expr& rows, const std::function<void()>& recur) {
    using enum VectorFunction;
    kernel_.load(dt_, rows_of(Tensor::dt, row, rows));
    kernel_.load(x_, rows_of(Tensor::x, row, rows));
    kernel_.load(z_, rows_of(Tensor::z, row, rows));
    kernel_.vector(bias, {steps_, dt_, bias_}, rows, cols_);
    kernel_.vector(softplus, {steps_, steps_}, rows, cols_);
    kernel_.vector(multiply, {inputs_, steps_, x_}, rows, cols_);
    kernel_.vector(scale, {sums_, x_, skip_}, rows, cols_);
    recur();
    kernel_.vector(swiglu, {out_, z_, sums_}, rows, cols_);
    kernel_.store(out_, rows_of(Tensor::output, row, rows));
  }

  void write_scan() {
    using enum VectorFunction;
    const auto each_state_row = [&](const std::function<void(const Expr&)>& body) {
      kernel_.loop("n", 0, size_, 1, body);
    };
    each_state_row([&](const Expr& n) {
      kernel_.load(in_slot(rates_, n), rows_of(Tensor::parameters, n, 1));
      state_.load(n, rows_of(Tensor::state, sequence_ * size_ + n, 1));
    });
    kernel_.loop("token", 0, task_.tokens, plan_.rows, [&](const Expr& token) {
      const Expr row = kernel_.let("top", sequence_ * task_.tokens + token);
      const Expr rows = kernel_.let("tokens", extent_at(token, plan_.rows, task_.tokens));
      load_coefficients(row, rows, 0, 2 * size_);
      write_tokens(row, rows, [&] {
        each_state_row([&](const Expr& n) {
          kernel_.vector(decay, {decays_, steps_, in_slot(rates_, n)}, rows, cols_);
          kernel_.vector(scale_rows, {terms_, coefficients_, inputs_}, rows, cols_);
          kernel_.read_through(one_column(n, 2 * size_));
          kernel_.vector(linear_scan, {terms_, decays_, terms_, state_.at(n)}, rows, cols_);
          kernel_.vector(add_scaled_rows, {sums_, coefficients_, terms_}, rows, cols_);
          kernel_.read_through(one_column(n + size_, 2 * size_));
        });
      });
    });
    each_state_row(
        [&](const Expr& n) { state_.store(n, rows_of(Tensor::state, sequence_ * size_ + n, 1)); });
  }

  void write_update(const Expr& slot) {
    using enum VectorFunction;
    const Region stored = rows_of(Tensor::state, sequence_ * size_, size_);
    const Operand state = state_.at(slot);
    kernel_.load(rates_, rows_of(Tensor::parameters, 0, size_));
    state_.load(slot, stored);
    const auto take_factors = [&](Count first) {
      load_coefficients(sequence_, 1, first, size_);
      kernel_.vector(convert, {terms_, coefficients_}, 1, size_);
    };
    write_tokens(sequence_, 1, [&] {
      kernel_.vector(decay, {decays_, rates_, steps_}, size_, cols_);
      kernel_.vector(multiply, {state, state, decays_}, size_, cols_);
      take_factors(0);
      kernel_.matmul({state, terms_, inputs_}, size_, cols_, 1, 1, false, true);
      take_factors(size_);
      kernel_.matmul({sums_, terms_, state}, 1, cols_, size_, 1, false, true);
    });
    state_.store(slot, stored);
  }

  SelectiveScanTask task_;
  ScanPlan plan_;
  const Target* target_;
  Dtype dtype_, state_dtype_;
  Count size_, across_;
  KernelBuilder kernel_;
  StateTiles state_;
  std::vector<Expr> tensors_;
  Operand x_, dt_, z_, out_, skip_, bias_, rates_, coefficients_;
  Operand steps_, inputs_, sums_, decays_, terms_;
  Expr sequence_, col_, cols_;
};

}  // namespace

Mapping map_task(const SelectiveScanTask& task, const TaskContext& context) {
  return map_scan<SelectiveScanKernel>(
      task, {halvings(task.tokens, 256), tile_sizes(task.channels, 16)}, Target(context), context);
}

}  // namespace xsim
