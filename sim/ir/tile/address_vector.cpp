#include "sim/ir/tile/address_vector.hpp"

#include <fmt/core.h>

#include "sim/base/error.hpp"

namespace xsim {
namespace {

Count index_below(Count size, Count index, const char* level) {
  if (index >= size) {
    throw ValueError(
        fmt::format("{} {} is out of range: this memory has 0 to {}", level, index, size - 1));
  }
  return index;
}

}  // namespace

Count DramGeometry::address_of(std::span<const Count> vector) const {
  const std::size_t size = vector.size();
  if (size < 4 || size > (has_pseudo_channels ? 7 : 6)) {
    throw ValueError(fmt::format(
        "the address has {} levels; for this memory write CHANNEL,{},BANK_GROUP,BANK,ROW,COLUMN",
        size, has_pseudo_channels ? "PSEUDO_CHANNEL[,STACK_ID]" : "RANK"));
  }
  // Ramulator leaves out the levels that a standard lacks. These lie between channel and bank.
  std::span<const Count> middle = vector.subspan(1, size - 4);
  Count channel = vector.front();
  if (has_pseudo_channels && middle.size() >= 2) {
    channel = 2 * index_below(ceil_div(channels, 2), channel, "channel") +
              index_below(2, middle.front(), "pseudo-channel");
    middle = middle.subspan(1);
  }
  const bool names_group = middle.size() == 2 || (middle.size() == 1 && bank_groups > 1);
  const Count group = names_group ? middle.back() : 0;
  const Count rank = middle.size() > (names_group ? 1 : 0) ? middle.front() : 0;

  Count burst = 0;
  const auto append = [&](Count count, Count index, const char* level) {
    burst = burst * count + index_below(count, index, level);
  };
  append(rows, vector[size - 2], "row");
  append(banks_per_group, vector[size - 3], "bank");
  append(bank_groups, group, "bank group");
  append(ranks, rank, "rank");
  append(channels, channel, "channel");
  append(columns, vector.back(), "column");
  return burst / burst_length * burst_bytes;
}

}  // namespace xsim
