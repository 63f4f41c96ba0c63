#include "tests/support/accounts.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

// Ragged chunks and columns, prompts shorter than the filter, and states of two dtypes.
constexpr const char* state_space_ops = R"(
ops:
  - {op: causal_conv, batch: 2, tokens: 14, channels: 40, tiling: {tile_m: 4, tile_n: 32}}
  - {op: causal_conv, batch: 3, tokens: 2, channels: 40, bias: false, kv_dtype: fp32,
     tiling: {tile_m: 2}}
  - {op: causal_conv, batch: 5, tokens: 1, channels: 70, filter: 3}
  - {op: causal_conv, tokens: 4, channels: 8, kv_dtype: fp32}
  - {op: selective_scan, batch: 2, tokens: 11, channels: 40, state_size: 3,
     tiling: {tile_m: 4, tile_n: 16}}
  - {op: selective_scan, batch: 3, tokens: 1, channels: 40, state_size: 5, kv_dtype: fp32}
  - {op: ssd, batch: 2, tokens: 19, heads: 4, groups: 2, head_dim: 24, state_size: 12,
     tiling: {tile_m: 8, tile_n: 16, heads: 2, blocks: 3}}
  - {op: ssd, batch: 3, tokens: 1, heads: 6, head_dim: 8, state_size: 12, kv_dtype: fp32}
  - {op: gated_delta, tokens: 19, heads: 4, key_heads: 2, head_dim: 12, value_dim: 24,
     kv_dtype: fp32, tiling: {tile_m: 8, tile_n: 16, heads: 2}}
  - {op: gated_delta, tokens: 9, heads: 2, head_dim: 16, dtype: fp32}
  - {op: gated_delta, batch: 3, tokens: 1, heads: 4, key_heads: 2, head_dim: 12})";

TEST_CASE("state-space kernels compute their recurrence, and keep to the roofline") {
  const std::string config = GENERATE("npu", "t4", "cpu");
  CAPTURE(config);
  const Scratch scratch;
  const Process verified = run_xsim({"verify", config, scratch.write("ops.yaml", state_space_ops)});
  INFO(verified.out << verified.err);
  CHECK(verified.exit_code == 0);
  CHECK_THAT(verified.out, Contains(" 0 skipped"));
  const Machine chip = machine(config);
  for (const OpResult& op : run(chip, workload(state_space_ops)).ops)
    check_bounds(chip, op.figures);
}

TEST_CASE("a decode step moves its state once each way, on the lanes") {
  const RunResult result =
      run(machine("npu"), one_op("op: ssd, batch: 2, tokens: 1, heads: 8, "
                                 "head_dim: 64, state_size: 128, kv_dtype: fp32"));
  constexpr Count state = Count{2} * 8 * 64 * 128;
  CHECK(result.total.macs == 2 * state);
  CHECK(counter(result, "vector", "macs") == 2 * state);
  CHECK(counter(result, "array", "busy_cycles") == 0);
  CHECK(result.total.dram_write_bytes == 4 * state + Count{2} * 2 * 8 * 64);
  CHECK(result.total.dram_read_bytes > 4 * state);
  CHECK(result.total.dram_read_bytes < 5 * state);
}

TEST_CASE("a prompt's scan takes matmuls chunk by chunk, and its state stays on the core") {
  const RunResult result =
      run(machine("npu"), one_op("op: ssd, tokens: 256, heads: 4, head_dim: 64, state_size: 128, "
                                 "tiling: {tile_m: 64, tile_n: 64, heads: 2}"));
  // For each chunk: C B' for two pairs of heads, and a head's readout, mixing and update.
  CHECK(counter(result, "array", "macs_bf16") ==
        Count{4} * (2 * 64 * 64 * 128 + 4 * 64 * 64 * (128 + 64 + 128)));
  CHECK(result.total.dram_write_bytes == Count{2} * 4 * 64 * (256 + 128));
}

TEST_CASE("a state-space op with sizes or a dtype that cannot be is refused") {
  CHECK_THAT(
      error_of([] { one_op("op: gated_delta, tokens: 1, heads: 3, key_heads: 2, head_dim: 8"); }),
      Contains("a multiple of key_heads"));
  CHECK_THAT(
      error_of([] { one_op("op: selective_scan, tokens: 1, channels: 32, kv_dtype: q8_0"); }),
      Contains(".yaml:2:") && Contains("block format q8_0"));
}

}  // namespace
}  // namespace xsim::test
