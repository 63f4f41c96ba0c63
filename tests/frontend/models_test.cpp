#include <algorithm>

#include "sim/frontend/llm/family.hpp"
#include "sim/frontend/llm/model.hpp"
#include "sim/input/yaml_reader.hpp"
#include "tests/support/accounts.hpp"
#include "tests/support/models.hpp"

namespace xsim::test {
namespace {

TEST_CASE("every sample config.json has the parameters and the cache that Transformers gives it") {
  if (!has_reference_data()) return;
  const std::vector<std::string> lines =
      split(read_file(shared_path("models/hf/expected.csv")), "\r\n");
  REQUIRE(lines.size() == 13);
  for (const std::string& line : std::span(lines).subspan(1)) {
    const std::vector<std::string> cells = split(line, ",");
    const std::string path = shared_path("models/hf/" + cells[0]);
    INFO(cells[0]);
    // The table has no figures for Mamba, whose size another test checks.
    if (line.find(",,,") != std::string::npos) {
      CHECK(model_bound(path).llm->state_bytes_per_sequence > 0);
      continue;
    }
    const LlmResult llm = model_bound(path).llm.value();
    CHECK(llm.parameters == std::stoll(cells[2]));
    CHECK(llm.active_parameters == std::stoll(cells[3]));
    CHECK(llm.kv_bytes_per_token == std::stoll(cells[4]));
  }
}

// The counts are those that the models' makers publish.
TEST_CASE("other members of the families have their published sizes") {
  const auto [json, parameters] = GENERATE(table<std::string, Count>(
      {{R"({"model_type": "gpt2", "n_embd": 1600, "n_head": 25, "n_layer": 48, "n_inner": null})",
        1'557'611'200},
       {R"({"model_type": "opt", "hidden_size": 1024, "ffn_dim": 4096, "num_attention_heads": 16, "num_hidden_layers": 24,
     "word_embed_proj_dim": 512, "do_layer_norm_before": false})",
        331'196'416},
       {R"({"model_type": "bert", "hidden_size": 1024, "intermediate_size": 4096, "num_attention_heads": 16,
     "num_hidden_layers": 24})",
        335'141'888},
       {R"({"model_type": "gemma2"})", 2'614'341'888},
       {R"({"model_type": "gemma3_text", "hidden_size": 1152, "intermediate_size": 6912, "num_attention_heads": 4,
     "num_key_value_heads": 1, "vocab_size": 262144, "sliding_window": 512})",
        999'885'952},
       {R"({"model_type": "gemma3", "text_config": {"hidden_size": 2560, "intermediate_size": 10240,
     "num_hidden_layers": 34, "model_type": "gemma3_text"}, "vision_config": {"hidden_size": 1152}})",
        3'880'263'168},
       {R"({"model_type": "phi3", "hidden_size": 3072, "intermediate_size": 8192, "num_attention_heads": 32,
     "num_hidden_layers": 32, "vocab_size": 32064, "sliding_window": 2047})",
        3'821'079'552},
       {R"({"model_type": "qwen3", "hidden_size": 1024, "intermediate_size": 3072, "num_attention_heads": 16,
     "num_key_value_heads": 8, "num_hidden_layers": 28, "vocab_size": 151936, "tie_word_embeddings": true})",
        596'049'920},
       {R"({"model_type": "qwen3_moe", "hidden_size": 2048, "intermediate_size": 6144, "num_attention_heads": 32,
     "head_dim": 128, "num_hidden_layers": 48, "vocab_size": 151936, "mlp_only_layers": []})",
        30'532'122'624},
       {R"({"model_type": "mamba", "num_hidden_layers": 24})", 129'135'360},
       {R"({"model_type": "falcon", "hidden_size": 8192, "num_attention_heads": 128, "num_kv_heads": 8,
     "num_hidden_layers": 60, "new_decoder_architecture": true})",
        41'303'293'952},
       {R"({"model_type": "gpt_oss", "num_hidden_layers": 24, "num_local_experts": 32})",
        20'914'757'184},
       {R"({"model_type": "t5", "d_model": 768, "num_heads": 12, "num_layers": 12, "num_decoder_layers": null,
     "feed_forward_proj": "gated-gelu", "tie_word_embeddings": false})",
        247'577'856},
       {R"({"model_type": "whisper", "d_model": 1280, "encoder_layers": 32, "decoder_layers": 4,
     "encoder_attention_heads": 20, "decoder_attention_heads": 20, "encoder_ffn_dim": 5120,
     "decoder_ffn_dim": 5120, "num_mel_bins": 128, "vocab_size": 51866})",
        808'878'080},
       {R"({"model_type": "roberta", "max_position_embeddings": 514, "type_vocab_size": 1})",
        124'645'632},
       {R"({"model_type": "falcon_mamba", "expand": 16, "hidden_size": 4096, "intermediate_size": 8192,
     "num_hidden_layers": 64, "vocab_size": 65024, "tie_word_embeddings": false})",
        7'272'665'088},
       {R"({"model_type": "olmoe", "intermediate_size": 1024})", 6'919'161'856}}));
  INFO(json);
  CHECK(config_bound(json).llm->parameters == parameters);
}

