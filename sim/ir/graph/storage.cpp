#include "sim/ir/graph/storage.hpp"

#include "sim/base/units.hpp"

namespace xsim {

Count Storage::bytes() const {
  Count rows = 1;
  for (std::size_t i = 0; i + 1 < shape.size(); ++i) rows = product(rows, shape[i].whole());
  return tile_bytes(dtype, rows, shape.back().whole());
}

Count Storage::aligned_bytes() const {
  constexpr Count alignment = 4 * KiB;
  return product(ceil_div(bytes(), alignment), alignment);
}

Count TensorRef::address(Count layer, Count step) const {
  const auto choice =
      static_cast<Count>(scramble(seed + first_layer + layer + step * seeds_per_step) % choices);
  return base + layer * per_layer + step * per_step + choice * per_choice;
}

TensorRef StorageList::add(Storage storage) {
  added_bytes_ = checked_add(added_bytes_, storage.total_bytes());
  if (added_bytes_ > address_limit / 2) throw_too_large();
  all_.push_back(std::move(storage));
  return {all_.size() - 1};
}

}  // namespace xsim
