#include "sim/machine/component/lane_matmul.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

/// 16 lanes and two ALUs, whose loads and stores are never the limit.
VectorShape core_with(const LoopCosts& loops) {
  return {
      .lanes = 16,
      .alus = 2,
      .special_interval = 3,
      .latency = 1,
      .pipeline = {64, 256, {2, 16, 16}, {1, 1, 1}},
      .registers = 32,
      .rates = machine("cpu", {"core.rates={int8: 4}"}).require(Role::vector_unit).can.vector.rates,
      .loops = loops};
}

TEST_CASE("on a CPU an exp takes the ALUs, and only a division the special unit") {
  const auto silu = [](const LoopCosts& loops, Dtype dtype = Dtype::fp32) {
    return core_with(loops).occupancy(VectorFunction::silu, 1, 1600, dtype, dtype).busy;
  };
  CHECK(silu({}) == 100 * 2 * 3);
  CHECK(silu({.exp_instructions = 1}) == 100 * 3);
  CHECK(silu({.exp_instructions = 11}) == 100 * (3 + 11) / 2);
  CHECK(silu({.exp_instructions = 11, .convert_instructions = 2}) == 700);
  CHECK(silu({.exp_instructions = 11, .convert_instructions = 2}, Dtype::bf16) ==
        700 + 100 * 2 * 2 / 2);
}

TEST_CASE("each reduction of each row stalls the core") {
  const Occupancy softmax =
      core_with({.reduction_overhead = 10}).occupancy(VectorFunction::softmax, 5, 64);
  CHECK(softmax.stalled == 5 * 2 * 10);
  CHECK(softmax.interval == softmax.busy + 100);
}

TEST_CASE("dot products pay for each row of weights, for split loads and for blocks") {
  const auto dots = [](const LoopCosts& loops, Count k, Dtype input = Dtype::fp32,
                       Dtype weights = Dtype::fp32) {
    return LaneMatmul(core_with(loops)).occupancy({1, 8, k}, {input, weights, true}).interval;
  };
  CHECK(dots({.dot_overhead = 3}, 160) == dots({}, 160) + 8 * 3);
  CHECK(dots({.split_overhead = 2}, 160) == dots({}, 160));
  CHECK(dots({.split_overhead = 2}, 168) == dots({}, 168) + 8 * 21);
  CHECK(dots({.sum_instructions = 1}, 160) == dots({}, 160) - 8 * (4 - 1) / 2);
  // 16 steps of 64 values, and four instructions to add up each of the eight.
  CHECK(dots({.block_instructions = 7, .block_product_instructions = 3}, 1024, Dtype::q8_0,
             Dtype::q4_k) == (16 * 8 * (7 + 3) + 8 * 4) / 2);
}

}  // namespace
}  // namespace xsim::test