TEST_CASE("a family's own keys can be set, and a config without its family is refused") {
  CHECK(model_bound("gpt2", {"llm.n_layer=2"}).llm->kv_bytes_per_token == 2 * 2 * 768 * 2);
  CHECK_THAT(error_of([] {
               config_bound(R"({"architectures": ["FalconForCausalLM"], "hidden_size": 64})");
             }),
             Contains("FalconForCausalLM"));
}

TEST_CASE("a decode step of Mixtral reads two experts of each layer, and a larger batch more") {
  const Sets step{"llm.prompt_tokens=1", "llm.output_tokens=2"};
  const RunResult one = run(machine("npu"), workload("mixtral-8x7b", step), Fidelity::fast);
  constexpr Count expert_bytes = 22'548'578'304;
  CHECK(one.llm->expert_bytes_per_step == expert_bytes);
  CHECK(real(op_named(one, "decode.experts_gate_up").figures.dram_read_bytes +
             op_named(one, "decode.experts_down").figures.dram_read_bytes) ==
        Approx(real(expert_bytes)).epsilon(0.005));
  // Four tokens miss an expert with a chance of (3/4)^4.
  CHECK(real(model_bound("mixtral-8x7b", {"llm.batch=4"}).llm->expert_bytes_per_step) ==
        Approx(4 * real(expert_bytes) * (1 - 81.0 / 256)).epsilon(0.02));
  CHECK(model_bound("mixtral-8x7b", {"llm.batch=256"}).llm->expert_bytes_per_step ==
        4 * expert_bytes);
}

