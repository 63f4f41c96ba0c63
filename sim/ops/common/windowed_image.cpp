#include "sim/ops/common/windowed_image.hpp"

#include <algorithm>

namespace xsim {

std::vector<Values> WindowedImage::taps_of(Count output) const {
  const Slide& down = window.y;
  const Slide& across = window.x;
  const Slide& deep = window.z;
  const Count plane = output / (down.outputs() * across.outputs());
  const Count image = plane / deep.outputs();
  const Count front = plane % deep.outputs() * deep.stride - deep.before;
  const Count top = output / across.outputs() % down.outputs() * down.stride - down.before;
  const Count left = output % across.outputs() * across.stride - across.before;
  std::vector<Values> taps;
  for (Count z = front; z < front + deep.reach(); z += deep.dilation) {
    for (Count y = top; y < top + down.reach(); y += down.dilation) {
      for (Count x = left; x < left + across.reach(); x += across.dilation) {
        Values& channels = taps.emplace_back();
        if (std::min({z, y, x}) < 0 || z >= deep.size || y >= down.size || x >= across.size)
          continue;
        channels.resize(window.channels);
        const Count pixel = ((image * deep.size + z) * down.size + y) * across.size + x;
        memory->read(address + tile_bytes(dtype, pixel, window.channels), dtype, channels);
      }
    }
  }
  return taps;
}

Values WindowedImage::row_of(Count output, WindowOrder order) const {
  const bool by_channel = order == WindowOrder::channel_major;
  const std::vector<Values> taps = taps_of(output);
  Values row(window.taps() * window.channels);
  for (Count tap = 0; tap < std::ssize(taps); ++tap) {
    for (Count channel = 0; channel < std::ssize(taps[tap]); ++channel)
      row[by_channel ? channel * std::ssize(taps) + tap : tap * window.channels + channel] =
          taps[tap][channel];
  }
  return row;
}

Values WindowedImage::pooled(Count output, VectorFunction function) const {
  std::vector<Values> taps = taps_of(output);
  std::erase(taps, Values());
  if (taps.empty()) return Values(window.channels);
  Values result = taps.front();
  for (std::size_t tap = 1; tap < taps.size(); ++tap) {
    for (std::size_t i = 0; i < result.size(); ++i) {
      result[i] = function == VectorFunction::maximum ? std::max(result[i], taps[tap][i])
                                                      : result[i] + taps[tap][i];
    }
  }
  return result;
}

}  // namespace xsim
