#pragma once

#include "sim/compile/lowering/task_mapping.hpp"
#include "sim/ir/graph/image_window.hpp"
#include "sim/ops/common/op_kinds.hpp"
#include "sim/ops/matmul/groups.hpp"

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
  /// For a grouped matmul: the rows of each product of the batch, of which `shape.m` is the
  /// largest. They follow each other in the input and in the output.
  RowGroups groups{};
  /// Each product has its own row of biases, as a convolution's groups and experts have.
  bool has_group_biases = false;

  [[nodiscard]] Count rows() const { return row_tiles(1); }
  /// The tiles of `height` rows that cover all products.
  [[nodiscard]] Count row_tiles(Count height) const {
    return groups.empty() ? product(batch, ceil_div(shape.m, height)) : groups.tiles(height);
  }
  [[nodiscard]] Expr rows_of(const Expr& entry) const {
    return groups.empty() ? Expr(shape.m) : groups.rows_of(entry);
  }
  [[nodiscard]] Expr first_row_of(const Expr& entry) const {
    return groups.empty() ? entry * shape.m : groups.tiles_before(entry, 1);
  }
  /// The storage size of `kept` sparse weights and their indices, in values.
  [[nodiscard]] Count weight_width(Count kept, Dtype dtype) const {
    return kept + ceil_div(kept * sparsity.index_bits(), value_bits(dtype));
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
TaskTraits traits_of(const MatmulTask& task, const Precision& precision);
Mapping map_task(const MatmulTask& whole, const TaskContext& context);
void compute_reference(const MatmulTask& task, const ReferenceContext& run);
HarnessHooks matmul_harness();

/// The product of each group's rows with weights of its own. Equal groups make a plain batch.
MatmulTask grouped_matmul(const RowGroups& groups, Count n, Count k);

/// Throws ValueError unless weights of `dtype` can have this sparsity.
void check_sparsity(const Sparsity& sparsity, Dtype dtype);

/// Adds a matmul to an op of a list, on `input` or one of its own, and returns its tensors. Throws
/// ValueError if its weights cannot be stored in the op's dtype.
std::vector<TensorRef> add_matmul(const MatmulTask& task, OpBuilder& builder,
                                  const std::optional<TensorRef>& input = {});

}  // namespace xsim
