#pragma once

#include <deque>

#include "components/common/containers.hpp"
#include "sim/machine/machine.hpp"
#include "sim/sampling/profile.hpp"

namespace xsim {

/// The tensors that launches have touched, the latest first. It tells apart the states in which a
/// launch may find the caches, without simulating them.
class CacheHistory {
 public:
  explicit CacheHistory(const Machine& machine);

  struct State {
    /// Equal for two runs of a launch that find about as much of each tensor in each level, and the
    /// caches about as full and as dirty.
    std::vector<Count> key;
    /// Most of the launch's data is near eviction, so runs with equal keys may still differ much.
    bool is_borderline = false;
    /// The caches are full and much of them dirty, so what a launch writes back hangs on the order
    /// in which the launches before it touched their lines.
    bool evicts_dirty = false;
  };

  [[nodiscard]] State state_for(const Launch& launch, const Profile& profile) const;
  /// A bit for each of the launch's regions that the caches still hold.
  [[nodiscard]] Mask held_regions(const Launch& launch, const Profile& profile) const;
  /// Returns the bytes that the launch brings into the caches.
  double add(const Launch& launch, const Profile& profile);
  /// The number of new bytes after which all older data has been evicted.
  [[nodiscard]] double horizon() const { return horizon_; }

 private:
  struct Tensor {
    Count start = 0;
    double bytes = 0;
    bool is_dirty = false;
    const Kernel* user = nullptr;
    /// `brought_` before the launch that last touched the tensor.
    double brought = 0;
  };

  double capacity_;
  double horizon_;
  /// Reuse within this many bytes hits in the first cache.
  double nearest_;
  /// Total bytes that launches have brought into the caches.
  double brought_ = 0;
  std::deque<Tensor> tensors_;
};

}  // namespace xsim
