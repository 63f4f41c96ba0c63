#include "sim/frontend/import/onnx_graph.hpp"

#include <fmt/format.h>
#include <onnx/defs/schema.h>
#include <onnx/onnx_pb.h>
#include <onnx/shape_inference/implementation.h>

#include <cstring>
#include <fstream>
#include <set>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

using onnx::TensorProto;

/// Constants up to this size may decide a shape, so inference is shown their data.
constexpr Count longest_shown = 64;
/// The ONNX library has shape inference for opsets up to this one.
constexpr Count newest_opset = 17;

std::optional<Dtype> dtype_of(int type) {
  switch (type) {
    case TensorProto::FLOAT:
    case TensorProto::DOUBLE: return Dtype::fp32;
    case TensorProto::FLOAT16: return Dtype::fp16;
    case TensorProto::BFLOAT16: return Dtype::bf16;
    case TensorProto::INT8:
    case TensorProto::UINT8: return Dtype::int8;
    default: return std::nullopt;
  }
}

bool is_integer(int type) {
  return type == TensorProto::INT64 || type == TensorProto::INT32 || type == TensorProto::BOOL;
}

/// Whether a constant is small and complete enough to pass to shape inference.
bool can_show(const TensorProto& tensor, Count size) {
  const int type = tensor.data_type();
  if (size > longest_shown || (!is_integer(type) && type != TensorProto::FLOAT)) return false;
  const Count width = type == TensorProto::INT64 ? 8 : type == TensorProto::BOOL ? 1 : 4;
  const Count listed = type == TensorProto::INT64   ? tensor.int64_data_size()
                       : type == TensorProto::FLOAT ? tensor.float_data_size()
                                                    : tensor.int32_data_size();
  return tensor.has_raw_data() ? std::ssize(tensor.raw_data()) == size * width : listed == size;
}

std::vector<Count> integers_of(const TensorProto& tensor) {
  std::vector<Count> values(tensor.int64_data().begin(), tensor.int64_data().end());
  values.insert(values.end(), tensor.int32_data().begin(), tensor.int32_data().end());
  const std::string& bytes = tensor.raw_data();
  const auto add_all = [&](auto value) {
    for (std::size_t at = 0; at + sizeof value <= bytes.size(); at += sizeof value) {
      std::memcpy(&value, bytes.data() + at, sizeof value);
      values.push_back(value);
    }
  };
  if (tensor.data_type() == TensorProto::INT64) add_all(std::int64_t{});
  if (tensor.data_type() == TensorProto::INT32) add_all(std::int32_t{});
  if (tensor.data_type() == TensorProto::BOOL) add_all(std::uint8_t{});
  return values;
}

bool has_subgraph(const onnx::NodeProto& proto) {
  return std::ranges::any_of(proto.attribute(), &onnx::AttributeProto::has_g);
}

OnnxNode outline_of(const onnx::NodeProto& proto) {
  OnnxNode node{proto.name(),
                proto.op_type(),
                {proto.input().begin(), proto.input().end()},
                {proto.output().begin(), proto.output().end()}};
  for (const onnx::AttributeProto& attribute : proto.attribute()) {
    std::vector<Count>& values = node.attributes[attribute.name()];
    values.assign(attribute.ints().begin(), attribute.ints().end());
    if (attribute.has_i()) values = {attribute.i()};
    if (attribute.has_t() && attribute.t().ByteSizeLong() < 1024)
      values = integers_of(attribute.t());
    if (attribute.name() == "auto_pad") node.auto_pad = attribute.s();
  }
  return node;
}

/// Infers node by node, since a shape may be computed from others by the graph itself.
class GraphReader {
 public:
  GraphReader(const onnx::ModelProto& model, const std::map<std::string, Count>& dims)
      : model_(model), dims_(dims) {
    for (const auto& opset : model.opset_import()) {
      if (opset.domain().empty() || opset.domain() == "ai.onnx") opset_ = opset.version();
    }
    for (const auto* infos : {&model.graph().value_info(), &model.graph().output()}) {
      for (const onnx::ValueInfoProto& info : *infos) stored_[info.name()] = &info.type();
    }
  }

  OnnxGraph read() {
    for (const TensorProto& weights : model_.graph().initializer())
      add_constant(weights.name(), weights);
    add_inputs();
    for (const onnx::NodeProto& proto : model_.graph().node()) {
      OnnxNode& node = graph_.nodes.emplace_back(outline_of(proto));
      try {
        add_outputs(proto, node);
      } catch (const ValueError& error) {
        throw ValueError(fmt::format("node {} ({} {}): {}", graph_.nodes.size(),
                                     printable(node.type), quote(node.name), error.what()));
      }
    }
    return std::move(graph_);
  }

 private:
  OnnxTensor& add(const std::string& name, Shape shape, int type) {
    if (std::ranges::any_of(shape, [](Count side) { return side < 0; }))
      throw ValueError("tensor " + quote(name) + " has a negative size");
    types_[name] = type;
    return graph_.tensors[name] = {std::move(shape), dtype_of(type)};
  }

