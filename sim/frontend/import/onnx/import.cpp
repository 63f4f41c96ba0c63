// An ONNX file becomes a workload in these steps:
//
//   reader        the file, as plain structs
//   expansion     functions, branches and loops; it hands each node to the
//   builder       which decomposes it, infers its shapes and folds constants
//   quantisation  nodes read quantised tensors directly
//   fusion        element-wise nodes join their producers
//   lowering      each kernel becomes ops, whose tensors the op writer shares

#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/frontend/import/importers.hpp"
#include "sim/frontend/import/onnx/expansion.hpp"
#include "sim/frontend/import/onnx/lowering.hpp"
#include "sim/frontend/import/onnx/quantisation.hpp"
#include "sim/input/bundled.hpp"

namespace xsim {
namespace onnx_import {
namespace {

struct OnnxKeys {
  Node file;
  Node dims;
};

const Schema<OnnxKeys>& onnx_schema() {
  static const auto keys =
      Schema<OnnxKeys>()
          .required("file", &OnnxKeys::file, accepts::node("a path"),
                    "The .onnx file. Its weights need not be there.")
          .derived("dims", &OnnxKeys::dims, accepts::node("a map"), "none",
                   "The symbolic sizes of its inputs, and the values of those that are one integer "
                   "or boolean, by name.");
  return keys;
}

std::string listed(const Tally& types) {
  std::vector<std::string> parts;
  for (const auto& [type, count] : types)
    parts.push_back(fmt::format("{} {}", count, printable(type)));
  return fmt::format("{}", fmt::join(parts, ", "));
}

/// The nodes of the file that start no kernel.
void count_fused(const std::vector<FusedNodes>& kernels, Tally& fused) {
  std::set<Count> counted;
  for (const FusedNodes& kernel : kernels) counted.insert(kernel.nodes.front().origin.serial);
  for (const FusedNodes& kernel : kernels) {
    for (const GraphNode& node : kernel.nodes) {
      if (counted.insert(node.origin.serial).second) ++fused[node.origin.type];
    }
  }
}

Workload to_workload(Graph& graph, const PrecisionChoice& choice, const Location& where) {
  Tally fused = absorb_dequantisations(graph);
  const std::vector<FusedNodes> kernels = fuse_nodes(graph);
  if (kernels.empty()) throw ValueError("no node does anything once the graph runs");
  count_fused(kernels, fused);
  OpWriter writer(graph, choice, where);
  Tally unknown;
  bool has_guesses = false;
  for (const FusedNodes& kernel : kernels) {
    const GraphNode& node = kernel.nodes.front();
    if (located(where,
                fmt::format("node {} ({})", quote(node.origin.name), printable(node.origin.type)),
                [&] { return lower_kernel(kernel, writer); }))
      continue;
    ++unknown[node.type];
    has_guesses |= node.has_guessed_shape;
  }
  const Tally inflated = writer.inflated;
  Workload workload = std::move(writer).finish();
  if (!graph.free.empty())
    workload.notes.push_back("views, and what is known before the graph runs, take no time: " +
                             listed(graph.free));
  if (!fused.empty())
    workload.notes.push_back("these run in another node's kernel: " + listed(fused));
  if (!inflated.empty())
    workload.notes.push_back(
        "these run as products that repeat values of their input or crop their result, so their "
        "bytes are too high: " +
        listed(inflated));
  std::ranges::copy(graph.notes, std::back_inserter(workload.notes));
  if (!unknown.empty()) {
    workload.warnings.push_back(fmt::format(
        "xsim has no model of {}; each is timed as one pass over its data{}", listed(unknown),
        has_guesses ? ", and its output taken to be as large as its first input" : ""));
  }
  return workload;
}

}  // namespace
}  // namespace onnx_import

Workload import_onnx(const Node& section, const PrecisionChoice& choice) {
  using namespace onnx_import;
  const OnnxKeys keys = onnx_schema().parse(section, "onnx");
  keys.dims.expect_map("onnx.dims");
  Dims dims;
  for (const Node& size : keys.dims.children)
    dims[size.key] = located(size.where, printable(size.key),
                             [&] { return accepts::count(0, Count{1} << 32).read(size); });
  const Location where{find_file(
      {"file", {}}, located(keys.file.where, "onnx.file", [&] { return keys.file.value(); }),
      keys.file.where)};
  return located(where, "", [&] {
    const Model model = read_model(where.source);
    Graph graph = expand(model, dims, choice.base.has_value(), where);
    return to_workload(graph, choice, where);
  });
}

const std::vector<Parameter>& onnx_parameters() { return onnx_import::onnx_schema().parameters(); }

}  // namespace xsim
