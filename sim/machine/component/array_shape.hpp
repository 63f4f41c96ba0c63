#pragma once

#include <array>

#include "sim/base/clock.hpp"
#include "sim/base/dtype.hpp"
#include "sim/base/sparsity.hpp"

namespace xsim {

enum class Dataflow { output_stationary, weight_stationary, input_stationary };

/// An m x k input times k x n weights.
struct MatmulShape {
  Count m = 1;
  Count n = 1;
  Count k = 1;
};

/// How a matmul is cut to fit the array: each fold holds one array-sized piece of the stationary
/// operand while `stream` vectors pass through.
struct Folds {
  Count along_rows = 1;
  Count along_cols = 1;
  Count stream = 1;
};

/// How long one command holds a pipelined unit.
struct Occupancy {
  /// Cycles in which operands stream through.
  Cycles busy = 0;
  /// Until the unit can start another command.
  Cycles interval = 0;
  /// Until the result is whole.
  Cycles latency = 0;
  /// The part of `interval` in which instructions wait for each other.
  Cycles stalled = 0;
};

/// Multiply-accumulates of a PE or a lane in a cycle, by dtype; 0 for one that it lacks.
struct DtypeRates {
  /// An array's defaults.
  DtypeRates() {
    for (std::size_t i = 0; i < dtypes.size(); ++i)
      by_dtype.at(i) = is_blocked(static_cast<Dtype>(i)) ? 0 : dtypes.at(i).array_rate;
  }
  static DtypeRates only(Dtype dtype) {
    DtypeRates rates;
    rates.by_dtype.fill(0);
    rates.by_dtype.at(static_cast<std::size_t>(dtype)) = 1;
    return rates;
  }
  [[nodiscard]] bool has(Dtype dtype) const { return of(dtype) > 0; }
  [[nodiscard]] double of(Dtype dtype) const {
    return by_dtype.at(static_cast<std::size_t>(multiplied_as(dtype)));
  }

  std::array<double, dtypes.size()> by_dtype{};
};

enum class SparseSupport { none, two_of_four, any };

/// The geometry and timing of a systolic array, shared by its module and by the mapper.
struct ArrayShape {
  Count rows = 1;
  Count cols = 1;
  Dataflow dataflow = Dataflow::weight_stationary;
  bool overlap_folds = false;
  DtypeRates rates;
  Count patch = 1;
  Cycles command_overhead = 0;
  SparseSupport sparsity = SparseSupport::none;
  bool resumes_folds = false;

  [[nodiscard]] Folds folds(const MatmulShape& shape, Dtype dtype) const;
  /// With `resumes`, the matmul continues earlier streams, and pays no fill or drain.
  [[nodiscard]] Occupancy occupancy(const MatmulShape& shape, Dtype dtype,
                                    bool resumes = false) const;
  [[nodiscard]] bool skips(const Sparsity& zeros) const {
    return sparsity == SparseSupport::any ||
           (sparsity == SparseSupport::two_of_four && zeros.kept == 2 && zeros.block == 4);
  }
  /// The extents that fill the array once; 1 in the dimension that streams.
  [[nodiscard]] MatmulShape fold_extents(Dtype dtype) const;
  [[nodiscard]] Count MatmulShape::*streaming_side() const;
  /// The piece of `shape` that array `index` of `arrays` takes. It may be empty.
  [[nodiscard]] MatmulShape piece(const MatmulShape& shape, Dtype dtype, Count index,
                                  Count arrays) const;
  [[nodiscard]] double macs_per_cycle(Dtype dtype) const {
    return real(rows * cols) * rates.of(dtype);
  }
  /// A written trace may give an array blocks that it has no rate for, as if they were unpacked.
  [[nodiscard]] double rate_for(Dtype dtype) const {
    return rates.has(dtype) ? rates.of(dtype) : 1;
  }
};

}  // namespace xsim
