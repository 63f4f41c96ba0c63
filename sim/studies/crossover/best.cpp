#include "sim/studies/crossover/best.hpp"

#include <algorithm>
#include <cmath>

namespace xsim {
namespace {

using Indices = std::vector<std::size_t>;

class BestSearch {
 public:
  BestSearch(std::span<const Contender> all, Trials& trials)
      : all_(all), trials_(trials), grain_(common_grain(all, trials.axis())) {}

  std::vector<BestRange> run() {
    std::map<Count, Indices> wanted;
    for (const Count value : trials_.axis().first_values(grain_)) wanted[value] = everyone(all_);
    for (int round = 0; round < max_search_rounds && !wanted.empty(); ++round) {
      sample(wanted);
      choose();
      wanted = around_borders();
    }
    return ranges();
  }

 private:
  struct Sample {
    Count value;
    Indices entrants;
    Standings standings;
    std::optional<std::size_t> choice{};
  };

  void sample(const std::map<Count, Indices>& wanted) {
    std::vector<TrialRequest> requests;
    for (const auto& [value, entrants] : wanted) {
      for (const std::size_t each : entrants) requests.push_back({&all_[each].variant, value});
    }
    trials_.run(requests);
    for (const auto& [value, entrants] : wanted) {
      const auto place = std::ranges::lower_bound(samples_, value, {}, &Sample::value);
      if (place == samples_.end() || place->value != value)
        samples_.insert(place, {value, entrants, {all_, entrants, trials_, value}});
    }
  }

  /// Among those near the leader: the choices with the fewest changes, and then the least loss.
  void choose() {
    struct Path {
      double loss = 0;
      std::vector<std::optional<std::size_t>> choices{};
    };
    std::vector<Path> paths(1);
    for (const Sample& sample : samples_) {
      const std::optional<std::size_t> leader = sample.standings.leader();
      std::vector<std::optional<std::size_t>> options;
      std::ranges::copy(sample.standings.within(min_tie), std::back_inserter(options));
      if (!leader) options.emplace_back();
      std::vector<Path> longer;
      for (const std::optional<std::size_t>& option : options) {
        const auto loss = [&](const Path& path) {
          return path.loss + (path.choices.empty() || path.choices.back() == option ? 0 : 1) +
                 (leader && option ? sample.standings.lead(*leader, *option) : 0);
        };
        Path path = std::ranges::min(paths, {}, loss);
        path.loss = loss(path);
        path.choices.push_back(option);
        longer.push_back(std::move(path));
      }
      paths = std::move(longer);
    }
    const Path best = std::ranges::min(paths, {}, &Path::loss);
    for (std::size_t i = 0; i < samples_.size(); ++i) samples_[i].choice = best.choices[i];
  }

  [[nodiscard]] std::map<Count, Indices> around_borders() const {
    // One that is further behind at both ends is hardly ahead between them.
    constexpr double near = 0.25;
    std::map<Count, Indices> wanted;
    for (std::size_t i = 1; i < samples_.size(); ++i) {
      const Sample& low = samples_[i - 1];
      const Sample& high = samples_[i];
      if (low.choice == high.choice) continue;
      const Indices entrants = entrants_between(std::array{&low.standings, &high.standings}, near);
      std::vector<const Variant*> sides;
      for (const std::optional<std::size_t>& choice : {low.choice, high.choice}) {
        if (choice) sides.push_back(&all_[*choice].variant);
      }
      if (const auto edge = trials_.edge_of_fit(low.value, high.value, grain_, sides)) {
        if (edge->first != low.value) wanted[edge->first] = entrants;
        if (edge->second != high.value) wanted[edge->second] = entrants;
      } else if (const std::optional<Count> middle = middle_of(low.value, high.value, grain_)) {
        wanted[*middle] = entrants;
      }
    }
    return wanted;
  }

  /// Walks from the sample `at` by `step`, while `ahead` leads `behind` by no more than a tie.
  [[nodiscard]] Count end_of_tie(Count at, Count step, std::size_t ahead,
                                 std::size_t behind) const {
    const auto excess = [&](const Sample& sample) {
      return sample.standings.lead(ahead, behind) - sample.standings.uncertainty(ahead, behind);
    };
    const auto has_both = [&](Count i) {
      return i >= 0 && i < std::ssize(samples_) && samples_[i].standings.has(ahead) &&
             samples_[i].standings.has(behind);
    };
    for (; excess(samples_[at]) <= 0 && has_both(at + step); at += step) {
      const Sample& last = samples_[at];
      const Sample& next = samples_[at + step];
      if (excess(next) <= 0) continue;
      const double part = excess(last) / (excess(last) - excess(next));
      return rounded(
          std::expm1(std::lerp(std::log1p(real(last.value)), std::log1p(real(next.value)), part)));
    }
    return samples_[at].value;
  }

  [[nodiscard]] std::optional<std::pair<Count, Count>> border_at(Count i) const {
    const std::optional<std::size_t> before = samples_[i - 1].choice;
    const std::optional<std::size_t> after = samples_[i].choice;
    if (!before || !after || !samples_[i - 1].standings.has(*after) ||
        !samples_[i].standings.has(*before))
      return std::nullopt;
    return std::pair(end_of_tie(i - 1, -1, *before, *after), end_of_tie(i, 1, *after, *before));
  }

  [[nodiscard]] std::vector<BestRange> ranges() const {
    std::vector<BestRange> found;
    for (Count i = 0; i < std::ssize(samples_); ++i) {
      const auto& [value, entrants, standings, choice] = samples_[i];
      std::vector<std::string> tied;
      for (const std::size_t each : choice ? standings.tied_with(*choice) : Indices())
        tied.push_back(all_[each].name);
      if (i == 0 || choice != samples_[i - 1].choice) {
        if (i > 0) found.back().to = value - 1;
        found.push_back({i == 0 ? trials_.axis().from : value, trials_.axis().to,
                         choice ? all_[*choice].name : "", tied,
                         i == 0 ? std::nullopt : border_at(i)});
      }
      std::erase_if(found.back().ties_with,
                    [&](const std::string& name) { return std::ranges::count(tied, name) == 0; });
    }
    return found;
  }

  std::span<const Contender> all_;
  Trials& trials_;
  Count grain_;
  /// In the order of their values.
  std::vector<Sample> samples_;
};

}  // namespace

std::vector<BestRange> find_best(std::span<const Contender> all, Trials& trials) {
  return BestSearch(all, trials).run();
}

}  // namespace xsim
