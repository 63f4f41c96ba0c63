// Further arrays, accumulator memories, and units in a memory.

#include "tests/support/checks.hpp"
#include "tests/support/machines.hpp"

namespace xsim::test {
namespace {

const char* const array_and_sums = R"(
clock: 1 GHz
components:
  array: {type: systolic, rows: 16, cols: 16, next: [buffer, sums]}
  buffer: {type: scratchpad, size: 1 MiB}
  sums: {type: scratchpad, size: 16 KiB, banks: 2, bank_width: 16 B}
  memory: {type: ideal_memory, bandwidth: 64 GB/s}
)";

RunResult accumulate(const Machine& chip, const std::string& result) {
  return replay_text(chip, one_kernel("", "buffer A bf16 bytes=8192\nbuffer C fp32 " + result +
                                              "\nmatmul C A A m=100 n=16 k=16 accumulate=1"));
}

TEST_CASE("sums in an accumulator memory take its banks and its room, not the scratchpad's") {
  const Machine chip = machine(array_and_sums);
  const RunResult inside = accumulate(chip, "bytes=6400 accumulators=1");
  // 1,600 sums of four bytes are read and written through two banks of 16 B.
  CHECK(cycles(inside) == 2 * 6400 / 32);
  CHECK(counter(inside, "array", "accumulator_bytes") == 2 * 6400);
  const RunResult outside = accumulate(chip, "bytes=6400");
  CHECK(cycles(outside) == 2 * 16 + 16 + 100 - 2);
  CHECK(counter(outside, "array", "buffer_bytes") ==
        counter(inside, "array", "buffer_bytes") + 2 * 6400);
  CHECK_THAT(error_of([&] { accumulate(chip, "bytes=16385 accumulators=1"); }),
             Contains("sums.size is 16384"));
}

TEST_CASE("a matmul's tiles fit the accumulator memory, whose banks can limit it") {
  const Workload work = one_op("op: matmul, m: 512, n: 512, k: 4096");
  const RunResult wide = run(machine(array_and_sums, {"sums.banks=64"}), work);
  CHECK(counter(wide, "array", "accumulator_bytes") > 0);
  const Workload pinned =
      one_op("op: matmul, m: 512, n: 512, k: 4096, tiling: {tile_m: 64, tile_n: 64, tile_k: 64}");
  const RunResult narrow =
      run(machine(array_and_sums, {"sums.banks=1", "sums.bank_width=1B"}), pinned);
  CHECK(narrow.ops[0].limited_by == "sums");
  const RunResult sampled = run(machine(array_and_sums), pinned, Fidelity::fast);
  CHECK(sampled.total.simulated_fraction() < 0.5);
  CHECK(counter(sampled, "array", "accumulator_bytes") ==
        counter(run(machine(array_and_sums), pinned), "array", "accumulator_bytes"));
  CHECK(narrow.total.time_s > 2 * wide.total.time_s);
}

const char* const two_arrays = R"(
clock: 1 GHz
components:
  small: {type: systolic, rows: 16, cols: 16}
  large: {type: systolic, rows: 32, cols: 32, rates: {fp32: 0, tf32: 0, fp16: 0, bf16: 0, fp8: 0}}
  buffer: {type: scratchpad, size: 1 MiB}
  memory: {type: ideal_memory, bandwidth: 64 GB/s}
)";

TEST_CASE("each dtype goes to the arrays with the highest peak, and two kinds work at once") {
  const Machine chip = machine(two_arrays);
  const std::string buffers =
      "buffer A bf16 bytes=8192\nbuffer B int8 bytes=8192\nbuffer C fp32 bytes=16384 slots=2\n";
  const std::string wide = "matmul C A A m=100 n=16 k=16\n";
  const std::string narrow = "matmul C B B m=100 n=32 k=32\n";
  CHECK(cycles(replay_text(chip, one_kernel("", buffers + wide))) == 2 * 16 + 16 + 100 - 2);
  CHECK(cycles(replay_text(chip, one_kernel("", buffers + wide + narrow))) ==
        2 * 32 + 32 + 100 - 2);
  CHECK(chip.peak_flops(Dtype::int8) == 4 * chip.peak_flops(Dtype::bf16));
  const RunResult result = run(chip, one_op("op: matmul, m: 512, n: 256, k: 256, dtype: int8"));
  CHECK(counter(result, "large", "macs") == 512 * 256 * 256);
  CHECK(result.ops[0].limited_by == "large");
}

