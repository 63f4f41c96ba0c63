#include "sim/ops/common/reference.hpp"
#include "sim/ops/common/windowed_image.hpp"
#include "sim/ops/matmul/operands.hpp"

namespace xsim {
namespace {

/// Rows of the input. For a convolution these are its windows, ordered like the machine's filter
/// weights. `first` counts the rows of all products.
ValueMatrix input_rows(const MatmulTask& task, Count batch, Count first, Count count,
                       const ReferenceContext& run) {
  if (!task.window)
    return run.tensor(0, run.op->precision.matmul_input(), task.shape.k).get(first, count);
  first -= batch * task.shape.m;
  const ImageWindow& window = *task.window;
  const WindowedImage image{run.memory,
                            run.addresses[0] + tile_bytes(run.op->precision.activations,
                                                          batch * window.pixels(), window.channels),
                            run.op->precision.activations, window};
  ValueMatrix rows;
  for (Count output = first; output < first + count; ++output)
    rows.push_back(image.row_of(output, run.backend->window_order()));
  return rows;
}

/// Applies the epilogue to one row of sums, and writes it.
void finish_row(const MatmulTask& task, const Values& sums, Count row, Count bias_row,
                const ReferenceContext& run) {
  const Dtype dtype = task.output_dtype.value_or(run.op->precision.activations);
  const Count n = std::ssize(sums);
  Values result = sums;
  Values other;
  if (task.epilogue == VectorFunction::swiglu) {
    result.clear();
    for (Count j = 0; j < n; ++j) (j % 2 == 0 ? result : other).push_back(sums[j]);
  } else if (task.addend_rows(1) > 0) {
    other = run.tensor(3, dtype, n).get(task.epilogue == VectorFunction::bias ? bias_row : row);
  }
  run.tensor(2, dtype, task.outputs(n))
      .set(row, each_value(task.epilogue.value_or(VectorFunction::convert), result, other));
}

/// On the lanes, the groups are the channels of one image and of one output.
void convolve_depthwise(const MatmulTask& task, const ReferenceContext& run) {
  WindowedImage image{run.memory, run.addresses[0], run.op->precision.activations,
                      task.window.value()};
  image.window.channels = task.batch;
  const Count taps = task.shape.k;
  const ValueMatrix filters = run.tensor(1, run.op->precision.weights, taps).get(0, task.batch);
  for (Count output = 0; output < task.shape.m; ++output) {
    const Values under = image.row_of(output, WindowOrder::channel_major);
    Values sums(task.batch);
    for (Count channel = 0; channel < task.batch; ++channel)
      sums[channel] = dot(std::span(under).subspan(channel * taps, taps), filters[channel]);
    finish_row(task, sums, output, 0, run);
  }
}

}  // namespace

void compute_reference(const MatmulTask& task, const ReferenceContext& run) {
  if (runs_by_channel(*run.machine, task)) return convolve_depthwise(task, run);
  // A convolution's im2col matrix is many times its image, so only some rows are held at once.
  constexpr Count max_rows = 1024;
  const auto [m, n, k] = task.shape;
  std::vector<Count> rows(task.groups.empty() ? task.batch : 0, m);
  for (const RowGroups::Run& alike : task.groups.runs)
    rows.insert(rows.end(), alike.groups, alike.rows);
  for (Count batch = 0, row = 0; batch < task.batch; ++batch) {
    for (const Count end = row + rows.at(batch); row < end;) {
      const ValueMatrix sums =
          multiply_rows(input_rows(task, batch, row, std::min(max_rows, end - row), run),
                        run.tensor(1, run.op->precision.weights, k), batch * n, n);
      for (const Values& each : sums)
        finish_row(task, each, row++, task.has_group_biases ? batch : 0, run);
    }
  }
}

}  // namespace xsim
