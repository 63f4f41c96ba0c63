#include "tests/support/checks.hpp"
#include "tests/support/machines.hpp"

namespace xsim::test {
namespace {

const char* const two_dies = R"(
clock: 1 GHz
components:
  buffer: {type: scratchpad, count: 2, size: 1 MiB}
  noc: {type: interconnect, link_width: 64 B, dies: 2, die_link_width: 16 B, die_latency: 20 cycles}
  memory: {type: ideal_memory, count: 2, bandwidth: 4096 GB/s}
)";

RunResult move_on_die(const std::string& verb, Count address, const Sets& sets = {}) {
  return replay_text(
      machine(two_dies, sets),
      one_kernel(
          "", fmt::format("buffer T int8 bytes=4096\n{} T cols=4096 address={}", verb, address)));
}

TEST_CASE("a load from another die crosses the link between them both ways, at its width") {
  const RunResult near = move_on_die("load", 0);
  const RunResult far = move_on_die("load", 4096);
  CHECK(cycles(far) - cycles(near) == 2 * 20 + 4096 / 16 - 4096 / 64);
  CHECK(counter(near, "noc", "die_bytes") == 0);
  CHECK(counter(far, "noc", "die_bytes") == 4096);
  CHECK(counter(far, "noc", "busiest_link_cycles") == 4096 / 16);
}

TEST_CASE("on meshes a packet goes by way of both dies' gateways") {
  // Each die is a row of two routers. The gateways are the second of the first die, and the first
  // of the second, so the way from the first core to the last memory has a hop on each.
  const Sets meshes{"noc.topology=mesh", "buffer.count=4", "vector.count=4", "memory.count=4"};
  const auto taken = [&](Count memory) {
    return cycles(move_on_die("load", memory * 4096, meshes));
  };
  CHECK(taken(1) - taken(0) == 2 * 2);
  CHECK(taken(3) - taken(2) == 2 * 2);
  CHECK(taken(2) - taken(1) == 2 * 20 + 4096 / 16 - 4096 / 64);
}

TEST_CASE("a replicated address is read on the sender's die, and written on all") {
  for (const Count offset : {0, 4096}) {
    const Count address = with_view(offset, AddressView::replicated);
    CHECK(cycles(move_on_die("load", address)) == cycles(move_on_die("load", 0)));
    const RunResult written = move_on_die("store", address);
    CHECK(written.total.dram_write_bytes == 2 * 4096);
    CHECK(counter(written, "noc", "die_bytes") == 4096);
  }
}

TEST_CASE("replicated weights spare a narrow link between dies, and take room on each") {
  const Machine chip = machine(npu_of_two_dies);
  const std::string list = "ops: [{op: matmul, m: 1, n: 4096, k: 4096}]";
  const RunResult spread = run(chip, workload(list));
  const RunResult copied = run(chip, workload(list, {"place.replicate=weights"}));
  CHECK(spread.ops[0].limited_by == "noc");
  CHECK(copied.ops[0].limited_by == "hbm");
  CHECK(copied.total.time_s < 0.6 * spread.total.time_s);
  const auto fits = [&](const Sets& sets) {
    return run(chip, workload("llm: {model: llama-3.1-8b, num_hidden_layers: 48}", sets),
               Fidelity::roofline)
        .llm->fits;
  };
  CHECK(fits({}));
  CHECK_FALSE(fits({"place.replicate=weights"}));
  CHECK_THAT(run(machine("npu"), workload(list, {"place.replicate=weights"})).warnings.at(0),
             Contains("the machine has one die"));
}

TEST_CASE("behind caches, fast warms only the copy that a core reads") {
  const Machine chip = machine(
      "extends: cpu\ncomponents:\n  l2: {next: upi}\n  l3: {count: 2}\n  dram: {count: 2}\n"
      "  upi: {type: interconnect, dies: 2, die_link_width: 8 B, next: l3}");
  const Workload work =
      workload("ops: [{op: matmul, m: 1, n: 16384, k: 8192}]", {"place.replicate=weights"});
  const Figures fast = run(chip, work, Fidelity::fast).total;
  CHECK(fast.simulated_fraction() < 0.9);
  CHECK(real(fast.dram_read_bytes) == Approx(2.0 * 16384 * 8192).epsilon(0.1));
}

TEST_CASE("dies that cannot share a level evenly are refused") {
  CHECK_THAT(error_of([] { machine(two_dies, {"memory.count=3"}); }),
             Contains(":5:") && Contains("cannot be divided among 2 dies"));
}

}  // namespace
}  // namespace xsim::test
