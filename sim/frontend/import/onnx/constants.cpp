#include "sim/frontend/import/onnx/constants.hpp"

#include <fmt/format.h>

namespace xsim::onnx_import {
namespace {

std::string form_key(const Tensor& tensor) {
  return fmt::format("{}[{}]", static_cast<int>(tensor.type), fmt::join(tensor.shape, ","));
}

/// With its length, since a name may hold any separator.
std::string text_key(const std::string& text) { return fmt::format("{}:{}", text.size(), text); }

}  // namespace

std::string constant_key(const Tensor& tensor) {
  // Loops and decompositions make their scalars anew each time.
  if (tensor.values && tensor.size() == 1)
    return fmt::format("{}={}", form_key(tensor), tensor.values->front());
  return fmt::format("{}@{}+{}", form_key(tensor), fmt::ptr(tensor.root()), tensor.offset);
}

std::string constant_key(const GraphNode& node, const Inferred& declared) {
  std::string key = text_key(node.domain) + text_key(node.type) + std::to_string(node.origin.opset);
  for (const Tensor* input : node.inputs) {
    key += '<';
    if (input != nullptr) key += node.is("Shape Size") ? form_key(*input) : constant_key(*input);
  }
  for (const std::optional<Tensor>& output : declared)
    key += '>' + (output ? form_key(*output) : "");
  for (const auto& [name, attribute] : node.attributes)
    key += fmt::format(" {}{};{};{}{}", text_key(name), fmt::join(attribute.integers, ","),
                       fmt::join(attribute.floats, ","), text_key(attribute.text),
                       fmt::ptr(attribute.tensor.get()));
  return key;
}

}  // namespace xsim::onnx_import
