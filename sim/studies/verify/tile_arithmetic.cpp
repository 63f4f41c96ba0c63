#include "sim/studies/verify/tile_arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/ops/common/scalar_math.hpp"
#include "sim/studies/verify/scan_arithmetic.hpp"

namespace xsim {
namespace {

using Row = std::span<double>;

/// A softmax's running values. A norm keeps its count of values where the maximum is,
/// and their sum where the correction is.
enum Statistic { highest, count = highest, sum, correction, plain_sum = correction };
constexpr double no_maximum = std::numeric_limits<double>::lowest();

Values copy_of(std::span<const double> values) { return {values.begin(), values.end()}; }

void raise_maximum(Row statistics, double candidate) {
  const double raised = std::max(statistics[highest], candidate);
  statistics[correction] = std::exp(statistics[highest] - raised);
  statistics[sum] *= statistics[correction];
  statistics[highest] = raised;
}

void add_exponentials(Row statistics, Row in) {
  raise_maximum(statistics, in.empty() ? no_maximum : std::ranges::max(in));
  for (const double value : in) statistics[sum] += std::exp(value - statistics[highest]);
}

void add_squares(Row statistics, Row in, bool is_first) {
  statistics[count] = (is_first ? 0 : statistics[count]) + real(std::ssize(in));
  statistics[sum] += dot(in, in);
  for (const double value : in) statistics[plain_sum] += value;
}

/// `rows` has that row of each operand. The columns from `visible` on are masked.
void run_row(VectorFunction function, const std::array<Row, 4>& rows, bool is_first,
             Count visible) {
  using enum VectorFunction;
  const Row out = rows[0];
  const Row in = rows[1];
  const auto each = [&](const auto& value_at) {
    for (Count i = 0; i < std::ssize(out); ++i) out[i] = i < visible ? value_at(i) : 0;
  };
  std::array<double, statistics_per_row> own{no_maximum, 0, 0};
  switch (function) {
    case square_sum: return add_squares(out, in, is_first);
    case rms_norm:
      add_squares(own, in, true);
      return run_row(norm_apply, {out, in, rows[2], own}, false, visible);
    case norm_apply:
      return each([&, root = std::sqrt(rows[3][sum] / rows[3][count] + norm_epsilon)](Count i) {
        return in[i] * rows[2][i] / root;
      });
    case layer_norm:
      add_squares(own, in, true);
      return run_row(layer_norm_apply, {out, in, rows[2], own}, false, visible);
    case layer_norm_apply: {
      const double mean = rows[3][plain_sum] / rows[3][count];
      const double root = std::sqrt(rows[3][sum] / rows[3][count] - mean * mean + norm_epsilon);
      return each([&](Count i) { return (in[i] - mean) * rows[2][i] / root; });
    }
    case max_sum: return add_exponentials(out, in.first(visible));
    case softmax:
      add_exponentials(own, in.first(visible));
      return run_row(softmax_apply, {out, in, own}, false, visible);
    case softmax_apply:
      return each([&](Count i) { return std::exp(in[i] - rows[2][highest]) / rows[2][sum]; });
    case online_softmax:
      add_exponentials(rows[2], in.first(visible));
      return each([&](Count i) { return std::exp(in[i] - rows[2][highest]); });
    case rescale: return each([&](Count i) { return out[i] * in[correction]; });
    case normalize: return each([&](Count i) { return in[i] / rows[2][sum]; });
    case accumulate: return each([&](Count i) { return out[i] + in[i]; });
    case l2_norm:
      return each(
          [&, length = std::sqrt(dot(in, in) + norm_epsilon)](Count i) { return in[i] / length; });
    case scale_rows: return each([&](Count i) { return in[0] * rows[2][i]; });
    case add_scaled_rows: return each([&](Count i) { return out[i] + in[0] * rows[2][i]; });
    case merge: {
      raise_maximum(rows[2], rows[3][highest]);
      const double weight = std::exp(rows[3][highest] - rows[2][highest]);
      rows[2][sum] += weight * rows[3][sum];
      return each([&](Count i) { return out[i] * rows[2][correction] + weight * in[i]; });
    }
    default:
      return each(
          [&](Count i) { return apply(function, in[i], rows[2].empty() ? 0 : rows[2][i]); });
  }
}

/// In the order of the function's operands. A command lists those that it only reads first.
std::vector<TileUse> uses_of(const Command& command) {
  const std::string_view access = info(command.function).access;
  std::size_t source = 0;
  std::size_t result = std::ranges::count(access, 'r');
  std::vector<TileUse> uses;
  for (const char letter : access)
    uses.push_back(command.uses.at(letter == 'r' ? source++ : result++));
  return uses;
}

}  // namespace

std::span<const double> Tile::first(Count count) const {
  if (count > std::ssize(values))
    throw Fault(fmt::format("reads {} values from a slot that holds {}", count, values.size()));
  return std::span(values).first(count);
}

void run_matmul(const Command& command, const std::optional<Viewed>& viewed,
                std::vector<Tile>& slots) {
  const auto [m, n, k] = command.shape;
  const std::span<const TileUse> uses = command.tiles();
  const Tile& input = slots[uses[0].slot];
  const Tile& weights = slots[uses[1].slot];
  const std::span<const double> a = viewed ? viewed->values : input.first(m * k);
  const Count pitch = command.transposed || weights.is_packed ? n : std::max(n, weights.width);
  const std::span<const double> b = weights.first(pitch * k);
  // The third operand is the addend if there is one, or else the result.
  Values c = uses[2].reads ? copy_of(slots[uses[2].slot].first(m * n)) : Values(m * n);
  for (Count i = 0; i < m; ++i) {
    if (command.transposed || weights.is_packed) {
      for (Count j = 0; j < n; ++j) c[i * n + j] += dot(a.subspan(i * k, k), b.subspan(j * k, k));
      continue;
    }
    for (Count l = 0; l < k; ++l) {
      for (Count j = 0; j < n; ++j) c[i * n + j] += a[i * k + l] * b[l * pitch + j];
    }
  }
  slots[uses.back().slot] = {std::move(c), input.loaded_rows};
}

void run_taps(const Command& command, const Viewed& input, Count taps, std::vector<Tile>& slots) {
  using enum VectorFunction;
  const VectorFunction function = command.function;
  if (function != convert && function != accumulate && function != maximum &&
      function != multiply_add)
    throw Fault(fmt::format("has a view, which {} does not take", info(function).name));
  const std::vector<TileUse> uses = uses_of(command);
  const Count cols = command.cols;
  const std::span<const double> weights =
      function == multiply_add ? slots[uses[2].slot].first(cols * taps) : std::span<const double>();
  Values out = uses[0].reads ? copy_of(slots[uses[0].slot].first(command.rows * cols))
                             : Values(command.rows * cols);
  for (Count at = 0; at < std::ssize(out); ++at) {
    bool has_value = uses[0].reads;
    for (Count tap = 0; tap < taps; ++tap) {
      const Count from = (at / cols * taps + tap) * cols + at % cols;
      if (input.is_padding[from]) continue;
      const double value =
          input.values[from] * (weights.empty() ? 1 : weights[at % cols * taps + tap]);
      out[at] = function == maximum && has_value ? std::max(out[at], value) : out[at] + value;
      has_value = true;
    }
  }
  slots[uses[0].slot] = {std::move(out), command.rows, false, cols};
}

void run_transposition(const Command& command, std::vector<Tile>& slots) {
  const std::vector<TileUse> uses = uses_of(command);
  const std::span<const double> in = slots[uses[1].slot].first(command.rows * command.cols);
  Values out(in.size());
  for (Count at = 0; at < std::ssize(in); ++at)
    out[at % command.cols * command.rows + at / command.cols] = in[at];
  slots[uses[0].slot] = {std::move(out), command.cols, false, command.rows};
}

void run_vector(const Command& command, std::optional<Count> diagonal, Count window,
                const std::optional<Viewed>& column, std::vector<Tile>& slots) {
  const VectorFunctionInfo& function = info(command.function);
  const std::vector<TileUse> uses = uses_of(command);
  // An in-place convert only charges time (see `spend_instructions`); it changes no value.
  if (command.function == VectorFunction::convert && uses[0].slot == uses[1].slot) return;
  const auto width = [&](std::size_t i) { return operand_width(function.extent[i], command.cols); };
  std::vector<Values> operands;
  bool is_first = false;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const Count size = (function.extent[i] == 'r' ? 1 : command.rows) * width(i);
    operands.push_back(column && i == 1 ? column->values
                       : uses[i].reads  ? copy_of(slots[uses[i].slot].first(size))
                                        : Values(size));
    if (uses[i].reads || function.extent[i] != 's') continue;
    is_first = true;
    for (Count at = 0; at < size; at += statistics_per_row) operands[i][at + highest] = no_maximum;
  }
  if (command.function == VectorFunction::swiglu && uses[1].slot == uses[2].slot) {
    // As an epilogue, swiglu finds gate and up in alternate columns of one tile.
    const std::span<const double> both = slots[uses[1].slot].first(2 * command.rows * command.cols);
    for (std::size_t i = 0; i < both.size(); ++i) operands[1 + i % 2][i / 2] = both[i];
  }
  const Count loaded_rows = slots[uses[1].slot].loaded_rows;
  const bool is_done = run_across_rows(command.function, command.rows, command.cols, operands);
  for (Count row = 0; !is_done && row < command.rows; ++row) {
    std::array<Row, 4> rows;
    for (std::size_t i = 0; i < uses.size(); ++i)
      rows.at(i) =
          Row(operands[i]).subspan(function.extent[i] == 'r' ? 0 : row * width(i), width(i));
    const Count token = row * loaded_rows / command.rows;
    if (diagonal && window > 0)
      std::ranges::fill(
          rows[1].first(std::clamp<Count>(*diagonal + token + 1 - window, 0, command.cols)),
          no_maximum);
    run_row(command.function, rows, is_first,
            diagonal ? std::clamp<Count>(*diagonal + token + 1, 0, command.cols) : command.cols);
  }
  for (std::size_t i = 0; i < uses.size(); ++i) {
    if (uses[i].writes)
      slots[uses[i].slot] = {std::move(operands[i]), loaded_rows, false, command.cols};
  }
}

}  // namespace xsim
