#include "sim/frontend/import/onnx/expansion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/frontend/import/onnx/sequences.hpp"

namespace xsim::onnx_import {
namespace {

constexpr Count max_depth = 32;
constexpr Count max_trips = 1024;
constexpr Count max_nodes = 100'000;
constexpr std::size_t max_node_megabytes = 64;

/// About what a copy of the node takes.
std::size_t bytes_of(const GraphNode& node) {
  std::size_t bytes = node.origin.name.size() + node.type.size() + node.domain.size();
  for (const Tensor* input : node.inputs)
    bytes +=
        sizeof(Count) * (1 + (input != nullptr && input->elements ? input->elements->size() : 0));
  for (const auto& [key, attribute] : node.attributes)
    bytes += sizeof attribute + key.size() + attribute.text.size() +
             sizeof(Count) * (attribute.integers.size() + attribute.floats.size());
  return bytes;
}

/// One run of a body.
struct Scope {
  const Body* body = nullptr;
  /// A branch or a loop sees the tensors around it. A function does not.
  const Scope* outer = nullptr;
  /// Those of the function that it is in.
  const Attributes* arguments = nullptr;
  /// It goes before the names of its nodes.
  std::string prefix{};
  Count depth = 0;
  std::map<std::string, const Tensor*> tensors{};
};

class Expander {
 public:
  Expander(const Model& model, const Dims& dims, GraphBuilder builder, Location where)
      : model_(model), dims_(dims), builder_(std::move(builder)), where_(std::move(where)) {}

  Tensors run(Scope scope, const Tensors& inputs) {
    if (scope.depth > max_depth)
      throw ValueError(fmt::format(
          "functions, branches and loops are nested over {} deep; does a function call itself?",
          max_depth));
    const Body& body = *scope.body;
    for (std::size_t i = 0; i < body.inputs.size(); ++i) {
      if (!body.initializers.contains(body.inputs[i]))
        scope.tensors[body.inputs[i]] = i < inputs.size() ? inputs[i] : nullptr;
    }
    for (std::size_t i = 0; i < body.nodes.size(); ++i) {
      const FileNode& node = body.nodes[i];
      located(where_,
              fmt::format("node {} ({} {})", i + 1, printable(node.type),
                          quote(scope.prefix + node.name)),
              [&] { add(node, scope); });
    }
    Tensors outputs;
    for (const std::string& name : body.outputs)
      outputs.push_back(find(name, scope, scope.depth > 0));
    return outputs;
  }

 private:
  const Tensor* find(const std::string& name, const Scope& scope, bool must_exist = true) {
    for (const Scope* around = &scope; around != nullptr; around = around->outer) {
      if (const auto found = around->tensors.find(name); found != around->tensors.end())
        return found->second;
      const auto weights = around->body->initializers.find(name);
      if (weights == around->body->initializers.end()) continue;
      // Every trip of a loop reads the same weights.
      const Tensor*& added = initializers_[&weights->second];
      if (added == nullptr) added = builder_.graph.add(weights->second);
      return added;
    }
    if (!must_exist) return nullptr;
    throw ValueError(quote(name) + " is made by no earlier node, or its shape is not known");
  }

  void add(const FileNode& written, Scope& scope) {
    if (++serial_ > max_nodes)
      throw ValueError(fmt::format(
          "the graph has over {} nodes once its functions and loops are expanded", max_nodes));
    if (written.outputs.empty()) throw ValueError("has no output");
    GraphNode node{.type = written.type, .domain = written.domain};
    node.origin =
        builder_.origin = {written.name.empty() ? "" : scope.prefix + written.name, written.type,
                           serial_, model_.opset > 0 ? model_.opset : INT32_MAX};
    for (const std::string& name : written.inputs)
      node.inputs.push_back(name.empty() ? nullptr : find(name, scope));
    for (const auto& [key, attribute] : written.attributes) {
      if (attribute.reference.empty()) {
        node.attributes[key] = attribute;
      } else if (scope.arguments != nullptr && scope.arguments->contains(attribute.reference)) {
        node.attributes[key] = scope.arguments->at(attribute.reference);
      }
    }
    node_bytes_ += bytes_of(node) + sizeof(Count) * written.outputs.size();
    if (node_bytes_ > max_node_megabytes * 1'000'000)
      throw ValueError(fmt::format(
          "the nodes' names, inputs and attributes take over {} MB once functions and loops are "
          "expanded",
          max_node_megabytes));
    const Tensors outputs = outputs_of(node, written, scope);
    for (std::size_t i = 0; i < std::min(outputs.size(), written.outputs.size()); ++i) {
      if (outputs[i] != nullptr) scope.tensors[written.outputs[i]] = outputs[i];
    }
  }

