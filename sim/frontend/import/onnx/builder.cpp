#include "sim/frontend/import/onnx/builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/frontend/import/onnx/constants.hpp"
#include "sim/frontend/import/onnx/decompositions.hpp"
#include "sim/frontend/import/onnx/folding.hpp"
#include "sim/frontend/import/onnx/operators.hpp"

namespace xsim::onnx_import {
namespace {

constexpr Count newest_opset = 23;

/// What the rules leave open, the file may declare. Failing that, an operator without rules is
/// taken to keep its input's shape.
Inferred infer(GraphNode& node, const Inferred& declared) {
  std::optional<Inferred> inferred;
  try {
    inferred = infer_by_rule(node, declared.size());
  } catch (const UnknownValues&) {
    if (!declared.front()) throw;
    return declared;
  }
  try {
    if (!inferred) inferred = infer_by_library(node, declared.size());
  } catch (const ValueError&) {
    // The library's rule may be for an older operator, or for another of that name.
    const bool may_differ = node.origin.opset > library_opset || !node.domain.empty();
    if (!may_differ || !declared.front() || is_product(node)) throw;
  }
  Inferred results = inferred.value_or(Inferred());
  results.resize(declared.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i]) results[i] = declared[i];
  }
  if (results.front()) return results;
  if (inferred || node.optional(0) == nullptr)
    throw ValueError(
        "the shape of its output cannot be inferred; store it in the file's value_info");
  results.front() = {node.input(0).shape, node.input(0).type};
  node.has_guessed_shape = true;
  return results;
}

/// A subgraph may read any tensor, and random numbers are drawn anew in each run.
bool is_known_early(const GraphNode& node) {
  if (node.is("Shape Size")) return true;
  const auto varies = [](const Tensor* input) { return input != nullptr && !input->is_constant; };
  const auto has_body = [](const auto& entry) { return entry.second.body != nullptr; };
  if (node.is("CastLike")) return !varies(node.optional(0));
  return !node.type.starts_with("Random") && !node.is("Bernoulli Multinomial") &&
         std::ranges::none_of(node.inputs, varies) &&
         std::ranges::none_of(node.attributes, has_body);
}

/// The format in which the weights that a node gives stay in memory, if they are quantised.
std::optional<Dtype> stored_format(const GraphNode& node) {
  if (node.is("Concat")) {
    const auto differs = [&](const Tensor* part) {
      return part != nullptr && part->stored != node.input(0).stored;
    };
    return std::ranges::any_of(node.inputs, differs) ? std::nullopt : node.input(0).stored;
  }
  if (is_copy(node) || node.is("Split Cast CastLike")) return node.input(0).stored;
  if (!node.is("DequantizeLinear")) return std::nullopt;
  return quantised_format(node.input(0).type, node.integer("block_size", 0));
}

bool keeps_order(const GraphNode& transpose) {
  const Tensor& data = transpose.input(0);
  std::vector<std::size_t> long_axes;
  for (Count i = 0; i < data.rank(); ++i) {
    const std::size_t axis = data.axis(transpose.integer("perm", -1 - i, i));
    if (data.shape[axis] > 1) long_axes.push_back(axis);
  }
  return std::ranges::is_sorted(long_axes);
}

/// For a node whose result is as large as its first input: whether each value stays in its place.
bool changes_nothing(const GraphNode& node) {
  const auto all_of = [&](const char* key, std::size_t input, auto holds) {
    return (node.optional(input) == nullptr || node.input(input).values) &&
           std::ranges::all_of(node.list(key, input), holds);
  };
  if (node.is("Transpose")) return keeps_order(node);
  if (node.is("Slice")) return all_of("steps", 4, [](Count step) { return step > 0; });
  if (node.is("Pad")) return all_of("pads", 1, [](Count pad) { return pad == 0; });
  return node.is("Expand Tile ReduceSum ReduceMean");
}

}  // namespace

