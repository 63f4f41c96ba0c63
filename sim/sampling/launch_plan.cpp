#include "sim/sampling/launch_plan.hpp"

#include <algorithm>

#include "sim/jobs/job_values.hpp"
#include "sim/sampling/error_model.hpp"
#include "sim/sampling/sampled_chip.hpp"
#include "sim/sampling/sensitivity.hpp"

namespace xsim {
namespace {

/// A short launch's time swings with the phase of the refresh, so it is simulated up to this many
/// times, for up to this share of one launch's budget.
constexpr double max_repeats = 16;
constexpr double max_repeats_share = 0.3;
constexpr double borderline_repeats_share = 2;
/// A cache state with less than this share of an op's launches and misses, such as that of a
/// model's first layer, takes the figures of the most common state.
constexpr double min_state_share = 0.04;
/// More slices are simulated as long as the distinct launches average at most this share of a
/// budget. Studies run lone ops by the hundred, but a run of more launches may spend more on each
/// further one, up to `short_run_budgets` in all.
constexpr double short_launch_share = 0.5;
constexpr double further_launch_share = 2.5;
constexpr double short_run_budgets = 30;
constexpr std::size_t max_postponed = 4096;
/// If the chosen launches cost this share of all, or all cost this few budgets, every launch runs.
/// With all slices, that often gives the figures of `exact`.
constexpr double max_chosen_share = 0.45;
constexpr double cheap_run_budgets = 10;
/// Launches on streams run whole if they cost at most this many budgets together.
constexpr double max_group_budgets = 100;
/// A run in which such groups are this share of the work gets as many slices as that allows.
constexpr double min_joined_share = 0.25;
/// The launches that sample badly run whole if they cost at most this many budgets together.
constexpr double max_sensitive_budgets = 40;
/// A separate chip is only worth building for at least this many budgets of work.
constexpr double min_stretch_budgets = 1;

/// The launches since the last simulated one whose data may still be in the caches.
template <class Entry>
class Postponed {
 public:
  explicit Postponed(double horizon) : horizon_(horizon) {}

  void add(const Entry& entry) {
    double new_bytes = entry.new_bytes;
    const auto same = std::ranges::find_if(launches_, [&](const auto& other) {
      return other.first->profile == entry.profile &&
             other.first->launch.arguments == entry.launch.arguments;
    });
    if (same != launches_.end()) {
      bytes_ -= same->second;
      new_bytes = std::max(new_bytes, same->second);
      launches_.erase(same);
    }
    bytes_ += launches_.emplace_back(&entry, new_bytes).second;
    has_gap_ |= bytes_ >= horizon_;
    for (; bytes_ - launches_.front().second >= horizon_ || launches_.size() > max_postponed;
         launches_.pop_front())
      bytes_ -= launches_.front().second;
  }

  [[nodiscard]] bool is_empty() const { return launches_.empty(); }

  /// Subtracts the cost of warming with these launches from `limit`; false if it exceeds that.
  bool fit(const EffortBudget& budget, double& limit) const {
    for (auto launch = launches_.begin(); launch != launches_.end() && limit >= 0; ++launch)
      limit -= budget.functional_cost(*launch->first->profile);
    return limit >= 0;
  }

  /// Moves the launches to the last stretch, or to a new one if they evict all of its data.
  void move_to(std::vector<std::vector<const Entry*>>& stretches) {
    if (std::exchange(has_gap_, false)) stretches.emplace_back();
    for (const auto& [entry, bytes] : std::exchange(launches_, {}))
      stretches.back().push_back(entry);
    bytes_ = 0;
  }

