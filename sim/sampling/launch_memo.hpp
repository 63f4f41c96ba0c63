#pragma once

#include <map>

#include "sim/chip/tally.hpp"
#include "sim/ir/tile/cursor.hpp"

namespace xsim {

/// Remembers what launches took on a chip that started empty, from one run on a machine to the
/// next. A key holds all that the figures depend on, so remembering changes no result.
class LaunchMemo {
 public:
  using Key = std::vector<Count>;
  struct Figures {
    /// One for each timed launch.
    std::vector<Tally> tallies;
    std::vector<Count> dirty_bytes;

    template <class Archive>
    void serialize(Archive& archive) {
      archive(tallies, dirty_bytes);
    }
  };

  /// Appends a launch's kernel, whatever its name, and its arguments.
  void append(const Launch& launch, Key& key);
  /// Null if the key is not stored.
  const Figures* find(const Key& key);
  void add(Key key, Figures figures);
  /// Clears the memo if it has grown large, which invalidates earlier keys.
  void trim();

  /// The number of timed launches that `find` has returned.
  [[nodiscard]] Count reused() const { return reused_; }

 private:
  /// With their numbers, by the bytes of their buffers, which spares most comparisons.
  std::multimap<Count, std::pair<Kernel, Count>> kernels_;
  std::map<Key, Figures> figures_;
  Count launches_ = 0;
  Count reused_ = 0;
};

}  // namespace xsim
