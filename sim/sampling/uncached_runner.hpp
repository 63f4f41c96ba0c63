#pragma once

#include "sim/chip/kernel_runner.hpp"
#include "sim/sampling/group_counters.hpp"
#include "sim/sampling/launch_memo.hpp"
#include "sim/sampling/launch_reuse.hpp"

namespace xsim {

/// Times launches for `fast` on a machine without caches: by an earlier run, by a sample, or whole.
class UncachedRunner {
 public:
  /// With `is_rough`, one small sample of each launch suffices, as when tilings are compared.
  UncachedRunner(const Machine& machine, bool is_rough, LaunchMemo& memo);
  TimedLaunch run(const Launch& launch, const LaunchReuse::Identity& identity,
                  const LaunchReuse::Setting& setting);
  TimedGroup run_whole(const StreamGroup& group);

 private:
  /// Nothing if the launch is so short that it should run whole.
  std::optional<Tally> sample(const Launch& launch);

  const Machine* machine_;
  LaunchMemo* memo_;
  bool is_rough_;
  bool has_sampled_ = false;
  LaunchReuse reuse_;
  /// The chip on which launches run whole, as they do in `exact`.
  KernelRunner chip_;
  /// The last launch, if it was short and took an earlier run's time.
  std::optional<Launch> skipped_;
};

}  // namespace xsim