 private:
  double horizon_;
  std::deque<std::pair<const Entry*, double>> launches_;
  double bytes_ = 0;
  bool has_gap_ = true;
};

}  // namespace

LaunchPlan::LaunchPlan(const Machine& machine, bool is_rough, bool is_one_of_many)
    : machine_(machine), is_rough_(is_rough), is_one_of_many_(is_one_of_many), history_(machine) {}

void LaunchPlan::add(const Launch& launch, std::size_t op, Count weight) {
  Identity identity{launch.kernel, {}};
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const Count argument = launch.arguments[i];
    identity.second.push_back(
        launch.kernel->parameters[i].is_size ? argument : static_cast<Count>(store_at(argument)));
  }
  // Throws if the machine cannot run the kernel.
  if (!profiles_.contains(identity)) cores_able_to_run(machine_, launch);
  const Profile& profile = profiles_.try_emplace(std::move(identity), launch).first->second;
  auto [key, is_borderline, evicts_dirty] = history_.state_for(launch, profile);
  Alike* alike = weight > 0 ? &alike_[{&profile, std::move(key)}] : nullptr;
  Entry& entry =
      entries_.emplace_back(Entry{launch, &profile, history_.held_regions(launch, profile),
                                  history_.add(launch, profile), alike});
  if (alike == nullptr) return;
  alike->is_borderline |= is_borderline;
  alike->evicts_dirty |= evicts_dirty;
  entry.number = alike->launches++;
  States& states = states_[{op, &profile}];
  auto state = std::ranges::find(states, alike, &State::alike);
  if (state == states.end()) state = states.insert(state, {alike, 0, entry.new_bytes});
  state->weight += real(weight);
  entry.states = &states;
}

void LaunchPlan::join(const StreamGroup& group, bool has_shorter_copies) {
  const EffortBudget budget(machine_, SliceSample(machine_), is_rough_);
  const auto members =
      std::ranges::subrange(entries_.end() - std::ssize(group.members()), entries_.end());
  double cost = 0;
  for (const Entry& entry : members)
    cost += budget.detailed_cost(entry.profile->whole, *entry.profile);
  if (members.empty() || (has_shorter_copies && cost > max_group_budgets * budget.for_detail()))
    return;
  groups_.push_back(group);
  for (Entry& entry : members) {
    entry.group = &groups_.back();
    // Its time is no guide to that of a like launch.
    State& state = *std::ranges::find(*entry.states, entry.alike, &State::alike);
    state.weight -= 1;
    --entry.alike->launches;
  }
}

std::vector<LaunchPlan::Stretch> LaunchPlan::choose_stretches() {
  const EffortBudget budget(machine_, SliceSample(machine_), is_rough_);
  std::vector<Stretch> stretches;
  Postponed<Entry> postponed(history_.horizon());
  std::size_t runs = 0;
  for (Entry& entry : entries_) {
    if (entry.alike == nullptr) {
      postponed.add(entry);
      continue;
    }
    if (entry.group != nullptr) {
      entry.run = runs++;
      postponed.move_to(stretches);
      stretches.back().push_back(&entry);
      continue;
    }
    const States& states = *entry.states;
    const State& usual = *std::ranges::max_element(states, {}, &State::weight);
    const State& own = *std::ranges::find(states, entry.alike, &State::alike);
    const bool is_rare =
        own.weight < min_state_share * usual.weight &&
        own.weight * own.new_bytes <= min_state_share * usual.weight * usual.new_bytes;
    Alike& alike = *entry.alike;
    const double repeats_budget =
        (alike.is_borderline ? borderline_repeats_share : max_repeats_share) * budget.for_detail();
    const double cost = budget.detailed_cost(entry.profile->whole, *entry.profile);
    const double spacing = real(alike.launches) * std::max(cost / repeats_budget, 1 / max_repeats);
    const bool is_due = real(entry.number) + 0.5 >= real(std::ssize(alike.runs)) * spacing;
    double left = repeats_budget - alike.cost - cost;
    // Warming touches lines in another order than a timed launch does.
    const bool would_mislead = alike.evicts_dirty && !postponed.is_empty();
    const bool is_cheap = is_due && !would_mislead && postponed.fit(budget, left);
    if (!is_cheap && (is_rare || !alike.runs.empty())) {
      if (alike.runs.empty()) entry.alike = usual.alike;
      postponed.add(entry);
      continue;
    }
    alike.cost = repeats_budget - left;
    alike.runs.emplace_back(entry.number, entry.run.emplace(runs++));
    postponed.move_to(stretches);
    stretches.back().push_back(&entry);
  }
  // The report includes what the last launches leave dirty.
  if (!is_rough_) postponed.move_to(stretches);
  return stretches;
}

