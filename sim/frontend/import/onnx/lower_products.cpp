// Matmuls, convolutions, and the pools that share their windows.
#include <numeric>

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
  /// Each writes a part of the result.
  std::vector<MatmulTask> tasks;
  const Tensor* input = nullptr;
  const Tensor* weights = nullptr;
};

/// For a filter that sees so many channels. Along any axis before the last `axes`, each output is
/// an image of its own, and each tap more channels.
ImageWindow image_window(const Tensor& image, std::vector<Slide> slides, Count channels,
                         std::size_t axes) {
  constexpr Count max_taps = Count{1} << 22;
  Count images = image.side(0);
  const auto is_batch = [](const Slide& slide) {
    return slide.taps == 1 && slide.stride == 1 && slide.outputs() == slide.size;
  };
  for (; slides.size() > axes || (slides.size() > 2 && is_batch(slides.front()));
       slides.erase(slides.begin())) {
    images = product(images, slides.front().outputs());
    channels = product(channels, slides.front().taps);
  }
  if (slides.size() == 3) std::ranges::rotate(slides, slides.begin() + 1);
  slides.resize(3);
  if (std::ranges::max(slides, {}, &Slide::taps).taps > max_taps)
    throw ValueError("a side of its window is over 2^22");
  return {checked_dimension(images), checked_dimension(channels), slides[0], slides[1], slides[2]};
}

MatmulTask convolution_task(const Tensor& image, const std::vector<Slide>& slides, Count filters,
                            Count groups) {
  const ImageWindow window = image_window(image, slides, image.side(1) / groups, 3);
  MatmulTask task{{window.outputs(), filters, product(window.taps(), window.channels)}, groups};
  if (!window.is_pointwise()) task.window = window;
  return task;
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
    return {"matmul",
            {MatmulTask{{outputs / (left_batch * rows), rows, k}, left_batch}},
            &right,
            &left};
  return {"matmul", {MatmulTask{{outputs / (batch * n), n, k}, batch}}, &left, &right};
}

Product convolution_product(const GraphNode& node) {
  const Tensor& image = node.input(0, 3);
  const Tensor& weights = node.input(1, 3);
  const Count groups = node.positive("group", 1);
  return {"conv",
          {convolution_task(image, slides_of(node), weights.side(0) / groups, groups)},
          &image,
          &weights};
}

/// The outputs at one phase of the stride get the same taps, so they are a plain convolution of the
/// input. Phases with equally many taps are further filters of one.
Product transposed_product(const GraphNode& node) {
  struct Phases {
    std::vector<Slide> slides;
    Count filters;
  };
  const Tensor& image = node.input(0, 3);
  const Tensor& weights = node.input(1, 3);
  const Count groups = node.positive("group", 1);
  const Count channels = checked_dimension(image.side(1));
  if (weights.side(0) != channels || channels % groups != 0)
    throw ValueError("its input, its weights and its groups do not agree on the channels");
  std::vector<Phases> all{{{}, weights.side(1)}};
  for (std::size_t axis = 0; axis + 2 < weights.shape.size(); ++axis) {
    const Count size = checked_dimension(image.shape.at(axis + 2));
    const Count taps = checked_dimension(weights.shape[axis + 2]);
    const Count stride = node.positive("strides", 1, axis);
    const Count dilation = checked_dimension(node.positive("dilations", 1, axis));
    const Count shared = std::gcd(stride, dilation);
    // The taps of a single pixel never overlap. Beyond a volume, an axis splits no further.
    const Count phases = size == 1 || axis >= 3 ? taps : std::min(taps, stride / shared);
    const Count longer = taps % phases;
    for (const Phases& before : std::exchange(all, {})) {
      for (const auto& [count, own] :
           {std::pair(longer, taps / phases + 1), std::pair(phases - longer, taps / phases)}) {
        if (count == 0) continue;
        Phases& next = all.emplace_back(before);
        next.filters = product(next.filters, count);
        next.slides.push_back(
            {size, own, 1, dilation / shared, product(own - 1, dilation / shared)});
      }
    }
  }
  Product result{"conv", {}, &image, &weights};
  for (const Phases& each : all)
    result.tasks.push_back(convolution_task(image, each.slides, each.filters, groups));
  return result;
}

