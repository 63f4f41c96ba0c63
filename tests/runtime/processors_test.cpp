// CPUs and GPUs: what must hold, and the effects that must emerge.

#include "tests/support/accounts.hpp"

namespace xsim::test {
namespace {

constexpr std::array precisions{"dtype: fp32",        "dtype: tf32",        "dtype: fp16",
                                "dtype: bf16",        "dtype: fp8",         "dtype: int8",
                                "weight_dtype: int4", "weight_dtype: q8_0", "weight_dtype: q4_k",
                                "weight_dtype: mxfp4"};

constexpr double max_gap_behind_caches = 0.1;

void check_every_dtype(const char* preset, Count side) {
  const Machine chip = machine(preset);
  for (const std::string precision : precisions) {
    const std::string kv = precision.starts_with("weight") ? "kv" + precision.substr(6) : precision;
    for (const std::string& keys :
         {fmt::format("op: matmul, m: 1, n: {}, k: {}, {}", 2 * side, 2 * side, precision),
          fmt::format("op: matmul, m: {}, n: {}, k: {}, {}", side / 4 - 3, side + 40, side,
                      precision),
          fmt::format(
              "op: attention, heads: 16, kv_heads: 4, head_dim: 256, q_len: 1, kv_len: {}, {}",
              side, kv)}) {
      INFO(keys);
      const RunResult exact = run(chip, one_op(keys));
      const RunResult fast = run(chip, one_op(keys), Fidelity::fast);
      for (const RunResult* result : {&exact, &fast}) {
        check_bounds(chip, result->total);
        check_causes(chip, *result);
        check_conservation(chip, *result);
      }
      const DramConfig& dram = dram_of(chip);
      const double gap = chip.caches().empty() ? 0.02 : max_gap_behind_caches;
      CHECK(fast.total.time_s ==
            Approx(exact.total.time_s).epsilon(gap).margin(dram.clock.seconds(dram.tRFC.cycles)));
    }
  }
}

TEST_CASE("the roofline, the accounts and fast hold in every dtype on cpu", "[long]") {
  check_every_dtype("cpu", 1024);
}
TEST_CASE("the roofline, the accounts and fast hold in every dtype on t4", "[long]") {
  check_every_dtype("t4", 2048);
}
TEST_CASE("the roofline, the accounts and fast hold in every dtype on a100", "[long]") {
  check_every_dtype("a100", 2048);
}
TEST_CASE("the roofline, the accounts and fast hold in every dtype on npu", "[long]") {
  check_every_dtype("npu", 4096);
}

double time_of(const Machine& chip, const std::string& keys, Fidelity fidelity = Fidelity::fast) {
  return run(chip, one_op(keys), fidelity).total.time_s;
}

TEST_CASE("a change to a CPU's or a GPU's memory system moves fast as it moves exact", "[long]") {
  const auto [preset, change] =
      GENERATE(table<std::string, std::string>({{"cpu", "dram.tRFC=3us"},
                                                {"cpu", "l3.mshrs=16"},
                                                {"a100", "dram.tFAW=400ns"},
                                                {"a100", "shared.requests_in_flight=1"}}));
  CAPTURE(preset, change);
  const std::string gemv = "op: matmul, m: 1, n: 8192, k: 4096";
  const Machine before = machine(preset);
  const Machine after = machine(preset, {change});
  const double slowdown =
      time_of(after, gemv, Fidelity::exact) / time_of(before, gemv, Fidelity::exact);
  CHECK(slowdown > 1.2);
  CHECK(time_of(after, gemv) / time_of(before, gemv) ==
        Approx(slowdown).epsilon(max_gap_behind_caches));
}

TEST_CASE("addresses that fall on one set of a CPU's cache run several times slower") {
  const auto strided = [](Count stride) {
    return cycles(replay_text(
        machine("cpu"),
        one_kernel("", fmt::format("buffer A int8 bytes=16384 slots=2\nfor i = 0 to 100\nload A "
                                   "rows=128 cols=64 address=0 stride={}\nend",
                                   stride))));
  };
  CHECK(strided(2 * MiB) > 3 * strided(2 * MiB + 64));
}

TEST_CASE("one more thread block starts a new wave", "[long]") {
  const auto with_blocks = [](Count blocks) {
    return time_of(machine("a100"), fmt::format("op: matmul, m: 128, n: {}, k: 2048, dtype: fp32, "
                                                "tiling: {{tile_m: 128, tile_n: 256, split_k: 1}}",
                                                256 * blocks));
  };
  CHECK(with_blocks(108) == Approx(with_blocks(90)).epsilon(0.03));
  CHECK(with_blocks(109) > 1.8 * with_blocks(108));
}

TEST_CASE("speed drops as the working set leaves each cache level") {
  const auto bytes_per_cycle = [](Count bytes) {
    const auto after = [&](Count passes) {
      return cycles(
          replay_text(machine("cpu", {"l3.size=4MiB"}),
                      one_kernel("", fmt::format("buffer A int8 bytes=4096 slots=4\nfor i = 0 to "
                                                 "{}\nload A cols=4096 address=i*4096%{}\nend",
                                                 passes * bytes / 4096, bytes))));
    };
    return real(2 * bytes) / real(after(3) - after(1));
  };
  const std::array speeds{bytes_per_cycle(32 * KiB), bytes_per_cycle(256 * KiB),
                          bytes_per_cycle(2 * MiB), bytes_per_cycle(8 * MiB)};
  for (std::size_t level = 1; level < speeds.size(); ++level)
    CHECK(speeds.at(level - 1) > 1.2 * speeds.at(level));
}

TEST_CASE("a chain of dependent FMAs is bound by their latency") {
  const auto taken = [](Count rows, Count latency) {
    return replay_text(
               machine("cpu", {fmt::format("core.latency={} cycles", latency)}),
               one_kernel(
                   "", fmt::format("buffer A fp32 bytes=131072\nbuffer B fp32 bytes=131072\nbuffer "
                                   "C fp32 bytes=1024\nmatmul C A B m={} n=16 k=2000 lanes=1",
                                   rows)))
        .total.cycles;
  };
  CHECK(real(taken(1, 8).total() - taken(1, 4).total()) == Approx(4 * 2000).epsilon(0.01));
  CHECK(taken(1, 4)[Cause::dependency] > taken(1, 4)[Cause::busy]);
  CHECK(taken(12, 4)[Cause::dependency] < taken(12, 4)[Cause::busy] / 20);
}

TEST_CASE("a matrix unit pays for each call, and a fork for its threads") {
  const auto launch_s = [](const std::string& keys) {
    const Machine chip = machine("m4-pro");
    return chip.clock.seconds(
        run(chip, one_op("op: matmul, m: 64, n: 64, k: 64, dtype: fp32, " + keys))
            .total.cycles[Cause::launch]);
  };
  const double alone = launch_s("threads: 1, strategy: inline");
  CHECK(launch_s("threads: 1, tiling: {unit: matrix}") - alone == Approx(500e-9).epsilon(0.01));
  CHECK(launch_s("threads: 4, strategy: inline") - alone == Approx(5e-6).epsilon(0.01));
}

TEST_CASE("every kind of machine moves the scales too") {
  constexpr Count vectors = Count{2} * 2 * 4096;
  for (const char* preset : {"cpu", "t4", "a100", "npu"}) {
    INFO(preset);
    const Figures int4 =
        run(machine(preset), one_op("op: matmul, m: 1, n: 4096, k: 4096, dtype: w4a16")).total;
    CHECK(int4.bytes == 8'388'608 + 262'144 + vectors);
    CHECK(real(int4.dram_read_bytes) == Approx(8'388'608 + 262'144).epsilon(0.02));
  }
  CHECK(run(machine("cpu"), one_op("op: matmul, m: 1, n: 4096, k: 4096, weight_dtype: q4_k"),
            Fidelity::roofline)
            .total.bytes == 4096 * 4096 * 9 / 16 + vectors);
  CHECK_THAT(error_of([] { one_op("op: matmul, m: 1, n: 64, k: 300, weight_dtype: q4_k"); }),
             Contains("256"));
}

TEST_CASE("a q4_k GEMV runs on integer dot products") {
  const std::string gemv = "op: matmul, m: 1, n: 14336, k: 4096, weight_dtype: q4_k";
  const RunResult gpu = run(machine("rtx4090"), one_op(gemv), Fidelity::fast);
  CHECK(counter(gpu, "tensor", "macs") == 0);
  CHECK(real(gpu.total.bytes) / gpu.total.time_s == Approx(700e9).epsilon(0.15));
  CHECK_THAT(text_of(run(machine("cpu"), one_op(gemv), Fidelity::fast).ops[0].tilings),
             Contains("integer_lanes"));
}

TEST_CASE("bf16 on a T4 runs without tensor cores, and the report says so") {
  const RunResult result =
      run(machine("t4"), one_op("op: matmul, m: 512, n: 512, k: 512"), Fidelity::fast);
  CHECK(counter(result, "tensor", "macs") == 0);
  CHECK_THAT(result.notes.at(0), Contains("no bf16"));
}

}  // namespace
}  // namespace xsim::test