  void add_constant(const std::string& name, const TensorProto& proto) {
    OnnxTensor& tensor = add(name, {proto.dims().begin(), proto.dims().end()}, proto.data_type());
    tensor.is_constant = true;
    if (!can_show(proto, tensor.size())) return;
    (shown_[name] = proto).set_name(name);
    if (is_integer(proto.data_type())) tensor.values = integers_of(proto);
  }

  void add_inputs() {
    std::set<std::string> symbols;
    std::set<std::string> missing;
    for (const onnx::ValueInfoProto& input : model_.graph().input()) {
      if (graph_.tensors.contains(input.name())) continue;
      const auto& type = input.type().tensor_type();
      if (!type.has_shape()) throw ValueError("input " + quote(input.name()) + " has no shape");
      Shape shape;
      for (const auto& side : type.shape().dim()) {
        if (side.dim_value() > 0) {
          shape.push_back(side.dim_value());
          continue;
        }
        // An unnamed symbolic dimension is named after its input and axis.
        const std::string symbol = side.dim_param().empty()
                                       ? fmt::format("{}_{}", input.name(), shape.size())
                                       : side.dim_param();
        symbols.insert(symbol);
        if (!dims_.contains(symbol)) missing.insert("--dim " + printable(symbol) + "=N");
        shape.push_back(dims_.contains(symbol) ? dims_.at(symbol) : 1);
      }
      add(input.name(), std::move(shape), type.elem_type());
    }
    for (const auto& [symbol, size] : dims_) {
      if (symbols.empty())
        throw ValueError("the graph has no symbolic size, and so none named " + quote(symbol));
      if (!symbols.contains(symbol))
        throw ValueError(unknown_name("symbolic size", symbol, {symbols.begin(), symbols.end()}));
    }
    if (!missing.empty())
      throw ValueError(
          fmt::format("the inputs have symbolic sizes; set them with {}", fmt::join(missing, " ")));
  }

  [[nodiscard]] std::optional<Shape> shape_of(const onnx::TypeProto& type) const {
    if (!type.tensor_type().has_shape()) return std::nullopt;
    Shape shape;
    for (const auto& side : type.tensor_type().shape().dim()) {
      if (!side.has_dim_value() && !dims_.contains(side.dim_param())) return std::nullopt;
      shape.push_back(side.has_dim_value() ? side.dim_value() : dims_.at(side.dim_param()));
    }
    return shape;
  }

  /// Newer opsets pass a reduction's axes as an input, which the ONNX library supports only for
  /// ReduceSum.
  void move_axes(const OnnxNode& node, onnx::NodeProto& proto) const {
    if (opset_ <= newest_opset || !node.type.starts_with("Reduce") || node.type == "ReduceSum")
      return;
    const OnnxTensor* axes = graph_.input(node, 1);
    if (axes == nullptr || !axes->values) return;
    onnx::AttributeProto& attribute = *proto.add_attribute();
    attribute.set_name("axes");
    attribute.set_type(onnx::AttributeProto::INTS);
    for (const Count axis : *axes->values) attribute.add_ints(axis);
    proto.mutable_input()->RemoveLast();
  }

  /// The graph of this node alone, with what the library infers as its `value_info`.
  [[nodiscard]] onnx::GraphProto infer(const onnx::NodeProto& proto, const OnnxNode& node) const {
    onnx::ModelProto alone;
    alone.set_ir_version(onnx::IR_VERSION);
    alone.add_opset_import()->set_version(std::min(opset_, newest_opset));
    onnx::GraphProto& graph = *alone.mutable_graph();
    onnx::NodeProto& copy = *graph.add_node() = proto;
    copy.clear_domain();
    move_axes(node, copy);
    // The ONNX library handles dilations only for MaxPool, whose output shapes are the same.
    if (node.type == "AveragePool" || node.type == "LpPool") copy.set_op_type("MaxPool");
    const onnx::OpSchema* rules =
        onnx::OpSchemaRegistry::Schema(node.type, static_cast<int>(std::min(opset_, newest_opset)));

    if (rules == nullptr || has_subgraph(proto) ||
        (!proto.domain().empty() && proto.domain() != "ai.onnx"))
      return {};
    check_for_the_library(node, copy, *rules);
    for (const std::string& name : std::set(node.inputs.begin(), node.inputs.end())) {
      if (name.empty()) continue;
      if (shown_.contains(name)) *graph.add_initializer() = shown_.at(name);
      onnx::ValueInfoProto& input = *graph.add_input();
      input.set_name(name);
      auto& type = *input.mutable_type()->mutable_tensor_type();
      type.set_elem_type(types_.at(name));
      auto& shape = *type.mutable_shape();
      for (const Count side : graph_.tensors.at(name).shape) shape.add_dim()->set_dim_value(side);
    }
    try {
      onnx::shape_inference::InferShapes(alone, onnx::OpSchemaRegistry::Instance(),
                                         {false, 1, false});
    } catch (const std::exception& error) {
      if (opset_ > newest_opset && stored_.contains(node.outputs.front())) return {};
      throw ValueError(fmt::format(
          "its inputs do not go together{}: {}",
          opset_ > newest_opset
              ? " by the rules of operator set 17; store its shape in the file's value_info"
              : "",
          printable(trim(error.what()))));
    }
    return graph;
  }

