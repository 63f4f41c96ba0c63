#include "sim/chip/unit_ledger.hpp"

#include <algorithm>

namespace xsim {

void fit_waits(CyclesByCause& spent, Cycles total) {
  const Cycles room = total - own_cycles(spent);
  spent[Cause::idle] = std::min(spent[Cause::idle], room);
  const Cycles waits = spent[Cause::memory] + spent[Cause::other_unit] + spent[Cause::link];
  const Cycles wanted = room - spent[Cause::idle];
  if (waits == 0) {
    spent[Cause::idle] = room;
    return;
  }
  spent[Cause::other_unit] = scaled(spent[Cause::other_unit], wanted, waits);
  spent[Cause::link] =
      std::min(scaled(spent[Cause::link], wanted, waits), wanted - spent[Cause::other_unit]);
  spent[Cause::memory] = wanted - spent[Cause::other_unit] - spent[Cause::link];
}

}  // namespace xsim
