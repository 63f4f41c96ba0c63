#include "sim/compile/backends/backends.hpp"
#include "sim/ops/attention/plan.hpp"
#include "sim/ops/matmul/packed.hpp"
#include "sim/ops/matmul/tiled.hpp"

namespace xsim {
namespace {

/// A team of threads works straight from the caches.
class CpuBackend final : public Backend {
 public:
  /// A matmul packs its operands for the caches, or takes dot products if one of them is thin.
  void rank_plans(const MatmulTask& task, const TaskContext& context,
                  Ranking& ranking) const override {
    constexpr Count thin_side = 16;
    const Strategy strategy = context.op->strategy;
    const Count dot_rows = context.machine->stack.library.dot_rows;
    const bool is_ruled =
        dot_rows > 0 && strategy == Strategy::automatic && context.pins.keys.empty();
    const bool takes_dots =
        is_ruled && (task.shape.m <= dot_rows ||
                     has_integer_dot(*context.machine, context.op->precision.activations,
                                     context.op->precision.weights));
    if (strategy != Strategy::inline_lanes && !takes_dots && ranking.allows("kernel", "packed")) {
      // Pinning a key that only one of the two kernels has selects that kernel.
      if (!ranking.pins_any({"stages", "split_k", "group"}))
        rank_packed_plans(task, context, ranking);
      if (strategy == Strategy::library || is_ruled || ranking.pins_any({"micro_m", "micro_n"}))
        return;
    }
    const TiledKernels kernels(task, context, ranking, TiledKernels::Launch::threads);
    if (kernels.rank_integer_dots() || (takes_dots && !ranking.is_empty())) return;
    if (takes_dots || kernels.suits_dots() || std::min(task.shape.m, task.shape.n) <= thin_side)
      kernels.rank_dots();
  }
  void rank_plans(const AttentionTask& task, const TaskContext& context,
                  Ranking& ranking) const override {
    rank_attention_plans(task, context, ranking, KvReuse::in_caches);
  }
  [[nodiscard]] bool has_sparse_kernels() const override { return false; }
  [[nodiscard]] bool widens_attention(const KernelLibrary& library) const override {
    return library.widens_attention;
  }

  [[nodiscard]] bool forks_threads() const override { return true; }
  [[nodiscard]] Count cores_for(Count able, Count /*threads*/) const override { return able; }
  /// Threads that an op asks for are forked even if they get no tile.
  [[nodiscard]] Count blocks_for(Count threads, Count tiles, bool were_asked_for) const override {
    return were_asked_for ? threads : std::min(threads, tiles);
  }
  /// The tile size is only the prefetch distance, and must fit the L1 cache.
  [[nodiscard]] Count max_stream_bytes(Count first_cache_bytes) const override {
    return first_cache_bytes / 4;
  }
  [[nodiscard]] double well_estimated_cycles(const Machine& machine) const override {
    // With many cores, the smallest sample of a matmul costs as much as its run.
    constexpr double of_all_cores = 160e6;
    return of_all_cores / real(std::max<Count>(8, std::ssize(machine.cores)));
  }

  [[nodiscard]] std::vector<Key> unpublished_keys(const Machine& machine) const override {
    const std::vector<const Component*> caches = machine.caches();
    return {{"fork_join"},
            {"command_overhead", &machine.require(Role::vector_unit), "200 cycles"},
            {"mshrs", caches.front()},
            {"hit_latency", caches.back()}};
  }
};

}  // namespace

const Backend& cpu_backend() {
  static const CpuBackend backend;
  return backend;
}

}  // namespace xsim
