#include "sim/config/bundled.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random_inputs.hpp"

namespace xsim::test {
namespace {

void check_bounds(const Machine& chip, const Figures& figures) {
  CHECK(figures.time_s >= figures.roofline_time_s);
  CHECK(figures.utilization() <= 1);
  CHECK(figures.bandwidth_utilization() <= 1);
  CHECK(figures.time_s == Approx(chip.clock.seconds(figures.cycles.total())));
  CHECK(*std::ranges::min_element(figures.cycles.spent) >= 0);
}

void check_causes(const Machine& chip, const RunResult& result) {
  for (const Component& unit : chip.components) {
    if (unit.role() > Role::vector_unit) continue;
    Cycles sum = 0;
    for (const std::string_view cause : cause_names)
      sum += counter(result, unit.name, std::string(cause) + "_cycles");
    CHECK(sum == unit.count * cycles(result));
  }
}

/// What each level sends on is what the next one takes in. DRAM rounds up to bursts, and serves
/// some single bursts from its queues.
void check_conservation(const Machine& chip, const RunResult& result) {
  const std::string& first = chip.require(Role::scratchpad).name;
  Count reads = counter(result, first, "load_bytes");
  Count writes = counter(result, first, "store_bytes");
  CHECK(reads + writes >= result.total.bytes);
  Count on_their_way = 0;
  for (const Component* level : chip.memory_path()) {
    const auto of = [&](const char* name) { return counter(result, level->name, name); };
    if (level->role() == Role::memory) {
      CHECK(of("read_bytes") + of("write_bytes") +
                of("joined_requests") * level->can.access_bytes >=
            reads + writes - on_their_way);
      continue;
    }
    const bool is_cache = level->role() == Role::cache;
    CHECK(of("read_bytes") + (is_cache ? 0 : of("multicast_bytes")) == reads);
    CHECK(of("write_bytes") == writes);
    // The run may end while a cache's last writes are in its write buffer.
    on_their_way = level->count * level->can.bytes_in_flight;
    reads = of(is_cache ? "fill_bytes" : "read_bytes");
    writes = of(is_cache ? "written_out_bytes" : "write_bytes");
  }
}

TEST_CASE("no bundled workload beats the roofline, and its accounts add up") {
  const Machine chip = machine("npu");
  for (const std::string& name : bundled_names(workload_shelf())) {
    INFO(name);
    const RunResult result = run(chip, workload(name), Fidelity::fast);
    const RunResult roofline = run(chip, workload(name), Fidelity::roofline);
    for (std::size_t i = 0; i < result.ops.size(); ++i) {
      INFO(result.ops[i].name);
      check_bounds(chip, result.ops[i].figures);
      CHECK(result.ops[i].figures.roofline_time_s == roofline.ops[i].figures.time_s);
    }
    check_causes(chip, result);
    check_conservation(chip, result);
  }
}

TEST_CASE("no random op on a random machine beats the roofline, and its accounts add up") {
  Random random(4);
  for (int i = 0; i < 400; ++i) {
    const std::string config = random_machine(random);
    const std::string keys = random_op(random);
    CAPTURE(config, keys);
    const Machine chip = machine(config);
    const RunResult result = run(chip, one_op(keys), i % 4 == 0 ? Fidelity::fast : Fidelity::exact);
    check_bounds(chip, result.total);
    check_causes(chip, result);
    check_conservation(chip, result);
    if (keys.starts_with("op: matmul"))
      CHECK(counter(result, "array", "macs") == result.total.macs);
    CHECK(counter(result, "array", "macs") >= result.total.macs);
  }
}

TEST_CASE("a large square matmul is within 10% of the compute roof") {
  const Figures figures =
      run(machine("npu"), one_op("op: matmul, m: 4096, n: 4096, k: 4096")).total;
  constexpr double roof_s = 2.0 * 4096 * 4096 * 4096 / 163.84e12;
  CHECK(figures.roofline_time_s == Approx(roof_s));
  CHECK(figures.time_s <= 1.10 * roof_s);
  CHECK(figures.bottleneck == Bottleneck::compute);
}

TEST_CASE("a large GEMV is within 15% of the memory roof") {
  const Figures figures = run(machine("npu"), one_op("op: matmul, m: 1, n: 8192, k: 8192")).total;
  constexpr double roof_s = 2.0 * (8192 * 8192 + 2 * 8192) / 921.6e9;
  CHECK(figures.roofline_time_s == Approx(roof_s));
  CHECK(figures.time_s <= 1.15 * roof_s);
  CHECK(figures.bottleneck == Bottleneck::memory);
}

TEST_CASE("a tiny op behind a slow launch is bound by overhead") {
  const Figures figures =
      run(machine("npu", {"stack.launch_overhead=8us"}), one_op("op: elementwise, n: 64")).total;
  CHECK(figures.cycles[Cause::launch] == 10'000);
  CHECK(figures.bottleneck == Bottleneck::overhead);
}

}  // namespace
}  // namespace xsim::test
