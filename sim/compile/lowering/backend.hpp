#pragma once

#include "sim/machine/arithmetic_path.hpp"

namespace xsim {

struct AttentionTask;
struct MatmulTask;
struct TaskContext;
class Ranking;

/// The order of the values under a convolution's window, and so of its filters' weights.
enum class WindowOrder { channel_major, tap_major };

/// How software uses one kind of machine. The ops hold the kernels, and a back end says which of
/// them its machine runs. The three are in sim/compile/backends.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Offers the plans of each kernel that may run the task.
  virtual void rank_plans(const MatmulTask& task, const TaskContext& context,
                          Ranking& ranking) const = 0;
  virtual void rank_plans(const AttentionTask& task, const TaskContext& context,
                          Ranking& ranking) const = 0;
  [[nodiscard]] virtual WindowOrder window_order() const { return WindowOrder::tap_major; }
  /// Whether its matmuls leave out the zeros of sparse weights, where the arrays can.
  [[nodiscard]] virtual bool has_sparse_kernels() const { return true; }
  /// Whether its attention runs in fp32 on the lanes.
  [[nodiscard]] virtual bool widens_attention(const KernelLibrary& /*library*/) const {
    return false;
  }
  /// Whether few rows against these weights are quantised to q8_0, for integer dot products.
  [[nodiscard]] virtual bool has_integer_dot(const Machine& machine, Dtype input,
                                             Dtype weights) const;
  /// The peak of the fastest path that its matmuls may take for these operands.
  [[nodiscard]] virtual double peak_flops(const Machine& machine, Dtype activations,
                                          Dtype weights) const;

  /// Whether a compiler sees a whole graph. It then puts an ONNX graph's ops on streams unasked,
  /// and sizes their tiles to share the scratchpad.
  [[nodiscard]] virtual bool compiles_graphs() const { return false; }
  /// The most blocks of different kernels that a core runs at once.
  [[nodiscard]] virtual Count max_blocks(const KernelLibrary& library) const {
    return max_resident(library);
  }
  /// Whether each kernel forks a team of threads, so that fewer may be faster.
  [[nodiscard]] virtual bool forks_threads() const { return false; }
  /// Whether its kernels come from a library, with the stack's tile sizes and a block for each
  /// tile.
  [[nodiscard]] virtual bool has_tile_library() const { return false; }
  /// How many of the `able` cores a kernel may use if its op requests `threads`. Throws ValueError
  /// if the back end takes no thread count.
  [[nodiscard]] virtual Count cores_for(Count able, Count threads) const = 0;
  /// The number of blocks to launch for `tiles` on `threads`. `were_asked_for` is true if the op
  /// set the thread count.
  [[nodiscard]] virtual Count blocks_for(Count threads, Count tiles,
                                         bool /*were_asked_for*/) const {
    return std::min(threads, tiles);
  }
  /// The maximum number of blocks that a core runs at once.
  [[nodiscard]] virtual Count max_resident(const KernelLibrary& /*library*/) const { return 1; }
  /// The maximum size of a tile that streams through a core. Larger ones gain nothing, and would
  /// leave `fast` few iterations to sample.
  [[nodiscard]] virtual Count max_stream_bytes(Count /*first_cache_bytes*/) const {
    return 384 * KiB;
  }
  /// A cached matmul estimated to take longer than this skips the simulated tile search: a rough
  /// sample would pick no better tiling.
  [[nodiscard]] virtual double well_estimated_cycles(const Machine& /*machine*/) const {
    return 150e3;
  }

  /// What the makers call its matrix units.
  [[nodiscard]] virtual std::string_view matrix_units() const { return "matrix units"; }
  struct Key {
    std::string_view name;
    /// Null for a key of the stack.
    const Component* owner = nullptr;
    /// The key is an overhead between 0 and this. If empty, it lies near the config's value.
    std::string_view maximum{};
  };
  /// The keys that bound its kernels' speed and that no datasheet gives.
  [[nodiscard]] virtual std::vector<Key> unpublished_keys(const Machine& machine) const;
};

}  // namespace xsim
