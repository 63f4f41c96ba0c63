#include "sim/compile/backends/backend.hpp"

namespace xsim {
namespace {

/// A library launches grids of thread blocks, several to a core.
class GpuBackend final : public Backend {
 public:
  GpuBackend() : Backend({.launches_grids = true, .matrix_units = "tensor cores"}) {}

  [[nodiscard]] Count cores_for(Count /*able*/, Count /*threads*/) const override {
    throw ValueError("threads: a GPU's blocks go to all of its cores; leave this out");
  }
  [[nodiscard]] Count max_resident(const KernelLibrary& library) const override {
    return library.max_resident;
  }
};

}  // namespace

const Backend& gpu_backend() {
  static const GpuBackend backend;
  return backend;
}

}  // namespace xsim
