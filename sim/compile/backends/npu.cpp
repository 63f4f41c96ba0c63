#include "sim/compile/backends/backends.hpp"
#include "sim/ops/attention/plan.hpp"
#include "sim/ops/matmul/in_memory.hpp"
#include "sim/ops/matmul/shared_out.hpp"

namespace xsim {
namespace {

/// A compiler gives each core a fixed share, and moves every tile itself. So kernels choose which
/// tiles stay on a core, and may transpose and multicast them.
class NpuBackend final : public Backend {
 public:
  void rank_plans(const MatmulTask& task, const TaskContext& context,
                  Ranking& ranking) const override {
    if (!rank_in_memory_plans(task, context, ranking))
      rank_shared_out_plans(task, context, ranking);
  }
  void rank_plans(const AttentionTask& task, const TaskContext& context,
                  Ranking& ranking) const override {
    rank_attention_plans(task, context, ranking, KvReuse::in_scratchpad);
  }
  /// A convolution loads each pixel once, and reads its windows out of the scratchpad.
  [[nodiscard]] WindowOrder window_order() const override { return WindowOrder::channel_major; }
  [[nodiscard]] bool has_integer_dot(const Machine& /*machine*/, Dtype /*input*/,
                                     Dtype /*weights*/) const override {
    return false;
  }
  [[nodiscard]] double peak_flops(const Machine& machine, Dtype activations,
                                  Dtype /*weights*/) const override {
    return peak_flops_on(machine, path_for(machine, activations));
  }

  [[nodiscard]] bool compiles_graphs() const override { return true; }
  /// Only the room in the scratchpad limits them.
  [[nodiscard]] Count max_blocks(const KernelLibrary& /*library*/) const override { return 64; }
  [[nodiscard]] Count cores_for(Count /*able*/, Count threads) const override { return threads; }
};

}  // namespace

const Backend& npu_backend() {
  static const NpuBackend backend;
  return backend;
}

}  // namespace xsim
