// Matmuls, convolutions, and the pools that share their windows.
#include "sim/frontend/import/onnx/lowering.hpp"
#include "sim/frontend/import/onnx/windows.hpp"
#include "sim/ops/convert/convert.hpp"
#include "sim/ops/matmul/matmul.hpp"
#include "sim/ops/pointwise/pointwise.hpp"
#include "sim/ops/pool/pool.hpp"

namespace xsim::onnx_import {
namespace {

struct Product {
  const char* kind = nullptr;
  MatmulTask task;
  const Tensor* input = nullptr;
  const Tensor* weights = nullptr;
};

/// For a filter that sees so many channels. Along a third axis, each output is an image of its own,
/// and each tap more channels.
ImageWindow image_window(const GraphNode& node, Count channels) {
  constexpr Count max_taps = Count{1} << 22;
  std::vector<Slide> slides = slides_of(node);
  Count images = node.input(0).side(0);
  for (; slides.size() > 2; slides.erase(slides.begin())) {
    images = product(images, slides.front().outputs());
    channels = product(channels, slides.front().taps);
  }
  slides.resize(2);
  if (std::max(slides[0].taps, slides[1].taps) > max_taps)
    throw ValueError("a side of its window is over 2^22");
  return {checked_dimension(images), checked_dimension(channels), slides[0], slides[1]};
}

/// A batch of inputs that share their weights is one taller input. So the operand with fewer
/// matrices, or else the constant one, becomes the weights. Only weights can stay quantised.
Product matrix_product(const GraphNode& node) {
  const Tensor& left = node.input(0, 1);
  const Tensor& right = node.input(1, 1);
  const Count k = checked_dimension(left.side(-1));
  const Count outputs = node.output().size();
  const Count n = right.rank() > 1 ? right.side(-1) : 1;
  const Count batch = right.size() / product(n, k);
  const Count rows = left.rank() > 1 ? left.side(-2) : 1;
  const Count left_batch = left.size() / product(rows, k);
  const bool is_shared = left_batch < batch || (left_batch == batch && left.is_constant);
  if (left.stored || (is_shared && !right.stored))
    return {"matmul", {{outputs / (left_batch * rows), rows, k}, left_batch}, &right, &left};
  return {"matmul", {{outputs / (batch * n), n, k}, batch}, &left, &right};
}

/// A transposed one is the matmul with the same products.
Product convolution_product(const GraphNode& node) {
  const Tensor& image = node.input(0, 3);
  const Tensor& weights = node.input(1, 3);
  const Count groups = node.positive("group", 1);
  const Count per_filter = weights.from_axis(1);
  const Count channels = checked_dimension(image.side(1));
  if (node.is("ConvTranspose")) {
    if (weights.side(0) != channels || channels % groups != 0)
      throw ValueError("its input, its weights and its groups do not agree on the channels");
    return {"matmul",
            {{image.size() / channels, per_filter, channels / groups}, groups},
            &image,
            &weights};
  }
  const Count filters = weights.side(0);
  MatmulTask task{{node.output().size() / filters, filters / groups, per_filter}, groups};
  if (const ImageWindow window = image_window(node, channels / groups); !window.is_pointwise())
    task.window = window;
  return {"conv", task, &image, &weights};
}

}  // namespace

void lower_product(const FusedNodes& kernel, OpWriter& writer) {
  const GraphNode& node = kernel.nodes.front();
  auto [kind, task, input, weights] =
      node.is("MatMul") ? matrix_product(node) : convolution_product(node);
  for (const Count size : {task.batch, task.shape.m, task.shape.n, task.shape.k})
    checked_dimension(size);
  const Tensor& result = kernel.nodes.back().output();
  const Dtype dtype = writer.dtype(*input);
  const Dtype stored = writer.weight_dtype(*weights);
  check_row_length(stored, "k", task.shape.k);
  Precision& precision = writer.open(kind, dtype).precision;
  precision.weights = stored;
  if (operands_of(task, precision).front().values() > input->size() ||
      product(task.rows(), task.shape.n) > result.size())
    ++writer.inflated[node.origin.type];
  if (node.is("MatMul") && writer.block_input() &&
      (!is_blocked(*writer.block_input()) || writer.block_input() == stored)) {
    precision.block_input = writer.block_input();
    const Count rows = product(task.batch, task.shape.m);
    const Tensor* quantised = writer.temporary(product(rows, task.shape.k), input->type);
    writer.add(ConversionTask{rows, task.shape.k, dtype},
               {std::exchange(input, quantised), quantised});
  }
  task.epilogue = kernel.epilogue;
  task.has_group_biases = node.is("Conv") && kernel.epilogue == VectorFunction::bias;
  const Dtype wanted = writer.dtype(result);
  // A depthwise kernel has one dtype.
  const bool is_depthwise = task.window && task.window->channels == 1 && task.shape.n == 1;
  if (wanted == dtype || !is_depthwise) {
    if (wanted != dtype) task.output_dtype = wanted;
    return writer.add(task, {input, weights, &result, kernel.addend});
  }
  const Tensor* sums = writer.temporary(result.size(), input->type);
  writer.add(task, {input, weights, sums, kernel.addend});
  writer.add(pointwise_copy({result.size(), dtype}, result.size(), wanted), {&result, sums});
}

void lower_pool(const GraphNode& node, OpWriter& writer) {
  const Tensor& image = node.input(0);
  const PoolTask task{image_window(node, image.side(1)),
                      node.is("MaxPool") ? VectorFunction::maximum : VectorFunction::accumulate};
  writer.open("pool", writer.dtype(image));
  writer.add(task, {&image, &node.output()});
}

}  // namespace xsim::onnx_import
