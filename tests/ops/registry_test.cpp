#include <set>

#include "sim/ops/common/op_kinds.hpp"
#include "sim/ops/matmul/matmul.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

TEST_CASE("each op that is registered has a sample, whose work fits its operands") {
  std::set<std::string> sampled{"all_reduce", "all_gather", "reduce_scatter", "all_to_all",
                                "send_receive"};
  const Workload samples = workload(source_path("tests/corpus/ops.yaml"));
  for_each_task(samples, [&](const Op& op, const Task& task) {
    INFO(op.name);
    sampled.insert(op.kind);
    Count read = 0;
    Count written = 0;
    for (const TaskOperand& operand : task.shape.operands(op.precision)) {
      if (operand.is_written()) written += operand.bytes();
      if (operand.access != TaskOperand::Access::write) read += operand.bytes();
    }
    const Work work = task.shape.work(op.precision, 0);
    CHECK(work.write_bytes == written);
    CHECK(work.read_bytes > 0);
    CHECK(work.read_bytes <= read);
  });
  for (const OpKind& kind : op_kinds()) {
    INFO(kind.name << " needs a line in tests/corpus/ops.yaml");
    CHECK(sampled.contains(kind.name));
  }
}

TEST_CASE("a task cannot be given a tensor that is too small for its operand") {
  Op op;
  StorageList storages;
  OpBuilder builder(op, storages);
  const std::vector<TensorRef> first = add_matmul({{4, 256, 8}}, builder);
  CHECK_NOTHROW(add_matmul({{4, 8, 256}}, builder, first[2]));
  CHECK_THROWS_AS(add_matmul({{4, 8, 256}}, builder, first[0]), std::logic_error);
}

}  // namespace
}  // namespace xsim::test