const char* const one_channel = R"(
clock: 1 GHz
components:
  vector: {type: simd}
  buffer: {type: scratchpad, size: 1 MiB}
  memory: {type: hbm2e, channels: 1, clock: 1 GHz, refresh: none}
  near: {type: simd, count: 8, width: 256 bit, next: memory}
)";

TEST_CASE("units in a memory read a row of each of their banks in the time of one") {
  const Machine chip = machine(one_channel);
  const DramConfig& dram = dram_of(chip);
  const auto read_rows = [&](Count rows) {
    const Count bytes = rows * 8 * dram.row_size;
    return replay_text(
        chip,
        one_kernel(
            "", fmt::format("buffer B int8 bytes={0} memory=1\nload B cols={0} address=0", bytes)));
  };
  const Cycles bursts = (dram.row_size / dram.burst_bytes() - 1) * dram.tCCD_L.cycles;
  CHECK(cycles(read_rows(3)) - cycles(read_rows(2)) ==
        bursts + dram.tRTP.cycles + dram.tRP.cycles + dram.tRCD.cycles);
  const RunResult result = read_rows(2);
  CHECK(counter(result, "memory", "bank_bytes") == 2 * 8 * dram.row_size);
  CHECK(counter(result, "memory", "activates") == 2 * 8);
  CHECK(result.total.dram_read_bytes == 0);
}

TEST_CASE("few rows multiply in the memory, faster than its bus allows, and many on the arrays") {
  const Machine chip = machine(npu_with_pim);
  const Workload thin = one_op("op: matmul, m: 1, n: 8192, k: 4096");
  const RunResult in_memory = run(chip, thin);
  CHECK(counter(in_memory, "pim", "macs") == 8192 * 4096);
  CHECK(in_memory.total.time_s < 0.6 * run(machine("npu"), thin, Fidelity::roofline).total.time_s);
  CHECK(in_memory.total.time_s >= in_memory.total.roofline_time_s);
  CHECK(counter(run(chip, one_op("op: matmul, m: 256, n: 1024, k: 1024")), "pim", "macs") == 0);
  CHECK(counter(run(chip, one_op("op: matmul, m: 1, n: 8192, k: 4096, strategy: library")), "pim",
                "macs") == 0);
}

TEST_CASE("units that cannot be wired so are refused with their line and the cause") {
  const auto refusal = [](const char* config, const std::string& set) {
    return error_of([&] { machine(config, {set}); });
  };
  CHECK_THAT(refusal(array_and_sums, "sums.count=2"), Contains("needs one accumulator memory"));
  CHECK_THAT(refusal(array_and_sums, "array.next=[buffer, memory]"), Contains("for its sums"));
  CHECK_THAT(refusal(two_arrays, "large.rows=4"), Contains(":5:") && Contains("nothing to run"));
  CHECK_THAT(refusal(one_channel, "near.count=999"), Contains("a multiple of 1 up to"));
  CHECK_THAT(refusal(one_channel, "vector.simt=true"), Contains(":7:") && Contains("`simt`"));
  CHECK_THAT(refusal(two_arrays, "small.next=memory"), Contains("only a simd unit"));
  CHECK_THAT(error_of([] {
               replay_text(machine("npu"), one_kernel("",
                                                      "buffer B int8 bytes=64 memory=1\n"
                                                      "load B cols=64 address=0"));
             }),
             Contains("no unit of the machine works in a memory"));
}

}  // namespace
}  // namespace xsim::test
