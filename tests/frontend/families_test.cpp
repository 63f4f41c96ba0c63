#include "tests/support/models.hpp"

namespace xsim::test {
namespace {

TEST_CASE("every recent config.json has the sizes that Transformers gives it") {
  if (!has_reference_data()) return;
  const auto rows = reference_rows("models/recent/expected.csv");
  REQUIRE(rows.size() == 38);
  for (const std::vector<std::string>& cells : rows) {
    INFO(cells[0]);
    const LlmSizes llm = workload(shared_path("models/recent/" + cells[0]),
                                  {"llm.prompt_tokens=2", "llm.output_tokens=1"})
                             .llm.value();
    CHECK(llm.parameters == std::stoll(cells[2]));
    CHECK(llm.active_parameters == std::stoll(cells[3]));
    CHECK(llm.kv_bytes_per_token == std::stoll(cells[4]));
    CHECK(llm.indexer_bytes_per_token == std::stoll(cells[5]));
    CHECK(llm.state_bytes_per_sequence == 4 * std::stoll(cells[6]) + 2 * std::stoll(cells[7]));
  }
}

TEST_CASE("the newer bundled models have the sizes of their config.json") {
  const auto [name, parameters] =
      GENERATE(table<std::string, Count>({{"qwen3-32b", 32'762'123'264},
                                          {"qwen3-235b-a22b", 235'093'634'560},
                                          {"qwen3-next-80b-a3b", 79'674'391'296},
                                          {"gpt-oss-120b", 116'829'156'672},
                                          {"llama-4-scout", 107'769'861'120},
                                          {"deepseek-v3.2", 671'877'929'216},
                                          {"nemotron-3-nano", 31'577'937'344}}));
  const Workload model = workload(name, {"llm.prompt_tokens=2", "llm.output_tokens=1"});
  CHECK(model.llm->parameters == parameters);
  CHECK(model.warnings.empty());
}

TEST_CASE("a config.json takes Transformers' defaults, and a model's own file derives its keys") {
  CHECK(model_bound(sample_config("qwen2kv")).llm->kv_bytes_per_token == 2 * 2 * 32 * 128 * 2);
  const auto up_macs = [](const std::string& model) {
    return op_named(model_bound(model, {"llm.prompt_tokens=1"}), "prefill.up").figures.macs;
  };
  CHECK(up_macs(sample_config("opt")) == Count{24} * 2048 * 3072);
  CHECK(up_macs("llm: {model_type: opt, hidden_size: 1200}") == Count{12} * 1200 * 4800);
  CHECK(model_bound(sample_config("kimi_k2")).llm->parameters == 11'199'488);
  CHECK(model_bound(sample_config("gpt_oss")).llm->kv_bytes_per_token == 2048);
}

TEST_CASE("of a model of text and images, the language model is built") {
  const RunResult result = model_bound(sample_config("vl_llava"));
  CHECK(result.llm->parameters == 36'708'224);
  CHECK_THAT(lines_of(result.notes), Contains("left out: vision_config"));
  CHECK_THAT(error_of([] {
               config_bound(R"({"model_type": "llava", "text_config": {"model_type": "rwkv"}})");
             }),
             Contains("config.json:1") && Contains("model_type \"rwkv\" is not supported"));
}

TEST_CASE("architectures decides whether a model generates") {
  const RunResult reward = model_bound(sample_config("reward"));
  CHECK_FALSE(reward.llm->tpot_s);
  CHECK(reward.llm->kv_bytes == 0);
  CHECK(op_named(reward, "prefill.score").figures.macs == 4096);
  CHECK(op_named(reward, "prefill.attention").figures.macs ==
        Count{32} * 32 * 256 * 2048 * 2049 / 2);

  const RunResult embedding = model_bound(sample_config("embgemma"));
  CHECK_FALSE(embedding.llm->tpot_s);
  CHECK(embedding.llm->parameters == 302'863'104);
  CHECK(op_named(embedding, "prefill.full.attention").figures.macs ==
        Count{4} * 3 * 512 * 2048 * 2048);
  // A query sees 256 keys on each side, but for those near an end.
  CHECK(op_named(embedding, "prefill.sliding.attention").figures.macs ==
        Count{20} * 3 * 512 * (2048 * 513 - 256 * 257));
  CHECK(model_bound(sample_config("reward"), {"llm.head=logits"}).llm->tpot_s);
}

TEST_CASE("a user's own family or alias is a file, or a model_type that is set") {
  const Scratch folder;
  const std::string config = folder.write(
      "config.json",
      R"({"model_type": "mine", "width": 64, "hidden_size": 128, "intermediate_size": 32,
          "num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 10, "style": "plain"})");
  const auto parameters = [&](const Sets& sets = {}) {
    return workload(config, sets).llm->parameters;
  };
  const auto llama = [](Count width, Count matrices) {
    return width * (2 * 10 + 4 * width + matrices * 32 + 3);
  };
  CHECK_THAT(error_of(parameters), Contains("model_type \"mine\" is not supported"));
  CHECK(parameters({"llm.model_type=llama"}) == llama(128, 3));

  const std::string alias = folder.write("alias.yaml", "version: 1\nextends: llama");
  CHECK(parameters({"llm.model_type=" + alias}) == llama(128, 3));

  const auto define = [&](const std::string& text) { folder.write("mine.yaml", text); };
  define(
      "extends: alias\nreads: {width: hidden_size}\nswitches: {style: {plain: {activation: "
      "relu}}}");
  CHECK(parameters() == llama(64, 2));
  CHECK(parameters({"llm.activation=gated"}) == llama(64, 3));

  const auto [text, cause] = GENERATE(table<std::string, std::string>(
      {{"extends: llama\nswitches: {style: {fancy: {}}}", "style \"plain\" is not supported"},
       {"extends: mine", "leads back to itself"},
       {"reads: {width: hidden_size}", "needs `extends`"},
       {"version: 2\nextends: llama", "reads version 1"},
       {"extends: llama\ndefault: {}", "mine.yaml:2"},
       {"extends: llama\ndefaults: {nrom: layer}", "mine.yaml:2"},
       {"extends: llama\nreads: {width: {a: b}}", "mine.yaml:2"},
       {"extends: llama\nreads: {width: hiden_size}", "mine.yaml:2"},
       {"extends: llama\nswitches: {style: {plain: {}, fancy: {nrom: layer}}}", "mine.yaml:2"},
       {"extends: llama\nswitches: {style: {plain: {}, fancy: {norm: lyer}}}", "mine.yaml:2"},
       {"extends: decodr", "did you mean \"decoder\""},
       {"extends: other.yaml", "there is no file"},
       {"extends: llama\nmodules: {qurey: q}", "did you mean \"query\""}}));
  define(text);
  CHECK_THAT(error_of(parameters), Contains(cause));
}

TEST_CASE("a hybrid's layers run in their order, and its state does not grow") {
  const Sets sets{"llm.batch=3", "llm.prompt_tokens=9", "llm.output_tokens=2"};
  const RunResult result = model_bound("nemotron-3-nano", sets);
  CHECK(op_named(result, "decode.recurrent.scan").count == 23);
  CHECK(op_named(result, "decode.full.attention").count == 6);
  CHECK(result.llm->kv_bytes == 3 * 10 * 6144);
  Sets split = sets;
  split.emplace_back("llm.tensor_parallel=2");
  const LlmResult llm = model_bound("nemotron-3-nano", split).llm.value();
  CHECK(llm.memory_bytes ==
        llm.weight_bytes + llm.activation_bytes + llm.kv_bytes + 3 * llm.state_bytes_per_sequence);
  CHECK_THAT(lines_of(config_bound(R"({"model_type": "mamba"})", {"kv_dtype=fp8"}).warnings),
             Contains("kv_dtype has no effect"));
}

TEST_CASE("layers that share a KV cache keep none, and read their owner's") {
  const Scratch folder;
  const Workload model =
      workload(folder.write("config.json", R"({"model_type": "gemma4_text", "num_hidden_layers": 15,
      "hidden_size": 64, "intermediate_size": 32, "num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 8,
      "global_head_dim": 16, "vocab_size": 10, "num_kv_shared_layers": 9, "use_double_wide_mlp": true,
      "hidden_size_per_layer_input": 4, "vocab_size_per_layer_input": 10})"));
  CHECK(model.llm->kv_bytes_per_token == 2 * 2 * (5 * 8 + 16));
  // Queries, the output and their gains in all layers; keys, values and their gains in six.
  constexpr Count attention = (12 * 8 + 3 * 16) * (4 * 64 + 1) + (5 * 8 + 16) * (2 * 64 + 1);
  constexpr Count layer_inputs = 15 * (4 * (10 + 3 * 64) + 64) + 4;
  CHECK(model.llm->parameters ==
        attention + layer_inputs + 64 * ((6 + 2 * 9) * 3 * 32 + 15 * 4 + 1 + 10));
  std::map<std::string, TensorRef> keys;
  for_each_task(model, [&](const Op& op, const Task& task) {
    if (op.kind == "attention") keys[op.name] = task.tensors[1];
  });
  CHECK(keys.at("decode.sliding.layer6.attention").address(6, 0) ==
        keys.at("decode.sliding.layer4.attention").address(0, 0));
  CHECK(keys.at("decode.full.layer11.attention").base ==
        keys.at("decode.full.layer5.attention").base);
}

TEST_CASE("an encoder-decoder encodes its prompt once, and attends to it in every step") {
  const RunResult t5 =
      config_bound(R"({"model_type": "t5"})", {"llm.prompt_tokens=100", "llm.output_tokens=5"});
  CHECK(op_named(t5, "prefill.encoder.attention").figures.macs == 6 * 8 * 128 * 100 * 100);
  CHECK(op_named(t5, "prefill.cross_kv").figures.macs == 6 * 100 * 512 * 1024);
  CHECK_FALSE(has_op(t5, "decode.cross_kv"));
  CHECK(op_named(t5, "decode.cross_attention").figures.macs == 4 * 6 * 8 * 128 * 100);
  CHECK(t5.llm->kv_bytes == (100 + 5) * 12288);
  CHECK(config_bound(R"({"model_type": "t5", "architectures": ["T5EncoderModel"]})")
            .llm->parameters == 35'330'816);

  const RunResult vit = config_bound(R"({"model_type": "vit"})", {"llm.prompt_tokens=9"});
  CHECK(op_named(vit, "prefill.patch_embedding").figures.macs == 196 * 768 * 768);
  CHECK_THAT(lines_of(vit.warnings), Contains("always 197 tokens"));
}

TEST_CASE("chunked and sparse layers attend to no more keys than they may") {
  const RunResult chunked = model_bound(
      "llama-4-scout", {"llm.cached_tokens=8000", "llm.prompt_tokens=8383", "llm.output_tokens=4"});
  const auto pairs = [](Count keys) { return keys * (keys + 1) / 2; };
  constexpr Count per_pair = Count{36} * 40 * 256;
  CHECK(op_named(chunked, "prefill.chunked.attention").figures.macs ==
        per_pair * (pairs(8192) - pairs(8000) + pairs(8191)));
  CHECK(op_named(chunked, "decode.chunked.attention").figures.macs == per_pair * (8192 + 1 + 2));

  const RunResult sparse =
      model_bound("deepseek-v3.2", {"llm.prompt_tokens=3000", "llm.output_tokens=2"});
  constexpr Count per_latent_pair = Count{61} * 128 * (576 + 512);
  CHECK(op_named(sparse, "prefill.attention").figures.macs ==
        per_latent_pair * (pairs(2048) + Count{952} * 2048));
  CHECK(op_named(sparse, "decode.attention").figures.macs == per_latent_pair * 2048);
  CHECK(op_named(sparse, "decode.index_scores").figures.macs == Count{61} * 64 * 129 * 3001);
}

TEST_CASE("Gemma 4 takes the shapes of its full layers from per_layer_config") {
  const auto kv_bytes = [](const std::string& layers, const Sets& sets = {}) {
    return config_model(R"({"model_type": "gemma4", "num_hidden_layers": 8, "per_layer_config": )" +
                            layers + '}',
                        sets)
        .llm->kv_bytes_per_token;
  };
  const std::string both =
      R"({"5": {"head_dim": 64, "num_key_value_heads": 2}, "07": {"head_dim": 64, "num_key_value_heads": 2}})";
  CHECK(kv_bytes(both) == 4 * (6 * 4 * 256 + 2 * 2 * 64));
  CHECK(kv_bytes(both, {"llm.num_hidden_layers=2"}) == 4 * (4 * 256 + 2 * 64));
  CHECK(kv_bytes("{}") == 4 * 8 * 4 * 256);
  CHECK_THAT(error_of([&] { kv_bytes(R"({"5": {"head_dim": 64}})"); }),
             Contains("shape of layer 7"));
  CHECK_THAT(error_of([&] { kv_bytes(R"({"0": {"head_dim": 64}})"); }),
             Contains("shape of layer 0"));
  CHECK_THAT(error_of([&] { kv_bytes(R"({"5": {"hidden_size": 64}})"); }),
             Contains("config.json:1") && Contains("\"hidden_size\" is not supported"));
}

TEST_CASE("a config's layers are of the kinds that Transformers makes them") {
  const auto [keys, op, count] = GENERATE(table<std::string, std::string, Count>(
      {{R"("jamba", "num_experts": 1, "num_hidden_layers": 8)", "router", 0},
       {R"("jamba", "num_experts": 2, "num_hidden_layers": 8)", "router", 4},
       {R"("qwen2_moe", "use_sliding_window": true, "max_window_layers": 5, "sliding_window": 1)",
        "sliding.attention", 3},
       {R"("gemma4", "num_hidden_layers": 8, "use_bidirectional_attention": "vision")",
        "full.attention", 2},
       {R"("nemotron_h", "hybrid_override_pattern": "M*", "num_hidden_layers": 8)", "scan", 1}}));
  INFO(keys);
  Count found = 0;
  for (const OpResult& each : config_bound(R"({"model_type": )" + keys + '}',
                                           {"llm.prompt_tokens=2", "llm.output_tokens=1"})
                                  .ops) {
    if (each.name.starts_with("prefill") && each.name.ends_with(op)) found += each.count;
  }
  CHECK(found == count);
}

TEST_CASE("a config's other spellings and defaults give the same model") {
  const auto [brief, full] = GENERATE(table<std::string, std::string>(
      {{R"("nemotron_h", "hybrid_override_pattern": "ME", "mamba_n_groups": 2, "mamba_d_conv": 3, "mamba_conv_bias": false)",
        R"("nemotron_h", "hybrid_override_pattern": "ME", "n_groups": 2, "conv_kernel": 3, "use_conv_bias": false,
           "n_routed_experts": 8, "moe_intermediate_size": 7688, "moe_shared_expert_intermediate_size": 7688)"},
       {R"("gemma4", "vocab_size": 9)",
        R"("gemma4", "vocab_size": 9, "vocab_size_per_layer_input": 262144)"}}));
  CHECK(config_model(R"({"model_type": )" + brief + '}').llm->parameters ==
        config_model(R"({"model_type": )" + full + '}').llm->parameters);
}

TEST_CASE("Falcon-H1 and Granite 4 have the parameters of Transformers' modules") {
  // Counted by hand. A Mamba head that is auto or left out gets its share of the channels.
  const std::string falcon = R"("falcon_h1", "hidden_size": 512, "num_hidden_layers": 24,
      "intermediate_size": 768, "num_attention_heads": 8, "num_key_value_heads": 2, "vocab_size": 32768,
      "mamba_d_state": 64, )";
  const std::string granite = R"("granitemoehybrid", "hidden_size": 1536, "num_hidden_layers": 40,
      "intermediate_size": 512, "num_local_experts": 64, "num_experts_per_tok": 6, "num_attention_heads": 12,
      "num_key_value_heads": 4, "vocab_size": 100352, "mamba_d_state": 128, "mamba_n_heads": 48,
      "layer_types": ["mamba", "mamba", "mamba", "mamba", "mamba", "attention", "mamba", "mamba", "mamba", "mamba"], )";
  const auto [keys, parameters] = GENERATE_COPY(table<std::string, Count>(
      {{falcon + R"("mamba_d_ssm": 768, "mamba_n_heads": 24)", 91'131'072},
       {falcon + R"("mamba_d_ssm": null, "mamba_n_heads": 32, "mamba_d_head": "auto")",
        100'697'856},
       {granite + R"("mamba_expand": 2, "mamba_d_head": "auto")", 6'939'037'248}}));
  INFO(keys);
  CHECK(config_model(R"({"tie_word_embeddings": true, "model_type": )" + keys + '}')
            .llm->parameters == parameters);
}

TEST_CASE("a Gemma 4 whose tokens all see each other does not generate") {
  const std::string config = R"({"model_type": "gemma4", "use_bidirectional_attention": "all"})";
  CHECK(config_model(config).phases.size() == 1);
  CHECK(config_model(config, {"llm.use_bidirectional_attention=vision"}).phases.size() == 2);
}

TEST_CASE("a family that the user sets names the config's keys that it drops") {
  const std::string config = R"({"model_type": "mine", "num_experts": 8, "rope_theta": 1})";
  CHECK_THAT(lines_of(config_model(config, {"llm.model_type=qwen3"}).warnings),
             Catch::Matchers::EndsWith("\"qwen3\" does not read num_experts"));
  CHECK(config_model(config, {"llm.model_type=qwen3_moe"}).warnings.empty());
}

TEST_CASE("a layer that cannot be fused names the part that is in the way") {
  CHECK_THAT(error_of([] { workload("qwen2.5-7b", {"llm.fusion=layer"}); }),
             Contains("has biases"));
}

}  // namespace
}  // namespace xsim::test
