#include <fmt/core.h>

#include "tests/support/fidelity_cases.hpp"

namespace xsim::test {
namespace {

std::vector<std::string> npu_variant(Random& random) {
  const auto cores = random.among<Count>({1, 2, 3, 4, 4, 8});
  const auto side = random.among<Count>({64, 128, 128, 256});
  return {fmt::format("array.count={}", cores),
          fmt::format("vector.count={}", cores),
          fmt::format("buffer.count={}", cores),
          fmt::format("array.rows={}", side),
          fmt::format("array.cols={}", side),
          fmt::format("array.dataflow={}", random.among({"ws", "ws", "os", "is"})),
          fmt::format("buffer.size={}MiB", random.among({1, 2, 8, 16})),
          fmt::format("hbm.channels={}", random.among({8, 16, 24, 32, 32, 64})),
          fmt::format("stack.buffering={}", random.among({1, 2, 2, 2, 3}))};
}

std::string op_up_to(Random& random, Count most_rows, Count most_side) {
  const Count rows = random.up_to(most_rows);
  const std::array<Count, 3> sizes{random.between(most_side / 12, most_side),
                                   random.between(most_side / 12, most_side), random.between(1, 8)};
  switch (random.between(0, 4)) {
    case 0:
      return fmt::format("op: {}, m: {}, n: {}", random.among({"softmax", "norm", "swiglu"}),
                         sizes[0], sizes[1]);
    case 1:
      return fmt::format(
          "op: attention, batch: {}, heads: 24, kv_heads: 6, head_dim: 128, q_len: {}, kv_len: {}, "
          "causal: true",
          sizes[2], rows, rows + sizes[0]);
    default: return fmt::format("op: matmul, m: {}, n: {}, k: {}", rows, sizes[0], sizes[1]);
  }
}

}  // namespace

/// `exact` costs more for each byte behind caches, so the ops are smaller there.
FidelityCase random_fidelity_case(std::uint64_t seed) {
  Random random(seed);
  FidelityCase test;
  std::string op;
  if (seed % 10 < 4) {
    test.machine_sets = npu_variant(random);
    op = op_up_to(random, 2048, 12000);
  } else if (seed % 10 < 5) {
    test.config = "tpu-v4";
    op = op_up_to(random, 2048, 12000);
  } else if (seed % 10 < 8) {
    test.config = random.among({"t4", "l4", "a100", "h100"});
    op = op_up_to(random, 1024, 6000);
  } else {
    test.config = random.among({"cpu", "cpu", "m4-pro", "xeon-phi-7250"});
    op = op_up_to(random, 256, 3000);
  }
  test.workload = "ops: [{" + op + "}]";
  return test;
}

}  // namespace xsim::test
