#include <set>

#include "sim/compile/mapper.hpp"
#include "sim/ops/collective/algorithms.hpp"
#include "tests/support/accounts.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

const Sets two_nodes{"link.topology=switch", "link.node_size=4", "link.adapter_bandwidth=10GB/s",
                     "link.reduction_bandwidth=100GB/s"};

TEST_CASE("each algorithm loads and stores each value once, and sends what its closed form says") {
  // In parts of 2,000 bytes, among eight chips.
  struct Moved {
    const char* op;
    const char* algorithm;
    Count loaded, sent, stored;
  };
  const Machine chip = machine("npu", two_nodes);
  for (const auto& [op, algorithm, loaded, sent, stored] :
       {Moved{"all_reduce", "ring", 8, 14, 8},
        {"all_reduce", "tree", 8, 14, 8},
        {"all_reduce", "two_shot", 8, 14, 8},
        {"all_reduce", "one_shot", 8, 56, 8},
        {"all_reduce", "in_switch", 8, 8 + 1 + 1 + 2, 8},
        {"all_gather", "ring", 1, 7, 8},
        {"all_gather", "tree", 1, 7, 8},
        {"all_gather", "one_shot", 1, 7, 8},
        {"reduce_scatter", "ring", 8, 7, 1},
        {"reduce_scatter", "tree", 8, 7, 1},
        {"reduce_scatter", "one_shot", 8, 7, 1},
        {"all_to_all", "one_shot", 8, 7, 8},
        {"send_receive", "one_shot", 8, 8, 8}}) {
    CAPTURE(op, algorithm);
    const RunResult result = run(
        chip,
        one_op(fmt::format("op: {}, n: 8000, chips: 8, tiling: {{algorithm: {}}}", op, algorithm)));
    CHECK(counter(result, "buffer", "load_bytes") == 2000 * loaded);
    CHECK(counter(result, "link", "sent_bytes") == 2000 * sent);
    CHECK(counter(result, "buffer", "store_bytes") == 2000 * stored);
    check_bounds(chip, result.total);
  }
}

TEST_CASE("an all-gather's rounds bring each block the part of each rank, once") {
  const Sets sets =
      GENERATE(Sets{"link.topology=torus", "link.shape=2x3x2", "link.adapter_bandwidth=1GB/s"},
               Sets{"link.topology=switch", "link.switch_size=2", "link.node_size=4",
                    "link.adapter_bandwidth=1GB/s", "link.leaf_size=3"});
  const Machine chip = machine("npu", sets);
  const auto& link = std::any_cast<const LinkConfig&>(chip.require(Role::link).config);
  const RankLayout layout(link, 24);
  const CollectiveTask task{CollectiveTask::Kind::all_gather, 24, 24};
  for (Count block = 0; block < 7; ++block) {
    // A ring passes on what it got last.
    std::set<Count> reached{0};
    Count rank = 0;
    for (const Round& round :
         schedule_of(CollectiveAlgorithm::ring, task, layout, link.topology).rounds)
      reached.insert(rank = layout.rank_ahead(rank, round.peers.at(0).evaluate(std::array{block})));
    CHECK(reached.size() == 24);
  }
  Count received = 0;
  for (const Round& round :
       schedule_of(CollectiveAlgorithm::tree, task, layout, link.topology).rounds)
    received += round.received;
  CHECK(received == 23);
}

TEST_CASE("a small all-reduce takes a latency for each round, and its protocol's delay") {
  const auto latencies = [](const std::string& keys, const std::string& delayed) {
    const auto cycles_at = [&](const char* delay) {
      const Machine chip = machine(
          "npu", {"link.topology=switch", "link.reduction_bandwidth=1TB/s", delayed + '=' + delay});
      return cycles(run(chip, one_op("op: all_reduce, n: 64, chips: 8, " + keys)));
    };
    return std::llround(real(cycles_at("20000cycles") - cycles_at("10000cycles")) / 10000);
  };
  CHECK(latencies("tiling: {algorithm: ring}", "link.latency") == 14);
  CHECK(latencies("tiling: {algorithm: tree}", "link.latency") == 6);
  CHECK(latencies("tiling: {algorithm: two_shot}", "link.latency") == 2);
  CHECK(latencies("tiling: {algorithm: in_switch}", "link.latency") == 2);
  CHECK(latencies("library: trtllm", "link.latency") == 1);
  // Two barriers, and a read's request and answer.
  CHECK(latencies("library: vllm", "link.latency") == 4);
  CHECK(latencies("tiling: {algorithm: ring, protocol: simple}", "stack.fence_latency") == 14);
  CHECK(latencies("tiling: {algorithm: ring, protocol: ll128}", "stack.drain_latency") == 1);
  CHECK(latencies("library: nccl", "stack.nccl_overhead") == 1);
  CHECK(latencies("library: trtllm", "stack.nccl_overhead") == 0);
}

