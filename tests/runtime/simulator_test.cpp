// What tells a simulator from a formula.

#include "tests/support/checks.hpp"
#include "tests/support/machines.hpp"

namespace xsim::test {
namespace {

TEST_CASE("a change to the memory system moves fast as it moves exact", "[long]") {
  const auto [config, change] = GENERATE(
      table<std::string, std::string>({{"npu", "hbm.tRCD=800ns"},
                                       {"npu", "hbm.tFAW=200ns"},
                                       {"{extends: npu, components: {hbm: {address_hash: false}}}",
                                        "hbm.address_map=column bank_group bank rank row channel"},
                                       {"npu", "buffer.requests_in_flight=4"},
                                       {cached_npu, "l2.mshrs=16"}}));
  INFO(change);
  const Workload gemv =
      one_op(config != cached_npu ? "op: matmul, m: 1, n: 65536, k: 2048"
                                  : "op: matmul, m: 1, n: 2048, k: 2048, repeat: 30");
  const Machine before = machine(config);
  const Machine after = machine(config, {change});
  const RunResult fast = run(after, gemv, Fidelity::fast);
  const double slowdown = run(after, gemv).total.time_s / run(before, gemv).total.time_s;
  CHECK(slowdown > 1.2);
  CHECK(fast.total.time_s / run(before, gemv, Fidelity::fast).total.time_s ==
        Approx(slowdown).epsilon(0.02));
}

Cycles strided(const Machine& chip, Count stride, Count rows, Count passes) {
  return cycles(replay_text(
      chip, one_kernel("", fmt::format("buffer A int8 bytes=1048576 slots=2\nfor i = 0 to {}\nload "
                                       "A rows={} cols=256 address=0 stride={}\nend",
                                       passes, rows, stride))));
}

TEST_CASE("addresses that fall on one bank run several times slower") {
  const Machine chip = machine("npu", {"hbm.address_hash=false"});
  CHECK(strided(chip, 512 * KiB, 4096, 1) > 10 * strided(chip, 513 * KiB, 4096, 1));
}

TEST_CASE("addresses that fall on one set run several times slower") {
  const Machine chip = machine(cached_npu, {"l2.count=1"});
  CHECK(strided(chip, 64 * KiB, 512, 20) > 4 * strided(chip, 64 * KiB + 256, 512, 20));
}

TEST_CASE("one slot takes load plus compute, and two take the larger") {
  const auto taken = [](int slots, bool loads, bool computes) {
    return real(
        cycles(replay_text(machine("npu"), one_kernel("", fmt::format(R"(
      buffer A bf16 bytes=1048576 slots={}
      buffer B bf16 bytes=32768
      buffer C fp32 bytes=2097152 slots=2
      for i = 0 to 40
        load A rows=4096*{:d} cols=128 address=i*1048576
        matmul C A B m=4096*{:d} n=128 k=128
      end)",
                                                                      slots, loads, computes)))));
  };
  const double load = taken(2, true, false);
  const double compute = taken(2, false, true);
  REQUIRE(std::min(load, compute) > 0.4 * std::max(load, compute));
  CHECK(taken(1, true, true) == Approx(load + compute).epsilon(0.1));
  CHECK(taken(2, true, true) == Approx(std::max(load, compute)).epsilon(0.05));
}

TEST_CASE("half the channels nearly double the time of a token", "[long]") {
  const auto per_token = [](const Sets& sets) {
    return run(machine("npu", sets),
               workload("llm", {"llm.prompt_tokens=128", "llm.output_tokens=8"}), Fidelity::fast)
        .llm.value()
        .tpot_s.value();
  };
  const double slowdown = per_token({"hbm.channels=16"}) / per_token({});
  CHECK(slowdown > 1.85);
  CHECK(slowdown < 2.05);
}

}  // namespace
}  // namespace xsim::test
