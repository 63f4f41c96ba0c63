#pragma once

// What ONNX's CMake package would define.
#define ONNX_ML 1
#define ONNX_NAMESPACE onnx

#include <onnx/defs/parser.h>

#include <algorithm>

#include "tests/support/accounts.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {

/// A graph in ONNX's text form, and any functions after it. Inputs whose names start with a capital
/// become weights without data.
inline onnx::ModelProto parse_graph(const std::string& text, int opset = 17) {
  onnx::ModelProto model;
  const std::string whole =
      fmt::format(R"(<ir_version: 8, opset_import: ["" : {}]> )", opset) + text;
  const auto status = onnx::OnnxParser::Parse(model, whole.c_str());
  INFO(status.ErrorMessage());
  REQUIRE(status.IsOK());
  for (const onnx::ValueInfoProto& input : model.graph().input()) {
    if (input.name().front() > 'Z') continue;
    onnx::TensorProto& weights = *model.mutable_graph()->add_initializer();
    weights.set_name(input.name());
    weights.set_data_type(input.type().tensor_type().elem_type());
    for (const auto& side : input.type().tensor_type().shape().dim())
      weights.add_dims(side.dim_value());
  }
  return model;
}

inline std::string write_graph(const Scratch& folder, const std::string& text, int opset = 17) {
  return folder.write("graph.onnx", parse_graph(text, opset).SerializeAsString());
}

inline Workload graph_of(const std::string& text, const Sets& sets = {}, int opset = 23) {
  const Scratch folder;
  return workload(write_graph(folder, text, opset), sets);
}

/// The graph's roofline on `npu`, which must have a model of each of its nodes.
inline RunResult bounds_of(const std::string& text, const Sets& sets = {}, int opset = 23) {
  static const Machine chip = machine("npu");
  RunResult result = run(chip, graph_of(text, sets, opset), Fidelity::roofline);
  CHECK(result.warnings.empty());
  return result;
}

/// The kind of each op, with spaces between.
inline std::string kinds_in(const RunResult& result) {
  std::string kinds;
  for (const OpResult& op : result.ops) kinds += (kinds.empty() ? "" : " ") + op.op;
  return kinds;
}

inline std::vector<Op> ops_in(const Workload& graph) {
  std::vector<Op> ops;
  for_each_op(graph, [&](const Op& op) { ops.push_back(op); });
  return ops;
}

}  // namespace xsim::test