bool LaunchPlan::reuse_gains_little(std::span<const Stretch> stretches,
                                    const EffortBudget& budget) const {
  double chosen = 0;
  for (const Stretch& stretch : stretches) chosen += budgets_for(stretch, budget);
  double all = 0;
  bool reuses = false;
  bool are_short = true;
  for (const Entry& entry : entries_) {
    all += budget.budgets_for(*entry.profile, entry.alike != nullptr);
    are_short &= budget.runs_whole(*entry.profile);
    reuses |= entry.alike != nullptr && !entry.run;
  }
  return reuses && (chosen >= max_chosen_share * all || (are_short && all <= cheap_run_budgets));
}

LaunchPlan::Stretch LaunchPlan::choose_all() {
  Stretch stretch;
  for (std::size_t runs = 0; Entry & entry : entries_) {
    if (entry.alike != nullptr) entry.run = runs++;
    stretch.push_back(&entry);
  }
  return stretch;
}

/// Short launches need more slices, since few of their requests reach each, and can afford them.
SliceSample LaunchPlan::slices_for(std::span<const Stretch> stretches) const {
  const auto is_affordable = [&](const SliceSample& slices) {
    const EffortBudget budget(machine_, slices, is_rough_);
    double cost = 0;
    for (const Stretch& stretch : stretches) {
      for (const Entry* entry : stretch) {
        cost += entry->run ? budget.detailed_cost(entry->profile->whole, *entry->profile)
                           : budget.functional_cost(*entry->profile);
      }
    }
    const double launches = real(std::ssize(states_));
    return cost / budget.for_detail() <=
           std::max(short_launch_share * launches, std::min(is_one_of_many_ ? 0 : short_run_budgets,
                                                            further_launch_share * (launches - 1)));
  };
  // Where transfers touch a slice or two, most would reach no sampled one.
  const auto is_too_coarse = [&](const SliceSample& slices) {
    double commands = 0;
    double of_small_transfers = 0;
    for (const auto& [identity, profile] : profiles_) {
      const Volume& whole = profile.whole;
      const double granules = whole.bytes() / real(machine_.first_level().can.interleave);
      const double parts = share(std::max(whole.rows, granules), whole.transfers);
      commands += whole.commands;
      of_small_transfers += parts * parts < slices.weight() ? whole.commands : 0;
    }
    return 2 * of_small_transfers > commands;
  };
  // Which of two launches side by side gets a core first may hang on a few cycles.
  const auto suits_streams = [&](const SliceSample& slices) {
    const EffortBudget budget(machine_, slices, is_rough_);
    double joined = 0;
    double all = 0;
    for (const Entry& entry : entries_) {
      const double cost = budget.detailed_cost(entry.profile->whole, *entry.profile);
      all += entry.run ? cost : 0;
      joined += entry.group != nullptr ? cost : 0;
    }
    return joined > min_joined_share * all && joined <= max_group_budgets * budget.for_detail();
  };
  SliceSample slices(machine_);
  while (!slices.is_whole() && (is_too_coarse(slices) || suits_streams(slices.finer())))
    slices = slices.finer();
  while (!is_rough_ && !slices.is_whole() && is_affordable(slices.finer())) slices = slices.finer();
  return slices;
}

/// All or none, since the costliest of them dominate the run's error.
void LaunchPlan::run_sensitive_whole(const EffortBudget& budget) {
  std::vector<Entry*> sensitive;
  double cost = 0;
  for (Entry& entry : entries_) {
    const Profile& profile = *entry.profile;
    if (!entry.run || entry.group != nullptr || budget.runs_whole(profile)) continue;
    if (!has_sensitive_time(machine_, entry.launch) && !has_sensitive_traffic(machine_, profile))
      continue;
    sensitive.push_back(&entry);
    cost += budget.detailed_cost(profile.whole, profile);
  }
  if (cost > max_sensitive_budgets * budget.for_detail()) return;
  for (Entry* entry : sensitive) entry->is_whole = true;
}

double LaunchPlan::budgets_for(const Stretch& stretch, const EffortBudget& budget) {
  double budgets = 0;
  for (const Entry* entry : stretch)
    budgets += budget.budgets_for(*entry->profile, entry->run.has_value());
  return budgets;
}

