#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim::kernels {

struct HostCache {
  /// The capacity of one instance.
  Count bytes;
  Count ways;
  Count line;
  /// Instances among the usable cores.
  Count count;
};

/// The computer that xsim runs on, as far as this process may use it.
struct Host {
  std::string model;
  /// Physical cores, within the affinity mask, the container's quota and OMP_NUM_THREADS.
  Count cores = 1;
  /// The data caches, nearest first; at least two.
  std::vector<HostCache> caches;
  bool caches_are_assumed = false;
  Count memory_bytes = 0;
};

const Host& host();

/// Keeps the calling thread on one of the usable cores; with none, lets it use all again.
void bind_this_thread(std::optional<Count> core);

}  // namespace xsim::kernels
