#pragma once

#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim::serving {

constexpr Count max_requests = 2'000'000;
constexpr Count max_request_tokens = 10'000'000;
/// A month. A timeline counts picoseconds.
constexpr double latest_arrival_s = 30 * 86'400;

struct Request {
  double arrival_s = 0;
  Count input_tokens = 1;
  Count output_tokens = 1;
  /// The start of the prompt that other requests may have too.
  Count prefix_tokens = 0;
  /// Where the ids of that prefix start in `Traffic::prefix_ids`.
  std::size_t first_id = 0;
};

/// The requests of a run, in the order of their arrival.
struct Traffic {
  /// The tokens that a prefix's id stands for.
  static constexpr Count tokens_per_id = 512;

  std::vector<Request> requests{};
  /// If there are none, all prefixes are starts of one text.
  std::vector<Count> prefix_ids{};
  /// If not 0, so many clients each send the next request once their last is answered, and
  /// `arrival_s` is unused.
  Count clients = 0;
  std::vector<std::string> warnings{};
};

/// Seeded numbers that are the same with every standard library.
class Draws {
 public:
  /// The `stream`s of one seed are independent.
  Draws(Count seed, Count stream) : state_(scramble(scramble(seed) + stream)) {}

  /// From 0 up to, but not including, 1.
  double uniform() { return static_cast<double>(scramble(state_++) >> 11) * 0x1p-53; }
  /// Both ends included.
  Count between(Count low, Count high) {
    return low + static_cast<Count>(uniform() * real(high - low + 1));
  }
  /// With a mean of 1.
  double exponential();

 private:
  std::uint64_t state_;
};

/// Requests that are drawn rather than read.
struct SyntheticLoad {
  /// Poisson arrivals a second; 0 with `clients`.
  double rate = 0;
  Count clients = 0;
  Count count = 1;
  Count input_tokens = 1;
  Count output_tokens = 1;
  /// Lengths are uniform from this share of those above up.
  double length_ratio = 1;
  Count prefix_tokens = 0;
  Count seed = 0;
};

[[nodiscard]] Traffic draw_traffic(const SyntheticLoad& load);

}  // namespace xsim::serving
