#include "sim/native/host.hpp"

#include <hwloc.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "sim/base/text.hpp"

namespace xsim::kernels {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

Topology load_topology() {
  hwloc_topology_t created = nullptr;
  if (hwloc_topology_init(&created) != 0) throw std::bad_alloc();
  Topology topology(created, hwloc_topology_destroy);
  hwloc_topology_set_flags(
      created, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM | HWLOC_TOPOLOGY_FLAG_RESTRICT_TO_CPUBINDING);
  if (hwloc_topology_load(created) != 0)
    throw InputError({"hwloc"}, "cannot read this computer's topology");
  return topology;
}

const Topology& host_topology() {
  static const Topology loaded = load_topology();
  return loaded;
}

/// Threads beyond a container's quota would be stopped in the middle of a timing.
Count within_quota(Count cores) {
  Count quota = 0;
  Count period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period) || period <= 0) return cores;
  return std::clamp<Count>(quota / period, 1, cores);
}

Host detect() {
  const Topology& topology = host_topology();
  const auto number_of = [&](hwloc_obj_type_t type) -> Count {
    return std::max(1, hwloc_get_nbobjs_by_type(topology.get(), type));
  };
  Host found;
  const Count all_cores = number_of(HWLOC_OBJ_CORE);
  found.cores = within_quota(std::min<Count>(all_cores, omp_get_max_threads()));
  found.memory_bytes = product(sysconf(_SC_PHYS_PAGES), sysconf(_SC_PAGESIZE));
  for (hwloc_obj_t part = hwloc_get_obj_by_type(topology.get(), HWLOC_OBJ_PU, 0); part != nullptr;
       part = part->parent) {
    if (const char* model = hwloc_obj_get_info_by_name(part, "CPUModel")) found.model = trim(model);
    if (hwloc_obj_type_is_dcache(part->type) == 0 || part->attr->cache.size == 0) continue;
    const auto& cache = part->attr->cache;
    found.caches.push_back({static_cast<Count>(cache.size),
                            cache.associativity > 0 ? cache.associativity : 8,
                            cache.linesize > 0 ? cache.linesize : 64,
                            ceil_div(number_of(part->type) * found.cores, all_cores)});
  }
  if (found.model.empty()) found.model = "host";
  found.caches_are_assumed = found.caches.size() < 2;
  if (found.caches_are_assumed)
    found.caches = {{32 * KiB, 8, 64, found.cores}, {1 * MiB, 8, 64, found.cores}};
  return found;
}

}  // namespace

const Host& host() {
  static const Host detected = detect();
  return detected;
}

void bind_this_thread(std::optional<Count> core) {
  hwloc_topology_t topology = host_topology().get();
  hwloc_obj_t place = core ? hwloc_get_obj_by_type(topology, HWLOC_OBJ_CORE, *core) : nullptr;
  if (place == nullptr) place = hwloc_get_root_obj(topology);
  // Where the system refuses, the thread runs unbound, which only adds noise.
  hwloc_set_cpubind(topology, place->cpuset, HWLOC_CPUBIND_THREAD);
}

}  // namespace xsim::kernels
