#pragma once

#include "sim/compile/lowering/task_mapping.hpp"
#include "sim/ir/graph/image_window.hpp"
#include "sim/ops/common/op_kinds.hpp"

namespace xsim {

/// Tensors: input [batch][m][k], weights [batch][n][k], output [batch][m][n], and what an
/// epilogue adds.
struct MatmulTask {
  MatmulShape shape;
  Count batch = 1;
  /// Applied before the result leaves the core. For swiglu, the weights' rows alternate between
  /// gate and up.
  std::optional<VectorFunction> epilogue{};
  /// The dtype of the output and the addend, if it is not the activations'.
  std::optional<Dtype> output_dtype{};
  /// Set for a convolution: the input is an image for each of `batch` groups, and a row is a
  /// window.
  std::optional<ImageWindow> window{};
  Sparsity sparsity{};
  /// If not 0, only this many of the batch's rows hold a token, as when experts' shares are padded.
  Count useful_rows = 0;
  /// Each group of a convolution has its own row of biases, where a batch shares one.
  bool has_group_biases = false;

  [[nodiscard]] Count rows() const {
    return useful_rows > 0 ? useful_rows : product(batch, shape.m);
  }
  /// The storage size of `kept` sparse weights and their indices, in values.
  [[nodiscard]] Count weight_width(Count kept, Dtype dtype) const {
    return kept + ceil_div(kept * sparsity.index_bits(), 8 * info(dtype).block_bytes);
  }

  [[nodiscard]] Count weight_bytes(Dtype dtype) const {
    return tile_bytes(dtype, product(batch, shape.n),
                      weight_width(sparsity.kept_of(shape.k), dtype));
  }

  /// The columns of sums per output column.
  [[nodiscard]] Count column_grain() const { return epilogue == VectorFunction::swiglu ? 2 : 1; }
  [[nodiscard]] Count outputs(Count cols) const { return cols / column_grain(); }
  [[nodiscard]] Count addend_rows(Count rows) const {
    return epilogue == VectorFunction::add ? rows : epilogue == VectorFunction::bias ? 1 : 0;
  }
  [[nodiscard]] Count all_addend_rows() const {
    return has_group_biases ? batch : addend_rows(rows());
  }
};

std::vector<TaskOperand> operands_of(const MatmulTask& task, const Precision& precision);
Work work_of(const MatmulTask& task, const Precision& precision, Count step);
std::string signature_of(const MatmulTask& task);
Mapping map_task(const MatmulTask& whole, const TaskContext& context);
void compute_reference(const MatmulTask& task, const ReferenceContext& run);

/// Adds a matmul to an op of a list, on `input` or one of its own, and returns its tensors. Throws
/// ValueError if its weights cannot be stored in the op's dtype.
std::vector<TensorRef> add_matmul(const MatmulTask& task, OpBuilder& builder,
                                  const std::optional<TensorRef>& input = {});

}  // namespace xsim
