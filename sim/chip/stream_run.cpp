#include "sim/chip/stream_run.hpp"

#include <algorithm>
#include <set>

namespace xsim {
namespace {

class StreamRun {
 public:
  StreamRun(KernelRunner& runner, const StreamGroup& group)
      : runner_(runner),
        members_(group.members()),
        start_(runner.now()),
        sources_(members_.size()),
        grids_(members_.size()),
        has_ended_(members_.size()),
        waiters_(members_.size()) {
    const Machine& machine = runner.machine();
    runner.dispatcher().shared_room = {machine.tile_capacity() - group.held_bytes(),
                                       machine.register_file(), group.max_blocks(),
                                       machine.accumulator_capacity()};
    result_.members.resize(members_.size());
    for (std::size_t i = 0; i < members_.size(); ++i) {
      for (const std::size_t earlier : members_[i].after) waiters_[earlier].push_back(i);
      if (members_[i].after.empty()) next_.insert(i);
    }
  }

  GroupRun run() && {
    for (start_ready(); !on_chip_.empty(); start_ready()) {
      runner_.run_to_pause(members_[*on_chip_.begin()].launch);
      for (const std::size_t i : std::set(on_chip_)) {
        if (grids_[i].is_done()) finish(i);
      }
    }
    runner_.dispatcher().shared_room.reset();
    for (std::size_t i = 0; i < members_.size(); ++i) {
      const std::optional<Grid::Moment>& moment = grids_[i].let_in_at;
      if (!moment) continue;
      const auto other = static_cast<std::size_t>(moment->grid - grids_.data());
      result_.members[i].let_in_by = {other,
                                      share(moment->cycles, result_.members[other].work_cycles)};
    }
    result_.cycles = runner_.now() - start_;
    result_.counters = runner_.take_counters();
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_free(std::size_t i) const {
    return std::ranges::all_of(members_[i].after,
                               [&](std::size_t earlier) { return has_ended_[earlier]; });
  }

  /// A held block must not take room that a launch which it waits for still needs.
  [[nodiscard]] bool may_prefetch(std::size_t i) const {
    return members_[i].prefetches && std::ranges::all_of(members_[i].after, [&](std::size_t other) {
             return has_ended_[other] ||
                    (grids_[other].began_at != never && !sources_[other]->has_blocks());
           });
  }

  void start_ready() {
    for (const std::size_t i : on_chip_) {
      if (grids_[i].is_held && is_free(i)) runner_.dispatcher().release(grids_[i]);
    }
    for (const std::size_t i : std::set(next_)) {
      if (is_free(i) || may_prefetch(i)) start(i);
    }
  }

  void start(std::size_t i) {
    const StreamGroup::Member& member = members_[i];
    sources_[i] = std::make_unique<GridSource>(member.launch, std::ssize(runner_.machine().cores));
    Grid& grid = grids_[i] = runner_.grid_of(member.launch, *sources_[i]);
    if (member.prefetches) {
      // It was launched when the last of those before it began.
      Cycles launched = start_;
      for (const std::size_t earlier : member.after)
        launched = std::max(launched, grids_[earlier].began_at);
      grid.ready_at = std::max(runner_.now(), launched + grid.launch_cycles);
      grid.is_held = !is_free(i);
    }
    runner_.dispatcher().launch(grid);
    on_chip_.insert(i);
    next_.erase(i);
    for (const std::size_t waiter : waiters_[i]) next_.insert(waiter);
  }

  void finish(std::size_t i) {
    const Grid& grid = grids_[i];
    MemberRun& run = result_.members[i];
    run.began_at = grid.began_at;
    run.work_cycles = grid.moment(runner_.now()).cycles;
    run.prefetch_cycles = runner_.prefetch_cycles(grid);
    std::vector<UnitLedger> ledgers = runner_.ledgers(grid);
    for (UnitLedger& ledger : ledgers) ledger.spent[Cause::memory] += run.prefetch_cycles;
    run.tally = runner_.close(grid, ledgers);
    run.tally.simulated_cycles += run.prefetch_cycles;
    const Machine& machine = runner_.machine();
    run.tally.counters = Tally::of_host(machine, 0).counters;
    for (const UnitLedger& ledger : ledgers) {
      std::vector<Count>& counters = run.tally.counters[machine.unit_kinds.at(ledger.kind)];
      for (std::size_t cause = 0; cause < cause_names.size(); ++cause)
        counters[cause] += ledger.spent.spent.at(cause);
    }
    sources_[i].reset();
    has_ended_[i] = true;
    on_chip_.erase(i);
  }

  KernelRunner& runner_;
  const std::vector<StreamGroup::Member>& members_;
  Cycles start_;
  std::vector<std::unique_ptr<GridSource>> sources_;
  std::vector<Grid> grids_;
  std::vector<bool> has_ended_;
  std::vector<std::vector<std::size_t>> waiters_;
  std::set<std::size_t> on_chip_;
  /// The members that may be the next to start.
  std::set<std::size_t> next_;
  GroupRun result_;
};

}  // namespace

GroupRun run_together(KernelRunner& runner, const StreamGroup& group) {
  return StreamRun(runner, group).run();
}

}  // namespace xsim