Tensor part_of(const Tensor& whole, Count first, Count values) {
  return {
      .shape = {values}, .type = whole.type, .base = whole.root(), .offset = whole.offset + first};
}

/// `tensors` are those of a MatmulTask.
void add_product(MatmulTask task, Tensors tensors, Dtype dtype, OpWriter& writer) {
  const Tensor* result = tensors.at(2);
  const Dtype wanted = writer.dtype(*result);
  // A depthwise kernel has one dtype.
  const bool is_depthwise = task.window && task.window->channels == 1 && task.shape.n == 1;
  if (wanted == dtype || !is_depthwise) {
    if (wanted != dtype) task.output_dtype = wanted;
    return writer.add(task, tensors);
  }
  tensors[2] = writer.temporary(result->size(), tensors[0]->type);
  writer.add(task, tensors);
  writer.add(pointwise_copy({result->size(), dtype}, result->size(), wanted), {result, tensors[2]});
}

}  // namespace

void lower_product(const FusedNodes& kernel, OpWriter& writer) {
  const GraphNode& node = kernel.nodes.front();
  auto [kind, tasks, input, weights] = node.is("MatMul") ? matrix_product(node)
                                       : node.is("Conv") ? convolution_product(node)
                                                         : transposed_product(node);
  const Tensor& result = kernel.nodes.back().output();
  const Dtype dtype = writer.dtype(*input);
  const Dtype stored = writer.weight_dtype(*weights);
  Precision& precision = writer.open(kind, dtype).precision;
  precision.weights = stored;
  const Tensor* addend = kernel.addend;
  bool repeats_input = false;
  Count written = 0;
  for (MatmulTask& task : tasks) {
    for (const Count size : {task.batch, task.shape.m, task.shape.n, task.shape.k})
      checked_dimension(size);
    check_row_length(stored, "k", task.shape.k);
    repeats_input |= operands_of(task, precision).front().values() > input->size();
    if (node.is("MatMul") && writer.block_input() &&
        (!is_blocked(*writer.block_input()) || writer.block_input() == stored)) {
      precision.block_input = writer.block_input();
      const Count rows = product(task.batch, task.shape.m);
      const Tensor* quantised = writer.temporary(product(rows, task.shape.k), input->type);
      writer.add(ConversionTask{rows, task.shape.k, dtype},
                 {std::exchange(input, quantised), quantised});
    }
    task.epilogue = kernel.epilogue;
    task.has_group_biases = !node.is("MatMul") && kernel.epilogue == VectorFunction::bias;
    const Tensor part = part_of(result, written, product(task.rows(), task.shape.n));
    written = checked_add(written, part.size());
    // Further tasks have weights and addends of their own, as a runtime's repacked ones are.
    add_product(task,
                {input, std::exchange(weights, nullptr), &part, std::exchange(addend, nullptr)},
                dtype, writer);
  }
  if (repeats_input || written > result.size()) ++writer.inflated[node.origin.type];
  if (written >= result.size()) return;
  // A transposed convolution's products are counted for each input, which leaves its rim.
  const Tensor rim = part_of(result, written, result.size() - written);
  writer.add(pointwise_copy({1, dtype}, rim.size(), writer.dtype(result)), {&rim});
}

void lower_pool(const GraphNode& node, OpWriter& writer) {
  const Tensor& image = node.input(0);
  const PoolTask task{image_window(image, slides_of(node), image.side(1), 2),
                      node.is("MaxPool") ? VectorFunction::maximum : VectorFunction::accumulate};
  writer.open("pool", writer.dtype(image));
  writer.add(task, {&image, &node.output()});
}

}  // namespace xsim::onnx_import
