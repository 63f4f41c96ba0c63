#include "sim/frontend/import/onnx/sequences.hpp"

#include <fmt/format.h>

namespace xsim::onnx_import {
namespace {

constexpr Count max_sequence = 1024;

const Tensors& elements_of(const GraphNode& node) {
  if (!node.input(0).elements) throw ValueError("its first input is no sequence");
  return *node.input(0).elements;
}

/// The position that an input gives, or else `last`. It may be no later than that.
Count position_in_sequence(const GraphNode& node, std::size_t input, Count last) {
  const std::vector<Count> given = node.list("position", input);
  Count position = given.empty() ? last : given.front();
  if (position < 0) position += std::ssize(elements_of(node));
  if (position < 0 || position > last) throw ValueError("its position lies outside the sequence");
  return position;
}

void check_sequence_length(Count length) {
  if (length > max_sequence)
    throw ValueError(fmt::format("a sequence may have {} tensors, not {}", max_sequence, length));
}

Tensors split_parts(const GraphNode& node, GraphBuilder& builder) {
  const Tensor& data = node.input(0);
  const Count axis = node.integer("axis", 0);
  const bool has_sizes = node.optional(1) != nullptr;
  std::vector<Count> sizes = has_sizes ? node.list("split", 1) : std::vector<Count>{1};
  if (!has_sizes || node.input(1).rank() == 0) {
    const Count each = sizes.front();
    if (each < 1) throw ValueError("its parts must have a positive size");
    check_sequence_length(ceil_div(data.side(axis), each));
    sizes.assign(data.side(axis) / each, each);
    if (data.side(axis) % each != 0) sizes.push_back(data.side(axis) % each);
  }
  if (sizes.empty()) return {};
  Tensors parts =
      builder.add({"Split", {&data}, {{"axis", integers({axis})}, {"split", integers(sizes)}}},
                  Inferred(sizes.size()));
  if (has_sizes || node.integer("keepdims", 1) != 0) return parts;
  Shape shape = data.shape;
  shape.erase(shape.begin() + static_cast<Count>(data.axis(axis)));
  for (const Tensor*& part : parts) part = builder.view(part, shape);
  return parts;
}

std::optional<Tensors> new_sequence(const GraphNode& node, GraphBuilder& builder) {
  if (node.is("SplitToSequence")) return split_parts(node, builder);
  Tensors parts;
  if (node.is("SequenceEmpty SequenceConstruct")) {
    while (parts.size() < node.inputs.size()) parts.push_back(&node.input(parts.size()));
    return parts;
  }
  if (!node.is("SequenceInsert SequenceErase")) return std::nullopt;
  parts = elements_of(node);
  if (node.is("SequenceInsert")) {
    parts.insert(parts.begin() + position_in_sequence(node, 2, std::ssize(parts)), &node.input(1));
  } else {
    parts.erase(parts.begin() + position_in_sequence(node, 1, std::ssize(parts) - 1));
  }
  return parts;
}

}  // namespace

const Tensor* stack(const Tensors& parts, Count axis, GraphBuilder& builder) {
  Tensors slices;
  for (const Tensor* part : parts) {
    Shape shape = part->shape;
    const std::size_t place = Tensor{Shape(shape.size() + 1)}.axis(axis);
    shape.insert(shape.begin() + static_cast<Count>(place), 1);
    slices.push_back(builder.view(part, shape));
  }
  return builder.apply("Concat", slices, {{"axis", integers({axis})}});
}

const Tensor* apply_to_sequence(const GraphNode& node, GraphBuilder& builder) {
  if (node.is("Identity") && node.input(0).elements) return &node.input(0);
  if (node.is("SequenceLength"))
    return builder.scalar(real(std::ssize(elements_of(node))), Element::int64);
  if (node.is("SequenceAt"))
    return elements_of(node)[position_in_sequence(node, 1, std::ssize(elements_of(node)) - 1)];
  if (node.is("ConcatFromSequence"))
    return node.integer("new_axis", 0) != 0
               ? stack(elements_of(node), node.integer("axis", 0), builder)
               : builder.apply("Concat", elements_of(node), node.attributes);
  std::optional<Tensors> parts = new_sequence(node, builder);
  if (!parts) return nullptr;
  check_sequence_length(std::ssize(*parts));
  return builder.graph.add({.shape = {}, .elements = std::move(parts)});
}

}  // namespace xsim::onnx_import
