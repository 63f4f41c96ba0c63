#pragma once

#include "sim/compile/lowering/backend.hpp"
#include "sim/ir/graph/op.hpp"
#include "sim/ops/common/scalar_math.hpp"
#include "sim/ops/common/value_memory.hpp"

namespace xsim {

// Helpers for the ops' reference results: plain loops that know nothing of tiles.

using ValueMatrix = std::vector<Values>;

/// A tensor as rows of one length.
struct StoredRows {
  ValueMemory* memory = nullptr;
  Count address = 0;
  Dtype dtype = Dtype::bf16;
  Count cols = 1;
  Count pitch = cols;

  [[nodiscard]] Values get(Count row) const {
    Values values(cols);
    memory->read(address + tile_bytes(dtype, row, pitch), dtype, values);
    return values;
  }
  [[nodiscard]] ValueMatrix get(Count first, Count count) const {
    ValueMatrix rows;
    for (Count row = first; row < first + count; ++row) rows.push_back(get(row));
    return rows;
  }
  void set(Count row, const Values& values) const {
    memory->write(address + tile_bytes(dtype, row, pitch), dtype, values);
  }
  /// `count` columns from `first` on.
  [[nodiscard]] StoredRows columns(Count first, Count count) const {
    return {memory, address + row_bytes(dtype, first), dtype, count, pitch};
  }
};

/// One run of a task.
struct ReferenceContext {
  /// These two serve only to choose the layout of a convolution's tensors.
  const Machine* machine = nullptr;
  const Backend* backend = nullptr;
  const Op* op = nullptr;
  Count step = 0;
  ValueMemory* memory = nullptr;
  /// The address of each operand.
  std::vector<Count> addresses{};

  [[nodiscard]] StoredRows tensor(std::size_t index, Dtype dtype, Count cols) const {
    return {memory, addresses.at(index), dtype, cols};
  }
  /// Operand `index`, in the activations' dtype.
  [[nodiscard]] StoredRows tensor(std::size_t index, Count cols) const {
    return tensor(index, op->precision.activations, cols);
  }
};

/// Computes one run of an op whose tasks all have a reference.
void run_reference(const Machine& machine, const Backend& backend, const Op& op, Count layer,
                   Count step, ValueMemory& memory);

Values softmax(Values row);
Values rms_norm(Values row, const Values& gains);
Values layer_norm(Values row, const Values& gains);
Values each_value(VectorFunction function, Values row, const Values& other = {});
/// One query over the first `visible` keys, or the last `window` of those. The scale is taken to be
/// part of the query. A `sink` is one more score, without a value.
Values attend(const Values& query, const ValueMatrix& keys, const ValueMatrix& values,
              Count visible, Count window = 0, std::optional<double> sink = {});
/// Each row of `input` times `count` rows of `weights` from `first` on.
ValueMatrix multiply_rows(const ValueMatrix& input, const StoredRows& weights, Count first,
                          Count count);

}  // namespace xsim
