#include "sim/ops/moe/routing.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace xsim {
namespace {

/// Draws experts without replacement, from a Fenwick tree of their weights.
class ExpertUrn {
 public:
  explicit ExpertUrn(const Routing& routing)
      : state_(scramble(routing.seed)),
        sums_(std::bit_ceil(static_cast<std::size_t>(routing.experts)) + 1) {
    // The steeper the law, the more bits its tail needs.
    const double scale = std::exp2(32 + 3 * routing.skew);
    for (Count expert = 0; expert < routing.experts; ++expert) {
      weights_.push_back(1 + std::llround(scale * std::pow(real(expert + 1), -routing.skew)));
      put_back(weights_.size() - 1);
    }
  }

  std::size_t take() {
    auto rest = static_cast<Count>(scramble(state_++) % static_cast<std::uint64_t>(sums_.back()));
    std::size_t expert = 0;
    for (std::size_t span = (sums_.size() - 1) / 2; span > 0; span /= 2) {
      if (sums_[expert + span] > rest) continue;
      expert += span;
      rest -= sums_[expert];
    }
    add(expert, -weights_[expert]);
    return expert;
  }

  void put_back(std::size_t expert) { add(expert, weights_[expert]); }

 private:
  void add(std::size_t expert, Count weight) {
    for (std::size_t at = expert + 1; at < sums_.size(); at += at & -at) sums_[at] += weight;
  }

  std::uint64_t state_;
  std::vector<Count> weights_;
  std::vector<Count> sums_;
};

Count sum_of(const std::vector<Count>& counts) { return std::reduce(counts.begin(), counts.end()); }

/// The tokens of each of the busiest chip's experts that gets any, the most first.
std::vector<Count> route_tokens(const Routing& routing, Count tokens, ExpertUrn& urn) {
  std::vector<Count> counts(routing.experts);
  std::vector<std::size_t> taken(routing.per_token);
  for (Count token = 0; token < tokens; ++token) {
    for (std::size_t& expert : taken) ++counts[expert = urn.take()];
    for (const std::size_t expert : taken) urn.put_back(expert);
  }
  std::vector<std::vector<Count>> by_chip(routing.chips);
  for (Count expert = 0; expert < routing.experts; ++expert) {
    if (counts[expert] > 0) by_chip[expert % routing.chips].push_back(counts[expert]);
  }
  counts = std::ranges::max(by_chip, {}, [](const std::vector<Count>& own) {
    return std::pair(own.size(), sum_of(own));
  });
  std::ranges::sort(counts, std::greater());
  return counts;
}

}  // namespace

Accepts<double> accepts_skew() { return accepts::number(0, 8); }

RoutingSample::RoutingSample(const Routing& routing, Count tokens, Count draws) {
  // Beyond this much work there are fewer draws, and then a part of the tokens stands for all.
  constexpr Count max_visits = Count{1} << 20;
  const Count drawn = std::min(tokens, max_visits / routing.per_token);
  draws = std::clamp<Count>(max_visits / (drawn * routing.per_token + routing.experts), 1, draws);
  ExpertUrn urn(routing);
  Count reached = 0;
  for (Count draw = 0; draw < draws; ++draw) {
    std::vector<Count> counts = route_tokens(routing, drawn, urn);
    scale_parts(counts, tokens, drawn);
    reached += std::ssize(counts);
    draws_.try_emplace(std::ssize(counts), counts);
  }
  mean_reached_ = real(reached) / real(draws);
}

RowGroups RoutingSample::groups(Count reached) const {
  auto nearest = draws_.upper_bound(reached);
  std::vector<Count> counts = (nearest == draws_.begin() ? nearest : --nearest)->second;
  // If no draw reached just so many, the busiest experts give a token to each that is missing.
  while (std::ssize(counts) < reached) {
    Count& busiest = *std::ranges::max_element(counts);
    busiest = std::max<Count>(1, busiest - 1);
    counts.push_back(1);
  }
  return RowGroups::of(std::move(counts));
}

Count RoutingSample::max_rows() const {
  Count rows = 0;
  for (const auto& draw : draws_) rows = std::max(rows, sum_of(draw.second));
  return rows + draws_.rbegin()->first;
}

}  // namespace xsim
