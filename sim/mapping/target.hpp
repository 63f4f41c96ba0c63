#pragma once

#include <string>
#include <vector>

#include "sim/config/machine.hpp"
#include "sim/trace/builder.hpp"
#include "sim/workload/workload.hpp"

namespace xsim {

/// The machine as a mapper sees it. Its times, in core cycles, only rank candidate tilings: no
/// reported figure comes from them.
class Target {
 public:
  Target(const Machine& machine, Needs needs);

  [[nodiscard]] Occupancy matmul(const MatmulShape& shape, Dtype dtype) const;
  [[nodiscard]] Occupancy vector(VectorFunction function, Count rows, Count cols) const;
  /// What a byte costs in rows of `run_bytes` that lie `pitch_bytes` apart; 1 when it streams.
  [[nodiscard]] double byte_cost(Count run_bytes, Count pitch_bytes) const;
  /// For the memory to move `total_bytes` while each core's link moves `core_bytes`.
  [[nodiscard]] double transfer_cycles(double total_bytes, double core_bytes) const {
    return std::max(total_bytes / memory_bytes_per_cycle_, core_bytes / core_bytes_per_cycle_);
  }
  /// Throws the InputError for a scratchpad that cannot hold an op's smallest tiles.
  [[noreturn]] void refuse(const std::string& op_name, Count least_bytes) const;

  Count cores = 0;
  Count scratchpad_bytes = 0;
  Count buffering = 1;
  bool multicast = false;
  ArrayShape array;
  VectorShape lanes;
  double memory_latency = 0;
  double launch_overhead = 0;

 private:
  const Component* scratchpad_;
  const Component* memory_;
  Count arrays_per_core_ = INT64_MAX;
  Count vectors_per_core_ = INT64_MAX;
  double memory_bytes_per_cycle_ = 1;
  double core_bytes_per_cycle_ = 1;
};

/// What a task's kernels are called with, in terms of the main program's variables.
struct TaskContext {
  const Machine* machine = nullptr;
  const Op* op = nullptr;
  std::vector<Expr> tensors;
  /// Free memory, for partial results.
  Expr workspace;
  Expr step;
};

struct Mapping {
  std::vector<Call> calls;
  /// The choice, in words.
  std::string summary;
};

Mapping map_task(const MatmulTask& task, const TaskContext& context);
Mapping map_task(const AttentionTask& task, const TaskContext& context);
Mapping map_task(const RowTask& task, const TaskContext& context);
Mapping map_task(const EmbeddingTask& task, const TaskContext& context);
Mapping map_task(const KvAppendTask& task, const TaskContext& context);

}  // namespace xsim
