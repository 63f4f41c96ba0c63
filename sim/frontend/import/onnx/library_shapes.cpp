#include <onnx/defs/schema.h>
#include <onnx/onnx_pb.h>
#include <onnx/shape_inference/implementation.h>

#include "sim/base/text.hpp"
#include "sim/frontend/import/onnx/shapes.hpp"

namespace xsim::onnx_import {
namespace {

void add_attribute(const std::string& key, const Attribute& given, onnx::NodeProto& node) {
  onnx::AttributeProto& attribute = *node.add_attribute();
  attribute.set_name(key);
  attribute.set_type(given.is_list ? onnx::AttributeProto::INTS : onnx::AttributeProto::INT);
  // A rule reads the form that it expects: a number or a list.
  for (const Count value : given.integers) attribute.add_ints(value);
  if (given.integers.size() == 1) attribute.set_i(given.integers.front());
  if (!given.text.empty()) attribute.set_s(given.text);
}

void add_input(const std::string& name, const Tensor& tensor, onnx::GraphProto& graph) {
  onnx::ValueInfoProto& input = *graph.add_input();
  input.set_name(name);
  auto& type = *input.mutable_type()->mutable_tensor_type();
  type.set_elem_type(static_cast<int>(tensor.type));
  auto& shape = *type.mutable_shape();
  for (const Count side : tensor.shape) shape.add_dim()->set_dim_value(side);
  if (!tensor.values || tensor.type != Element::int64) return;
  onnx::TensorProto& data = *graph.add_initializer();
  data.set_name(name);
  data.set_data_type(onnx::TensorProto::INT64);
  for (const Count side : tensor.shape) data.add_dims(side);
  for (const double value : *tensor.values) data.add_int64_data(whole(value));
}

void check_blocks(const GraphNode& node) {
  const Tensor& image = node.input(0, 4);
  const Count side = node.positive("blocksize");
  const bool divides = node.is("DepthToSpace")
                           ? image.side(1) % side == 0 && image.side(1) / side % side == 0
                           : image.side(2) % side == 0 && image.side(3) % side == 0;
  // Any block divides an empty image, and the library squares its side.
  if (!divides || side > INT32_MAX) throw ValueError("its blocksize does not divide its input");
}

/// Checks what the library's rules assume, since they would crash otherwise.
void check_for_the_library(const GraphNode& node, const onnx::OpSchema& rules) {
  for (int i = 0; i < rules.min_input(); ++i) static_cast<void>(node.input(i));
  for (const char* key : {"strides", "dilations", "kernel_shape", "blocksize", "group"}) {
    for (std::size_t i = 0; i < node.attribute(key).integers.size(); ++i)
      static_cast<void>(node.positive(key, 0, i));
  }
  if (node.is("ConvTranspose") && node.input(0, 3).rank() != node.input(1).rank())
    throw ValueError("its input and its weights differ in rank");
  if (node.is("DFT STFT")) static_cast<void>(node.input(0, 3));
  if (node.is("MaxUnpool") && node.input(0, 3).rank() != node.input(1).rank())
    throw ValueError("its input and its indices differ in rank");
  if (node.is("DepthToSpace SpaceToDepth")) check_blocks(node);
  if (node.is("GatherND")) {
    const Count batch_axes = node.integer("batch_dims", 0);
    if (batch_axes < 0 || batch_axes >= std::min(node.input(0).rank(), node.input(1).rank()))
      throw ValueError("batch_dims must be from 0 to below the rank of each input");
  }
}

std::optional<Tensor> inferred_tensor(const onnx::GraphProto& graph, const std::string& name) {
  const auto found = std::ranges::find(graph.value_info(), name, &onnx::ValueInfoProto::name);
  if (found == graph.value_info().end() || !found->type().tensor_type().has_shape())
    return std::nullopt;
  Tensor tensor{{}, static_cast<Element>(found->type().tensor_type().elem_type())};
  for (const auto& side : found->type().tensor_type().shape().dim()) {
    if (!side.has_dim_value()) return std::nullopt;
    tensor.shape.push_back(side.dim_value());
  }
  return tensor;
}

}  // namespace

std::optional<Inferred> infer_by_library(const GraphNode& node, std::size_t outputs) {
  const auto opset = static_cast<int>(std::clamp<Count>(node.origin.opset, 1, library_opset));
  const onnx::OpSchema* rules = onnx::OpSchemaRegistry::Schema(node.type, opset);
  if (rules == nullptr || !rules->has_type_and_shape_inference_function()) return std::nullopt;
  check_for_the_library(node, *rules);
  // A graph of this node alone, since a shape may be computed from others by the graph itself.
  onnx::ModelProto model;
  model.set_ir_version(onnx::IR_VERSION);
  model.add_opset_import()->set_version(opset);
  onnx::GraphProto& graph = *model.mutable_graph();
  onnx::NodeProto& proto = *graph.add_node();
  proto.set_op_type(node.type);
  for (const auto& [key, attribute] : node.attributes) {
    if (attribute.body != nullptr) return std::nullopt;
    add_attribute(key, attribute, proto);
  }
  for (const Tensor* input : node.inputs) {
    const std::string name = input != nullptr ? "in" + std::to_string(proto.input_size()) : "";
    proto.add_input(name);
    if (input != nullptr) add_input(name, *input, graph);
  }
  for (std::size_t i = 0; i < outputs; ++i) proto.add_output("out" + std::to_string(i));
  try {
    onnx::shape_inference::InferShapes(model, onnx::OpSchemaRegistry::Instance(),
                                       {false, 1, false});
  } catch (const std::exception& error) {
    throw ValueError("its inputs do not go together: " + printable(trim(error.what())));
  }
  Inferred results;
  for (const std::string& name : proto.output()) results.push_back(inferred_tensor(graph, name));
  return results;
}

}  // namespace xsim::onnx_import
