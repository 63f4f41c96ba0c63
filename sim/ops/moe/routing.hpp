#pragma once

#include <map>

#include "sim/base/parameters.hpp"
#include "sim/ops/matmul/groups.hpp"

namespace xsim {

constexpr Count max_experts = 65536;

/// Each token draws `per_token` distinct experts, the i-th most popular with a weight of i^-skew.
struct Routing {
  Count experts = 1;
  Count per_token = 1;
  double skew = 0;
  Count seed = 0;
  /// The experts are dealt to so many chips in turn, and only the busiest chip's are kept: that
  /// with the most experts reached, and then with the most tokens.
  Count chips = 1;
};

Accepts<double> accepts_skew();

/// Seeded routings of one number of tokens.
class RoutingSample {
 public:
  RoutingSample(const Routing& routing, Count tokens, Count draws);

  /// The mean number of experts that get a token.
  [[nodiscard]] double mean_reached() const { return mean_reached_; }
  /// The tokens of each expert, in a routing that reaches so many.
  [[nodiscard]] RowGroups groups(Count reached) const;
  /// The most rows in any of those.
  [[nodiscard]] Count max_rows() const;

 private:
  /// For each number of experts that some draw reached: their tokens in the first such.
  std::map<Count, std::vector<Count>> draws_;
  double mean_reached_ = 0;
};

}  // namespace xsim
