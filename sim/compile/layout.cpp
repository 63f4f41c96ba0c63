#include "sim/compile/layout.hpp"

#include "sim/base/address_space.hpp"

namespace xsim {

void lay_out_tensors(Workload& workload) {
  std::vector<Count> addresses;
  addresses.reserve(workload.storages.all().size());
  workload.memory_bytes = 0;
  for (const Storage& storage : workload.storages.all()) {
    addresses.push_back(workload.memory_bytes);
    workload.memory_bytes = checked_add(workload.memory_bytes, storage.total_bytes());
  }
  const auto lay_out = [&](TensorRef& tensor) {
    const Storage& storage = workload.storages.of(tensor);
    tensor.per_layer = storage.layers > 1 ? storage.aligned_bytes() : 0;
    tensor.per_choice = tensor.choices > 1 ? storage.bytes() / storage.shape.front().whole() : 0;
    tensor.base = base_of_store(tensor.store) + addresses[tensor.storage] +
                  tensor.first_layer * tensor.per_layer + tensor.offset.whole();
    if (storage.is_replicated) tensor.base = with_view(tensor.base, AddressView::replicated);
  };
  for_each_op(workload, [&](Op& op) {
    for (std::vector<Task>* tasks : {&op.tasks, &op.warmup}) {
      for (Task& task : *tasks) std::ranges::for_each(task.tensors, lay_out);
    }
    for (Preload& preload : op.preloads) {
      lay_out(preload.from);
      lay_out(preload.to);
    }
  });
}

}  // namespace xsim
