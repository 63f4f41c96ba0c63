#pragma once

#include "sim/compile/lowering/ranking.hpp"
#include "sim/ops/matmul/operands.hpp"
#include "sim/ops/matmul/shared_out.hpp"

namespace xsim {

/// The cycles by which the plans of an NPU's matmul are ranked.
class SharedOutEstimate {
 public:
  /// The positions of a matmul's tensors.
  enum Position : std::size_t { of_input, of_weights, of_output };

  /// What one core moves, the bytes in a stream that would take the memory as long, and the
  /// requests.
  struct Traffic {
    double bytes = 0;
    double weighted = 0;
    double requests = 0;

    Traffic operator*(double times) const {
      return {bytes * times, weighted * times, requests * times};
    }
  };

  /// What a core's tiles cost, whatever it keeps or shares. A side's index is 1 for its last tile,
  /// which may be ragged, and 0 for the others.
  struct TileCost {
    /// Of one pass over each operand.
    Traffic inputs;
    Traffic weights;
    /// The cycles of one batch.
    double stores = 0;
    double compute = 0;
    /// What the arrays and the stores move through the scratchpad's banks in one batch.
    double bank_bytes = 0;
    /// The cycles of a step, by m, n and k, and how much longer it holds its slots than its unit.
    std::array<std::array<std::array<double, 2>, 2>, 2> step{};
    double drain = 0;
  };

  SharedOutEstimate(const MatmulTask& task, const Precision& precision, const Target& target,
                    const Machine& machine, bool transposes);

  [[nodiscard]] Occupancy multiply(const MatmulShape& shape) const;
  /// A lower bound on `cost` for any depth of the plan's tiles, whatever they keep and share.
  [[nodiscard]] double min_cost(SharedOutPlan plan, double compute) const;
  [[nodiscard]] TileCost cost_of_tiles(const SharedOutPlan& plan) const;
  [[nodiscard]] Count batches(const SharedOutPlan& plan) const;
  /// Nothing if the plan is out of the running.
  [[nodiscard]] std::optional<double> cost(const SharedOutPlan& plan, const TileCost& tile,
                                           const Ranking& ranking) const;
  /// The bytes of a core's accumulator memory; 0 if the sums lie in its scratchpad.
  [[nodiscard]] Count accumulator_room() const {
    return accumulators_ != nullptr ? accumulators_->can.capacity : 0;
  }

 private:
  [[nodiscard]] WindowCover cover(const SharedOutPlan& plan) const;
  /// The cycles of the lanes that prepare the operands of one step.
  [[nodiscard]] double converting(const SharedOutPlan& plan) const;
  [[nodiscard]] Traffic traffic(Position operand, Dtype dtype, Count rows, Count cols,
                                Count tile_cols, Count pitch) const;
  /// A request holds only whole rows, and a longer row is cut at aligned addresses.
  [[nodiscard]] double request_bytes(Count run, Count pitch) const;
  /// The cycles of one core's transfers, if nothing but its requests in flight holds them up.
  [[nodiscard]] double waiting_cycles(double requests) const;
  /// One pass over a core's share of the input.
  [[nodiscard]] Traffic input_traffic(const SharedOutPlan& plan) const;
  [[nodiscard]] static MatmulShape last_tile(const SharedOutPlan& plan);
  /// Each tile, whole or ragged, is cut into folds of its own.
  [[nodiscard]] double step_cycles(const SharedOutPlan& plan, const MatmulShape& tile,
                                   double convert) const;
  /// What the arrays move through the banks in one step. An operand that streams is read again for
  /// each fold beside it, and the sums come in and go out.
  [[nodiscard]] double array_bytes(const SharedOutPlan& plan, const MatmulShape& tile) const;
  /// The cycles that some ports of the scratchpad's banks take for `bytes`.
  [[nodiscard]] double bank_cycles(double bytes, Count ports) const;
  /// The mean part of a core's share that lies within the matrix.
  [[nodiscard]] double filled(const SharedOutPlan& plan, Count MatmulShape::*side) const;
  [[nodiscard]] double load_cycles(const SharedOutPlan& plan, const Traffic& inputs,
                                   const Traffic& all_weights) const;
  /// The cycles from a core's first load to its last store, in the order of the kernel's loops.
  [[nodiscard]] double pipelined(const SharedOutPlan& plan, const TileCost& tile) const;
  /// Adds what no tile changes, and the handicaps for traffic.
  [[nodiscard]] double ranked(const SharedOutPlan& plan, double cycles, double transfers) const;
  /// The cycles of the accumulator memory's banks in one step.
  [[nodiscard]] double accumulating(const SharedOutPlan& plan, const MatmulShape& tile) const;

  bool transposes_;
  const MatmulTask& task_;
  Precision precision_;
  const Target& target_;
  const Capabilities& dma_;
  const Component* accumulators_;
  double hertz_;
  Count cores_of_last_die_;
  /// Of one core.
  Count arrays_;
  /// Of a request: the unloaded latency, and the time that its own bytes take.
  double round_trip_;
};

}  // namespace xsim
