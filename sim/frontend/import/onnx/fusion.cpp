#include "sim/frontend/import/onnx/fusion.hpp"

#include <algorithm>
#include <set>

#include "sim/frontend/import/onnx/operators.hpp"

namespace xsim::onnx_import {
namespace {

/// Longer chains would need more buffers than a small core has room for.
constexpr std::size_t max_chain = 12;

/// A scalar, or one value for each channel.
bool is_vector(const Tensor& tensor) {
  return std::ranges::count(tensor.shape, 1) >= tensor.rank() - 1;
}

/// The activation that some element-wise nodes spell out, by the most telling of them.
std::optional<VectorFunction> activation_of(std::span<const GraphNode* const> nodes) {
  using enum VectorFunction;
  const auto has = [&](VectorFunction function) {
    return std::ranges::any_of(
        nodes, [&](const GraphNode* node) { return function_of(*node) == function; });
  };
  if (nodes.size() == 1 && !is_variadic(*nodes.front()) && !has(convert))
    return function_of(*nodes.front());
  if (has(gelu) || has(tanh)) return gelu;
  if (has(silu) || has(sigmoid)) return silu;
  return has(relu) && !has(exp) && !has(convert) ? std::optional(relu) : std::nullopt;
}

class Fuser {
 public:
  explicit Fuser(const Graph& graph)
      : graph_(graph), readers_(graph), is_taken_(graph.nodes.size()) {}

  std::vector<FusedNodes> fuse() {
    for (std::size_t i = 0; i < graph_.nodes.size(); ++i) {
      if (is_taken_[i] || (function_of(graph_.nodes[i]) && joins_producer(i))) continue;
      kernels_.emplace_back();
      take(i, kernels_.size() - 1);
    }
    std::erase_if(kernels_, [](const FusedNodes& kernel) { return kernel.nodes.empty(); });
    return std::move(kernels_);
  }

 private:
  void take(std::size_t position, std::size_t kernel) {
    const GraphNode& node = kernels_[kernel].nodes.emplace_back(graph_.nodes[position]);
    is_taken_[position] = true;
    for (const Tensor* input : node.inputs) {
      if (const auto from = producer_of(input); from && from != kernel) is_read_.insert(*from);
    }
    for (const Tensor* output : node.outputs) {
      if (output != nullptr) producers_[output->root()] = kernel;
    }
  }

  [[nodiscard]] std::optional<std::size_t> producer_of(const Tensor* tensor) const {
    const auto found = producers_.find(tensor != nullptr ? tensor->root() : nullptr);
    return found != producers_.end() ? std::optional(found->second) : std::nullopt;
  }

  /// A node joins the last kernel that gives it a whole input. If a broadcast input, such as a
  /// mask, comes later still, that kernel moves behind it.
  bool joins_producer(std::size_t position) {
    const GraphNode& node = graph_.nodes[position];
    std::optional<std::size_t> own;
    std::optional<std::size_t> last;
    for (const Tensor* input : node.inputs) {
      last = std::max(last, producer_of(input));
      if (input != nullptr && input->size() == node.output().size())
        own = std::max(own, producer_of(input));
    }
    if (!own || (last != own && is_read_.contains(*own))) return false;
    const auto is_partial = [&](const Tensor* input) {
      return producer_of(input) == own && !input->is_whole();
    };
    if (std::ranges::any_of(node.inputs, is_partial)) return false;
    FusedNodes& kernel = kernels_[*own];
    std::vector<std::size_t> joining;
    if (is_product(kernel.nodes.front())) {
      joining = extend_epilogue(kernel, position);
    } else if (starts_chain(kernel.nodes.front()) && kernel.nodes.size() < max_chain) {
      joining = {position};
    }
    if (joining.empty()) return false;
    if (last != own) own = move_to_end(*own);
    for (const std::size_t each : joining) take(each, *own);
    return true;
  }

  std::size_t move_to_end(std::size_t kernel) {
    kernels_.push_back(std::exchange(kernels_[kernel], {}));
    for (const GraphNode& node : kernels_.back().nodes) {
      for (const Tensor* output : node.outputs) {
        if (output != nullptr) producers_[output->root()] = kernels_.size() - 1;
      }
    }
    return kernels_.size() - 1;
  }

