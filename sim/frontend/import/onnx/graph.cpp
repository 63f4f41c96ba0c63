#include "sim/frontend/import/onnx/graph.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace xsim::onnx_import {

bool GraphNode::is(std::string_view names) const {
  for (std::size_t at = 0; at < names.size();) {
    const std::size_t end = std::min(names.find(' ', at), names.size());
    if (names.substr(at, end - at) == type) return true;
    at = end + 1;
  }
  return false;
}

const Tensor& GraphNode::input(std::size_t index, Count min_rank) const {
  const Tensor* tensor = optional(index);
  if (tensor == nullptr) throw ValueError(fmt::format("input {} is missing", index + 1));
  if (tensor->rank() < min_rank)
    throw ValueError(
        fmt::format("input {} needs {} axes, and has {}", index + 1, min_rank, tensor->rank()));
  return *tensor;
}

const Numbers& GraphNode::values(std::size_t index) const {
  const Tensor& tensor = input(index);
  if (tensor.values) return *tensor.values;
  throw UnknownValues(fmt::format(
      "its shape depends on the values of input {}, which {}; store the shape in the file's "
      "value_info",
      index + 1,
      !tensor.is_constant ? "only a run gives"
      : tensor.size() > max_folded_values
          ? fmt::format("are more than the {} that xsim computes", max_folded_values)
          : "are not in the file, or not computed by xsim"));
}

const Attribute& GraphNode::attribute(std::string_view key) const {
  static const Attribute absent;
  const auto found = attributes.find(key);
  return found != attributes.end() ? found->second : absent;
}

Count GraphNode::integer(std::string_view key, Count usual, std::size_t index) const {
  const std::vector<Count>& integers = attribute(key).integers;
  return index < integers.size() ? integers[index] : usual;
}

Count GraphNode::positive(std::string_view key, Count usual, std::size_t index) const {
  const Count value = integer(key, usual, index);
  if (value < 1 || value > Count{1} << 32)
    throw ValueError(fmt::format("{} must be positive, and at most 2^32", key));
  return value;
}

std::vector<Count> GraphNode::list(std::string_view key, std::size_t index) const {
  if (optional(index) == nullptr) return attribute(key).integers;
  std::vector<Count> integers;
  std::ranges::transform(values(index), std::back_inserter(integers), whole);
  return integers;
}

Tensor* Graph::add(Tensor tensor) {
  constexpr Count max_rank = 32;
  constexpr Count max_tensors = 1'000'000;
  if (std::ssize(tensors) == max_tensors)
    throw ValueError(fmt::format("the graph has over {} tensors once it is expanded", max_tensors));
  if (std::ranges::any_of(tensor.shape, [](Count side) { return side < 0; }))
    throw ValueError(
        fmt::format("the shape [{}] has a negative size", fmt::join(tensor.shape, ", ")));
  if (tensor.rank() > max_rank)
    throw ValueError(fmt::format("a tensor has over {} axes", max_rank));
  // So that no part of a shape overflows either.
  Count bytes = 8;
  for (const Count side : tensor.shape) bytes = product(bytes, std::max<Count>(1, side));
  if (tensor.size() == 0) {
    tensor.is_constant = true;
    tensor.values.emplace();
  }
  return &tensors.emplace_back(std::move(tensor));
}

const Tensor* Graph::view(const Tensor& of, Shape shape, Count offset) {
  Tensor tensor = of;
  tensor.shape = std::move(shape);
  if (checked_add(tensor.size(), offset) > of.size())
    throw ValueError(fmt::format("it needs [{}] of a tensor of shape [{}]",
                                 fmt::join(tensor.shape, ", "), fmt::join(of.shape, ", ")));
  if (tensor.size() < of.size()) tensor.values.reset();
  tensor.base = of.root();
  tensor.offset += offset;
  return add(std::move(tensor));
}

Readers::Readers(const Graph& graph) {
  for (std::size_t i = 0; i <= graph.nodes.size(); ++i) {
    for (const Tensor* input : i < graph.nodes.size() ? graph.nodes[i].inputs : graph.outputs) {
      if (input != nullptr) readers_[input->root()].push_back(i);
    }
  }
}

std::span<const std::size_t> Readers::of(const Tensor& tensor) const {
  const auto found = readers_.find(tensor.root());
  return found != readers_.end() ? std::span(found->second) : std::span<const std::size_t>();
}

}  // namespace xsim::onnx_import
