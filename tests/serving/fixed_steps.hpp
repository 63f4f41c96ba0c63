#pragma once

#include "sim/serving/engine/cluster.hpp"
#include "sim/serving/engine/summary.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {

/// A system whose every step takes one second, and which lists its steps.
class FixedSteps final : public serving::StepTimer {
 public:
  explicit FixedSteps(Count blocks = 1'000'000, Count block_tokens = 4) {
    system.fleet.blocks = blocks;
    system.fleet.kv.block_tokens = block_tokens;
    system.fleet.timer = this;
  }

  /// A step reads "d5 d3 4+8": decodes after 5 and 3 tokens, and 4 tokens of a prompt after 8.
  serving::StepCost cost(std::span<const serving::StepShape> ranks) override {
    std::vector<std::string> words;
    for (const serving::StepShape& rank : lists_steps ? ranks : ranks.first(0)) {
      if (&rank != ranks.data()) words.emplace_back("|");
      for (const Count cached : rank.decodes) words.push_back(fmt::format("d{}", cached));
      for (const auto& [tokens, cached] : rank.chunks)
        words.push_back(fmt::format("{}+{}", tokens, cached));
    }
    if (lists_steps) steps.push_back(fmt::to_string(fmt::join(words, " ")));
    return {{1, 2}, {}};
  }

  serving::Summary run(serving::Traffic given) {
    traffic = std::move(given);
    steps.clear();
    log = run_system(system, traffic);
    CHECK(log.blocks_left == 0);
    return summarise_run(log, traffic);
  }

  [[nodiscard]] std::vector<double> each(double serving::Sequence::*time) const {
    std::vector<double> times;
    times.reserve(log.sequences.size());
    for (const serving::Sequence& sequence : log.sequences) times.push_back(sequence.*time);
    return times;
  }
  [[nodiscard]] std::vector<double> first_tokens() const {
    return each(&serving::Sequence::first_token_s);
  }
  [[nodiscard]] std::vector<double> last_tokens() const {
    return each(&serving::Sequence::last_token_s);
  }

  serving::System system;
  serving::Traffic traffic;
  serving::RunLog log;
  bool lists_steps = true;
  std::vector<std::string> steps;
};

inline serving::Traffic requests(std::vector<serving::Request> all) { return {std::move(all)}; }

}  // namespace xsim::test
