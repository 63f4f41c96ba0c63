#pragma once

#include <vector>

#include "components/cache/cache_config.hpp"

namespace xsim {

/// Finds constant steps among the lines that miss. Traces have no program counter, so a line
/// joins the stream that predicted it, or else the nearest one.
class Prefetcher {
 public:
  explicit Prefetcher(const CacheConfig& config);

  [[nodiscard]] bool is_on() const { return !streams_.empty(); }
  /// Learns from a miss or the first use of a prefetched line. Returns the step to run ahead by,
  /// in lines, or 0.
  Count observe(Count line);

 private:
  struct Stream {
    Count last = -1;
    Count step = 0;
    Count used = 0;
  };

  /// The maximum stride that is detected.
  Count reach_;
  std::vector<Stream> streams_;
  Count observations_ = 0;
};

}  // namespace xsim
