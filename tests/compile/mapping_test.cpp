#include "sim/compile/mapper.hpp"
#include "sim/ir/tile/cursor.hpp"
#include "sim/ops/rows/rows.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/random_inputs.hpp"

namespace xsim::test {
namespace {

Figures on_npu(const std::string& keys, const Sets& sets = {}) {
  return run(machine("npu", sets), one_op(keys)).total;
}

TEST_CASE("with room on chip, each operand is read once") {
  const std::string keys =
      GENERATE("op: matmul, m: 1024, n: 1024, k: 1024", "op: matmul, m: 1, n: 4096, k: 4096",
               "op: matmul, m: 512, n: 128, k: 256", "op: matmul, batch: 7, m: 96, n: 320, k: 160",
               "op: norm, m: 64, n: 4096",
               "op: attention, heads: 32, kv_heads: 8, head_dim: 128, q_len: 512, kv_len: 512, "
               "causal: true");
  INFO(keys);
  const Figures figures = on_npu(keys);
  CHECK(figures.dram_read_bytes + figures.dram_write_bytes == figures.bytes);
}

TEST_CASE("a smaller buffer raises traffic", "[long]") {
  const auto reads = [](const char* size) {
    return on_npu("op: matmul, m: 2048, n: 2048, k: 2048", {fmt::format("buffer.size={}", size)})
        .dram_read_bytes;
  };
  CHECK(reads("1MiB") > reads("8MiB"));
  CHECK(reads("256KiB") > reads("1MiB"));
}

TEST_CASE("k and the keys are split when nothing else fills the cores") {
  const Sets one_core{"array.count=1", "vector.count=1", "buffer.count=1"};
  for (const char* keys :
       {"op: matmul, m: 64, n: 128, k: 131072",
        "op: attention, heads: 32, kv_heads: 1, head_dim: 128, q_len: 1, kv_len: 65536"}) {
    INFO(keys);
    Sets four_cores{"hbm.channels=128"};
    const double spread = on_npu(keys, four_cores).time_s;
    four_cores.insert(four_cores.end(), one_core.begin(), one_core.end());
    CHECK(on_npu(keys, four_cores).time_s > 2.5 * spread);
  }
}

TEST_CASE("a buffer too small for any tile is named, with what it needs") {
  CHECK_THAT(
      error_of([] {
        run(machine("extends: npu\ncomponents:\n  buffer: {size: 1 KiB}"),
            one_op("op: matmul, m: 512, n: 512, k: 512"));
      }),
      Contains("chip.yaml:3:") && Contains("too small for any tile") && Contains("which needs"));
}

/// How often a trace without loops in its main program stores each byte from `first` on.
std::vector<int> stores_per_byte(const Trace& trace, Count first, Count bytes) {
  std::vector<int> stores(bytes);
  for (const Statement& statement : trace.main.statements) {
    if (statement.verb != Verb::run) continue;
    Launch launch{&trace.kernels[statement.subject], {}, &trace.source};
    for (const Expr& value : statement.values) launch.arguments.push_back(value.evaluate({}));
    Cursor cursor;
    Command command;
    for (Count block = 0; block < launch.blocks(); ++block) {
      for (cursor.start(launch, block); cursor.next(command);) {
        for (Count row = 0; command.verb == Verb::store && row < command.rows; ++row) {
          const Count start = command.address + row * command.stride - first;
          for (Count at = std::max<Count>(0, start);
               at < std::min(bytes, start + command.row_bytes); ++at)
            ++stores[at];
        }
      }
    }
  }
  return stores;
}

TEST_CASE("every byte of an op's output is stored exactly once") {
  Random random(11);
  for (int i = 0; i < 150; ++i) {
    const std::string config = random_machine(random);
    const std::string keys = random_op(random);
    CAPTURE(config, keys);
    const Workload what = one_op(keys);
    const Op& op = what.phases[0].stages[0].ops[0];
    const Task& last = op.tasks.back();
    const TensorRef& output =
        last.shape.as<RowTask>() != nullptr ? last.tensors.front() : last.tensors.back();
    const std::vector<int> stores = stores_per_byte(map_workload(machine(config), what).trace,
                                                    output.base, work_of(op, 0).write_bytes);
    CHECK(std::ranges::count(stores, 1) == std::ssize(stores));
  }
}

}  // namespace
}  // namespace xsim::test
