#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/base/dtype.hpp"

namespace xsim {

using Shape = std::vector<Count>;

struct OnnxTensor {
  Shape shape;
  /// Absent for integers wider than a byte, and the like.
  std::optional<Dtype> dtype;
  /// The value is known before the graph runs.
  bool is_constant = false;
  /// The values of a short integer constant, such as a shape.
  std::optional<std::vector<Count>> values{};

  [[nodiscard]] Count size() const {
    Count size = 1;
    for (const Count side : shape) size = product(size, side);
    return size;
  }
};

struct OnnxNode {
  std::string name;
  std::string type;
  /// Omitted optional inputs and outputs have empty names.
  std::vector<std::string> inputs, outputs;
  /// Only the attributes that are integers or lists of integers.
  std::map<std::string, std::vector<Count>> attributes{};
  std::string auto_pad{};
  /// The output's shape could not be inferred, so the first input's shape was used.
  bool has_guessed_shape = false;

  [[nodiscard]] Count attribute(const std::string& key, Count usual, std::size_t index = 0) const {
    const auto found = attributes.find(key);
    return found != attributes.end() && index < found->second.size() ? found->second[index] : usual;
  }
};

/// A graph in which every tensor has a shape. Its nodes are in an order in which they can run.
struct OnnxGraph {
  std::vector<OnnxNode> nodes;
  std::map<std::string, OnnxTensor> tensors;

  /// Null for an input that the node leaves out.
  [[nodiscard]] const OnnxTensor* input(const OnnxNode& node, std::size_t index) const {
    return index < node.inputs.size() && !node.inputs[index].empty()
               ? &tensors.at(node.inputs[index])
               : nullptr;
  }
};

/// `dims` gives the symbolic sizes. Weights need not be there. Throws ValueError.
OnnxGraph read_onnx_graph(const std::string& path, const std::map<std::string, Count>& dims);

/// Constant-folds a node of shape arithmetic, if the integer values of its inputs are known.
std::optional<std::vector<Count>> fold_integers(const OnnxNode& node, const OnnxGraph& graph);

}  // namespace xsim
