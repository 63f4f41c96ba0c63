#include "sim/frontend/tiling_file.hpp"
#include "sim/frontend/workload_loader.hpp"
#include "sim/input/json_reader.hpp"
#include "tests/fuzz/inputs.hpp"

namespace xsim::fuzz {
namespace {

void read_workload(const std::string& name, const std::string& input) {
  const Documents documents(name, input);
  const Workload workload = load_workload(documents.path, {documents.sets, {}});
  memory_per_chip(workload);
  for (const Phase& phase : workload.phases) {
    for (const Stage& stage : phase.stages) {
      for (const Op& op : stage.ops) located(op.where, "", [&] { return work_of(op, 0); });
    }
  }
}

std::vector<std::string> yaml_seeds() {
  std::vector<std::string> all =
      joined({samples("workloads", ".yaml", 30), samples("tests/formats", "workload.v1.yaml")});
  for (const std::string& model : samples("workloads/models", ".yaml")) {
    all.push_back("llm: {model: base, batch: 2}\n\f" + model +
                  "\fllm.tensor_parallel=2\nllm.pipeline_parallel=2\nllm.fusion=epilogues\n");
  }
  all.emplace_back(
      "overlap: true\nops:\n- {op: matmul, name: a, m: 4, n: 8, k: 16, sparsity: '2:4'}\n"
      "- {op: softmax, rows: 4, cols: 8, after: [a], repeat: 2, expect: 1 us}\n");
  return all;
}

std::vector<std::string> json_seeds() {
  return joined({samples("../shared/models/hf", ".json"),
                 samples("../shared/models/recent", ".json"),
                 {R"({"model_type": "llama", "hidden_size": 64, "num_hidden_layers": 2,
                      "intermediate_size": 128, "num_attention_heads": 4, "vocab_size": 99})",
                  R"({"a": ["\ud83d\ude00", -1e-5, null, true], /* b */ "b": {"c": [[]]}} // d)"}});
}

const RegisteredTarget workloads_entry(
    {"workloads",
     {{[](const std::string& input) { read_workload("work.yaml", input); }, yaml_seeds},
      {[](const std::string& input) { read_workload("config.json", input); }, json_seeds},
      {[](const std::string& input) { read_json_text(input, "config.json"); }, json_seeds},
      {[](const std::string& input) { read_tilings(saved("tilings.yaml", input)); },
       [] { return samples("tests/formats", "tilings.v1.yaml"); }}}});

}  // namespace
}  // namespace xsim::fuzz
