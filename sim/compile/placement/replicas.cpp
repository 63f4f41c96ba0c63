#include "sim/compile/placement/replicas.hpp"

#include <algorithm>

#include "sim/compile/layout.hpp"
#include "sim/compile/placement/stays.hpp"

namespace xsim {

void replicate_tensors(const Machine& machine, Workload& workload) {
  const std::optional<Location>& key = workload.places.replicate_key;
  if (!key) return;
  const auto warn = [&](const char* cause) {
    workload.warnings.push_back(key->text() + ": place.replicate has no effect, since " + cause);
  };
  if (machine.dies() == 1) return warn("the machine has one die");
  if (machine.units_in_memory() != nullptr)
    throw InputError(*key, "place.replicate: units in a memory work on one copy of the weights");
  if (workload.memory_bytes > (Count{1} << store_range_bits) / (2 * machine.dies()))
    throw InputError(*key, "place.replicate: the copies would exceed 2 PiB");
  // What a phase keeps elsewhere has only one copy.
  std::vector<Storage>& storages = workload.storages.all();
  for_each_task(workload, [&](const Op&, const Task& task) {
    for (const TensorRef& tensor : task.tensors) {
      Storage& storage = storages[tensor.storage];
      storage.is_replicated = std::ranges::count(workload.places.replicated, storage.content) > 0;
    }
  });
  for_each_task(workload, [&](const Op&, const Task& task) {
    for (const TensorRef& tensor : task.tensors)
      storages[tensor.storage].is_replicated &= tensor.store == 0;
  });
  for (const Storage& storage : storages) {
    if (storage.is_replicated)
      workload.replica_bytes += (machine.dies() - 1) * bytes_on_a_chip(workload, storage);
  }
  if (workload.replica_bytes == 0) return warn("no such tensor lies in the first memory");
  lay_out_tensors(workload);
}

}  // namespace xsim
