#pragma once

#include "sim/compile/lowering/stream_tiling.hpp"
#include "sim/compile/lowering/window_loads.hpp"

namespace xsim {

/// Moves tiles from one place in memory to another, converting them if the dtypes differ.
class CopyKernel {
 public:
  /// With a `row_step`, each row has threads of its own, which load so many values at once.
  CopyKernel(const std::string& name, const StreamTiling& extents, Dtype from, Dtype to,
             const TaskContext& context, Count row_step = 0);

  KernelBuilder& kernel() { return kernel_; }
  [[nodiscard]] Count tile_cols() const { return tiling_.tile_cols; }

  Mapping write(const std::function<Region(const StreamTile&)>& source,
                const std::function<Region(const StreamTile&)>& destination);
  /// Only a conversion reads through the view.
  Mapping write_viewed(const std::function<InputTile(const StreamTile&)>& source,
                       const std::function<Region(const StreamTile&)>& destination);

 private:
  bool converts_;
  Mapping mapping_;
  StreamTiling tiling_;
  KernelBuilder kernel_;
  Operand in_;
  Operand out_;
};

}  // namespace xsim
