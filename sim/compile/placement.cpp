#include "sim/compile/placement.hpp"

namespace xsim {

void place_tensors(Workload& workload) {
  std::vector<Count> addresses;
  addresses.reserve(workload.storages.all().size());
  workload.memory_bytes = 0;
  for (const Storage& storage : workload.storages.all()) {
    addresses.push_back(workload.memory_bytes);
    workload.memory_bytes = checked_add(workload.memory_bytes, storage.total_bytes());
  }
  const auto place = [&](Task& task) {
    for (TensorRef& tensor : task.tensors) {
      const Storage& storage = workload.storages.of(tensor);
      tensor.per_layer = storage.layers > 1 ? storage.aligned_bytes() : 0;
      tensor.per_choice = tensor.choices > 1 ? storage.bytes() / storage.shape.front().whole() : 0;
      tensor.base =
          addresses[tensor.storage] + tensor.first_layer * tensor.per_layer + tensor.offset.whole();
    }
  };
  for_each_op(workload, [&](Op& op) {
    std::ranges::for_each(op.tasks, place);
    std::ranges::for_each(op.warmup, place);
  });
}

}  // namespace xsim