  /// Checks what the ONNX library's shape inference assumes, since it would crash otherwise.
  void check_for_the_library(const OnnxNode& node, const onnx::NodeProto& proto,
                             const onnx::OpSchema& rules) const {
    for (int i = 0; i < rules.min_input(); ++i) {
      if (i >= proto.input_size() || proto.input(i).empty())
        throw ValueError("an input is missing");
    }
    for (const char* key : {"strides", "dilations", "kernel_shape", "blocksize", "group"}) {
      const auto found = node.attributes.find(key);
      if (found != node.attributes.end() &&
          std::ranges::any_of(found->second, [](Count value) { return value < 1; }))
        throw ValueError(std::string(key) + " must be positive");
    }
    if (node.type.starts_with("Conv") &&
        graph_.input(node, 0)->shape.size() != graph_.input(node, 1)->shape.size())
      throw ValueError("its input and its weights differ in rank");
  }

  void add_outputs(const onnx::NodeProto& proto, OnnxNode& node) {
    if (node.outputs.empty() || node.outputs.front().empty()) throw ValueError("has no output");
    // A subgraph may read any tensor, and random numbers are drawn anew in each run.
    bool is_constant = !has_subgraph(proto) && !node.type.starts_with("Random");
    for (const std::string& name : node.inputs) {
      if (name.empty()) continue;
      if (!graph_.tensors.contains(name))
        throw ValueError("its input " + quote(name) +
                         " is made by no earlier node, or its shape is not known");
      is_constant &= graph_.tensors.at(name).is_constant;
    }
    if (node.type == "Constant" && proto.attribute_size() == 1 && proto.attribute(0).has_t())
      return add_constant(node.outputs.front(), proto.attribute(0).t());
    const onnx::GraphProto inferred = infer(proto, node);
    for (const std::string& name : node.outputs) {
      const auto info = std::ranges::find(inferred.value_info(), name, &onnx::ValueInfoProto::name);
      const bool is_known =
          (info != inferred.value_info().end() && add_if_whole(name, info->type())) ||
          (stored_.contains(name) && add_if_whole(name, *stored_.at(name)));
      if (!is_known && name == node.outputs.front()) guess_output(node, inferred.node_size() > 0);
      if (graph_.tensors.contains(name))
        graph_.tensors.at(name).is_constant =
            is_constant || node.type == "Shape" || node.type == "Size";
    }
    fold(node);
  }

  bool add_if_whole(const std::string& name, const onnx::TypeProto& type) {
    const std::optional<Shape> shape = shape_of(type);
    if (shape) add(name, *shape, type.tensor_type().elem_type());
    return shape.has_value();
  }

  void guess_output(OnnxNode& node, bool has_rules) {
    const OnnxTensor* first = graph_.input(node, 0);
    if (first == nullptr || (has_rules && !node.type.ends_with("Normalization")))
      throw ValueError(
          "the shape of its output cannot be inferred; store it in the file's value_info");
    add(node.outputs.front(), first->shape, types_.at(node.inputs.front()));
    node.has_guessed_shape = true;
  }

  void fold(const OnnxNode& node) {
    const std::string& name = node.outputs.front();
    OnnxTensor& tensor = graph_.tensors.at(name);
    const bool is_listed =
        node.type == "Constant" && node.attributes.size() == 1 && is_integer(types_.at(name));
    tensor.values = is_listed ? node.attributes.begin()->second : fold_integers(node, graph_);
    if (!tensor.values || !is_integer(types_.at(name))) return;
    TensorProto& shown = shown_[name];
    shown.set_name(name);
    shown.set_data_type(types_.at(name));
    for (const Count side : tensor.shape) shown.add_dims(side);
    for (const Count value : *tensor.values) {
      if (types_.at(name) == TensorProto::INT64) {
        shown.add_int64_data(value);
      } else {
        shown.add_int32_data(static_cast<std::int32_t>(value));
      }
    }
  }

  const onnx::ModelProto& model_;
  const std::map<std::string, Count>& dims_;
  Count opset_ = newest_opset;
  OnnxGraph graph_;
  std::map<std::string, int> types_;
  std::map<std::string, TensorProto> shown_;
  /// The shapes of node outputs that are stored in the file.
  std::map<std::string, const onnx::TypeProto*> stored_;
};

}  // namespace

OnnxGraph read_onnx_graph(const std::string& path, const std::map<std::string, Count>& dims) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw ValueError(std::string("cannot read: ") + std::strerror(errno));
  const google::protobuf::LogSilencer quiet;
  onnx::ModelProto model;
  if (!model.ParseFromIstream(&file) || model.graph().node_size() == 0)
    throw ValueError("is not an ONNX model, or is cut short");
  return GraphReader(model, dims).read();
}

}  // namespace xsim
