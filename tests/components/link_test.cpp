#include "components/link/link.hpp"

#include <deque>

#include "sim/chip/kernel_runner.hpp"
#include "sim/compile/mapper.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

/// 1,000 bytes are 1,100 on a wire, and take 110 cycles to leave.
Machine linked(const std::string& keys) {
  return machine(
      "extends: npu\nclock: 1 GHz\nstack: {launch_overhead: 0}\ncomponents:\n"
      "  hbm: {type: ideal_memory, bandwidth: 1 TB/s}\n"
      "  link: {bandwidth: 10 GB/s, latency: 100 cycles, packet_payload: 100 B, "
      "packet_header: 10 B, " +
      keys + "}");
}

/// Sends 1,000 bytes with each of `sends`, and then receives them all.
Cycles message_cycles(const std::string& keys, const std::vector<std::string>& sends) {
  std::string body = "buffer A int8 bytes=1000 slots=4\nbuffer B int8 bytes=1000 slots=4\n";
  for (const std::string& attributes : sends) body += "send A cols=1000 " + attributes + '\n';
  body += repeated(static_cast<int>(sends.size()), "receive B cols=1000 peer=1\n");
  return cycles(replay_text(linked(keys), one_kernel("", body)));
}

const std::string two_switches =
    "topology: switch, switch_size: 2, uplink_bandwidth: 5 GB/s, uplink_latency: 50 cycles";
const std::string two_networks =
    "topology: switch, node_size: 4, adapters: 2, adapter_bandwidth: 2 GB/s, "
    "network_latency: 1000 cycles";
const std::string with_spine =
    two_networks + ", leaf_size: 2, oversubscription: 4, uplink_latency: 50 cycles";

TEST_CASE("a message takes its packets' time and the latency, for each hop of a ring") {
  CHECK(message_cycles("topology: switch", {"peer=3"}) == 110 + 100);
  CHECK(message_cycles("topology: ring", {"peer=3"}) == 3 * (110 + 100));
  CHECK(message_cycles("topology: switch", {"peer=1", "peer=3"}) == 2 * 110 + 100);
  CHECK(message_cycles("topology: switch", {"peer=1 flags=1000 delay=7"}) == 220 + 100 + 7);
  CHECK(message_cycles("topology: switch, core_bandwidth: 2 GB/s", {"peer=1"}) == 500 + 100);
  CHECK_THAT(error_of([] {
               replay_text(linked("topology: ring"),
                           one_kernel("", "buffer A int8 bytes=8\nreceive A cols=8 peer=1"));
             }),
             Contains("for a send, which must come first"));
}

TEST_CASE("a torus takes the shorter way, and its four ports work at once") {
  const std::string torus = "topology: torus, shape: 4x4";
  constexpr Cycles hop = 4 * 110 + 100;
  CHECK(message_cycles(torus, {"peer=3 chips=16"}) == hop);
  CHECK(message_cycles(torus, {"peer=6 chips=16"}) == 3 * hop);
  CHECK(message_cycles(torus, {"peer=1", "peer=3", "peer=4", "peer=12"}) == hop);
  CHECK(message_cycles(torus, {"peer=4", "peer=4"}) == 4 * 110 + hop);
}

TEST_CASE("chips share their switch's uplink, their node's adapters and their leaf's spine") {
  CHECK(message_cycles(two_switches, {"peer=1 chips=4"}) == 110 + 100);
  CHECK(message_cycles(two_switches, {"peer=2 chips=4"}) == 100 + 2 * 1100 / 5 + 50);
  CHECK(message_cycles(two_networks, {"peer=4 chips=8"}) == 100 + 4 * 1100 / (2 * 2) + 1000);
  CHECK(message_cycles(two_networks, {"peer=1 chips=2 nodes=2"}) == 100 + 1100 / 2 + 1000);
  CHECK(message_cycles(with_spine, {"peer=4 chips=16"}) == 100 + 1100 + 1000);
  CHECK(message_cycles(with_spine, {"peer=8 chips=16"}) == 100 + 1000 + 8 * 1100 / 2 + 50);
}

TEST_CASE("a switch's sum waits for its adders, and its multicast for the receivers' ports") {
  const std::string adding = "topology: switch, reduction_bandwidth: 5 GB/s";
  CHECK(message_cycles(adding, {"peer=1 chips=4 switch=1"}) == 100 + 1100 / 5);
  CHECK(message_cycles(adding, {"peer=1 chips=4 switch=2"}) == 100 + 4 * 110);
}

