#include <algorithm>

#include "sim/ops/convert/convert.hpp"
#include "sim/ops/matmul/matmul.hpp"
#include "sim/ops/rows/rows.hpp"

namespace xsim {
namespace {

void add_to_matmul(const Harness& harness, OpBuilder& builder) {
  Op& op = builder.op();
  if (op.tasks.size() != 1) return;
  Task& task = op.tasks.front();
  auto& matmul = *task.shape.as<MatmulTask>();
  const Count rows = product(matmul.batch, matmul.shape.m);
  if (harness.adds_bias && !matmul.epilogue && info(op.precision.activations).block_bytes > 1) {
    builder.add(dense_rows(VectorFunction::bias, rows, matmul.shape.n),
                {{0, task.tensors[2]}, {1, task.tensors[2]}});
    return;
  }
  if (harness.wide_outputs && info(op.precision.activations).block_bytes == 1) {
    matmul.output_dtype = Dtype::bf16;
    for (std::size_t i = 2; i < task.tensors.size(); ++i)
      task.tensors[i] = builder.allocate({"wide", {rows, matmul.shape.n}, Dtype::bf16});
  }
  const DtypeInfo& input = info(op.precision.matmul_input());
  const bool is_fp8 = op.precision.activations == Dtype::fp8;
  const bool is_fp4 = input.block_bytes < input.block_values;
  const Count passes = is_fp8 ? harness.fp8_passes : is_fp4 ? harness.fp4_passes : 0;
  if (passes == 0) return;
  const Count fp8_step = harness.fp8_row_blocks ? harness.fp8_row_step : 0;
  const Task pass{
      ConversionTask{rows, matmul.shape.k, Dtype::bf16, is_fp8 ? fp8_step : harness.fp4_row_step},
      {builder.allocate({"source", {rows, matmul.shape.k}, Dtype::bf16}), task.tensors[0]}};
  op.tasks.insert(op.tasks.begin(), passes, pass);
}

std::vector<HostWork> matmul_host_work(const Harness& harness, const Op& op) {
  const Dtype weights = op.precision.weights;
  const auto needs_tiles = [&](const Task& task) {
    const auto* matmul = task.shape.as<MatmulTask>();
    return matmul != nullptr && matmul->shape.m > harness.gemv_rows;
  };
  std::vector<HostWork> work;
  if (is_quantised(weights)) work.push_back(HostWork::quantised);
  if (op.precision.activations == Dtype::fp8) work.push_back(HostWork::fp8);
  if ((weights == Dtype::int4 || weights == Dtype::int8) &&
      std::ranges::any_of(op.tasks, needs_tiles))
    work.push_back(HostWork::integer);
  return work;
}

}  // namespace

HarnessHooks matmul_harness() {
  return {.add_tasks = add_to_matmul, .host_work = matmul_host_work, .cycles_weights = true};
}

}  // namespace xsim
