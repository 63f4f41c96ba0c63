#pragma once

#include "sim/machine/component/network_shape.hpp"
#include "sim/ops/collective/collective.hpp"

namespace xsim {

enum class CollectiveAlgorithm { ring, tree, one_shot, two_shot, in_switch };
constexpr std::array<std::string_view, 5> collective_algorithm_names{"ring", "tree", "one_shot",
                                                                     "two_shot", "in_switch"};

/// Messages that a rank sends together, and what it does with those that it gets for them. Sizes
/// are in parts.
struct Round {
  /// What is sent: the result of the round before, one load for all peers, or a load for each.
  enum class Source { carried, one_load, load_each };

  /// They may depend on the block.
  std::vector<Expr> peers;
  Source source = Source::carried;
  Count sent = 1;
  Count received = 1;
  SwitchWork work = SwitchWork::none;
  /// What arrives is added up, with so many further parts of the source.
  bool adds = false;
  Count addends = 0;
  /// What arrives, or its sum, is a part of the result.
  bool stores = false;
};

/// A collective as the rounds of one algorithm.
struct RoundSchedule {
  /// The values of a part.
  Count part = 1;
  std::vector<Round> rounds{};
  /// A part of the source goes to the result without leaving the chip.
  bool copies_own_part = false;

  /// The parts in the largest message.
  [[nodiscard]] Count widest() const;
  [[nodiscard]] Count messages() const;
};

/// Whether the algorithm exists for this collective on this network.
bool can_run(CollectiveAlgorithm algorithm, const CollectiveTask& task, const RankLayout& layout);
RoundSchedule schedule_of(CollectiveAlgorithm algorithm, const CollectiveTask& task,
                          const RankLayout& layout, LinkTopology topology);

}  // namespace xsim
