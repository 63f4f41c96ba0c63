// An all-reduce is a reduce-scatter and then an all-gather, and a reduce-scatter is an all-gather
// backwards. So each algorithm is written once, as the rounds of its all-gather.

#include "sim/ops/collective/algorithms.hpp"

#include <algorithm>
#include <ranges>

namespace xsim {
namespace {

/// The dimensions along which the group has several ranks, innermost first.
std::vector<std::size_t> used_dimensions(const RankLayout& layout) {
  std::vector<std::size_t> used;
  for (std::size_t i = 0; i < layout.extents().size(); ++i) {
    if (layout.extents()[i] > 1) used.push_back(i);
  }
  return used;
}

/// A ring through all ranks in their order. Each block starts at another place of it, so that some
/// cross between switches or nodes while the others stay inside.
Expr ring_peer(const RankLayout& layout, Count step) {
  const Expr place = Expr::variable(Kernel::block_variable) + step;
  Expr peer = 1;
  for (const std::size_t dimension : used_dimensions(layout)) {
    const Count stride = layout.stride(dimension);
    if (stride > 1) peer = peer + equal(place % stride, 0) * stride;
  }
  return peer;
}

/// A ring that winds through a torus from neighbour to neighbour. The blocks' rings differ in their
/// direction and in the order of the dimensions, so that all ports are busy.
Expr torus_peer(const RankLayout& layout, Count step) {
  std::vector<std::size_t> order = used_dimensions(layout);
  const auto outer = std::ranges::lower_bound(order, layout.inner_dimensions());
  const Count rotations = std::max<Count>(1, outer - order.begin());
  std::vector<Expr> choices{Expr::variable(Kernel::block_variable) % (2 * rotations)};
  for (Count rotation = 0; rotation < rotations; ++rotation) {
    auto dimension = order.begin();
    for (Count rest = step; rest % layout.extents()[*dimension] == 0; ++dimension)
      rest /= layout.extents()[*dimension];
    choices.emplace_back(layout.stride(*dimension));
    choices.emplace_back(layout.stride(*dimension) * (layout.extents()[*dimension] - 1));
    if (rotations > 1) std::rotate(order.begin(), order.begin() + 1, outer);
  }
  return Expr::apply(Expr::Op::pick, choices);
}

std::vector<Round> ring_rounds(const RankLayout& layout, LinkTopology topology) {
  std::vector<Round> rounds;
  for (Count step = 1; step < layout.chips(); ++step)
    rounds.push_back(
        {{topology == LinkTopology::torus ? torus_peer(layout, step) : ring_peer(layout, step)}});
  return rounds;
}

/// Each rank is the root of a binomial tree for its own part, so a round doubles what a rank holds.
/// The small rounds go between nodes. As in NCCL, a node among several is a chain, and so is a
/// dimension without a switch.
std::vector<Round> tree_rounds(const RankLayout& layout, LinkTopology topology, bool in_switch) {
  const bool has_chains = layout.nodes() > 1 || topology != LinkTopology::switched;
  const std::vector<std::size_t> used = used_dimensions(layout);
  std::vector<Round> rounds;
  Count held = 1;
  for (const std::size_t dimension : std::views::reverse(used)) {
    const Count extent = layout.extents()[dimension];
    const Count stride = layout.stride(dimension);
    const bool is_inner = dimension < layout.inner_dimensions();
    if (is_inner && in_switch) {
      rounds.push_back({{1}, {}, held, held * extent, SwitchWork::multicast});
    } else if (is_inner && has_chains) {
      const Expr backwards =
          topology == LinkTopology::torus ? Expr::variable(Kernel::block_variable) % 2 : Expr(0);
      rounds.insert(rounds.end(), extent - 1,
                    {{stride + backwards * (stride * (extent - 2))}, {}, held, held});
    } else {
      for (Count distance = 1; distance < extent; distance *= 2) {
        const Count parts = held * std::min(distance, extent - distance);
        rounds.push_back({{distance * stride}, {}, parts, parts});
      }
    }
    held *= extent;
  }
  return rounds;
}

Round to_all_peers(const RankLayout& layout) {
  Round round;
  for (Count peer = 1; peer < layout.chips(); ++peer) round.peers.emplace_back(peer);
  return round;
}

/// The rounds of an all-gather, backwards and with sums.
std::vector<Round> scattering(std::vector<Round> rounds, Count parts) {
  std::ranges::reverse(rounds);
  for (Round& round : rounds) {
    std::swap(round.sent, round.received);
    round.adds = round.work == SwitchWork::none;
    if (!round.adds) round.work = SwitchWork::reduce;
    if (&round == &rounds.front()) {
      round.source = Round::Source::load_each;
      parts -= round.sent * std::ssize(round.peers);
    }
    round.addends = std::min(parts, round.received);
    parts -= round.addends;
  }
  rounds.back().stores = true;
  return rounds;
}

}  // namespace

Count RoundSchedule::widest() const {
  Count parts = 1;
  for (const Round& round : rounds) parts = std::max({parts, round.sent, round.received});
  return parts;
}

Count RoundSchedule::messages() const {
  Count sum = 0;
  for (const Round& round : rounds) sum += std::ssize(round.peers);
  return sum;
}

bool can_run(CollectiveAlgorithm algorithm, const CollectiveTask& task, const RankLayout& layout) {
  using enum CollectiveAlgorithm;
  if (algorithm == one_shot) return true;
  if (algorithm == ring || algorithm == tree) return !task.is_point_to_point();
  return task.kind == CollectiveTask::Kind::all_reduce &&
         (algorithm == two_shot || layout.can_reduce());
}

RoundSchedule schedule_of(CollectiveAlgorithm algorithm, const CollectiveTask& task,
                          const RankLayout& layout, LinkTopology topology) {
  using enum CollectiveAlgorithm;
  using enum CollectiveTask::Kind;
  if (task.kind == send) {
    const Count next = layout.stride(used_dimensions(layout).back());
    return {task.values, {{.peers = {next}, .source = Round::Source::one_load, .stores = true}}};
  }
  if (task.kind == all_to_all || (task.kind == all_reduce && algorithm == one_shot)) {
    Round round = to_all_peers(layout);
    round.adds = task.kind == all_reduce;
    round.source = round.adds ? Round::Source::one_load : Round::Source::load_each;
    round.stores = true;
    return {round.adds ? task.values : task.part(), {round}, !round.adds};
  }
  std::vector<Round> gathering = algorithm == ring ? ring_rounds(layout, topology)
                                 : algorithm == tree || algorithm == in_switch
                                     ? tree_rounds(layout, topology, algorithm == in_switch)
                                     : std::vector{to_all_peers(layout)};
  RoundSchedule schedule{task.part(), {}, task.kind == all_gather};
  if (task.kind != all_gather) schedule.rounds = scattering(gathering, task.chips);
  if (task.kind == reduce_scatter) return schedule;
  if (task.kind == all_gather) gathering.front().source = Round::Source::one_load;
  for (Round& round : gathering) {
    round.stores = true;
    schedule.rounds.push_back(std::move(round));
  }
  return schedule;
}

}  // namespace xsim
