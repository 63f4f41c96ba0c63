#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

Machine npu_with(const std::string& components) {
  return machine("extends: npu\ncomponents:\n" + components);
}

std::vector<std::string> path_to(const Machine& chip, std::size_t store) {
  std::vector<std::string> names;
  for (const Component* level : chip.memory_path(store)) names.push_back(level->name);
  return names;
}

using Names = std::vector<std::string>;

TEST_CASE("stores that nothing names are connected, and numbered in the order in which they fill") {
  const Machine chip = npu_with("  sram: {type: scratchpad, size: 64 MiB}\n  cxl: {type: ddr5}");
  REQUIRE(chip.stores.size() == 4);
  CHECK(path_to(chip, 0) == Names{"noc", "hbm"});
  CHECK(path_to(chip, 1) == Names{"noc", "cxl"});
  CHECK(path_to(chip, 2) == Names{"noc", "sram"});
  CHECK(path_to(chip, 3) == Names{"noc", "buffer"});
  CHECK(chip.memory_capacity() == 32 * GiB + chip.store(1).can.capacity);
  CHECK(npu_with("  noc: {next: [cxl, hbm]}\n  cxl: {type: ddr5}").main_memory().name == "cxl");
}

TEST_CASE("requests pass by a shared scratchpad that lacks their address") {
  const Machine chip =
      npu_with("  noc: {next: l2}\n  l2: {type: scratchpad, size: 8 MiB, next: hbm}");
  CHECK(path_to(chip, 0) == Names{"noc", "hbm"});
  CHECK(path_to(chip, 1) == Names{"noc", "l2"});
}

TEST_CASE("a GPU's second memory lies behind its cache, and its shared memory has no addresses") {
  const Machine chip = machine("extends: a100\ncomponents:\n  cxl: {type: ddr5}");
  CHECK(chip.core_store() == nullptr);
  CHECK(path_to(chip, 1) == Names{chip.first_level().name, "l2", "cxl"});
}

TEST_CASE("impossible wiring gets its file, line and cause") {
  const auto [components, cause] = GENERATE(table<std::string, std::string>({
      {"  noc: {next: [hbm, hbm]}", "given twice"},
      {"  noc: {next: [hbm, cxl]}", "unknown component"},
      {"  noc: {next: []}", "at least one"},
      {"  array: {next: [buffer, noc]}", "one scratchpad"},
      {"  vector: {next: other}\n  other: {type: scratchpad, size: 1 MiB}", "is shared"},
      {"  l2: {type: cache, size: 1 MiB, next: cxl}\n  noc: {next: [hbm, l2]}\n  cxl: {type: ddr5}",
       "on the way to hbm"},
      {"  l2: {type: scratchpad, size: 1 MiB, count: 2}\n  buffer: {next: [noc, l2]}",
       "an interconnect in front"},
      {"  scalar: {type: simd, count: 2}", "each of the 4 cores"},
      {"  scalar: {type: simd, count: 4, functions: [expp]}", "exp"},
      {"  b: {type: simd, count: 4, functions: [exp]}\n  c: {type: simd, count: 4, functions: "
       "[exp]}",
       "b runs exp already"},
  }));
  const std::string text = components;
  CHECK_THAT(error_of([&] { npu_with(text); }), Contains("chip.yaml:") && Contains(cause));
}

TEST_CASE("cores without a memory need an interconnect to reach each other") {
  const std::string cores =
      "clock: 1 GHz\ncomponents:\n  sram: {type: scratchpad, count: 4, size: 8 MiB}";
  CHECK_THAT(error_of([&] { machine(cores); }), Contains("no memory"));
  CHECK(machine(cores + "\n  noc: {type: interconnect}").memory_capacity() == 28 * MiB);
}

TEST_CASE("a mesh's keys on a crossbar get a warning") {
  CHECK_THAT(npu_with("  noc: {hop_latency: 1 cycle}").caveats.at(0),
             Contains("chip.yaml:3:") && Contains("noc.hop_latency has no effect"));
}

TEST_CASE("what lies behind a shared scratchpad that nothing names gets a warning") {
  CHECK_THAT(npu_with("  sram: {type: scratchpad, size: 8 MiB, next: noc}").caveats.at(0),
             Contains("chip.yaml:3:") && Contains("sram.next has no effect"));
}

TEST_CASE("a cache that the cores share has enough MSHRs by default") {
  const Workload stream = one_op("op: matmul, m: 1, n: 2048, k: 4096");
  const std::string cached =
      "  noc: {next: l2}\n  l2: {type: cache, size: 8 MiB, banks: 32, next: hbm";
  const RunResult throttled = run(npu_with(cached + ", mshrs: 16}"), stream);
  CHECK(throttled.limited_by() == "l2");
  CHECK(10 * cycles(run(npu_with(cached + "}"), stream)) < cycles(throttled));
}

TEST_CASE("a bare key of a component gets a hint") {
  CHECK_THAT(error_of([] { machine("npu", {"channels=4"}); }), Contains("hbm.channels"));
}

}  // namespace
}  // namespace xsim::test
