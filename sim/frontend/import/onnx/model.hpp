#pragma once

#include <map>
#include <memory>
#include <string>

#include "sim/frontend/import/onnx/tensor.hpp"

// An ONNX file as it is written, without the data of its weights.
namespace xsim::onnx_import {

struct Body;

struct Attribute {
  /// A single number is a list of one.
  std::vector<Count> integers{};
  Numbers floats{};
  std::string text{};
  /// Shared, since its address is all that tells weights without their data apart.
  std::shared_ptr<const Tensor> tensor{};
  const Body* body = nullptr;
  /// In a function: the name of the caller's attribute that it stands for.
  std::string reference{};
  bool is_list = false;
};
using Attributes = std::map<std::string, Attribute, std::less<>>;

struct FileNode {
  std::string name, type;
  /// Empty for ONNX's own operators.
  std::string domain, overload;
  /// Those that are left out have empty names.
  std::vector<std::string> inputs, outputs;
  Attributes attributes;
};

/// The type that the file gives a tensor.
struct Declaration {
  /// Negative if it is symbolic, with or without a name.
  struct Side {
    Count size = -1;
    std::string symbol;
  };

  Element type = Element::undefined;
  std::optional<std::vector<Side>> sides;
};

/// A graph, a branch, the body of a loop, or a function.
struct Body {
  std::vector<std::string> inputs, outputs;
  std::vector<FileNode> nodes;
  std::map<std::string, Tensor> initializers;
  std::map<std::string, Declaration> declarations;
  /// A function's attributes where its caller gives none.
  Attributes defaults;
};

struct Model {
  Count opset = 0;
  /// The first is the graph. Attributes and `functions` point to the others.
  std::vector<std::unique_ptr<Body>> bodies;
  /// By domain, name and overload.
  std::map<std::array<std::string, 3>, const Body*> functions;
};

/// Throws ValueError.
Model read_model(const std::string& path);

}  // namespace xsim::onnx_import
