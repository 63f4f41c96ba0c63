// What must hold of any workload on any machine.

#include <sstream>

#include "sim/base/text.hpp"
#include "sim/compile/mapper.hpp"
#include "sim/report/report.hpp"
#include "tests/support/accounts.hpp"
#include "tests/support/machines.hpp"
#include "tests/support/random_inputs.hpp"

namespace xsim::test {
namespace {

/// Every figure and counter, with all digits of each double.
std::string all_of(const RunResult& result) {
  std::ostringstream json;
  write_json(result, json);
  return json.str();
}

std::string small_workload(Random& random, const Machine& chip) {
  while (true) {
    std::string work = random_workload(random);
    const Figures total = run(chip, workload(work), Fidelity::roofline).total;
    if (total.bytes <= 2 * MiB && total.macs <= 20'000'000) return work;
  }
}

/// The ops of a list then wait for nothing, but for every third.
std::string on_streams(std::string work) {
  std::size_t at = 0;
  for (int op = 0; (at = work.find("{op:", at)) != std::string::npos; ++op, ++at) {
    if (op % 3 != 2) work.insert(++at, "after: [], ");
  }
  return "overlap: true\n" + work;
}

void check_properties(std::string (*draw_machine)(Random&), int first_seed, int seeds,
                      bool has_streams = false) {
  for (int seed = first_seed; seed < first_seed + seeds; ++seed) {
    Random random(seed);
    const std::string config = draw_machine(random);
    const Machine chip = machine(config);
    std::string work = small_workload(random, chip);
    if (has_streams) work = on_streams(work);
    CAPTURE(seed, config, work);
    const Figures roofline = run(chip, workload(work), Fidelity::roofline).total;
    for (const Fidelity fidelity : {Fidelity::exact, Fidelity::fast}) {
      INFO(name_in(fidelity_names, fidelity));
      const RunResult result = run(chip, workload(work), fidelity);
      CHECK(result.total.time_s >= roofline.time_s);
      CHECK(result.total.macs == roofline.macs);
      for (const OpResult& op : result.ops) check_bounds(chip, op.figures);
      check_bounds(chip, result.total);
      check_causes(chip, result);
      check_peaks(chip, result);
      check_conservation(chip, result);
      CHECK(all_of(run(machine(config), workload(work), fidelity)) == all_of(result));
    }
  }
}

/// With a shared scratchpad, a second vector unit, or both.
std::string random_graph(Random& random) {
  std::string text = random_machine(random);
  const Count kind = random.between(1, 3);
  if (kind != 1)
    text +=
        fmt::format("\n  sram: {{type: scratchpad, size: {} KiB}}", random.among({16, 256, 4096}));
  if (kind != 2)
    text += fmt::format("\n  scalar: {{type: simd, count: 6, clock: {} MHz}}",
                        random.between(300, 3000));
  const std::size_t mesh = text.find("mesh");
  return mesh == std::string::npos ? text : text.replace(mesh, 4, "torus");
}

std::string random_units(Random& random) {
  return random.among({npu_with_pim, npu_of_two_dies, npu_with_accumulators, npu_with_two_arrays});
}

void check_all_kinds(int first_seed, int seeds) {
  for (const auto draw_machine : {random_machine, random_cpu, random_gpu, random_graph}) {
    check_properties(draw_machine, first_seed, seeds);
    check_properties(draw_machine, 1000 + first_seed, seeds / 2, true);
  }
  check_properties(random_units, first_seed, seeds);
}

TEST_CASE("random workloads on random machines keep their accounts and repeat to the bit") {
  check_all_kinds(0, 8);
}
TEST_CASE("so do many more random workloads and machines", "[long]") { check_all_kinds(8, 40); }

// A product that wraps need not come out negative, so UBSan has the last word on this one.
TEST_CASE("a workload of huge sizes is refused, or else mapped with counts that make sense") {
  const Machine chip = machine(GENERATE("npu", "cpu", "a100"));
  Random random(5);
  int refused = 0;
  constexpr int cases = 100;
  for (int i = 0; i < cases; ++i) {
    const std::string work = random_huge_workload(random);
    CAPTURE(chip.name, work);
    try {
      const Figures total = run(chip, workload(work), Fidelity::roofline).total;
      CHECK(total.bytes > 0);
      CHECK(total.flops / 2 >= total.macs);
      CHECK(total.macs >= 0);
      map_workload(chip, workload(work));
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > cases / 10);
  CHECK(refused < cases * 9 / 10);
}

}  // namespace
}  // namespace xsim::test