  /// The nodes that compute one tensor from `from` and scalars alone, if nothing else reads it or
  /// what lies between.
  [[nodiscard]] std::vector<std::size_t> function_from(const Tensor& from) const {
    std::set<const Tensor*> known{from.root()};
    std::set<std::size_t> waiting(readers_.of(from).begin(), readers_.of(from).end());
    std::vector<std::size_t> nodes;
    const auto is_known = [&](const Tensor* input) {
      return input == nullptr || (input->is_whole() && known.contains(input->root())) ||
             (input->is_constant && input->size() == 1);
    };
    while (!waiting.empty() && nodes.size() < max_chain) {
      const std::size_t next = nodes.emplace_back(waiting.extract(waiting.begin()).value());
      if (next == graph_.nodes.size()) break;
      const GraphNode& node = graph_.nodes[next];
      if (!function_of(node) || !std::ranges::all_of(node.inputs, is_known)) break;
      if (waiting.empty())
        return node.output().type == from.type ? nodes : std::vector<std::size_t>();
      known.insert(node.output().root());
      waiting.insert(readers_.of(node.output()).begin(), readers_.of(node.output()).end());
    }
    return {};
  }

  /// A kernel has one epilogue: the one that costs most. Scales fold into the weights, and a bias
  /// or a ReLU beside another function is free. Returns the nodes that it takes in.
  std::vector<std::size_t> extend_epilogue(FusedNodes& kernel, std::size_t position) const {
    using enum VectorFunction;
    const GraphNode& node = graph_.nodes[position];
    const Tensor& result = kernel.nodes.back().output();
    if (function_of(kernel.nodes.back()) == convert) return {};
    const bool is_cheap = kernel.epilogue.value_or(bias) == bias || kernel.epilogue == relu;
    std::vector<std::size_t> spelling = function_from(result);
    std::vector<const GraphNode*> spelt;
    spelt.reserve(spelling.size());
    for (const std::size_t each : spelling) spelt.push_back(&graph_.nodes[each]);
    if (const std::optional<VectorFunction> activation = activation_of(spelt)) {
      if (is_cheap) kernel.epilogue = activation;
      return is_cheap || activation == relu ? spelling : std::vector<std::size_t>();
    }
    if (readers_.count(result) != 1) return {};
    const bool is_first = node.input(0).root() == result.root();
    if (function_of(node) == convert) {
      const bool converts = is_first && kernel.epilogue != add && is_numeric(node.output().type);
      return converts ? std::vector{position} : std::vector<std::size_t>();
    }
    if (node.inputs.size() != 2 || node.output().type != result.type) return {};
    const Tensor& other = node.input(is_first ? 1 : 0);
    const bool is_small =
        is_vector(other) && (other.size() < result.size() || !producer_of(&other));
    // A batch norm's scales are weights even where the file lists them as inputs.
    const bool is_scale =
        other.is_constant || other.size() == 1 || node.origin.type == "BatchNormalization";
    if (is_small && is_scale && (node.is("Mul") || (node.is("Div") && is_first))) return {position};
    if (!node.is("Add Sum Sub")) return {};
    if (is_small && kernel.epilogue) return {position};
    if (!is_small && (!is_cheap || other.size() != result.size() || other.type != result.type))
      return {};
    kernel.epilogue = is_small ? bias : add;
    kernel.addend = &other;
    return {position};
  }

  const Graph& graph_;
  Readers readers_;
  std::vector<bool> is_taken_;
  std::vector<FusedNodes> kernels_;
  std::map<const Tensor*, std::size_t> producers_;
  /// The kernels whose results another kernel reads.
  std::set<std::size_t> is_read_;
};

}  // namespace

bool starts_chain(const GraphNode& node) {
  return function_of(node) || (is_copy(node) && !is_indexed(node));
}

std::vector<FusedNodes> fuse_nodes(const Graph& graph) { return Fuser(graph).fuse(); }

}  // namespace xsim::onnx_import
