#include "sim/ops/pool/pool.hpp"

#include <fmt/format.h>

#include "sim/compile/lowering/window_kernel.hpp"
#include "sim/ops/common/image_keys.hpp"
#include "sim/ops/common/reference.hpp"
#include "sim/ops/common/windowed_image.hpp"

namespace xsim {
namespace {

OpKind pool_kind() {
  return make_kind(
      "pool", "The maximum or the average of each window, channel by channel.",
      image_schema().optional("function", &ImageKeys::averages, accepts::word({"max", "average"}),
                              "max", "What it takes of a window."),
      [](const ImageKeys& keys, OpBuilder& builder) {
        builder.add(PoolTask{window_of(keys, keys.channels), keys.averages != 0
                                                                 ? VectorFunction::accumulate
                                                                 : VectorFunction::maximum});
      });
}

const RegisteredOp pool_op{pool_kind};

}  // namespace

std::vector<TaskOperand> operands_of(const PoolTask& task, const Precision& precision) {
  using enum TaskOperand::Access;
  const ImageWindow& window = task.window;
  return {{"input", {window.pixels(), window.channels}, precision.activations},
          {"output", {window.outputs(), window.channels}, precision.activations, write}};
}

Work work_of(const PoolTask& task, const Precision& precision, Count /*step*/) {
  const ImageWindow& window = task.window;
  return {0, product(window.outputs(), window.channels, window.taps()),
          tile_bytes(precision.activations, window.touched_pixels(), window.channels),
          tile_bytes(precision.activations, window.outputs(), window.channels)};
}

TaskTraits traits_of(const PoolTask& task, const Precision& /*precision*/) {
  return {.windowed_values = task.window.windowed_values()};
}

std::string signature_of(const PoolTask& task) {
  return fmt::format("{} {}", info(task.function).name, task.window.text());
}

Mapping map_task(const PoolTask& task, const TaskContext& context) {
  // An average takes one more instruction for each result, to scale it.
  const auto scaling = task.function == VectorFunction::accumulate
                           ? std::optional(VectorFunction::convert)
                           : std::nullopt;
  return map_windows({task.window, task.function, scaling},
                     {context.tensors[0], {}, context.tensors[1], {}}, context);
}

/// An average's divisor is left out: a trace has no constants.
void compute_reference(const PoolTask& task, const ReferenceContext& run) {
  const WindowedImage image{run.memory, run.addresses[0], run.op->precision.activations,
                            task.window};
  for (Count output = 0; output < task.window.outputs(); ++output)
    run.tensor(1, task.window.channels).set(output, image.pooled(output, task.function));
}

}  // namespace xsim
