#pragma once

#include "sim/machine/machine.hpp"

namespace xsim {

/// How software uses one architecture. Ops query the backend instead of testing for an
/// architecture.
class Backend {
 public:
  struct Traits {
    /// Each tile is a block of a grid, for the dispatcher to place. Otherwise a kernel has a block
    /// for each core, which loops over its tiles.
    bool launches_grids = false;
    /// Kernels choose which tiles stay on a core, and may transpose and multicast them, and a
    /// convolution loads each pixel once. Otherwise caches provide the reuse.
    bool places_tiles = false;
    /// Operands pass through a scratchpad. Otherwise a large matmul packs them for the caches.
    bool has_scratchpad = true;
    bool skips_zero_weights = true;
    /// One kernel can run on the arrays while another runs on the lanes.
    bool overlaps_kernels = false;
    /// Each kernel forks a team of threads, so fewer may be faster.
    bool forks_threads = false;
    /// What the makers call its matrix units.
    std::string_view matrix_units = "matrix units";
    /// A cached matmul estimated to take longer than this skips the simulated tile search: a rough
    /// sample would pick no better tiling.
    double well_estimated_cycles = 150e3;
  };

  explicit Backend(const Traits& traits) : traits_(traits) {}
  virtual ~Backend() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }

  /// How many of the `able` cores a kernel may use if its op requests `threads`. Throws ValueError
  /// if the architecture takes no thread count.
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

 private:
  Traits traits_;
};

const Backend& npu_backend();
const Backend& gpu_backend();
const Backend& cpu_backend();

inline const Backend& backend_of(const Machine& machine) {
  constexpr std::array backends{npu_backend, gpu_backend, cpu_backend};
  return backends.at(static_cast<std::size_t>(machine.architecture))();
}

}  // namespace xsim