TEST_CASE("a sliding layer keeps and reads only its window") {
  const RunResult gemma =
      model_bound("gemma-3-27b", {"llm.prompt_tokens=32767", "llm.output_tokens=2"});
  CHECK(gemma.llm->kv_bytes == 3'120'562'176);
  CHECK(op_named(gemma, "decode.sliding.attention").figures.macs ==
        Count{52} * 32 * 2 * 128 * 1024);
  // The first 1,024 queries see 1 to 1,024 keys, and each later one 1,024.
  CHECK(op_named(gemma, "prefill.sliding.attention").figures.macs ==
        Count{52} * 32 * 2 * 128 * (1024 * 1025 / 2 + (32767 - 1024) * 1024));
  const std::string keys =
      "op: attention, heads: 8, head_dim: 64, q_len: 8192, kv_len: 8192, causal: true";
  for (const char* chip : {"npu", "a100"}) {
    const auto time_s = [&](const std::string& more) {
      return run(machine(chip), one_op(keys + more), Fidelity::fast).total.time_s;
    };
    CHECK(time_s(", window: 256") < 0.45 * time_s(""));
  }
}

TEST_CASE("attention reads the cache by KV heads, fused or not") {
  const std::string fused = GENERATE("true", "false");
  const RunResult result = run(
      machine("npu"),
      one_op(
          "op: attention, heads: 32, kv_heads: 8, head_dim: 128, q_len: 1, kv_len: 8192, fused: " +
          fused));
  CHECK(real(result.total.dram_read_bytes) == Approx(2 * 8 * 8192 * 128 * 2).epsilon(0.05));
}

TEST_CASE("latent attention reads its cache once in a decode step") {
  const RunResult result =
      run(machine("npu"),
          workload("deepseek-v3",
                   {"llm.num_hidden_layers=1", "llm.cached_tokens=32767", "llm.prompt_tokens=1",
                    "llm.output_tokens=1", "llm.tensor_parallel=8"}),
          Fidelity::fast);
  CHECK(real(op_named(result, "prefill.attention").figures.dram_read_bytes) ==
        Approx(8.0 * 32768 * 576 * 2).epsilon(0.02));
}

TEST_CASE("every family runs within its bounds on some kind of machine, the common ones on all",
          "[long]") {
  const std::array chips{machine("npu"), machine("cpu"), machine("t4")};
  const std::vector<std::string> common = split(
      "bert deepseek_v3 gemma2 gemma3 gpt2 llama mistral mixtral opt phi3 qwen2 qwen3 qwen3_moe",
      " ");
  const std::vector<std::string> encoders =
      split("bert clip_vision_model roberta vit xlm-roberta", " ");
  std::size_t turn = 0;
  for (const std::string& family : Family::names()) {
    const Machine* const in_turn = &chips.at(turn++ % chips.size());
    Sets sets;
    for (const std::string& key :
         split("num_hidden_layers=2 hidden_size=64 intermediate_size=96 moe_intermediate_size=32 "
               "num_attention_heads=2 num_key_value_heads=1 head_dim=32 vocab_size=100 "
               "prompt_tokens=20 output_tokens=2 first_k_dense_replace=1 sliding_window_pattern=2 "
               "num_experts_per_tok=2 q_lora_rank=32 state_heads=2 n_groups=1 state_size=16 "
               "attn_layer_period=2 attn_layer_offset=1 max_source_positions=12 image_size=64",
               " "))
      sets.push_back("llm." + key);
    const Model usual = load_model(read_yaml_text(
        fmt::format(
            "{{model_type: {}, num_hidden_layers: 2, hidden_size: 256, intermediate_size: 8, "
            "num_attention_heads: 16, num_key_value_heads: 1, vocab_size: 1}}",
            family),
        "sizes"));
    const auto shrink = [&](Count value, const char* key) {
      if (value > 0) sets.push_back(std::string("llm.") + key);
    };
    shrink(usual.experts, "num_experts=8");
    shrink(usual.shared_intermediate, "shared_expert_intermediate_size=32");
    shrink(usual.latent_rank, "kv_lora_rank=64");
    shrink(usual.picked_keys, "index_topk=8");
    shrink(usual.window, "sliding_window=8");
    shrink(usual.chunk, "attention_chunk_size=8");
    shrink(usual.encoder_layers, "encoder_layers=1");
    if (family == "llama4") sets.emplace_back("llm.intermediate_size_mlp=96");
    for (const Machine& chip : chips) {
      if (&chip != in_turn && std::ranges::count(common, family) == 0) continue;
      INFO(chip.name << ", " << family);
      const RunResult result = run(chip, workload("llm: {model_type: " + family + "}", sets));
      for (const OpResult& op : result.ops) check_bounds(chip, op.figures);
      CHECK(result.llm->tpot_s.has_value() == (std::ranges::count(encoders, family) == 0));
    }
  }
}

TEST_CASE("what does not fit still runs, and says so") {
  const RunResult result = model_bound("llama-2-70b");
  CHECK_FALSE(result.llm->fits);
  CHECK_THAT(result.warnings.at(0), Contains("the memory holds 32 GiB"));
  CHECK(result.llm->memory_bytes > result.llm->weight_bytes + result.llm->kv_bytes);
  CHECK(model_bound("llama-2-70b", {"llm.tensor_parallel=8"}).llm->fits);
}

TEST_CASE("a request beyond a model's last position gets a warning") {
  const RunResult result = model_bound("gpt2");
  REQUIRE(result.warnings.size() == 1);
  CHECK_THAT(result.warnings[0], Contains("1024 positions"));
}

}  // namespace
}  // namespace xsim::test
