#pragma once

#include "sim/compile/lowering/task_mapping.hpp"
#include "sim/machine/arithmetic_path.hpp"
#include "sim/machine/component/lane_matmul.hpp"

namespace xsim {

/// The machine as a mapper sees it. Its times, in core cycles, only rank candidate tilings: no
/// reported figure comes from them.
class Target {
 public:
  /// For a kernel of vector functions alone.
  explicit Target(const TaskContext& context) : Target(context, {true, Dtype::fp32}, true) {}
  /// For a kernel that multiplies on `path`, and perhaps has vector functions too.
  Target(const TaskContext& context, ArithmeticPath multiplies_on, bool needs_lanes);

  /// Whether operands stored in `dtype` need a convert command before a matmul.
  [[nodiscard]] bool widens(Dtype dtype) const { return !path.on_lanes && dtype != path.dtype; }
  [[nodiscard]] Occupancy matmul(const MatmulShape& shape, const MatmulOperands& operands) const;
  [[nodiscard]] Occupancy vector(VectorFunction function, Count rows, Count cols) const;
  [[nodiscard]] double conversion(Dtype from, Dtype to, Count rows, Count cols) const;
  [[nodiscard]] double widening(Dtype dtype, Count rows, Count cols) const {
    return widens(dtype) ? conversion(dtype, path.dtype, rows, cols) : 0;
  }
  /// The relative cost of a byte in rows of `run_bytes` that lie `pitch_bytes` apart; 1 when it
  /// streams.
  [[nodiscard]] double byte_cost(Count run_bytes, Count pitch_bytes) const;
  /// The cycles to move `total_bytes`, of which one core moves `core_bytes`, from the first level
  /// that holds `working_set` for all cores; by default from the stores of the operands.
  [[nodiscard]] double transfer_cycles(double total_bytes, double core_bytes,
                                       double working_set = 0x1p62) const;
  /// `byte_cost` and `transfer_cycles` for one of the task's operands, by the store that it lies
  /// in.
  [[nodiscard]] double byte_cost(std::size_t operand, Count run_bytes, Count pitch_bytes) const;
  struct OperandBytes {
    std::size_t operand;
    double bytes;
  };
  /// Each of `blocks` asks the stores for these bytes, and one core moves `core_bytes`.
  [[nodiscard]] double transfer_cycles(std::initializer_list<OperandBytes> each, double blocks,
                                       double core_bytes) const;
  [[nodiscard]] bool is_on_chip(std::size_t operand) const {
    return store_of(operand).can.is_on_chip;
  }
  [[nodiscard]] double launch_cycles(Count blocks) const {
    return launch_overhead_ + (blocks > 1 ? fork_join_ : 0);
  }
  /// The numbers of cores worth trying: all, and fewer where a fork costs something.
  [[nodiscard]] std::vector<Count> thread_counts() const;
  [[nodiscard]] Count threads_for(Count threads, Count tiles) const {
    return backend->blocks_for(threads, tiles, threads_ > 0);
  }
  /// Blocks that a core can hold at once; 0 if one is too large.
  [[nodiscard]] Count resident(Count scratchpad_use, Count register_use) const;

  const Backend* backend;
  ArithmeticPath path;
  Count cores = 0;
  Count scratchpad_bytes = 0;
  double scratchpad_bytes_per_cycle = 1;
  Count register_bytes = 0;
  /// The capacity of one L1 instance, and the total of the last-level cache; 0 without caches.
  Count first_cache_bytes = 0;
  Count last_cache_bytes = 0;
  const Stack* stack;
  bool multicast = false;
  /// When the vector lanes multiply, an equivalent array whose folds are the tile shapes that suit
  /// them.
  ArrayShape array;
  VectorShape lanes;
  double memory_latency = 0;
  double block_overhead = 0;

 private:
  struct Level {
    double capacity;
    double bytes_per_cycle;
    double core_bytes_per_cycle;
  };
  /// Where one operand lies, and what that store's path gives.
  struct Source {
    const Component* store;
    Level level;
    Count channels;
  };
  /// Returns the latency of the path.
  double measure_path(const Machine& machine, std::size_t store, std::vector<Level>& levels) const;
  void measure_stores(const TaskContext& context);
  [[nodiscard]] const Component& store_of(std::size_t operand) const {
    return sources_.empty() ? *memory_ : *sources_.at(operand).store;
  }
  /// The vector unit that runs a function, and how many of it a core has.
  [[nodiscard]] std::pair<const VectorShape*, Count> engine_for(VectorFunction function) const;
  void take_threads(const Op& op, Count all_cores);

  const Machine* machine_;
  /// The store that takes longest for its operands.
  const Component* memory_;
  /// Its channels, if it is a DRAM on a machine without caches.
  Count channels_ = 0;
  /// By operand; empty if all lie in the main memory.
  std::vector<Source> sources_;
  LaneMatmul lane_matmul_;
  Count arrays_per_core_ = INT64_MAX;
  Count vectors_per_core_ = INT64_MAX;
  std::vector<Level> levels_;
  double launch_overhead_ = 0;
  double fork_join_ = 0;
  /// The op's requested thread count, or 0.
  Count threads_ = 0;
};

}  // namespace xsim