LaunchMemo::Key LaunchPlan::key_of(const Stretch& stretch, const SliceSample& slices,
                                   const EffortBudget& budget, LaunchMemo& memo) const {
  LaunchMemo::Key key{is_rough_ ? 1 : 0, ends_run(stretch) ? 1 : 0, slices.stride(),
                      std::bit_cast<Count>(budget.max_for_detail())};
  for (const Entry* entry : stretch) {
    key.insert(key.end(),
               {entry->run ? 1 : 0, entry->is_whole ? 1 : 0, static_cast<Count>(entry->held)});
    memo.append(entry->launch, key);
    if (entry->group == nullptr) continue;
    key.insert(key.end(), {entry->group->held_bytes(), entry->group->max_blocks()});
    for (const StreamGroup::Member& member : entry->group->members()) {
      key.push_back(member.prefetches ? -1 : -2);
      key.insert(key.end(), member.after.begin(), member.after.end());
    }
  }
  return key;
}

LaunchMemo::Figures LaunchPlan::simulate(const Stretch& stretch, const SliceSample& slices,
                                         const EffortBudget& budget) const {
  SampledChip chip(machine_, slices, budget);
  std::vector<Tally> tallies;
  const StreamGroup* last_group = nullptr;
  for (const Entry* entry : stretch) {
    if (entry->group != nullptr) {
      if (std::exchange(last_group, entry->group) != entry->group)
        std::ranges::move(chip.run(*entry->group), std::back_inserter(tallies));
    } else if (entry->run) {
      tallies.push_back(chip.run(entry->launch, *entry->profile, entry->held, entry->is_whole));
    } else {
      chip.warm(entry->launch, *entry->profile, entry->held);
    }
  }
  return {tallies, ends_run(stretch) ? chip.dirty_bytes() : std::vector<Count>()};
}

void LaunchPlan::simulate(const Workers& workers, LaunchMemo& memo) {
  std::vector<Stretch> chosen = choose_stretches();
  const SliceSample slices = slices_for(chosen);
  const EffortBudget whole(machine_, slices, is_rough_);
  if (reuse_gains_little(chosen, whole)) chosen = {choose_all()};
  std::vector<Stretch> stretches;
  double budgets = 0;
  double in_last = min_stretch_budgets;
  for (const Stretch& stretch : chosen) {
    if (in_last >= min_stretch_budgets) {
      stretches.emplace_back();
      in_last = 0;
    }
    std::ranges::copy(stretch, std::back_inserter(stretches.back()));
    const double own = budgets_for(stretch, whole);
    in_last += own;
    budgets += own;
  }
  const EffortBudget budget = whole.shared_by(budgets);
  if (!is_rough_ && !is_one_of_many_) run_sensitive_whole(budget);
  std::vector<LaunchMemo::Figures> figures(stretches.size());
  std::vector<std::pair<std::size_t, LaunchMemo::Key>> unknown;
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    LaunchMemo::Key key = key_of(stretches[i], slices, budget, memo);
    if (const LaunchMemo::Figures* known = memo.find(key)) {
      figures[i] = *known;
    } else {
      unknown.emplace_back(i, std::move(key));
    }
  }
  auto simulated = job_values(workers, unknown.size(), [&](std::size_t i) {
    return simulate(stretches[unknown[i].first], slices, budget);
  });
  for (std::size_t i = 0; i < unknown.size(); ++i) {
    figures[unknown[i].first] = simulated[i];
    memo.add(std::move(unknown[i].second), std::move(simulated[i]));
  }
  for (LaunchMemo::Figures& own : figures) {
    std::ranges::move(own.tallies, std::back_inserter(tallies_));
    dirty_bytes_ = std::move(own.dirty_bytes);
  }
  is_simulated_ = true;
}

bool LaunchPlan::next_is_joined() {
  while (entries_[next_entry_].alike == nullptr) ++next_entry_;
  return entries_[next_entry_].group != nullptr;
}

TimedLaunch LaunchPlan::next() {
  if (next_is_joined()) return {tallies_[entries_[next_entry_++].run.value()]};
  const Entry& entry = entries_[next_entry_++];
  const auto& runs = entry.alike->runs;
  const auto nearest = std::ranges::min(
      runs, {}, [&](const auto& run) { return std::abs(run.first - entry.number); });
  TimedLaunch launch{tallies_[entry.run.value_or(nearest.second)], entry.run.has_value()};
  if (!entry.run)
    allow_for(entry.alike->is_borderline ? Sampling::loops : Sampling::surroundings, machine_,
              launch.tally);
  allow_for_refresh(machine_, std::ssize(runs), launch.tally);
  return launch;
}

}  // namespace xsim
