#pragma once

#include <map>

#include "sim/ir/tile/cursor.hpp"

namespace xsim {

/// The launches of a trace's `streams` block, in its order.
class StreamGroup {
 public:
  static constexpr std::size_t max_launches = 16'384;
  static constexpr Count usual_blocks = 64;

  struct Member {
    Launch launch;
    /// The members that must end first.
    std::vector<std::size_t> after;
    /// Its blocks may start while those still run, and load weights.
    bool prefetches = false;
  };

  /// Tensors take `held_bytes` of each scratchpad, and a core runs at most `max_blocks` at once.
  /// Throws ValueError.
  StreamGroup(Count held_bytes, Count max_blocks);

  void select(Count stream);
  /// The selected stream's next launch waits for all that is on `stream` so far. Throws ValueError
  /// if nothing is.
  void await(Count stream);
  void prefetch() { streams_[current_].prefetches = true; }
  /// Throws ValueError beyond `max_launches`.
  void add(Launch launch);

  [[nodiscard]] Count held_bytes() const { return held_bytes_; }
  [[nodiscard]] Count max_blocks() const { return max_blocks_; }
  [[nodiscard]] bool has_several_streams() const { return streams_.size() > 1; }
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] std::vector<Member>& members() { return members_; }

 private:
  Count held_bytes_;
  Count max_blocks_;
  /// By stream: what its next launch will wait for, and whether it prefetches.
  std::map<Count, Member> streams_;
  Count current_ = 0;
  std::vector<Member> members_;
};

}  // namespace xsim