  Tensors outputs_of(GraphNode& node, const FileNode& written, const Scope& scope) {
    if (const auto function = model_.functions.find({node.domain, node.type, written.overload});
        function != model_.functions.end()) {
      node.attributes.insert(function->second->defaults.begin(), function->second->defaults.end());
      const std::string& name = node.origin.name;
      return run({function->second, nullptr, &node.attributes,
                  name.empty() ? scope.prefix : name + '/', scope.depth + 1},
                 node.inputs);
    }
    if (node.is("If")) return branch(node, scope);
    if (node.is("Loop")) return loop(node, scope);
    if (node.is("Scan")) return scan(node, scope);
    const std::size_t before = builder_.graph.nodes.size();
    Tensors outputs{apply_to_sequence(node, builder_)};
    if (outputs.front() == nullptr) {
      Inferred declared;
      for (const std::string& name : written.outputs)
        declared.push_back(declared_tensor(*scope.body, name, dims_));
      outputs = builder_.add(node, declared);
    }
    if (builder_.graph.nodes.size() == before) ++builder_.graph.free[node.type];
    return outputs;
  }

  /// Checks that the body gives at least `results` tensors, and no gaps.
  Tensors run_inner(const GraphNode& node, const char* key, const Scope& scope,
                    const Tensors& inputs, std::size_t results) {
    const Body* body = node.attribute(key).body;
    if (body == nullptr) throw ValueError(fmt::format("it has no {}", key));
    if (++serial_ > max_nodes) throw ValueError("its loops are nested too often");
    Tensors outputs = run({body, &scope, scope.arguments, scope.prefix, scope.depth + 1}, inputs);
    if (outputs.size() < results || std::ranges::count(outputs, nullptr) > 0)
      throw ValueError(fmt::format("its {} has too few outputs", key));
    builder_.origin = node.origin;
    return outputs;
  }

  static std::optional<Count> known_value(const Tensor* tensor) {
    if (tensor == nullptr || !tensor->values || tensor->size() != 1) return std::nullopt;
    return whole(tensor->values->front());
  }

  void note(const GraphNode& node, std::string_view assumption) {
    const std::string text = fmt::format(
        "{}{} depends on data, so {}; `--dim INPUT=VALUE` sets an input that is one integer or "
        "boolean",
        node.type, node.origin.name.empty() ? "" : ' ' + quote(node.origin.name), assumption);
    add_once(builder_.graph.notes, text);
  }

  Tensors branch(const GraphNode& node, const Scope& scope) {
    const std::optional<Count> condition = known_value(&node.input(0));
    if (!condition) note(node, "its then_branch is timed");
    return run_inner(node, condition == 0 ? "else_branch" : "then_branch", scope, {}, 1);
  }

  /// What a loop carries from trip to trip, and what each trip adds to its further outputs.
  struct Carried {
    Tensors state;
    std::vector<Tensors> scanned{};

    void take(std::span<const Tensor* const> results) {
      std::copy_n(results.begin(), state.size(), state.begin());
      scanned.resize(results.size() - state.size());
      for (std::size_t i = 0; i < scanned.size(); ++i)
        scanned[i].push_back(results[state.size() + i]);
    }
  };

  /// Without a trip, only the body's declaration gives the other axes of a scanned output.
  const Tensor* empty_stack(const Body& body, const std::string& name, Count axis) {
    Tensor part{{}, Element::fp32};
    if (const auto found = body.declarations.find(name); found != body.declarations.end()) {
      part.type = found->second.type;
      for (const auto& [size, symbol] :
           found->second.sides.value_or(std::vector<Declaration::Side>()))
        part.shape.push_back(size >= 0 ? size : dims_.contains(symbol) ? dims_.at(symbol) : 0);
    }
    const std::size_t place = Tensor{Shape(part.shape.size() + 1)}.axis(axis);
    part.shape.insert(part.shape.begin() + static_cast<Count>(place), 0);
    return builder_.graph.add(std::move(part));
  }

