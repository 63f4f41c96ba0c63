#include "sim/compile/backends/backend.hpp"

namespace xsim {
namespace {

/// A compiler gives each core a fixed share, and moves every tile itself.
class NpuBackend final : public Backend {
 public:
  NpuBackend() : Backend({.places_tiles = true, .overlaps_kernels = true}) {}

  [[nodiscard]] Count cores_for(Count /*able*/, Count threads) const override { return threads; }
};

}  // namespace

const Backend& npu_backend() {
  static const NpuBackend backend;
  return backend;
}

}  // namespace xsim
