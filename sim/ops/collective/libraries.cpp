// Each library has some algorithms and protocols for a collective. Like NCCL's tuner, it takes the
// one with the best estimate, which no reported time comes from.

#include "sim/ops/collective/libraries.hpp"

#include <map>

#include "sim/base/text.hpp"
#include "sim/compile/lowering/tiles.hpp"

namespace xsim {
namespace {

struct Method {
  CollectiveAlgorithm algorithm;
  CollectiveProtocol protocol;
};

/// One collective on one network.
struct Exchanging {
  const CollectiveTask& task;
  const Machine& machine;
  RankLayout layout;
  Dtype dtype = Dtype::bf16;

  [[nodiscard]] Count bytes() const { return row_bytes(dtype, task.values); }
  [[nodiscard]] bool is_all_reduce() const { return task.kind == CollectiveTask::Kind::all_reduce; }
};

std::vector<Method> plain_methods(const Exchanging& given) {
  using enum CollectiveAlgorithm;
  constexpr CollectiveProtocol plain = CollectiveProtocol::plain;
  if (given.task.is_point_to_point() || given.layout.has_one_switch())
    return {{given.is_all_reduce() ? two_shot : one_shot, plain}};
  return {{ring, plain}, {tree, plain}};
}

std::vector<Method> nccl_methods(const Exchanging& given) {
  using enum CollectiveAlgorithm;
  using enum CollectiveProtocol;
  // The default of NCCL_P2P_LL_THRESHOLD.
  constexpr Count max_ll_bytes = 16 * KiB;
  if (given.task.is_point_to_point())
    return {{one_shot, row_bytes(given.dtype, given.task.part()) <= max_ll_bytes ? ll : simple}};
  std::vector<Method> methods;
  // Its trees for the other collectives need one rank in each node.
  const bool has_trees =
      given.layout.nodes() > 1 && (given.is_all_reduce() || given.layout.node_chips() == 1);
  for (const CollectiveProtocol protocol : {ll, ll128, simple}) {
    methods.push_back({ring, protocol});
    if (has_trees) methods.push_back({tree, protocol});
  }
  if (given.layout.node_chips() > 2) methods.push_back({in_switch, simple});
  return methods;
}

/// vLLM's rule, by which its own kernels take what is under 8 MiB.
std::vector<Method> vllm_methods(const Exchanging& given) {
  using enum CollectiveAlgorithm;
  if (!given.is_all_reduce() || !given.layout.has_one_switch() || given.bytes() >= 8 * MiB)
    return nccl_methods(given);
  const Count chips = given.task.chips;
  const bool is_small = chips == 2 || given.bytes() < (chips <= 4 ? 512 : 256) * KiB;
  return {{is_small ? one_shot : two_shot, CollectiveProtocol::pull}};
}

std::vector<Method> trtllm_methods(const Exchanging& given) {
  if (!given.is_all_reduce() || !given.layout.has_one_switch() ||
      given.bytes() > given.machine.stack.collectives.one_shot_buffer / (given.task.chips - 1))
    return nccl_methods(given);
  return {{CollectiveAlgorithm::one_shot, CollectiveProtocol::lamport}};
}

template <class Enum, std::size_t size>
std::optional<Enum> pinned_word(const Tiling& pins, const std::string& key,
                                const std::array<std::string_view, size>& names) {
  const Tiling::Choice* pinned = pins.find(key);
  if (pinned == nullptr) return std::nullopt;
  const auto found = std::ranges::find(names, text_of(*pinned));
  if (found == names.end())
    throw InputError(
        pins.where, "tiling: " + unknown_name(key, text_of(*pinned), {names.begin(), names.end()}));
  return static_cast<Enum>(found - names.begin());
}

/// A pin takes the place of the library's choice.
std::vector<Method> methods_for(const Exchanging& given, const Tiling& pins) {
  constexpr std::array libraries{plain_methods, nccl_methods, vllm_methods, trtllm_methods};
  const auto library = given.task.library.value_or(given.machine.stack.collectives.library);
  std::vector<Method> methods = libraries.at(static_cast<std::size_t>(library))(given);
  const auto algorithm =
      pinned_word<CollectiveAlgorithm>(pins, "algorithm", collective_algorithm_names);
  const auto protocol =
      pinned_word<CollectiveProtocol>(pins, "protocol", collective_protocol_names);
  for (Method& method : methods)
    method = {algorithm.value_or(method.algorithm), protocol.value_or(method.protocol)};
  std::erase_if(methods, [&](const Method& method) {
    return !can_run(method.algorithm, given.task, given.layout);
  });
  if (methods.empty())
    throw InputError(pins.where,
                     algorithm == CollectiveAlgorithm::in_switch && given.is_all_reduce()
                         ? "tiling: in_switch needs one switch a node, with a reduction_bandwidth"
                         : "tiling: there is no such algorithm for " + given.task.name());
  return methods;
}

Count usual_blocks(const Exchanging& given, CollectiveProtocol protocol,
                   const RoundSchedule& schedule) {
  // Smaller messages are mostly headers.
  constexpr Count min_piece = 512;
  // NCCL takes a further channel for each so many bytes that pass through a rank.
  constexpr Count channel_bytes = 32 * KiB;
  constexpr Count vllm_blocks = 36;
  const Count useful = ceil_div(schedule.part * schedule.widest(), min_piece);
  const Count channels = given.machine.stack.collectives.channels;
  if (protocol == CollectiveProtocol::plain) return std::min<Count>(useful, 32);
  if (protocol == CollectiveProtocol::pull) return std::min(useful, vllm_blocks);
  if (protocol == CollectiveProtocol::lamport)
    return ceil_div(given.bytes(), given.machine.stack.collectives.one_shot_piece);
  if (given.task.is_point_to_point())
    return std::min(channels, protocol == CollectiveProtocol::ll ? schedule.messages() : useful);
  return std::min(channels,
                  ceil_div(given.bytes() * (given.is_all_reduce() ? 2 : 1), channel_bytes));
}

/// The rings that can run side by side: on a torus, one each way along each dimension.
Count parallel_rings(const Exchanging& given, CollectiveAlgorithm algorithm) {
  if (algorithm != CollectiveAlgorithm::ring ||
      link_of(given.machine).topology != LinkTopology::torus)
    return 1;
  const auto inner = std::span(given.layout.extents()).first(given.layout.inner_dimensions());
  return std::max<Count>(1, 2 * (std::ssize(inner) - std::ranges::count(inner, 1)));
}

std::optional<ExchangePlan> size_exchange(const Exchanging& given, const Method& method,
                                          const RoundSchedule& schedule, const TaskContext& context,
                                          Ranking& ranking) {
  // A few cores fill a link, if each has enough in flight.
  constexpr Count bytes_under_way = 2 * MiB;
  // A step of NCCL's buffers. Its pieces are unrolled, which the second limit keeps short.
  constexpr Count chunk_bytes = 512 * KiB;
  constexpr Count max_unrolled_messages = 1024;
  const Dtype dtype = given.dtype;
  const Target target(context);
  const bool has_chunks = costs_of(method.protocol, given.task, *context.machine).has_chunks;
  // Each ring gets a block, even if a core must then hold several.
  const Count rings = parallel_rings(given, method.algorithm);
  const Count usual = std::min(usual_blocks(given, method.protocol, schedule),
                               std::max(rings, target.thread_counts().front()));
  const Count blocks = ranking.choices("blocks", {usual}, 1, std::max(rings, target.cores)).front();
  const Count resident = ceil_div(blocks, target.cores);
  const Count slots = ranking.choices("stages", {has_chunks ? 2 : 4}, 1, 16).front();
  const Count grain = std::max<Count>(info(dtype).block_values, schedule.widest() > 1 ? 1 : 32);
  const Count own = round_up(ceil_div(schedule.part, blocks), grain);
  const Count value_bytes = product(row_bytes(dtype, grain), schedule.widest());
  const Count largest = std::min(
      own,
      grain * std::max<Count>(1, bytes_under_way / (has_chunks ? 1 : 2) / blocks / value_bytes));
  const Count unrolled = std::max<Count>(1, max_unrolled_messages / schedule.messages());
  // NCCL gives the ways up and down a tree warps of their own, so these run at once.
  const bool overlaps_rounds = has_chunks && (method.algorithm == CollectiveAlgorithm::in_switch ||
                                              method.algorithm == CollectiveAlgorithm::tree);
  for (const Count fitting : ranking.choices("tile_n", tile_sizes(largest, grain))) {
    const auto bytes_of = [&](Count piece) { return tile_bytes(dtype, schedule.widest(), piece); };
    if (ranking.resident(target, product(bytes_of(fitting), 2, slots * resident)) == 0) continue;
    const auto lag_of = [&](Count piece) {
      return has_chunks ? std::clamp<Count>(chunk_bytes / bytes_of(piece), 1, unrolled) : 1;
    };
    const Count iterations =
        ceil_div(own, fitting * (overlaps_rounds ? unrolled : lag_of(fitting)));
    const Count depth =
        ranking.choices("depth", {ceil_div(own, fitting * iterations)}, 1, unrolled).front();
    const Count piece = ranking.pins_any({"tile_n"})
                            ? fitting
                            : std::min(fitting, round_up(ceil_div(own, iterations * depth), grain));
    const Count with_work = std::min(blocks, ceil_div(schedule.part, piece * depth));
    return ExchangePlan{method.algorithm,
                        method.protocol,
                        piece,
                        depth,
                        overlaps_rounds ? std::min(lag_of(piece), depth) : depth,
                        ranking.pins_any({"blocks"}) ? blocks : with_work,
                        slots,
                        resident};
  }
  return std::nullopt;
}

/// The seconds of the busiest wire, and of the latencies that a chunk's pieces do not cover.
double estimate_exchange(const Exchanging& given, const RoundSchedule& schedule,
                         const ExchangePlan& plan) {
  const Clock& clock = given.machine.clock;
  const ProtocolCosts costs = costs_of(plan.protocol, given.task, given.machine);
  const double part_bytes = real(row_bytes(given.dtype, schedule.part)) *
                            real(costs.line_data + costs.line_flags) / real(costs.line_data);
  const LinkConfig& link = link_of(given.machine);
  const double with_headers = 1 + real(link.packet_header) / real(link.packet_payload);
  std::map<std::pair<Count, SwitchWork>, std::vector<Hop>> routes;
  std::map<std::pair<Hop::Kind, Count>, double> busy_s;
  double latency_s = 0;
  for (const Round& round : schedule.rounds) {
    Cycles longest = 0;
    for (const Expr& peer : round.peers) {
      for (Count block = 0; block < plan.blocks; ++block) {
        std::vector<Hop>& hops = routes[{peer.evaluate(std::array{block}), round.work}];
        if (hops.empty())
          hops = given.layout.route(0, peer.evaluate(std::array{block}), round.work);
        Cycles cycles = costs.delay;
        for (const Hop& hop : hops) {
          const double load = hop.kind == Hop::Kind::core ? 1 / real(plan.blocks)
                                                          : with_headers * real(hop.sharers);
          busy_s[{hop.kind, hop.port}] +=
              load * part_bytes * real(round.sent) / real(plan.blocks) / hop.bytes_per_second;
          cycles += clock.cycles(hop.latency);
        }
        longest = std::max(longest, cycles);
      }
    }
    latency_s += clock.seconds(longest);
  }
  double wires_s = 0;
  for (const auto& wire : busy_s) wires_s = std::max(wires_s, wire.second);
  const double chunks = real(ceil_div(schedule.part, plan.blocks * plan.depth * plan.piece));
  latency_s *= chunks;
  const double covered_s = plan.lag < plan.depth ? 0 : wires_s * (1 - 1 / real(plan.depth));
  return wires_s + chunks * clock.seconds(costs.drain) +
         std::max(latency_s - covered_s, latency_s / real(std::ssize(schedule.rounds)));
}

}  // namespace

const LinkConfig& link_of(const Machine& machine) {
  return std::any_cast<const LinkConfig&>(machine.require(Role::link).config);
}

ProtocolCosts costs_of(CollectiveProtocol protocol, const CollectiveTask& task,
                       const Machine& machine) {
  using enum CollectiveProtocol;
  const Collectives& stack = machine.stack.collectives;
  const Clock& clock = machine.clock;
  const Cycles drain = task.is_point_to_point() ? 0 : clock.cycles(stack.drain_latency);
  switch (protocol) {
    case plain: break;
    case ll: return {4, 4, 0, 0, false, true, HostWork::nccl};
    case ll128:
      return {120, 8, clock.cycles(stack.ll128_latency), drain, false, true, HostWork::nccl};
    case simple:
      return {1, 0, clock.cycles(stack.fence_latency), drain, false, true, HostWork::nccl};
    case lamport: return {.overhead = HostWork::trtllm};
    // A read's request crosses the link before its data does.
    case pull:
      return {.delay = clock.cycles(link_of(machine).latency),
              .has_barriers = true,
              .overhead = HostWork::vllm};
  }
  return {};
}

Tiling ExchangePlan::keys() const {
  return Tiling()
      .set("algorithm", name_in(collective_algorithm_names, algorithm))
      .set("protocol", name_in(collective_protocol_names, protocol))
      .set("tile_n", piece, Tiling::Role::tile_side)
      .set("depth", depth)
      .set("stages", slots, Tiling::Role::schedule)
      .set("blocks", blocks);
}

void rank_exchanges(const CollectiveTask& task, const TaskContext& context, Ranking& ranking) {
  const LinkConfig& link = link_of(*context.machine);
  const Exchanging given{task, *context.machine, RankLayout(link, task.chips, task.nodes),
                         context.op->precision.activations};
  std::optional<ExchangePlan> best;
  double best_s = 0;
  for (const Method& method : methods_for(given, context.pins)) {
    const RoundSchedule schedule = schedule_of(method.algorithm, task, given.layout, link.topology);
    const std::optional<ExchangePlan> plan =
        size_exchange(given, method, schedule, context, ranking);
    if (!plan) continue;
    const double time_s = estimate_exchange(given, schedule, *plan);
    if (!best || time_s < best_s) std::tie(best, best_s) = std::pair(plan, time_s);
  }
  if (best) ranking.offer(*best, 1);
}

}  // namespace xsim
