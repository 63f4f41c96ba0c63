#include "tests/models/stepped_channel.hpp"

#include <algorithm>
#include <stdexcept>

#include "tests/models/timing_checker.hpp"

namespace xsim::test {
namespace {

class SteppedChannel {
 public:
  SteppedChannel(const DramConfig& config, const std::vector<Run>& runs)
      : config_(config),
        runs_(runs),
        checker_(config),
        banks_(config.ranks * config.banks_per_rank()),
        done_(runs.size()) {}

  std::vector<Cycles> run() {
    for (; std::ranges::count(done_, 0) > 0; ++cycle_) {
      for (Started& started : started_) {
        if (started.next == cycle_) burst(started);
      }
      std::erase_if(started_, [&](const Started& started) { return done_[started.run] > 0; });
      while (issue_oldest()) {
      }
      if (cycle_ < std::ssize(runs_)) banks_[runs_[cycle_].bank].queue.push_back(cycle_);
    }
    return done_;
  }

 private:
  struct Bank {
    Count open_row = -1;
    Count bursts = 0;
    std::vector<Count> queue;
  };
  struct Started {
    Count run;
    Cycles next;
    Count left;
  };

  [[nodiscard]] LoggedCommand command(const char* name, const Run& run) const {
    return {cycle_,
            name,
            run.bank / config_.banks_per_rank(),
            run.bank / config_.banks_per_group % config_.bank_groups,
            run.bank % config_.banks_per_group,
            run.row};
  }

  [[nodiscard]] Cycles period(const Run& run) const {
    return round_up(config_.long_spacing(run.is_write),
                    config_.bank_groups > 1 ? config_.short_spacing() : 1);
  }

  void burst(Started& started) {
    const Run& run = runs_[started.run];
    const LoggedCommand next = command(run.is_write ? "WR" : "RD", run);
    if (const char* rule = checker_.broken_rule(next)) throw std::logic_error(rule);
    checker_.record(next);
    started.next += period(run);
    if (--started.left == 0)
      done_[started.run] =
          cycle_ + (run.is_write ? config_.CWL : config_.CL).cycles + config_.burst_cycles;
  }

  /// A run that has started keeps its pace, so nothing may get in the way of its bursts.
  [[nodiscard]] bool disturbs(const LoggedCommand& wanted, const Started& started) const {
    const Run& run = runs_[started.run];
    const LoggedCommand theirs = command(run.is_write ? "WR" : "RD", run);
    if (done_[started.run] > 0) return false;
    if (!wanted.is_burst())
      return wanted.rank == theirs.rank && wanted.group == theirs.group &&
             wanted.bank == theirs.bank;
    return wanted.name != theirs.name || wanted.rank != theirs.rank ||
           wanted.group == theirs.group || (started.next - cycle_) % config_.short_spacing() != 0;
  }

  /// The command that a queued run needs next, or null if it is not its turn in its bank.
  [[nodiscard]] const char* wanted_by(Count index) const {
    const Run& run = runs_[index];
    const Bank& bank = banks_[run.bank];
    const auto hits = [&](Count other) { return runs_[other].row == bank.open_row; };
    if (hits(index)) return run.is_write ? "WR" : "RD";
    if (bank.queue.front() != index) return nullptr;
    if (bank.open_row < 0) return "ACT";
    return std::ranges::none_of(bank.queue, hits) || bank.bursts >= config_.row_hit_limit ? "PRE"
                                                                                          : nullptr;
  }

  bool issue_oldest() {
    for (Count index = 0; index < std::ssize(runs_); ++index) {
      const Run& run = runs_[index];
      Bank& bank = banks_[run.bank];
      const char* name = std::ranges::count(bank.queue, index) > 0 ? wanted_by(index) : nullptr;
      if (name == nullptr) continue;
      const LoggedCommand wanted = command(name, run);
      if (checker_.broken_rule(wanted) != nullptr ||
          std::ranges::any_of(started_,
                              [&](const Started& started) { return disturbs(wanted, started); }))
        continue;
      if (wanted.is_burst()) {
        std::erase(bank.queue, index);
        bank.bursts += run.bursts;
        burst(started_.emplace_back(Started{index, cycle_, run.bursts}));
      } else {
        checker_.record(wanted);
        bank.open_row = wanted.name == "ACT" ? run.row : -1;
        bank.bursts = 0;
      }
      return true;
    }
    return false;
  }

  const DramConfig& config_;
  const std::vector<Run>& runs_;
  TimingChecker checker_;
  std::vector<Bank> banks_;
  std::vector<Started> started_;
  std::vector<Cycles> done_;
  Cycles cycle_ = 0;
};

}  // namespace

std::vector<Cycles> step_channel(const DramConfig& config, const std::vector<Run>& runs) {
  return SteppedChannel(config, runs).run();
}

}  // namespace xsim::test
