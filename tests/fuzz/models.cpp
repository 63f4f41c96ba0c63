#include "sim/frontend/workload_loader.hpp"
#include "tests/fuzz/inputs.hpp"
#include "tests/support/gguf.hpp"

namespace xsim::fuzz {
namespace {

void read_model(const std::string& path) {
  memory_per_chip(load_workload(path, {{parse_override("llm.prompt_tokens=4")}, {}}));
}

std::string config_of(const std::string& type) {
  return R"({"hidden_size": 256, "num_hidden_layers": 2, "intermediate_size": 256, "vocab_size": 99,
             "num_attention_heads": 16, "model_type": ")" +
         type + "\"}";
}

void read_family(const std::string& input) {
  refuse_outside_paths(input);
  saved("own.yaml", input);
  read_model(saved("model.json", config_of("own")));
}

void read_quantization(const std::string& input) {
  saved("hf_quant_config.json", input);
  read_model(saved("config.json", config_of("qwen3_moe")));
}

std::vector<std::string> quantization_seeds() {
  return {
      R"({"quant_method": "fp8", "weight_block_size": [128, 128], "ignore": ["re:.*[qk]_proj$", "*.0.mlp"]})",
      R"({"quant_method": "gptq", "bits": 4, "group_size": 32, "dynamic": {"+:.*": {"bits": 8}}})",
      R"({"quantization": {"quant_algo": "MIXED_PRECISION", "kv_cache_quant_algo": "FP8",
              "quantized_layers": {"lm_head": {"quant_algo": "NVFP4"}}}})",
      R"({"quant_method": "compressed-tensors", "config_groups": {"a": {"targets": ["Linear"],
              "weights": {"num_bits": 8, "type": "float"}, "input_activations": {"num_bits": 8}}}})"};
}

const RegisteredTarget models_entry(
    {"models",
     {{read_family, [] { return samples("workloads/families", ".yaml"); }},
      {read_quantization, quantization_seeds},
      {[](const std::string& input) { read_model(saved("model.gguf", input)); },
       [] {
         return std::vector{test::GgufWriter::tiny_llama().layer(0, 12).layer(1, 14).header()};
       }}}});

}  // namespace
}  // namespace xsim::fuzz
