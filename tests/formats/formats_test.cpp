// The files beside this one are what users of a release have stored. They are never rewritten: a
// new version of a format adds a sample.
#include "sim/frontend/tiling_file.hpp"
#include "sim/jobs/store.hpp"
#include "sim/studies/sweep/merit.hpp"
#include "tests/support/output.hpp"

namespace xsim::test {
namespace {

std::string sample(const std::string& name) { return source_path("tests/formats/" + name); }

TEST_CASE("stored machines, workloads, tilings and traces still run") {
  const Machine chip = machine(sample("machine.v1.yaml"));
  const Workload ops = workload(sample("workload.v1.yaml"));
  CHECK(chip.cores.size() == 2);
  const SavedTilings saved = read_tilings(sample("tilings.v1.yaml"));
  const RunResult tuned = simulate(chip, ops, {.tilings = &saved});
  CHECK(tuned.warnings.empty());
  CHECK(tuned.total.macs == 48 * 256 * 512);
  CHECK(replay_text(chip, read_file(sample("workload.v1.trace"))).total.macs == tuned.total.macs);
  CHECK(run(chip, workload(sample("llm.v1.yaml")), Fidelity::roofline).chips == 2);
  CHECK(replay_text(machine("npu"), read_file(sample("tiny-llm.v1.bin"))).total.macs >=
        run(machine("npu"), workload("tiny-llm"), Fidelity::roofline).total.macs);
}

TEST_CASE("stored fits, policies and sweeps still open") {
  CHECK(machine(sample("fitted.v1.yaml")).clock.hertz() == Approx(1247e6));
  CHECK(json_of({"policy", sample("policy.v1.json")}).at("rules").at(0).at("thresholds") ==
        nlohmann::json::parse(read_file(sample("policy.v1.json")))["rules"][0]["thresholds"]);
  const Scratch scratch;
  const Process sweep = run_xsim({"sweep", sample("sweep.v1.yaml"), "--fidelity", "roofline",
                                  "--format", "json", "-o", scratch.path("out")});
  CHECK(nlohmann::json::parse(sweep.out).at("points").size() == 6);
}

TEST_CASE("a stored sweep point still opens") {
  // Joining a run, a store writes nothing.
  const Store store(sample("sweep.v1"), 0, sample("sweep.v1"));
  const std::optional<Json> point = store.find("16f0bb7c97ab59e7bf0ca1fad2a7f0b3");
  REQUIRE(point);
  CHECK(Merit::of(*point) == Merit{1.5946e-05, 7.53935409388746e-05, 14.3092});
}

TEST_CASE("a stored tiling for a TPU's lanes gives way to one for its arrays") {
  const Machine tpu = machine("tpu-v4");
  const Workload work = one_op("op: matmul, m: 1024, n: 1024, k: 1024, dtype: fp16");
  const SavedTilings saved = read_tilings(sample("lanes_tilings.v1.yaml"));
  const RunResult result = simulate(tpu, work, {.tilings = &saved});
  CHECK(cycles(result) == cycles(run(tpu, work, Fidelity::fast)));
  CHECK_THAT(result.warnings.at(0), Contains("is for another stack.fallback_dtype"));
}

TEST_CASE("a stored tiling that no longer fits is searched again") {
  const SavedTilings saved = read_tilings(sample("tilings.v1.yaml"));
  const RunResult result = simulate(machine(sample("machine.v1.yaml"), {"buffer.size=32KiB"}),
                                    workload(sample("workload.v1.yaml")), {.tilings = &saved});
  CHECK_THAT(result.warnings.at(0), Contains("does not fit"));
}

}  // namespace
}  // namespace xsim::test
