#include "sim/sampling/launch_memo.hpp"

#include <algorithm>

namespace xsim {

void LaunchMemo::append(const Launch& launch, Key& key) {
  const Kernel& kernel = *launch.kernel;
  const Count bytes = kernel.buffer_bytes(false);
  const auto [first, last] = kernels_.equal_range(bytes);
  auto found = std::find_if(first, last, [&](auto& entry) {
    Kernel& known = entry.second.first;
    known.name = kernel.name;
    return known == kernel;
  });
  if (found == last) found = kernels_.emplace(bytes, std::pair(kernel, std::ssize(kernels_)));
  key.push_back(found->second.second);
  key.insert(key.end(), launch.arguments.begin(), launch.arguments.end());
}

const LaunchMemo::Figures* LaunchMemo::find(const Key& key) {
  const auto found = figures_.find(key);
  if (found == figures_.end()) return nullptr;
  reused_ += std::ssize(found->second.tallies);
  return &found->second;
}

void LaunchMemo::add(Key key, Figures figures) {
  launches_ += std::max<Count>(1, std::ssize(figures.tallies));
  figures_.emplace(std::move(key), std::move(figures));
}

void LaunchMemo::trim() {
  // Each launch takes a few KiB.
  constexpr Count max_launches = 8192;
  constexpr std::size_t max_kernels = 1024;
  if (launches_ <= max_launches && kernels_.size() <= max_kernels) return;
  kernels_.clear();
  figures_.clear();
  launches_ = 0;
}

}  // namespace xsim