const Tensor* GraphBuilder::passed_input(const GraphNode& node, const Tensor& result) const {
  if (is_view(node)) {
    if (node.input(0).size() != result.size())
      throw ValueError(fmt::format("a tensor of shape [{}] cannot become [{}]",
                                   fmt::join(node.input(0).shape, ", "),
                                   fmt::join(result.shape, ", ")));
    return &node.input(0);
  }
  if (result.is_constant) return nullptr;
  const auto fills = [&](const Tensor* input) {
    return input != nullptr && input->size() == result.size();
  };
  if (const auto part = std::ranges::find_if(node.inputs, fills); node.is("Concat"))
    return part != node.inputs.end() ? *part : nullptr;
  if (!fills(node.optional(0))) return nullptr;
  const Tensor& data = node.input(0);
  if (function_of(node) == VectorFunction::convert) {
    const bool is_replaced = has_one_dtype_ && is_numeric(data.type) && is_numeric(result.type);
    return data.type == result.type || is_replaced ? &data : nullptr;
  }
  return changes_nothing(node) ? &data : nullptr;
}

Tensors GraphBuilder::add(GraphNode node, const Inferred& declared) {
  if (node.origin.serial == 0) node.origin = origin;
  for (const Tensor* input : node.inputs) {
    if (input != nullptr && input->elements) throw ValueError("xsim cannot give it a sequence");
  }
  if (std::optional<Tensors> outputs = decompose(node, *this)) {
    outputs->resize(declared.size());
    return *outputs;
  }
  const bool is_constant = is_known_early(node);
  if (!is_constant || is_view(node)) return add_new(std::move(node), declared, is_constant);
  Tensors& outputs = constants_[constant_key(node, declared)];
  if (outputs.empty()) outputs = add_new(std::move(node), declared, is_constant);
  return outputs;
}

Tensors GraphBuilder::add_new(GraphNode node, const Inferred& declared, bool is_constant) {
  bool takes_time = !is_constant;
  for (std::optional<Tensor>& result : infer(node, declared)) {
    if (!result) {
      node.outputs.push_back(nullptr);
      continue;
    }
    // This checks the shape, so it comes before any values.
    Tensor& tensor = *graph.add(*result);
    tensor.is_constant |= is_constant;
    if (const Tensor* passed = node.outputs.empty() ? passed_input(node, tensor) : nullptr) {
      tensor = *graph.view(*passed, tensor.shape);
      tensor.type = result->type;
      takes_time = false;
    } else if (is_constant && tensor.size() > 0) {
      tensor.values = fold(node, tensor, node.outputs);
      if (!has_one_dtype_) tensor.stored = stored_format(node);
    }
    node.outputs.push_back(&tensor);
  }
  Tensors outputs = node.outputs;
  if (takes_time) append(std::move(node));
  return outputs;
}

void GraphBuilder::append(GraphNode node) {
  if (node.origin.serial == 0) node.origin = origin;
  const auto varies = [](const Tensor* output) {
    return output != nullptr && !output->is_constant;
  };
  if (node.is("Split") ? std::ranges::any_of(node.outputs, varies) : varies(node.outputs.front()))
    graph.nodes.push_back(std::move(node));
}

const Tensor* GraphBuilder::apply(std::string type, Tensors inputs, Attributes attributes) {
  GraphNode node{std::move(type), std::move(inputs), std::move(attributes)};
  node.origin = origin;
  node.origin.opset = newest_opset;
  return add(std::move(node), Inferred(1)).front();
}

const Tensor* GraphBuilder::unpacked(const Tensor& bytes, Shape shape, Element type) {
  Tensors& weights = constants_[fmt::format("{} as {}[{}]", constant_key(bytes),
                                            static_cast<int>(type), fmt::join(shape, ","))];
  if (weights.empty()) weights = {graph.add({std::move(shape), type, true})};
  return weights.front();
}

const Tensor* GraphBuilder::swapped(const Tensor& of) {
  Shape shape = of.shape;
  std::swap(shape[of.axis(-1)], shape[of.axis(-2)]);
  return view(&of, std::move(shape));
}

}  // namespace xsim::onnx_import
