#pragma once

#include <map>

#include "sim/chip/stream_group.hpp"
#include "sim/chip/tally.hpp"
#include "sim/jobs/workers.hpp"
#include "sim/sampling/cache_history.hpp"
#include "sim/sampling/effort_budget.hpp"
#include "sim/sampling/launch_memo.hpp"

namespace xsim {

/// Times the launches of a run behind caches. Those with the same kernel and sizes that find the
/// caches in a like state are simulated once. The choice needs no simulation, so all launches are
/// listed first, and the stretches that do not depend on each other can then run at once.
class LaunchPlan {
 public:
  LaunchPlan(const Machine& machine, bool is_rough, bool is_one_of_many = false);

  /// Appends the run's next launch, which stands for `weight` launches of `op`. With weight 0 it
  /// only warms the caches.
  void add(const Launch& launch, std::size_t op, Count weight);
  /// The launches that were added last are `group`. They run whole and together, unless that would
  /// cost too much and shorter copies can stand for them.
  void join(const StreamGroup& group, bool has_shorter_copies);
  void simulate(const Workers& workers, LaunchMemo& memo);
  [[nodiscard]] bool is_simulated() const { return is_simulated_; }
  /// After `simulate`: the result of the next launch that has a weight.
  TimedLaunch next();
  [[nodiscard]] bool next_is_joined();
  /// Dirty bytes by component, at the run's end.
  [[nodiscard]] const std::vector<Count>& dirty_bytes() const { return dirty_bytes_; }

 private:
  /// Launches that may take each other's figures.
  struct Alike {
    Count launches = 0;
    bool is_borderline = false;
    bool evicts_dirty = false;
    /// The simulated launches: each one's number in this group, and its index in `tallies_`.
    std::vector<std::pair<Count, std::size_t>> runs;
    double cost = 0;
  };

  /// One op's launches of one kernel and sizes that come in one state.
  struct State {
    Alike* alike = nullptr;
    double weight = 0;
    double new_bytes = 0;
  };
  using States = std::vector<State>;

  struct Entry {
    Launch launch;
    const Profile* profile = nullptr;
    /// The launch's regions that are already cached, and the bytes that it brings in.
    Mask held = 0;
    double new_bytes = 0;
    /// Null if the launch has no weight.
    Alike* alike = nullptr;
    Count number = 0;
    States* states = nullptr;
    /// The index in `tallies_`, if the launch is simulated.
    std::optional<std::size_t> run{};
    /// Set if it runs together with others.
    const StreamGroup* group = nullptr;
    /// It runs whole, although it is over its budget.
    bool is_whole = false;
  };

  /// Launches that follow each other on one chip, which starts empty.
  using Stretch = std::vector<const Entry*>;
  /// A kernel and its sizes.
  using Identity = std::pair<const Kernel*, std::vector<Count>>;

  [[nodiscard]] std::vector<Stretch> choose_stretches();
  [[nodiscard]] bool reuse_gains_little(std::span<const Stretch> stretches,
                                        const EffortBudget& budget) const;
  [[nodiscard]] Stretch choose_all();
  [[nodiscard]] SliceSample slices_for(std::span<const Stretch> stretches) const;
  void run_sensitive_whole(const EffortBudget& budget);
  static double budgets_for(const Stretch& stretch, const EffortBudget& budget);
  [[nodiscard]] bool ends_run(const Stretch& stretch) const {
    return !is_rough_ && !stretch.empty() && stretch.back() == &entries_.back();
  }
  [[nodiscard]] LaunchMemo::Key key_of(const Stretch& stretch, const SliceSample& slices,
                                       const EffortBudget& budget, LaunchMemo& memo) const;
  [[nodiscard]] LaunchMemo::Figures simulate(const Stretch& stretch, const SliceSample& slices,
                                             const EffortBudget& budget) const;

  const Machine& machine_;
  bool is_rough_;
  bool is_one_of_many_;
  CacheHistory history_;
  std::map<Identity, Profile> profiles_;
  std::map<std::pair<const Profile*, std::vector<Count>>, Alike> alike_;
  std::map<std::pair<std::size_t, const Profile*>, States> states_;
  std::deque<Entry> entries_;
  std::deque<StreamGroup> groups_;
  bool is_simulated_ = false;
  std::size_t next_entry_ = 0;
  std::vector<Tally> tallies_;
  std::vector<Count> dirty_bytes_;
};

}  // namespace xsim
