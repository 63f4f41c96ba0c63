#include "sim/sampling/launch_memo.hpp"

#include <algorithm>

namespace xsim {

void LaunchMemo::append(const Launch& launch, Key& key) {
  const auto found = std::ranges::find_if(kernels_, [&](Kernel& known) {
    known.name = launch.kernel->name;
    return known == *launch.kernel;
  });
  key.push_back(found - kernels_.begin());
  if (found == kernels_.end()) kernels_.push_back(*launch.kernel);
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
