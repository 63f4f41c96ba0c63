#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "sim/machine/component/vector_shape.hpp"

// The inner loops, of which each instruction set has its own. They check nothing. Pitches are in
// bytes, and a word is the 32 bits of one lane.
namespace xsim::kernels {

constexpr float norm_epsilon = 1e-5F;

/// Copies `rows` of `depth` values into the form that a multiplication reads.
struct Packing {
  const std::byte* from;
  Count from_pitch;
  std::byte* to;
  /// From one row of the input to the next, or from one panel of the weights to the next.
  Count to_pitch;
  Count rows;
  Count depth;
};

/// sums[rows][cols] = input[rows][depth] times the weights. A sum is an fp32 or an int32.
struct Product {
  const std::byte* input = nullptr;
  Count input_pitch = 0;
  const std::byte* weights = nullptr;
  /// For `dots`, from one column's weights to the next one's; else along the depth.
  Count weight_pitch = 0;
  Count panel_pitch = 0;
  std::byte* sums = nullptr;
  Count sum_pitch = 0;
  Count rows = 0;
  Count cols = 0;
  Count depth = 0;
  /// Not for `dots`: adds to the sums that are there.
  bool accumulates = false;
  /// For `dots` and `mix`: the weights are short rows in a long stream, which a processor's own
  /// prefetcher does not follow in the order in which they are read.
  bool prefetches = false;
};

/// A matmul's steps for one dtype of input and one of weights. Unsupported steps are null.
struct MatmulRoutines {
  Count values_per_word = 1;
  /// What is added to each int8 weight to make it unsigned; the sums hold it too.
  int weight_offset = 0;
  /// Rows stay rows, with zeros up to a whole vector.
  void (*pack_input)(const Packing&) = nullptr;
  /// Rows become the columns of panels, which are two vectors wide.
  void (*pack_weights)(const Packing&) = nullptr;
  /// The register micro-kernel, over packed input and whole panels.
  void (*multiply)(const Product&) = nullptr;
  /// Packed input and weights as they are stored.
  void (*dots)(const Product&) = nullptr;
  /// `multiply` on weights that are stored [depth][cols], as attention's values are.
  void (*mix)(const Product&) = nullptr;
};

/// Dense rows. `second` is one row for all where the function's extent says so.
struct RowOperands {
  std::byte* result;
  const std::byte* first;
  const std::byte* second;
  Count rows;
  Count cols;
};

/// One query's running statistics in the online softmax.
struct SoftmaxState {
  float largest = -1e30F;
  float sum = 0;
};

struct InstructionSet {
  std::string_view name;
  Count lanes;
  Count registers;
  Count micro_rows;

  MatmulRoutines (*matmul)(Dtype input, Dtype weights);
  /// Returns false if `function` is not implemented.
  bool (*map_rows)(VectorFunction function, Dtype dtype, const RowOperands& operands);
  void (*widen)(Dtype dtype, const std::byte* from, float* to, Count count);
  void (*narrow)(Dtype dtype, const float* from, float factor, std::byte* to, Count count);
  /// Turns int32 sums, in place, into the floats (sum - offset) * factor.
  void (*scale_integers)(float* sums, std::int32_t offset, float factor, Count count);
  std::int32_t (*sum_bytes)(const std::int8_t* values, Count count);
  /// In place: values[i] = silu(values[2i]) * values[2i + 1].
  void (*swiglu_pairs)(float* values, Count pairs);
  /// Turns scores into exp(factor * (score - the largest so far)), and rescales `output` to match.
  /// It writes zeros after them, up to a whole vector.
  void (*online_softmax)(float* scores, Count count, float factor, SoftmaxState& state,
                         float* output, Count output_count);

  /// For the probe. Each iteration is `fma_chains` multiply-adds, which are independent or in a
  /// chain.
  static constexpr Count fma_chains = 12;
  float (*fma_loop)(Count iterations, bool is_chain);
  /// Loads every byte once; `bytes` is a multiple of 512.
  std::int32_t (*read)(const std::byte* from, Count bytes);
  void (*write)(std::byte* to, Count bytes);

  [[nodiscard]] Count panel_cols() const { return 2 * lanes; }
};

InstructionSet portable_routines();
InstructionSet avx2_routines();
InstructionSet avx512_routines(bool has_bf16);

/// The instruction sets that this processor can run, the best first.
const std::vector<InstructionSet>& instruction_sets();
/// Throws ValueError if there is none of this name here.
const InstructionSet& instruction_set(std::string_view name);

}  // namespace xsim::kernels
