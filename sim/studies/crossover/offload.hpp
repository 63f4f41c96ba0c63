#pragma once

#include "sim/base/result.hpp"
#include "sim/ir/graph/workload.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// The link from a host to an accelerator, and the driver's costs on it.
struct HostLink {
  double bytes_per_second = 0;
  Delay latency;
  Count bytes_in_flight = 0;
  bool shares_memory = false;
  Delay copy_overhead;
  Delay wait_overhead;
  Delay allocation_overhead;
  Delay pool_overhead;
  Delay compile_overhead;
};

const Schema<HostLink>& host_link_schema();
/// By path or bundled name.
HostLink load_host_link(const std::string& name);

/// How a host calls an accelerator.
struct Offload {
  HostLink link;
  bool copies_weights = false;
  bool has_pool = true;
  /// The number of calls over which compilation is amortised; 0 if it is already compiled.
  Count calls = 0;
};

/// What a run on the accelerator takes besides its kernels.
struct OffloadTime {
  double link_s = 0;
  double driver_s = 0;
};

OffloadTime offload_time(const Offload& offload, const Machine& host, const Workload& workload);

}  // namespace xsim
