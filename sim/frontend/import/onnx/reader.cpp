#include <google/protobuf/unknown_field_set.h>
#include <onnx/onnx_pb.h>

#include <cstring>
#include <fstream>

#include "sim/base/input_file.hpp"
#include "sim/frontend/import/onnx/model.hpp"

namespace xsim::onnx_import {
namespace {

/// The numbers of fields that ONNX 1.12's classes do not have.
constexpr int function_defaults_field = 11;
constexpr int function_overload_field = 13;
constexpr int node_overload_field = 8;

std::vector<std::string> fields_of(const google::protobuf::MessageLite& message, int number) {
  google::protobuf::UnknownFieldSet fields;
  fields.ParseFromString(message.SerializeAsString());
  std::vector<std::string> found;
  for (int i = 0; i < fields.field_count(); ++i) {
    const google::protobuf::UnknownField& field = fields.field(i);
    if (field.number() == number && field.type() == field.TYPE_LENGTH_DELIMITED)
      found.emplace_back(field.length_delimited());
  }
  return found;
}

std::string text_field_of(const google::protobuf::MessageLite& message, int number) {
  const std::vector<std::string> texts = fields_of(message, number);
  return texts.empty() ? "" : texts.back();
}

template <class Value, class Listed>
Numbers numbers_in(const std::string& bytes, const Listed& listed) {
  Numbers numbers;
  for (const auto value : listed) numbers.push_back(static_cast<double>(value));
  for (std::size_t at = 0; at + sizeof(Value) <= bytes.size(); at += sizeof(Value)) {
    Value value{};
    std::memcpy(&value, bytes.data() + at, sizeof value);
    numbers.push_back(static_cast<double>(value));
  }
  return numbers;
}

Numbers numbers_of(const onnx::TensorProto& proto) {
  const std::string& bytes = proto.raw_data();
  switch (static_cast<Element>(proto.data_type())) {
    case Element::fp32: return numbers_in<float>(bytes, proto.float_data());
    case Element::fp64: return numbers_in<double>(bytes, proto.double_data());
    case Element::int64: return numbers_in<std::int64_t>(bytes, proto.int64_data());
    case Element::int32: return numbers_in<std::int32_t>(bytes, proto.int32_data());
    case Element::boolean: return numbers_in<std::uint8_t>(bytes, proto.int32_data());
    default: return {};
  }
}

Tensor tensor_of(const onnx::TensorProto& proto) {
  Tensor tensor{
      {proto.dims().begin(), proto.dims().end()}, static_cast<Element>(proto.data_type()), true};
  if (tensor.size() > max_folded_values) return tensor;
  if (Numbers values = numbers_of(proto); std::ssize(values) == tensor.size())
    tensor.values = std::move(values);
  return tensor;
}

Declaration declaration_of(const onnx::TypeProto::Tensor& type) {
  Declaration declaration{static_cast<Element>(type.elem_type()), {}};
  if (!type.has_shape()) return declaration;
  declaration.sides.emplace();
  for (const auto& side : type.shape().dim())
    declaration.sides->push_back({side.has_dim_value() ? side.dim_value() : -1, side.dim_param()});
  return declaration;
}

std::string domain_of(const std::string& domain) { return domain == "ai.onnx" ? "" : domain; }

class Reader {
 public:
  explicit Reader(const onnx::ModelProto& proto) {
    for (const auto& opset : proto.opset_import()) {
      if (domain_of(opset.domain()).empty()) model.opset = opset.version();
    }
    add_graph(proto.graph());
    for (const onnx::FunctionProto& function : proto.functions())
      model.functions[{domain_of(function.domain()), function.name(),
                       text_field_of(function, function_overload_field)}] = add_function(function);
  }

  Model model;

 private:
  template <class Proto>
  Body& add_nodes(const Proto& proto) {
    Body& body = *model.bodies.emplace_back(std::make_unique<Body>());
    for (const onnx::NodeProto& each : proto.node()) {
      FileNode node{each.name(),
                    each.op_type(),
                    domain_of(each.domain()),
                    each.domain().empty() ? "" : text_field_of(each, node_overload_field),
                    {each.input().begin(), each.input().end()},
                    {each.output().begin(), each.output().end()},
                    {}};
      for (const onnx::AttributeProto& attribute : each.attribute())
        node.attributes[attribute.name()] = attribute_of(attribute);
      body.nodes.push_back(std::move(node));
    }
    return body;
  }

  const Body* add_graph(const onnx::GraphProto& graph) {
    Body& body = add_nodes(graph);
    for (const auto& input : graph.input()) body.inputs.push_back(input.name());
    for (const auto& output : graph.output()) body.outputs.push_back(output.name());
    for (const auto* infos : {&graph.value_info(), &graph.output(), &graph.input()}) {
      for (const onnx::ValueInfoProto& each : *infos)
        body.declarations[each.name()] = declaration_of(each.type().tensor_type());
    }
    for (const onnx::TensorProto& tensor : graph.initializer())
      body.initializers[tensor.name()] = tensor_of(tensor);
    return &body;
  }

  const Body* add_function(const onnx::FunctionProto& function) {
    Body& body = add_nodes(function);
    body.inputs.assign(function.input().begin(), function.input().end());
    body.outputs.assign(function.output().begin(), function.output().end());
    for (const std::string& bytes : fields_of(function, function_defaults_field)) {
      if (onnx::AttributeProto attribute; attribute.ParseFromString(bytes))
        body.defaults[attribute.name()] = attribute_of(attribute);
    }
    return &body;
  }

  Attribute attribute_of(const onnx::AttributeProto& proto) {
    Attribute attribute{.integers = {proto.ints().begin(), proto.ints().end()},
                        .floats = {proto.floats().begin(), proto.floats().end()},
                        .text = proto.s(),
                        .reference = proto.ref_attr_name(),
                        .is_list = proto.ints_size() > 0};
    if (proto.has_i() || proto.type() == onnx::AttributeProto::INT)
      attribute.integers = {proto.i()};
    if (proto.has_f()) attribute.floats = {proto.f()};
    if (proto.has_t()) attribute.tensor = std::make_shared<Tensor>(tensor_of(proto.t()));
    if (proto.has_g()) attribute.body = add_graph(proto.g());
    return attribute;
  }
};

}  // namespace

Model read_model(const std::string& path) {
  check_is_no_output(path);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw ValueError(std::string("cannot read: ") + std::strerror(errno));
  const google::protobuf::LogSilencer quiet;
  onnx::ModelProto proto;
  if (!proto.ParseFromIstream(&file) || proto.graph().node_size() == 0)
    throw ValueError("is not an ONNX model, or is cut short");
  return Reader(proto).model;
}

}  // namespace xsim::onnx_import
