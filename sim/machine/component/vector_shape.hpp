#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "sim/machine/component/array_shape.hpp"
#include "sim/machine/component/pipeline.hpp"

namespace xsim {

/// The order is part of the binary trace format: add at the end.
enum class VectorFunction : std::uint8_t {
  convert,
  add,
  multiply,
  relu,
  silu,
  gelu,
  swiglu,
  rope,
  rms_norm,
  softmax,
  square_sum,
  norm_apply,
  max_sum,
  softmax_apply,
  online_softmax,
  rescale,
  normalize,
  accumulate,
  merge,
  bias,
  layer_norm,
  layer_norm_apply,
  scale,
  divide,
  exp,
  sigmoid,
  tanh,
  maximum,
  multiply_add,
  subtract,
  softplus,
  l2_norm,
  decay,
  scale_rows,
  add_scaled_rows,
  linear_scan,
  prefix_sum,
  decay_to_end,
  decay_mask,
  invert_lower,
};

/// The loop body of a vector kernel.
struct VectorFunctionInfo {
  std::string_view name;
  /// One letter per operand: w is written, r read, u updated in place.
  std::string_view access;
  /// One letter per operand: t is a whole tile, r one row for all, c one value for each row, s a
  /// row's running statistics.
  std::string_view extent;
  /// Instructions for each vector of elements, on the ALUs and on the special-function unit.
  Count alu;
  Count special;
  /// Sums or maxima across the lanes, for each row.
  Count reductions;
  Count flops_per_element;
  /// How many of `special` are divisions. The others are exponentials or logarithms.
  Count divisions = 0;
};

constexpr std::array<VectorFunctionInfo, 40> vector_functions{{
    {"convert", "wr", "tt", 1, 0, 0, 0},
    {"add", "wrr", "ttt", 1, 0, 0, 1},
    {"multiply", "wrr", "ttt", 1, 0, 0, 1},
    {"relu", "wr", "tt", 1, 0, 0, 1},
    {"silu", "wr", "tt", 3, 2, 0, 4, 1},
    {"gelu", "wr", "tt", 6, 2, 0, 8, 1},
    {"swiglu", "wrr", "ttt", 4, 2, 0, 5, 1},
    {"rope", "wr", "tt", 3, 0, 0, 3},
    {"rms_norm", "wrr", "ttr", 3, 0, 1, 4},
    {"softmax", "wr", "tt", 4, 1, 2, 5},
    {"square_sum", "ur", "st", 1, 0, 1, 2},
    {"norm_apply", "wrrr", "ttrs", 2, 0, 0, 2},
    {"max_sum", "ur", "st", 3, 1, 2, 4},
    {"softmax_apply", "wrr", "tts", 2, 1, 0, 3},
    {"online_softmax", "wru", "tts", 4, 1, 2, 5},
    {"rescale", "ur", "ts", 1, 0, 0, 1},
    {"normalize", "wrr", "tts", 1, 0, 0, 1},
    {"accumulate", "ur", "tt", 1, 0, 0, 1},
    {"merge", "urur", "ttss", 2, 0, 0, 3},
    {"bias", "wrr", "ttr", 1, 0, 0, 1},
    {"layer_norm", "wrr", "ttr", 5, 0, 2, 7},
    {"layer_norm_apply", "wrrr", "ttrs", 3, 0, 0, 4},
    {"scale", "wrr", "ttr", 1, 0, 0, 1},
    {"divide", "wrr", "ttt", 1, 1, 0, 1, 1},
    {"exp", "wr", "tt", 1, 1, 0, 1},
    {"sigmoid", "wr", "tt", 2, 2, 0, 3, 1},
    {"tanh", "wr", "tt", 3, 2, 0, 4, 1},
    {"maximum", "ur", "tt", 1, 0, 0, 1},
    {"multiply_add", "urr", "ttr", 1, 0, 0, 2},
    {"subtract", "wrr", "ttt", 1, 0, 0, 1},
    {"softplus", "wr", "tt", 2, 2, 0, 3},
    {"l2_norm", "wr", "tt", 2, 0, 1, 3},
    {"decay", "wrr", "ttr", 1, 1, 0, 2},
    {"scale_rows", "wrr", "tct", 1, 0, 0, 1},
    {"add_scaled_rows", "urr", "tct", 1, 0, 0, 2},
    {"linear_scan", "wrru", "tttr", 1, 0, 0, 2},
    {"prefix_sum", "wr", "tt", 1, 0, 0, 1},
    {"decay_to_end", "wr", "tt", 2, 1, 0, 2},
    {"decay_mask", "wrr", "tct", 3, 1, 0, 3},
    {"invert_lower", "wr", "tt", 1, 0, 0, 2},
}};

/// A row's statistics: its running maximum, its sum and the last correction factor.
constexpr Count statistics_per_row = 3;

constexpr const VectorFunctionInfo& info(VectorFunction function) {
  return vector_functions.at(static_cast<std::size_t>(function));
}

/// The values in a row of an operand of that extent, in a command on rows of `cols`.
constexpr Count operand_width(char extent, Count cols) {
  return extent == 's' ? statistics_per_row : extent == 'c' ? 1 : cols;
}

/// What a CPU's loops spend where an accelerator has hardware. All are 0 on such a one.
struct LoopCosts {
  double exp_instructions = 0;
  double convert_instructions = 0;
  Cycles reduction_overhead = 0;
  double dot_overhead = 0;
  double split_overhead = 0;
  double sum_instructions = 0;
  double block_instructions = 0;
  double block_product_instructions = 0;
};

/// The geometry and timing of a vector unit, shared by its module and by the mapper.
struct VectorShape {
  Count lanes = 1;
  Count alus = 1;
  Cycles special_interval = 1;
  Cycles latency = 1;
  Pipeline pipeline;
  Count vectors_per_load = 1;
  Count registers = 2;
  DtypeRates rates;
  bool simt = false;
  Cycles command_overhead = 0;
  double issue_share = 0;
  /// The core's cycles in one of its own. Occupancies and rates are in the core's cycles.
  double cycle_length = 1;
  LoopCosts loops{};

  [[nodiscard]] Occupancy in_core_cycles(const Occupancy& own) const;
  [[nodiscard]] Occupancy occupancy(VectorFunction function, Count rows, Count cols,
                                    Dtype result = Dtype::fp32, Dtype source = Dtype::fp32) const;
  [[nodiscard]] Occupancy conversion(Dtype from, Dtype to, Count rows, Count cols) const;
  /// The dtype that the unit multiplies in, for this input dtype.
  [[nodiscard]] Dtype computes_in(Dtype input) const;
  /// The rows and columns that unit `index` of `units` takes. They may be empty.
  [[nodiscard]] std::pair<Count, Count> piece(Count rows, Count cols, Count index,
                                              Count units) const;
  /// A fused multiply-add on every lane of every ALU.
  [[nodiscard]] double flops_per_cycle(Dtype dtype) const {
    return real(2 * lanes * alus) * rates.of(dtype) / cycle_length;
  }

 private:
  [[nodiscard]] Occupancy occupancy(const VectorFunctionInfo& body, Count rows, Count cols,
                                    Count values_per_vector, double further_instructions = 0) const;
};

}  // namespace xsim
