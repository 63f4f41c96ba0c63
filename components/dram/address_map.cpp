#include "components/dram/address_map.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"

namespace xsim {
namespace {

using enum AddressField;

const std::vector<std::string>& field_names() {
  static const std::vector<std::string> names{"column",     "channel", "rank",
                                              "bank_group", "bank",    "row"};
  return names;
}

/// XORs the `width`-bit pieces of `value`, so that every power-of-two stride reaches all values.
Count folded(Count value, int width) {
  Count result = 0;
  for (; value != 0; value >>= width) result ^= value;
  return result & ((Count{1} << width) - 1);
}

}  // namespace

AddressMap::AddressMap(const std::vector<std::string>& order, const DramCoordinates& sizes,
                       bool hashed)
    : sizes_(sizes),
      channels_(sizes[channel]),
      groups_(sizes[bank_group]),
      banks_(sizes[bank]),
      hashed_(hashed) {
  DramCoordinates placed;
  placed.values.fill(1);
  for (const std::string& item : order) {
    const std::size_t colon = item.find(':');
    const auto found = std::ranges::find(field_names(), lower(item.substr(0, colon)));
    if (found == field_names().end()) throw ValueError(unknown_name("field", item, field_names()));
    const auto field = static_cast<AddressField>(found - field_names().begin());
    const Count left = sizes[field] / placed[field];
    const Count size = colon == std::string::npos ? left : parse_count(item.substr(colon + 1));
    if (size < 1 || left % size != 0) {
      throw ValueError(
          fmt::format("{} does not divide the {} values left of {}", size, left, *found));
    }
    if (size > 1) digits_.push_back({field, Divisor(size), placed[field]});
    placed[field] *= size;
  }
  for (std::size_t i = 0; i < address_fields; ++i) {
    if (placed.values.at(i) != sizes.values.at(i)) {
      throw ValueError(fmt::format("it leaves out {}, which has {} values", field_names()[i],
                                   sizes.values.at(i)));
    }
  }
  if (!digits_.empty() && digits_.front().field == column) run_ = digits_.front().size;
}

DramCoordinates AddressMap::locate(Count burst) const {
  DramCoordinates at;
  for (const Digit& digit : digits_) {
    const Count above = digit.size.quotient(burst);
    at[digit.field] += (burst - above * digit.size.value()) * digit.weight;
    burst = above;
  }
  if (!hashed_) return at;
  // Each field is shifted by a function of those above it, so the map stays one-to-one.
  if (channels_.value() > 1) {
    const Count above =
        ((at[row] * sizes_[rank] + at[rank]) * sizes_[bank] + at[bank]) * sizes_[bank_group] +
        at[bank_group];
    const auto width =
        static_cast<int>(std::bit_width(static_cast<std::uint64_t>(channels_.value() - 1)));
    at[channel] = channels_.remainder(at[channel] + folded(above, width));
  }
  const std::uint64_t noise = scramble(at[row]);
  at[bank_group] = groups_.remainder(at[bank_group] + static_cast<Count>(noise & 0xFFFF));
  at[bank] = banks_.remainder(at[bank] + static_cast<Count>(noise >> 48));
  return at;
}

}  // namespace xsim
