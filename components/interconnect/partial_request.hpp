#pragma once

#include "components/common/memory_protocol.hpp"

namespace xsim {

/// Calls `visit(part, target)` for what a request has in each granule of an interleave.
template <class Visit>
void for_each_part(const Request& given, const Interleave& shared, Visit visit) {
  // Copies, which `visit` cannot change, stay in registers.
  const Request request = given;
  const Interleave interleave = shared;
  const Divisor& granule = interleave.granule();
  for (Count row = 0; row < request.rows; ++row) {
    for (Extent rest = request.run(row); rest.length > 0;) {
      const Extent part{rest.address,
                        std::min(rest.length, granule.value() - granule.remainder(rest.address))};
      rest = {rest.address + part.length, rest.length - part.length};
      visit(part, interleave.place_of(part.address).target);
    }
  }
}

/// The same for a replicated address: its parts in the copy on one of `dies`, whose targets take
/// the granules in turn. Each part gets an address that the interleave gives to its target.
template <class Visit>
void for_each_part_on(Count die, Count dies, const Request& request, const Interleave& interleave,
                      Visit visit) {
  const Divisor& granule = interleave.granule();
  const Count own_targets = interleave.targets() / dies;
  const Count base = request.address - offset_in_store(request.address);
  const Count first_stripe = interleave.place_of(base).stripe + 1;
  for_each_part(request, interleave, [&](const Extent& part, Count /*target*/) {
    const auto [stripe, position] =
        std::div(granule.quotient(part.address) - granule.quotient(base), own_targets);
    const Count target = die * own_targets + (position + stripe) % own_targets;
    visit(Extent{interleave.address_of({first_stripe + stripe, target}) +
                     granule.remainder(part.address),
                 part.length},
          target);
  });
}

/// The parts of a request that go to one target.
struct PartialRequest : Request {
  /// Empty if the request has one part.
  std::vector<Extent> parts;

  void begin_with(const Request& whole, const Extent& part) {
    static_cast<Request&>(*this) = {.is_write = whole.is_write,
                                    .is_of_weights = whole.is_of_weights,
                                    .address = part.address,
                                    .length = part.length};
    parts.clear();
  }
  void add(const Extent& part) {
    if (parts.empty()) parts.push_back({address, length});
    parts.push_back(part);
    length += part.length;
    extents = parts.data();
    ++rows;
  }
};

}  // namespace xsim
