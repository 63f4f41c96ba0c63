#pragma once

#include <cstddef>

#include "sim/base/arithmetic.hpp"

namespace xsim {

// A store is a memory or a scratchpad that tensors can lie in. Store 0, the main memory, has every
// address that no other has. The ranges of the others lie far above any workload's tensors.

constexpr std::size_t max_stores = 16;
constexpr int store_range_bits = 52;
constexpr Count first_store_range = 0x300;

constexpr Count base_of_store(std::size_t store) {
  return store == 0 ? 0 : (first_store_range + static_cast<Count>(store)) << store_range_bits;
}

/// Each store has two further ranges, which reach the same data in another way.
enum class AddressView : std::uint8_t {
  plain,
  /// A read stays in the DRAM's banks, for the units that work there.
  in_banks,
  /// Each die has a copy. A read takes the sender's own, and a write goes to all.
  replicated
};

/// Which range `address` lies in, counted from the first store's.
constexpr std::size_t range_at(Count address) {
  constexpr std::size_t ranges = 3 * max_stores;
  const auto range = static_cast<std::size_t>((address >> store_range_bits) - first_store_range);
  return range < ranges ? range : 0;
}

/// The store that has `address`, on a machine with this many.
constexpr std::size_t store_at(Count address, std::size_t stores = max_stores) {
  const std::size_t store = range_at(address) % max_stores;
  return store < stores ? store : 0;
}

constexpr AddressView view_at(Count address) {
  return static_cast<AddressView>(range_at(address) / max_stores);
}

constexpr Count offset_in_store(Count address) {
  return address & ((Count{1} << store_range_bits) - 1);
}

constexpr Count with_view(Count address, AddressView view) {
  return base_of_store(store_at(address) + static_cast<std::size_t>(view) * max_stores) +
         offset_in_store(address);
}

}  // namespace xsim
