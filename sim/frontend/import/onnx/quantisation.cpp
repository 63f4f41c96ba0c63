#include "sim/frontend/import/onnx/quantisation.hpp"

#include <algorithm>

#include "sim/frontend/import/onnx/operators.hpp"

namespace xsim::onnx_import {
namespace {

class Rewiring {
 public:
  explicit Rewiring(Graph& graph) : graph_(graph), readers_(graph) {}

  void rewire(GraphNode& node) {
    if (node.is("DequantizeLinear")) {
      if (is_narrow(node.input(0).type)) sources_[&node.output()] = &node.input(0);
    } else if (is_product(node)) {
      const auto is_quantised = [&](const Tensor& tensor) {
        return tensor.stored || sources_.contains(tensor.root());
      };
      if (is_quantised(node.input(0)) && is_quantised(node.input(1))) read_sources(node);
    } else if (function_of(node)) {
      read_sources(node);
    } else if (is_copy(node) || is_pool(node) || is_reduction(node) || node.is("Concat Softmax")) {
      requantise(node);
    }
  }

 private:
  void read_sources(GraphNode& node) {
    for (const Tensor*& input : node.inputs) {
      if (input != nullptr && sources_.contains(input->root()))
        input = graph_.view(*sources_.at(input->root()), input->shape, input->offset);
    }
  }

  /// The QuantizeLinear loses its outputs, which marks it for removal.
  void requantise(GraphNode& node) {
    const std::span<const std::size_t> readers = readers_.of(node.output());
    if (readers.size() != 1 || readers.front() == graph_.nodes.size()) return;
    GraphNode& next = graph_.nodes[readers.front()];
    const auto is_wide = [&](const Tensor* input) {
      return input != nullptr && !input->is_constant && is_numeric(input->type) &&
             !sources_.contains(input->root());
    };
    if (!next.is("QuantizeLinear") || next.outputs.empty() || node.input(0).is_constant ||
        next.input(0).root() != &node.output() || !next.input(0).is_whole() ||
        std::ranges::any_of(node.inputs, is_wide))
      return;
    read_sources(node);
    node.outputs.front() = graph_.view(next.output(), node.output().shape);
    next.outputs.clear();
    next.inputs.clear();
  }

  Graph& graph_;
  Readers readers_;
  /// By the result of a DequantizeLinear: its input.
  std::map<const Tensor*, const Tensor*> sources_;
};

}  // namespace

Tally absorb_dequantisations(Graph& graph) {
  Rewiring rewiring(graph);
  for (GraphNode& node : graph.nodes) rewiring.rewire(node);
  const Readers readers(graph);
  Tally removed;
  std::erase_if(graph.nodes, [&](const GraphNode& node) {
    const bool is_unread = node.is("DequantizeLinear") && readers.count(node.output()) == 0;
    if (!is_unread && !node.outputs.empty()) return false;
    if (node.origin.type == node.type) ++removed[node.type];
    return true;
  });
  return removed;
}

}  // namespace xsim::onnx_import
