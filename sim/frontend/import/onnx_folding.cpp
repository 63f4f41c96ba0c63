#include <algorithm>
#include <functional>

#include "sim/frontend/import/onnx_graph.hpp"

namespace xsim {
namespace {

using Values = std::vector<Count>;

/// Resolves an index; a negative one counts from the end.
Count position(Count index, Count size) {
  return std::clamp<Count>(index < 0 ? index + size : index, 0, size);
}

Values slice(const Values& values, Count from, Count to, Count step) {
  const Count size = std::ssize(values);
  Values part;
  if (step > 0) {
    for (Count at = position(from, size); at < position(to, size); at += std::min(step, size))
      part.push_back(values[at]);
    return part;
  }
  const Count end = to < -size ? -1 : position(to, size);
  for (Count at = std::min(position(from, size), size - 1); step < 0 && at > end;
       at += std::max(step, -size))
    part.push_back(values[at]);
  return part;
}

std::optional<Values> each_value(const std::string& type, const std::vector<Values>& inputs,
                                 Count size) {
  const std::map<std::string, std::function<Count(Count, Count, Count)>> functions{
      {"Add", [](Count a, Count b, Count) { return checked_add(a, b); }},
      {"Sub", [](Count a, Count b, Count) { return checked_add(a, product(b, -1)); }},
      {"Mul", [](Count a, Count b, Count) { return product(a, b); }},
      {"Div", [](Count a, Count b, Count) { return b > 0 ? a / b : 0; }},
      {"Mod", [](Count a, Count b, Count) { return b > 0 ? (a % b + b) % b : 0; }},
      {"Neg", [](Count a, Count, Count) { return product(a, -1); }},
      {"Min", [](Count a, Count b, Count) { return std::min(a, b); }},
      {"Max", [](Count a, Count b, Count) { return std::max(a, b); }},
      {"Equal", [](Count a, Count b, Count) { return a == b ? 1 : 0; }},
      {"Less", [](Count a, Count b, Count) { return a < b ? 1 : 0; }},
      {"Where", [](Count a, Count b, Count c) { return a != 0 ? b : c; }}};
  const auto function = functions.find(type);
  const auto broadcasts = [&](const Values& input) {
    return input.size() == 1 || std::ssize(input) == size;
  };
  if (function == functions.end() || !std::ranges::all_of(inputs, broadcasts)) return std::nullopt;
  Values result;
  for (Count i = 0; i < size; ++i) {
    const auto at = [&](std::size_t input) {
      const Values& values = inputs[std::min(input, inputs.size() - 1)];
      return values[i % values.size()];
    };
    result.push_back(function->second(at(0), at(1), at(2)));
  }
  return result;
}

std::optional<Values> from_values(const OnnxNode& node, const std::vector<Values>& inputs,
                                  Count size) {
  const std::string& type = node.type;
  const auto first_of = [&](std::size_t input, Count usual) {
    return input < inputs.size() && !inputs[input].empty() ? inputs[input].front() : usual;
  };
  Values result;
  if (type == "Concat") {
    for (const Values& input : inputs) result.insert(result.end(), input.begin(), input.end());
  } else if (type == "Gather" && inputs.size() == 2 && !inputs[0].empty()) {
    const Count last = std::ssize(inputs[0]) - 1;
    for (const Count index : inputs[1])
      result.push_back(inputs[0][std::min(position(index, last + 1), last)]);
  } else if (type == "Slice") {
    result = slice(inputs[0], first_of(1, node.attribute("starts", 0)),
                   first_of(2, node.attribute("ends", 0)), first_of(4, 1));
  } else if (type == "ConstantOfShape") {
    result.assign(size, node.attribute("value", 0));
  } else if (type == "ReduceProd") {
    result = {OnnxTensor{inputs[0], {}}.size()};
  } else if (type == "Identity" || type == "Cast" || type == "Reshape" || type == "Squeeze" ||
             type == "Unsqueeze") {
    result = inputs[0];
  } else {
    return each_value(type, inputs, size);
  }
  return result;
}

}  // namespace

std::optional<Values> fold_integers(const OnnxNode& node, const OnnxGraph& graph) {
  constexpr Count longest = 64;
  const OnnxTensor* first = graph.input(node, 0);
  const Count size = graph.tensors.at(node.outputs.front()).size();
  if (first == nullptr || size > longest) return std::nullopt;
  if (node.type == "Shape")
    return slice(first->shape, node.attribute("start", 0), node.attribute("end", longest), 1);
  if (node.type == "Size") return Values{first->size()};
  std::vector<Values> inputs;
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const OnnxTensor* input = graph.input(node, i);
    if (input != nullptr && !input->values) return std::nullopt;
    inputs.push_back(input != nullptr ? *input->values : Values());
  }
  std::optional<Values> result = from_values(node, inputs, size);
  return result && std::ssize(*result) == size ? result : std::nullopt;
}

}  // namespace xsim
