#include "sim/chip/stream_group.hpp"

#include <fmt/core.h>
#include <algorithm>

namespace xsim {

StreamGroup::StreamGroup(Count held_bytes, Count max_blocks)
    : held_bytes_(held_bytes), max_blocks_(max_blocks) {
  if (held_bytes < 0) throw ValueError("streams: held= is negative");
  if (max_blocks < 1) throw ValueError("streams: blocks= must be at least 1");
}

void StreamGroup::select(Count stream) {
  if (stream < 0) throw ValueError("stream: its number is negative");
  current_ = stream;
}

void StreamGroup::await(Count stream) {
  if (!streams_.contains(stream))
    throw ValueError(fmt::format("await: stream {} has no launch yet", stream));
  std::vector<std::size_t>& after = streams_[current_].after;
  for (const std::size_t member : streams_[stream].after) {
    if (std::ranges::count(after, member) == 0) after.push_back(member);
  }
}

void StreamGroup::add(Launch launch) {
  if (members_.size() == max_launches)
    throw ValueError(fmt::format("a `streams` block has at most {} launches", max_launches));
  Member& next = streams_[current_];
  next.launch = std::move(launch);
  members_.push_back(std::exchange(next, {{}, {members_.size()}}));
}

}  // namespace xsim