  Tensors results_of(const GraphNode& node, const Carried& carried) {
    Tensors outputs = carried.state;
    if (const Body* body = node.attribute("body").body;
        body != nullptr && carried.scanned.empty()) {
      const std::size_t first = carried.state.size() + (node.is("Loop") ? 1 : 0);
      for (std::size_t i = first; i < body->outputs.size(); ++i)
        outputs.push_back(
            empty_stack(*body, body->outputs[i], node.integer("scan_output_axes", 0, i - first)));
    }
    for (std::size_t i = 0; i < carried.scanned.size(); ++i)
      outputs.push_back(
          stack(carried.scanned[i], node.integer("scan_output_axes", 0, i), builder_));
    return outputs;
  }

  static void check_trips(Count trips) {
    if (trips > max_trips)
      throw ValueError(
          fmt::format("it runs over {} times, which is as far as xsim unrolls", max_trips));
  }

  Tensors loop(const GraphNode& node, const Scope& scope) {
    if (node.inputs.size() < 2) throw ValueError("it needs a trip count and a condition, or gaps");
    const std::optional<Count> limit = known_value(node.inputs[0]);
    const bool has_condition = node.inputs[1] != nullptr;
    const Tensor* condition = has_condition ? node.inputs[1] : builder_.scalar(1, Element::boolean);
    Carried carried{{node.inputs.begin() + 2, node.inputs.end()}};
    for (Count trip = 0; trip < limit.value_or(INT64_MAX) && known_value(condition) != 0; ++trip) {
      if (!limit && (node.inputs[0] != nullptr || !has_condition || !known_value(condition)))
        throw ValueError(
            "only a run gives its number of trips; if that is an input of the graph, "
            "set it with --dim INPUT=N");
      if (!known_value(condition)) note(node, "it is timed for its most trips");
      check_trips(trip + 1);
      Tensors inputs{builder_.scalar(real(trip), Element::int64), condition};
      inputs.insert(inputs.end(), carried.state.begin(), carried.state.end());
      const Tensors results = run_inner(node, "body", scope, inputs, 1 + carried.state.size());
      if (has_condition) condition = results.front();
      carried.take(std::span(results).subspan(1));
    }
    return results_of(node, carried);
  }

  /// A trip reads its slice of each scanned input in place.
  Tensors scan(const GraphNode& node, const Scope& scope) {
    const Count scanned = node.positive("num_scan_inputs");
    const Count first = std::ssize(node.inputs) - scanned;
    if (first < 0) throw ValueError("num_scan_inputs is more than its inputs");
    const auto axis = [&](Count i) { return node.integer("scan_input_axes", 0, i); };
    const Count trips = node.input(first).side(axis(0));
    check_trips(trips);
    Carried carried{{node.inputs.begin(), node.inputs.begin() + first}};
    for (Count trip = 0; trip < trips; ++trip) {
      Tensors inputs = carried.state;
      for (Count i = 0; i < scanned; ++i) {
        const Tensor& all = node.input(first + i);
        Shape shape = all.shape;
        shape.erase(shape.begin() + static_cast<Count>(all.axis(axis(i))));
        inputs.push_back(builder_.view(&all, shape, trip * size_of(shape)));
      }
      carried.take(run_inner(node, "body", scope, inputs, carried.state.size()));
    }
    return results_of(node, carried);
  }

  const Model& model_;
  const Dims& dims_;
  GraphBuilder builder_;
  Location where_;
  std::map<const Tensor*, const Tensor*> initializers_;
  Count serial_ = 0;
  std::size_t node_bytes_ = 0;
};

}  // namespace

Graph expand(const Model& model, const Dims& dims, bool has_one_dtype, const Location& where) {
  Graph graph;
  located(where, "", [&] {
    const Body& body = *model.bodies.front();
    const Tensors inputs = add_inputs(body, dims, graph);
    for (const Tensor* output :
         Expander(model, dims, {graph, has_one_dtype}, where).run({&body}, inputs)) {
      if (output != nullptr)
        std::ranges::copy(output->elements.value_or(Tensors{output}),
                          std::back_inserter(graph.outputs));
    }
  });
  return graph;
}

}  // namespace xsim::onnx_import
