#include "sim/compile/backends/backends.hpp"
#include "sim/ops/attention/plan.hpp"
#include "sim/ops/matmul/tiled.hpp"

namespace xsim {
namespace {

/// A library launches grids of thread blocks, several to a core.
class GpuBackend final : public Backend {
 public:
  /// Libraries have a kernel for few rows, and one for many. Only the first takes integer dots,
  /// and it has no rival unless the arrays multiply the same blocks.
  void rank_plans(const MatmulTask& task, const TaskContext& context,
                  Ranking& ranking) const override {
    const TiledKernels kernels(task, context, ranking, TiledKernels::Launch::grid);
    const Dtype input = context.op->precision.activations;
    const bool arrays_take_blocks =
        is_blocked(input) && path_for(*context.machine, input).dtype == input;
    if (kernels.suits_dots() && kernels.rank_integer_dots() && !arrays_take_blocks) return;
    if (context.op->strategy != Strategy::inline_lanes) kernels.rank_tiles();
    if (kernels.suits_dots()) kernels.rank_dots();
  }
  /// A decode step whose query heads the library cannot pack into a tile runs as dot products.
  void rank_plans(const AttentionTask& task, const TaskContext& context,
                  Ranking& ranking) const override {
    const KernelLibrary& library = context.machine->stack.library;
    const Count group = task.heads / task.kv_heads;
    const bool packs = task.values_in_keys || (group <= library.max_packed_heads &&
                                               (group == 1 || group >= library.min_packed_heads));
    rank_grid_attention_plans(
        task, context, ranking,
        context.op->strategy == Strategy::dots || (task.is_decode() && !packs));
  }

  [[nodiscard]] bool has_tile_library() const override { return true; }
  [[nodiscard]] Count cores_for(Count /*able*/, Count /*threads*/) const override {
    throw ValueError("threads: a GPU's blocks go to all of its cores; leave this out");
  }
  [[nodiscard]] Count max_resident(const KernelLibrary& library) const override {
    return library.max_resident;
  }

  [[nodiscard]] std::string_view matrix_units() const override { return "tensor cores"; }
};

}  // namespace

const Backend& gpu_backend() {
  static const GpuBackend backend;
  return backend;
}

}  // namespace xsim
