#include "sim/frontend/workload_loader.hpp"
#include "tests/fuzz/inputs.hpp"

namespace xsim::fuzz {
namespace {

std::vector<std::string> graph_seeds() {
  std::vector<std::string> seeds;
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::directory_iterator(test::source_path("../shared/cases/onnx"), absent))
    seeds.push_back(test::read_file(entry.path()));
  // One Relu on four floats, for a checkout without the reference data.
  seeds.emplace_back(
      "\x3a\x1f\x0a\x0c\x0a\x01x\x12\x01y\x22\x04Relu\x5a\x0f\x0a\x01x\x12\x0a\x0a\x08\x08\x01\x12"
      "\x04\x0a\x02\x08\x04");
  return seeds;
}

void read_graph(const std::string& input) {
  const Workload workload = load_workload(saved("graph.onnx", input), {});
  for_each_op(workload,
              [](const Op& op) { located(op.where, "", [&] { return work_of(op, 0); }); });
}

const RegisteredTarget onnx_entry({"onnx", {{read_graph, graph_seeds}}});

}  // namespace
}  // namespace xsim::fuzz
