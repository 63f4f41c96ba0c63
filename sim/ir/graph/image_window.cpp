#include "sim/ir/graph/image_window.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace xsim {

Count Slide::touched() const {
  // Taps that are `period` apart fall on the same lattice, and others on lattices of their own.
  const Count period = stride / std::gcd(stride, dilation);
  const Count spacing = period * dilation / stride;
  const Count places = outputs();
  Count count = 0;
  for (Count tap = 0; tap < std::min(taps, period); ++tap) {
    const Count first = tap * dilation - before;
    const auto inside = [&](Count from, Count to) {
      const Count low = std::max(from, first >= 0 ? 0 : ceil_div(-first, stride));
      return std::max<Count>(0,
                             std::min(to, size > first ? ceil_div(size - first, stride) : 0) - low);
    };
    const Count sharers = ceil_div(taps - tap, period);
    if (spacing <= places) {
      count += inside(0, (sharers - 1) * spacing + places);
      continue;
    }
    for (Count i = 0; i < sharers; ++i) count += inside(i * spacing, i * spacing + places);
  }
  return count;
}

std::string ImageWindow::text() const {
  const std::string depth =
      is_volume() ? fmt::format(" planes={} filter={} stride={} dilation={} padding={},{}", z.size,
                                z.taps, z.stride, z.dilation, z.before, z.after)
                  : "";
  return fmt::format(
      "images={} of {}x{}x{} filter={}x{} stride={}x{} dilation={}x{} padding={},{},{},{}{}",
      images, y.size, x.size, channels, y.taps, x.taps, y.stride, x.stride, y.dilation, x.dilation,
      y.before, x.before, y.after, x.after, depth);
}

}  // namespace xsim