TEST_CASE("a library picks its algorithm and protocol by the size and the network") {
  const Machine h100 = machine("h100");
  const auto picked = [&](const std::string& library, Count bytes, Count chips) {
    const Workload work = one_op(
        fmt::format("op: all_reduce, n: {}, chips: {}, library: {}", bytes / 2, chips, library));
    const Op& op = work.phases[0].stages[0].ops[0];
    const Tiling tiling = best_plans(h100, op, op.tasks[0], 1).at(0).tiling;
    return text_of(*tiling.find("algorithm")) + ' ' + text_of(*tiling.find("protocol"));
  };
  CHECK(picked("nccl", KiB, 8) == "ring ll");
  CHECK(picked("nccl", GiB, 8) == "in_switch simple");
  CHECK(picked("nccl", KiB, 64) == "tree ll");
  CHECK(picked("vllm", 128 * KiB, 8) == "one_shot pull");
  CHECK(picked("vllm", 256 * KiB, 8) == "two_shot pull");
  CHECK(picked("vllm", KiB, 16) == picked("nccl", KiB, 16));
  CHECK(picked("trtllm", KiB, 8) == "one_shot lamport");
  CHECK(picked("trtllm", 8 * MiB, 8) == picked("nccl", 8 * MiB, 8));
  const auto error = [](const std::string& keys) {
    return error_of([&] { run(machine("npu"), one_op("n: 64, chips: 4, " + keys)); });
  };
  CHECK_THAT(error("op: all_reduce, tiling: {algorithm: rung}"), Contains("did you mean \"ring\""));
  CHECK_THAT(error("op: all_reduce, tiling: {algorithm: in_switch}"),
             Contains("reduction_bandwidth"));
  CHECK_THAT(error("op: all_to_all, tiling: {algorithm: tree}"), Contains("no such algorithm"));
}

TEST_CASE("pinned blocks and pieces hold, although a chunk has several pieces") {
  CHECK_NOTHROW(run(machine("a100"), one_op("op: all_reduce, n: 500000, chips: 16, "
                                            "tiling: {tile_n: 512, blocks: 32}")));
}

TEST_CASE("a chip of two cores fills the six ports of a torus") {
  const Machine chip = machine("tpu-v4", {"link.topology=torus", "link.shape=4x4x4"});
  const Workload work = one_op("op: all_reduce, n: 33554432, chips: 64");
  const RunResult result = run(chip, work);
  // Four of the six would take 1.5 times the roofline.
  CHECK(result.total.time_s < 1.5 * run(chip, work, Fidelity::roofline).total.time_s);
  check_bounds(chip, result.total);
}

TEST_CASE("a ring has no switch that lowers an all-reduce's roofline") {
  const auto bound = [](const char* topology) {
    return run(machine("h100", {topology}), one_op("op: all_reduce, n: 8000000, chips: 8"),
               Fidelity::roofline)
        .total.time_s;
  };
  CHECK(bound("link.topology=ring") == Approx(1.75 * bound("link.topology=switch")));
}

TEST_CASE("on streams, a collective runs beside a matmul") {
  const std::string ops =
      "ops:\n- {op: all_reduce, n: 500000, chips: 4, threads: 1}\n"
      "- {op: matmul, m: 1024, n: 1024, k: 1024, threads: 3, after: []}";
  const RunResult apart = run(machine("npu"), workload(ops));
  const RunResult together = run(machine("npu"), workload(ops, {"overlap=true"}));
  const double shorter = std::min(apart.ops[0].figures.time_s, apart.ops[1].figures.time_s);
  CHECK(together.total.time_s < apart.total.time_s - 0.8 * shorter);
}

}  // namespace
}  // namespace xsim::test
