#include "sim/compile/backends/backend.hpp"

namespace xsim {
namespace {

/// A team of threads works straight from the caches.
class CpuBackend final : public Backend {
 public:
  CpuBackend()
      : Backend({.has_scratchpad = false,
                 .skips_zero_weights = false,
                 .forks_threads = true,
                 .well_estimated_cycles = 20e6}) {}

  [[nodiscard]] Count cores_for(Count able, Count /*threads*/) const override { return able; }
  /// Threads that an op asks for are forked even if they get no tile.
  [[nodiscard]] Count blocks_for(Count threads, Count tiles, bool were_asked_for) const override {
    return were_asked_for ? threads : std::min(threads, tiles);
  }
  /// The tile size is only the prefetch distance, and must fit the L1 cache.
  [[nodiscard]] Count max_stream_bytes(Count first_cache_bytes) const override {
    return first_cache_bytes / 4;
  }
};

}  // namespace

const Backend& cpu_backend() {
  static const CpuBackend backend;
  return backend;
}

}  // namespace xsim
