#pragma once

#include <deque>

#include "sim/frontend/import/onnx/model.hpp"
#include "sim/ops/attention/attention.hpp"

// A model with its functions, branches and loops expanded, and a shape for every tensor.
namespace xsim::onnx_import {

/// A shape depends on values that only a run, or data outside the file, would give.
struct UnknownValues : ValueError {
  using ValueError::ValueError;
};

/// The node of the file that a GraphNode is, or is a part of.
struct Origin {
  std::string name, type;
  /// It differs for each time that a function or a loop runs the node.
  Count serial = 0;
  Count opset = 0;
};

struct GraphNode {
  std::string type;
  Tensors inputs{};
  Attributes attributes{};
  Tensors outputs{};
  std::string domain{};
  Origin origin{};
  /// The output's shape could not be inferred, so the first input's shape was used.
  bool has_guessed_shape = false;
  /// The sizes of any form of attention. The first inputs are then the queries and the new keys and
  /// values, and the outputs are the result and all keys and values.
  std::optional<AttentionTask> attention{};
  /// The queries after those of a causal `attention`, which lie past the last key and see all.
  Count unmasked_queries = 0;

  /// `names` are separated by spaces.
  [[nodiscard]] bool is(std::string_view names) const;
  /// Null if it is left out.
  [[nodiscard]] const Tensor* optional(std::size_t index) const {
    return index < inputs.size() ? inputs[index] : nullptr;
  }
  /// Throws ValueError if it is left out, or has fewer axes.
  [[nodiscard]] const Tensor& input(std::size_t index, Count min_rank = 0) const;
  [[nodiscard]] const Tensor& output() const { return *outputs.front(); }
  /// Throws UnknownValues.
  [[nodiscard]] const Numbers& values(std::size_t index) const;

  /// Empty if the node does not have it.
  [[nodiscard]] const Attribute& attribute(std::string_view key) const;
  [[nodiscard]] Count integer(std::string_view key, Count usual, std::size_t index = 0) const;
  /// Throws ValueError unless it is from 1 to 2^32. Without `usual` it must be there.
  [[nodiscard]] Count positive(std::string_view key, Count usual = 0, std::size_t index = 0) const;
  /// A list that older operator sets give as an attribute, and newer ones as an input.
  [[nodiscard]] std::vector<Count> list(std::string_view key, std::size_t index) const;
};

/// A number for each type of node.
using Tally = std::map<std::string, Count>;

struct Graph {
  std::deque<Tensor> tensors;
  /// Those that take time, in an order in which they can run.
  std::vector<GraphNode> nodes;
  Tensors outputs;
  /// The views, and what is known before the graph runs.
  Tally free;
  /// What was assumed of branches and loops.
  std::vector<std::string> notes;

  /// Throws ValueError for a size that cannot be.
  Tensor* add(Tensor tensor);
  /// The same values, or those from `offset` on, in another shape.
  const Tensor* view(const Tensor& of, Shape shape, Count offset = 0);
};

/// For each tensor that is no view: the nodes that read it, once for each input that does.
class Readers {
 public:
  explicit Readers(const Graph& graph);

  /// The graph's user is one more reader of each of its outputs.
  [[nodiscard]] std::size_t count(const Tensor& tensor) const { return of(tensor).size(); }
  /// Positions in the graph's nodes, in order. That of the user lies past the end.
  [[nodiscard]] std::span<const std::size_t> of(const Tensor& tensor) const;

 private:
  std::map<const Tensor*, std::vector<std::size_t>> readers_;
};

}  // namespace xsim::onnx_import
