#include "sim/frontend/import/onnx/inputs.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/base/text.hpp"

namespace xsim::onnx_import {

Tensors add_inputs(const Body& body, const Dims& dims, Graph& graph) {
  std::set<std::string> symbols;
  std::set<std::string> missing;
  Tensors inputs;
  for (const std::string& name : body.inputs) {
    const Tensor*& added = inputs.emplace_back();
    if (body.initializers.contains(name)) continue;
    const Declaration& declared = body.declarations.at(name);
    if (!declared.sides) throw ValueError("input " + quote(name) + " has no shape");
    Tensor input{{}, declared.type};
    bool is_single = !is_numeric(input.type);
    for (const auto& [size, own_symbol] : *declared.sides) {
      is_single &= size == 1;
      // An unnamed size goes by its input and axis. Some exporters write it as 0.
      const std::string symbol =
          own_symbol.empty() ? fmt::format("{}_{}", name, input.rank()) : own_symbol;
      if (size <= 0) symbols.insert(symbol);
      if (size < 0 && !dims.contains(symbol)) missing.insert("--dim " + printable(symbol) + "=N");
      input.shape.push_back(size <= 0 && dims.contains(symbol) ? dims.at(symbol)
                                                               : std::max<Count>(0, size));
    }
    if (is_single) symbols.insert(name);
    if (is_single && dims.contains(name)) {
      input.is_constant = true;
      input.values = {as_element(real(dims.at(name)), input.type)};
    }
    added = graph.add(std::move(input));
  }
  for (const auto& [symbol, size] : dims) {
    if (symbols.empty())
      throw ValueError("the graph has no symbolic size, and so none named " + quote(symbol));
    if (!symbols.contains(symbol))
      throw ValueError(unknown_name("symbolic size", symbol, {symbols.begin(), symbols.end()}));
  }
  if (!missing.empty())
    throw ValueError(
        fmt::format("the inputs have symbolic sizes; set them with {}", fmt::join(missing, " ")));
  return inputs;
}

std::optional<Tensor> declared_tensor(const Body& body, const std::string& name, const Dims& dims) {
  const auto found = body.declarations.find(name);
  if (found == body.declarations.end() || !found->second.sides) return std::nullopt;
  Tensor tensor{{}, found->second.type};
  for (const auto& [size, symbol] : *found->second.sides) {
    if (size < 0 && !dims.contains(symbol)) return std::nullopt;
    tensor.shape.push_back(size < 0 ? dims.at(symbol) : size);
  }
  return tensor;
}

}  // namespace xsim::onnx_import