TEST_CASE("a message that the network cannot carry is an error with its line") {
  const auto error = [](const std::string& keys, const std::string& attributes) {
    return error_of([&] { message_cycles(keys, {attributes}); });
  };
  CHECK_THAT(error("topology: switch", "peer=4 chips=4"),
             Contains(":5") && Contains("outside the group of 4"));
  CHECK_THAT(error("topology: switch", "peer=1 chips=4 switch=1"), Contains("reduction_bandwidth"));
  CHECK_THAT(error("topology: switch", "peer=1 switch=3"), Contains("switch=3 is out of range"));
  CHECK_THAT(error("node_size: 4", "peer=1 chips=8"), Contains("8 chips take 2 nodes"));
  CHECK_THAT(error(two_networks, "peer=1 chips=8 nodes=1"), Contains("cannot hold 8 chips"));
  CHECK_THAT(error(two_networks, "peer=1 chips=8 nodes=3"), Contains("must divide the 8 chips"));
  CHECK_THAT(error_of([] { linked("topology: torus"); }), Contains("needs a shape"));
  CHECK_THAT(linked("topology: ring, switch_size: 2").caveats.at(0),
             Contains("switch_size has no effect"));
  CHECK_THAT(error("topology: torus, shape: 4x4", "peer=1 chips=7"),
             Contains("no box inside the 4x4 torus"));
  for (const char* preset : {"h100", "t4"})
    CHECK(machine(preset, {"link.topology=ring"}).caveats == machine(preset).caveats);
}

/// When each of `ranks` whole chips on one fabric ends a collective. The first starts `late`.
std::vector<Cycles> ends_of_ranks(const Machine& chip, const std::string& op, Count ranks,
                                  Cycles late = 0) {
  const Trace trace = map_workload(chip, one_op(op)).trace;
  const Statement& call = *std::ranges::find(trace.main.statements, Verb::run, &Statement::verb);
  const Launch launch =
      launch_of(chip, trace, call, {call.values[0].evaluate({}), call.values[1].evaluate({})});
  SystemcContext context;
  const auto fabric = std::make_shared<Fabric>(
      std::any_cast<const LinkConfig&>(chip.require(Role::link).config), chip.clock);
  const auto on_fabric = [&](const Component& part, const Placement& place) {
    return part.role() == Role::link
               ? std::make_unique<Link>(sc_core::sc_gen_unique_name("link"), place, fabric)
               : nullptr;
  };
  struct Rank {
    Rank(const Machine& of, const Launch& work, const ChipOverrides& overrides)
        : runner(of, nullptr, overrides),
          source(work, std::ssize(of.cores)),
          grid(runner.grid_of(work, source)) {}

    KernelRunner runner;
    GridSource source;
    Grid grid;
  };
  std::deque<Rank> all;
  for (Count rank = 0; rank < ranks; ++rank)
    all.emplace_back(chip, launch, ChipOverrides{on_fabric, &context});
  all.front().grid.ready_at += late;
  for (Rank& rank : all) rank.runner.dispatcher().launch(rank.grid);
  std::vector<Cycles> ends(ranks);
  // Each pause is for the end of at least one.
  for (Count pause = 0; pause < ranks; ++pause) {
    context.run();
    for (Count rank = 0; rank < ranks; ++rank) {
      Dispatcher& dispatcher = all[rank].runner.dispatcher();
      if (!dispatcher.take_pause()) continue;
      ends[rank] = dispatcher.now();
      dispatcher.retire(all[rank].grid);
    }
  }
  return ends;
}

TEST_CASE("one rank takes the same cycles as each of all ranks, simulated together") {
  const std::string adding = ", reduction_bandwidth: 7 GB/s, core_bandwidth: 4 GB/s";
  const std::vector<std::tuple<std::string, Count, std::string>> cases{
      {"topology: ring", 5, "all_reduce"},
      {"topology: ring", 4, "all_to_all"},
      {"topology: torus, shape: 3x4", 12, "all_gather, tiling: {algorithm: ring}"},
      {"topology: torus, shape: 4x2", 8, "all_to_all"},
      {"topology: switch", 4, "all_reduce, library: vllm"},
      {"topology: switch", 6, "reduce_scatter, tiling: {algorithm: tree}"},
      {two_switches, 6, "all_reduce, library: nccl"},
      {two_networks + adding, 8, "all_reduce, tiling: {algorithm: in_switch}"},
      {two_networks, 8, "send_receive"},
      {with_spine, 16, "all_to_all"},
      {with_spine, 16, "all_reduce, tiling: {algorithm: tree}"}};
  for (const auto& [keys, ranks, kind] : cases) {
    CAPTURE(keys, kind);
    const Machine chip = linked(keys);
    const std::string op = fmt::format("op: {}, n: 40000, chips: {}", kind, ranks);
    const Cycles alone = cycles(run(chip, one_op(op)));
    CHECK(ends_of_ranks(chip, op, ranks) == std::vector(ranks, alone));
  }
}

TEST_CASE("a rank that starts late delays the rank that it sends to, and no other") {
  const Machine chip = linked("topology: switch");
  const std::string op = "op: send_receive, n: 500, chips: 3";
  const Cycles usual = cycles(run(chip, one_op(op)));
  const std::vector<Cycles> ends = ends_of_ranks(chip, op, 3, 5000);
  CHECK(ends[1] == usual + 5000);
  CHECK(ends[2] == usual);
}

}  // namespace
}  // namespace xsim::test
