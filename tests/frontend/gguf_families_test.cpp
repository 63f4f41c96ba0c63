// Headers with the metadata and the tensors that llama.cpp's converters write.
#include "tests/support/gguf.hpp"
#include "tests/support/models.hpp"

namespace xsim::test {
namespace {

struct GgmlType {
  std::uint64_t number;
  const char* name;
  Count block_values, block_bytes;
};

/// As ggml gives them.
constexpr auto ggml_types = std::to_array<GgmlType>(
    {{2, "q4_0", 32, 18},      {3, "q4_1", 32, 20},      {6, "q5_0", 32, 22},
     {7, "q5_1", 32, 24},      {8, "q8_0", 32, 34},      {10, "q2_k", 256, 84},
     {11, "q3_k", 256, 110},   {12, "q4_k", 256, 144},   {13, "q5_k", 256, 176},
     {14, "q6_k", 256, 210},   {16, "iq2_xxs", 256, 66}, {17, "iq2_xs", 256, 74},
     {18, "iq3_xxs", 256, 98}, {19, "iq1_s", 256, 50},   {20, "iq4_nl", 32, 18},
     {21, "iq3_s", 256, 110},  {22, "iq2_s", 256, 82},   {23, "iq4_xs", 256, 136},
     {29, "iq1_m", 256, 56},   {30, "bf16", 1, 2},       {34, "tq1_0", 256, 54},
     {35, "tq2_0", 256, 66},   {39, "mxfp4", 32, 17},    {40, "nvfp4", 64, 36},
     {41, "q1_0", 128, 18},    {42, "q2_0", 64, 18}});

/// A model of 256 values and 100 tokens, whose matrices take ggml's types in turn.
class GgufSample {
 public:
  /// `metadata` is such as "block_count=2 attention.head_count_kv=0,2".
  GgufSample(const std::string& architecture, const std::string& metadata) {
    const auto raw = GgufWriter::bytes;
    file_.text("general.architecture", architecture);
    for (const std::string& entry : split("embedding_length=256 " + metadata, " ")) {
      const std::vector<std::string> words = split(entry, "=,");
      std::string value = raw(4, 4);
      if (words.size() > 2) value = raw(9, 4) + raw(5, 4) + raw(words.size() - 1, 8);
      for (const std::string& word : std::span(words).subspan(1)) value += raw(std::stoul(word), 4);
      file_.raw(architecture + '.' + words[0], value);
    }
    add("", "token_embd:256x100");
  }

  /// `tensors` is such as "attn_q:256x64 attn_q.bias=64": a matrix, and values in fp32.
  GgufSample& add(const std::string& prefix, const std::string& tensors) {
    for (const std::string& entry : split(tensors, " ")) {
      const std::size_t mark = entry.find_first_of(":=");
      std::string name = prefix + entry.substr(0, mark);
      if (!name.ends_with(".bias") && !name.ends_with(".scale") && !name.ends_with("ssm_a") &&
          !name.ends_with("ssm_d"))
        name += ".weight";
      std::vector<std::uint64_t> shape;
      Count size = 1;
      for (const std::string& extent : split(entry.substr(mark + 1), "x"))
        size *= static_cast<Count>(shape.emplace_back(std::stoul(extent)));
      values += size;
      if (entry[mark] == '=') {
        file_.tensor(name, shape, 0);
        continue;
      }
      const GgmlType* type = nullptr;
      while (type == nullptr || shape[0] % type->block_values != 0)
        type = &ggml_types.at(turn_++ % ggml_types.size());
      file_.tensor(name, shape, type->number);
      matrix_bytes[type->name] += size / type->block_values * type->block_bytes;
    }
    return *this;
  }

  GgufSample& layers(const std::vector<std::string>& each, const std::string& stack = "") {
    for (std::size_t i = 0; i < each.size(); ++i) add(fmt::format("{}blk.{}.", stack, i), each[i]);
    return *this;
  }

  [[nodiscard]] RunResult bound(Sets sets = {}) const {
    const Scratch folder;
    sets.insert(sets.begin(), {"llm.prompt_tokens=24", "llm.output_tokens=2"});
    return model_bound(folder.write("m.gguf", file_.header()), sets);
  }

  Count values = 0;
  std::map<std::string, Count> matrix_bytes;

 private:
  GgufWriter file_;
  std::size_t turn_ = 0;
};

void check_against_config(const GgufSample& file, const std::string& keys) {
  INFO(keys);
  const RunResult ours = file.bound();
  const RunResult theirs = config_bound(R"({"hidden_size": 256, "vocab_size": 100, )" + keys + '}',
                                        {"llm.prompt_tokens=24", "llm.output_tokens=2"});
  CHECK(ours.warnings == theirs.warnings);
  CHECK(ours.llm->parameters == file.values);
  CHECK(ours.llm->parameters == theirs.llm->parameters);
  CHECK(ours.llm->active_parameters == theirs.llm->active_parameters);
  CHECK(ours.llm->kv_bytes == theirs.llm->kv_bytes);
  CHECK(ours.llm->state_bytes_per_sequence == theirs.llm->state_bytes_per_sequence);
  CHECK(ours.total.macs == theirs.total.macs);
  std::map<std::string, Count> bytes;
  for (const WeightPart& part : ours.llm->weights) {
    if (part.part != "vectors" && part.part != "other") bytes[part.dtype] += part.bytes;
  }
  CHECK(bytes == file.matrix_bytes);
}

const std::string gguf_ends = "output_norm=256 output:256x100";
const std::string gguf_norms = "attn_norm=256 ffn_norm=256 ";
const std::string gguf_attention =
    "attn_q:256x256 attn_k:256x128 attn_v:256x128 attn_output:256x256 ";
const std::string gguf_dense = "ffn_gate:256x512 ffn_up:256x512 ffn_down:512x256 ";
const std::string gguf_ungated_experts =
    "ffn_gate_inp:256x4 ffn_up_exps:256x512x4 ffn_down_exps:512x256x4 ";
const std::string gguf_experts = gguf_ungated_experts + "ffn_gate_exps:256x512x4 ";
const std::string gguf_shared =
    "ffn_gate_shexp:256x768 ffn_up_shexp:256x768 ffn_down_shexp:768x256 ";
const std::string gguf_mamba =
    "ssm_in:256x1024 ssm_conv1d=3x512 ssm_conv1d.bias=512 ssm_x:512x48 ssm_dt:32x512 "
    "ssm_dt.bias=512 ssm_a=8x512 ssm_d=512 ssm_out:512x256 ";
const std::string gguf_mamba_keys =
    "ssm.conv_kernel=3 ssm.inner_size=512 ssm.state_size=8 ssm.time_step_rank=32 ";
const std::string gguf_mamba2 =
    "ssm_in:256x1104 ssm_conv1d=3x576 ssm_conv1d.bias=576 ssm_dt.bias=16 ssm_a=1x16 ssm_d=1x16 "
    "ssm_out:512x256 ";
const std::string gguf_mamba2_keys =
    "ssm.conv_kernel=3 ssm.inner_size=512 ssm.state_size=16 ssm.time_step_rank=16 "
    "ssm.group_count=2 ";
const std::string gguf_scan_norm = "ssm_norm=256x2 ";
const std::string gguf_expert_keys = "expert_count=4 expert_used_count=3 ";
const std::string config_heads = R"("num_attention_heads": 4, "num_key_value_heads": 2, )";
const std::string config_mamba2 =
    R"("mamba_n_heads": 16, "mamba_d_head": 32, "mamba_n_groups": 2, "mamba_d_state": 16, "mamba_d_conv": 3, )";

GgufSample jamba_sample() {
  const std::string recurs = gguf_norms + gguf_mamba + "ssm_dt_norm=32 ssm_b_norm=8 ssm_c_norm=8 ";
  return GgufSample("jamba", gguf_mamba_keys + gguf_expert_keys +
                                 "block_count=4 feed_forward_length=512 attention.head_count=4 "
                                 "attention.head_count_kv=0,2,0,0")
      .add("", gguf_ends)
      .layers({recurs + gguf_experts, gguf_norms + gguf_attention + gguf_dense, recurs + gguf_dense,
               recurs + gguf_experts});
}

TEST_CASE("a GGUF file of Mamba, Mamba-2 or Jamba is the model of its config") {
  const std::string none = "block_count=2 feed_forward_length=0 attention.head_count=0";
  check_against_config(
      GgufSample("mamba", gguf_mamba_keys + none)
          .add("", "output_norm=256")
          .layers({2, "attn_norm=256 " + gguf_mamba}),
      R"("model_type": "mamba", "num_hidden_layers": 2, "state_size": 8, "conv_kernel": 3, "time_step_rank": 32)");
  check_against_config(
      GgufSample("mamba2", gguf_mamba2_keys + none)
          .add("", gguf_ends)
          .layers({2, "attn_norm=256 " + gguf_mamba2 + gguf_scan_norm}),
      R"("model_type": "mamba2", "num_hidden_layers": 2, "state_size": 16, "conv_kernel": 3,
         "num_heads": 16, "head_dim": 32, "n_groups": 2)");
  check_against_config(jamba_sample(), config_heads + R"(
      "model_type": "jamba", "num_hidden_layers": 4, "intermediate_size": 512, "mamba_d_state": 8,
      "mamba_d_conv": 3, "mamba_dt_rank": 32, "attn_layer_period": 4, "attn_layer_offset": 1,
      "expert_layer_period": 3, "expert_layer_offset": 0, "num_experts": 4, "num_experts_per_tok": 3)");
}

TEST_CASE("a GGUF file of a hybrid with Mamba-2 is the model of its config") {
  const std::string keys = gguf_mamba2_keys + "attention.head_count=4 attention.key_length=64 ";
  const std::string recurs = gguf_mamba2 + gguf_scan_norm;
  const std::string norm = "attn_norm=256 ";
  const std::string nemotron = config_heads + R"("model_type": "nemotron_h", "head_dim": 64,
      "ssm_state_size": 16, "mamba_num_heads": 16, "mamba_head_dim": 32, "n_groups": 2, "conv_kernel": 3, )";
  check_against_config(
      GgufSample("nemotron_h",
                 keys + "block_count=3 attention.head_count_kv=0,0,2 feed_forward_length=0,512,0")
          .add("", gguf_ends)
          .layers({norm + recurs, norm + "ffn_up:256x512 ffn_down:512x256", norm + gguf_attention}),
      nemotron + R"("hybrid_override_pattern": "M-*", "intermediate_size": 512)");
  check_against_config(
      GgufSample("nemotron_h_moe",
                 keys + gguf_expert_keys +
                     "block_count=3 attention.head_count_kv=2,0,0 feed_forward_length=0,0,512 "
                     "expert_feed_forward_length=512 expert_shared_feed_forward_length=768 "
                     "expert_shared_count=1 moe_latent_size=64")
          .add("", gguf_ends)
          .layers({norm + gguf_attention, norm + recurs,
                   norm + "ffn_gate_inp:256x4 ffn_latent_down:256x64 ffn_latent_up:64x256 "
                          "ffn_up_exps:64x512x4 ffn_down_exps:512x64x4 ffn_up_shexp:256x768 "
                          "ffn_down_shexp:768x256"}),
      nemotron +
          R"("hybrid_override_pattern": "*ME", "n_routed_experts": 4, "num_experts_per_tok": 3,
      "moe_intermediate_size": 512, "moe_shared_expert_intermediate_size": 768, "moe_latent_size": 64)");

  const std::string granite = config_heads + config_mamba2 + R"("model_type": "granitemoehybrid",
      "num_hidden_layers": 2, "layer_types": ["mamba", "attention"], )";
  const std::string granite_keys = keys + "block_count=2 attention.head_count_kv=0,2 ";
  const auto granite_with = [&](const std::string& metadata, const std::string& ffn) {
    return GgufSample("granitehybrid", granite_keys + metadata)
        .add("", gguf_ends)
        .layers({gguf_norms + recurs + ffn, gguf_norms + gguf_attention + ffn});
  };
  check_against_config(
      granite_with(
          gguf_expert_keys + "feed_forward_length=512 expert_shared_feed_forward_length=768",
          gguf_experts + gguf_shared),
      granite + R"("num_local_experts": 4, "num_experts_per_tok": 3, "intermediate_size": 512,
                   "shared_intermediate_size": 768)");
  check_against_config(
      granite_with("expert_count=0 expert_used_count=0 feed_forward_length=64", gguf_dense),
      granite + R"("num_local_experts": 0, "num_experts_per_tok": 0, "intermediate_size": 64,
                   "shared_intermediate_size": 512)");

  const std::string both = gguf_norms + gguf_attention + gguf_mamba2 + gguf_dense;
  for (const bool has_norm : {false, true}) {
    check_against_config(
        GgufSample("falcon-h1",
                   keys + "block_count=2 attention.head_count_kv=2 feed_forward_length=512")
            .add("", gguf_ends)
            .layers({2, has_norm ? both + gguf_scan_norm : both}),
        fmt::format(
            R"({}{}"model_type": "falcon_h1", "num_hidden_layers": 2, "intermediate_size": 512,
                       "mamba_rms_norm": {})",
            config_heads, config_mamba2, has_norm));
  }
}

TEST_CASE("a GGUF file with gated DeltaNet is the model of its config") {
  const std::string keys =
      "block_count=3 attention.head_count=4 attention.head_count_kv=2 attention.key_length=64 "
      "feed_forward_length=512 full_attention_interval=3 ssm.conv_kernel=3 ssm.inner_size=256 "
      "ssm.state_size=16 ssm.time_step_rank=8 ssm.group_count=2 ";
  const std::string config = config_heads + R"("num_hidden_layers": 3, "head_dim": 64,
      "full_attention_interval": 3, "linear_conv_kernel_dim": 3, "linear_key_head_dim": 16,
      "linear_value_head_dim": 32, "linear_num_key_heads": 2, "linear_num_value_heads": 8, )";
  const auto sample = [&](const char* architecture, const std::string& metadata,
                          const std::string& gates, const std::string& ffn) {
    const std::string recurs = gguf_norms + gates + ffn +
                               "attn_qkv:256x320 attn_gate:256x256 ssm_conv1d=3x320 ssm_dt.bias=8 "
                               "ssm_a=8 ssm_norm=32 ssm_out:256x256";
    return GgufSample(architecture, keys + metadata)
        .add("", gguf_ends)
        .layers({recurs, recurs,
                 gguf_norms + ffn +
                     "attn_q:256x512 attn_k:256x128 attn_v:256x128 attn_output:256x256 "
                     "attn_q_norm=64 attn_k_norm=64"});
  };
  check_against_config(sample("qwen35", "", "ssm_alpha:256x8 ssm_beta:256x8 ", gguf_dense),
                       config + R"("model_type": "qwen3_5", "intermediate_size": 512)");
  check_against_config(
      sample(
          "qwen3next",
          gguf_expert_keys + "expert_feed_forward_length=512 expert_shared_feed_forward_length=768",
          "ssm_ba:256x16 ", gguf_experts + gguf_shared + "ffn_gate_inp_shexp=256 "),
      config + R"("model_type": "qwen3_next", "num_experts": 4, "num_experts_per_tok": 3,
                  "moe_intermediate_size": 512, "shared_expert_intermediate_size": 768)");
}

TEST_CASE("a GGUF file of T5 or BERT is the model of its config") {
  const std::string keys =
      "block_count=2 feed_forward_length=512 attention.head_count=4 attention.key_length=32 "
      "attention.relative_buckets_count=16 ";
  const std::string config = R"("model_type": "t5", "num_layers": 2, "d_ff": 512, "num_heads": 4,
      "d_kv": 32, "relative_attention_num_buckets": 16, )";
  const std::string attends =
      gguf_norms + "attn_q:256x128 attn_k:256x128 attn_v:256x128 attn_o:128x256 ";
  const std::string ungated = "ffn_up:256x512 ffn_down:512x256 ";
  check_against_config(
      GgufSample("t5", keys + "decoder_block_count=3")
          .add("",
               "enc.output_norm=256 dec.output_norm=256 output:256x100 enc.blk.0.attn_rel_b=4x16 "
               "dec.blk.0.attn_rel_b=4x16")
          .layers({2, attends + gguf_dense}, "enc.")
          .layers({3, attends + gguf_dense +
                          "cross_attn_norm=256 cross_attn_q:256x128 cross_attn_k:256x128 "
                          "cross_attn_v:256x128 cross_attn_o:128x256"},
                  "dec."),
      config +
          R"("num_decoder_layers": 3, "feed_forward_proj": "gated-gelu", "tie_word_embeddings": false)");
  check_against_config(GgufSample("t5encoder", keys)
                           .add("", "enc.output_norm=256 enc.blk.0.attn_rel_b=4x16")
                           .layers({2, attends + ungated}, "enc."),
                       config + R"("architectures": ["T5EncoderModel"])");
  check_against_config(
      GgufSample("bert",
                 "block_count=2 feed_forward_length=512 attention.head_count=4 attention.causal=0")
          .add("",
               "token_types=256 position_embd=256x40 token_embd_norm=256 token_embd_norm.bias=256 "
               "cls:256x256 cls.bias=256")
          .layers(
              {2,
               ungated +
                   "attn_q:256x256 attn_k:256x256 attn_v:256x256 attn_output:256x256 "
                   "attn_q.bias=256 attn_k.bias=256 attn_v.bias=256 attn_output.bias=256 "
                   "ffn_up.bias=512 ffn_down.bias=256 attn_output_norm=256 "
                   "attn_output_norm.bias=256 layer_output_norm=256 layer_output_norm.bias=256"}),
      R"("model_type": "bert", "num_hidden_layers": 2, "intermediate_size": 512, "num_attention_heads": 4,
         "type_vocab_size": 1, "max_position_embeddings": 40)");
}

TEST_CASE("a GGUF file with sparse latent attention is the model of its config") {
  const std::string attends =
      gguf_norms +
      "attn_q_a:256x256 attn_q_a_norm=256 attn_q_b:256x192 attn_kv_a_mqa:256x272 "
      "attn_kv_a_norm=256 "
      "attn_k_b:32x256x4 attn_v_b:256x64x4 attn_output:256x256 indexer.attn_q_b:256x64 "
      "indexer.attn_k:256x32 indexer.k_norm=32 indexer.k_norm.bias=32 indexer.proj:256x2 ";
  const auto [architecture, type] = GENERATE(table<std::string, std::string>(
      {{"deepseek32", "deepseek_v32"}, {"glm-dsa", "glm_moe_dsa"}}));
  check_against_config(
      GgufSample(
          architecture,
          gguf_expert_keys +
              "block_count=3 nextn_predict_layers=1 leading_dense_block_count=1 "
              "feed_forward_length=512 expert_feed_forward_length=512 expert_shared_count=1 "
              "attention.head_count=4 attention.head_count_kv=1 attention.q_lora_rank=256 "
              "attention.kv_lora_rank=256 attention.key_length=272 attention.value_length=256 "
              "attention.key_length_mla=48 attention.value_length_mla=64 rope.dimension_count=16 "
              "attention.indexer.top_k=24 attention.indexer.head_count=2 "
              "attention.indexer.key_length=32")
          .add("", gguf_ends)
          .layers({attends + gguf_dense,
                   attends + gguf_experts +
                       "ffn_gate_shexp:256x512 ffn_up_shexp:256x512 ffn_down_shexp:512x256"}),
      R"("model_type": ")" + type + R"(", "num_hidden_layers": 2, "first_k_dense_replace": 1,
      "intermediate_size": 512, "moe_intermediate_size": 512, "n_routed_experts": 4, "num_experts_per_tok": 3,
      "num_attention_heads": 4, "q_lora_rank": 256, "kv_lora_rank": 256, "qk_nope_head_dim": 32,
      "qk_rope_head_dim": 16, "v_head_dim": 64, "index_topk": 24, "index_n_heads": 2, "index_head_dim": 32)");
}

TEST_CASE("a GGUF file of Gemma 4 is the model of its config") {
  const std::string keys =
      "attention.head_count=4 attention.key_length=128 attention.key_length_swa=64 "
      "attention.sliding_window=8 ";
  const std::string config = config_heads + R"("model_type": "gemma4_text", "head_dim": 64,
      "global_head_dim": 128, "sliding_window": 8, "intermediate_size": 512, )";
  const std::string norms = gguf_norms + "post_attention_norm=256 post_ffw_norm=256 ";
  const std::string slides = norms + gguf_attention + "attn_q_norm=64 attn_k_norm=64 ";
  const std::string sees_all = norms + "attn_q:256x512 attn_output:512x256 attn_q_norm=128 ";
  const std::string experts =
      gguf_dense +
      "ffn_gate_inp:256x4 ffn_gate_inp.scale=256 ffn_gate_up_exps:256x512x4 "
      "ffn_down_exps:256x256x4 "
      "ffn_down_exps.scale=4 pre_ffw_norm_2=256 post_ffw_norm_1=256 post_ffw_norm_2=256";
  check_against_config(
      GgufSample("gemma4",
                 keys + gguf_expert_keys +
                     "block_count=2 attention.head_count_kv=2,1 feed_forward_length=512 "
                     "attention.sliding_window_pattern=1,0 expert_feed_forward_length=256")
          .add("", "output_norm=256")
          .layers({slides + experts, sees_all + "attn_k:256x128 attn_k_norm=128 " + experts}),
      config + R"("num_hidden_layers": 2, "attention_k_eq_v": true, "num_global_key_value_heads": 1,
      "enable_moe_block": true, "num_experts": 4, "top_k_experts": 3, "moe_intermediate_size": 256,
      "hidden_size_per_layer_input": 0)");
  const std::string input = "inp_gate:256x32 proj:32x256 post_norm=256 ";
  check_against_config(
      GgufSample("gemma4",
                 keys + "block_count=3 attention.head_count_kv=2 attention.shared_kv_layers=1 "
                        "feed_forward_length=512,512,1024 attention.sliding_window_pattern=1,0,0 "
                        "embedding_length_per_layer_input=32")
          .add("",
               "output_norm=256 per_layer_token_embd:96x90 per_layer_model_proj:256x96 "
               "per_layer_proj_norm=32")
          .layers({slides + input + gguf_dense,
                   sees_all + input + gguf_dense + "attn_k:256x256 attn_v:256x256 attn_k_norm=128",
                   sees_all + input + "ffn_gate:256x1024 ffn_up:256x1024 ffn_down:1024x256"}),
      config + R"("num_hidden_layers": 3, "num_kv_shared_layers": 1, "use_double_wide_mlp": true,
      "layer_types": ["sliding_attention", "full_attention", "full_attention"],
      "hidden_size_per_layer_input": 32, "vocab_size_per_layer_input": 90)");
}

TEST_CASE("a GGUF file's tensors tell its biases, norms, experts and head") {
  const std::string keys =
      "block_count=2 attention.head_count=4 attention.head_count_kv=2 attention.key_length=64 "
      "feed_forward_length=512 ";
  const std::string config =
      config_heads + R"("num_hidden_layers": 2, "head_dim": 64, "intermediate_size": 512, )";
  const std::string attends = gguf_norms + gguf_attention;
  const std::string biases = "attn_q.bias=256 attn_k.bias=128 attn_v.bias=128 ";
  const std::string head_norms = "attn_q_norm=64 attn_k_norm=64 ";
  const std::string one_shared =
      "ffn_gate_shexp:256x512 ffn_up_shexp:256x512 ffn_down_shexp:512x256 ";
  check_against_config(
      GgufSample("glm4moe",
                 keys + gguf_expert_keys + "expert_feed_forward_length=512 expert_shared_count=1")
          .add("", gguf_ends)
          .layers({2, attends + biases + head_norms + gguf_experts + one_shared}),
      config +
          R"("model_type": "glm4_moe", "attention_bias": true, "use_qk_norm": true, "n_routed_experts": 4,
      "num_experts_per_tok": 3, "moe_intermediate_size": 512, "first_k_dense_replace": 0)");
  check_against_config(
      GgufSample("minimax-m2", keys + gguf_expert_keys)
          .add("", gguf_ends)
          .layers({2, attends + gguf_experts + "attn_q_norm=256 attn_k_norm=128"}),
      config + R"("model_type": "minimax_m2", "num_local_experts": 4, "num_experts_per_tok": 3)");
  check_against_config(
      GgufSample("llama4", keys + gguf_expert_keys + "expert_feed_forward_length=512")
          .add("", gguf_ends)
          .layers({attends + gguf_dense, attends + gguf_experts + one_shared}),
      config + R"("model_type": "llama4", "intermediate_size_mlp": 512, "num_local_experts": 4,
      "num_experts_per_tok": 3, "interleave_moe_layer_step": 2)");
  const auto qwen = [&](const std::string& pooling, const std::string& ends) {
    return GgufSample("qwen3", keys + pooling)
        .add("", "output_norm=256 " + ends)
        .layers({2, attends + head_norms + gguf_dense});
  };
  check_against_config(qwen("pooling_type=3", ""),
                       config + R"("model_type": "qwen3", "architectures": ["Qwen3Model"])");
  check_against_config(
      qwen("pooling_type=4", "cls.output:256x2"),
      config + R"("model_type": "qwen3", "architectures": ["Qwen3ForSequenceClassification"])");
}

TEST_CASE("a GGUF file of EmbeddingGemma takes one pass without a mask") {
  const std::string keys = "block_count=1 attention.head_count=4 feed_forward_length=512";
  const RunResult embedding = GgufSample("gemma-embedding", keys).bound();
  CHECK(embedding.llm->kv_bytes == 0);
  CHECK(op_named(embedding, "prefill.attention").figures.macs == 24 * 24 * 4 * 2 * 256);
}

TEST_CASE("a setting goes before a GGUF header, also if it has another name") {
  const GgufSample falcon("falcon",
                          "block_count=1 attention.head_count=4 attention.head_count_kv=2");
  CHECK(falcon.bound().llm->kv_bytes_per_token == 2 * 256);
  CHECK(falcon.bound({"llm.multi_query=true"}).llm->kv_bytes_per_token == 256);
  CHECK(falcon.bound({"llm.multi_query=false"}).llm->kv_bytes_per_token == 4 * 256);
  CHECK(falcon.bound({"llm.num_kv_heads=1"}).llm->kv_bytes_per_token == 256);

  const GgufSample olmo("olmo2",
                        "block_count=2 attention.head_count=4 feed_forward_length=512 "
                        "attention.sliding_window=8 attention.sliding_window_pattern=1,1");
  CHECK(olmo.bound().llm->kv_bytes == 1024 * (8 + 8));
  CHECK(olmo.bound({"llm.sliding_window_pattern=2"}).llm->kv_bytes == 1024 * (8 + 25));

  const GgufSample jamba = jamba_sample();
  const RunResult changed =
      jamba.bound({"llm.attn_layer_period=2", "llm.attn_layer_offset=0", "llm.mamba_expand=1"});
  CHECK(changed.warnings.empty());
  CHECK(changed.llm->kv_bytes == 2 * jamba.bound().llm->kv_bytes);
  CHECK(changed.llm->state_bytes_per_sequence == 2 * 256 * (2 * 2 + 8 * 4));
  // Layers that now attend take the formats of the one that did.
  CHECK(formats_of(changed, "query") == '2' + formats_of(jamba.bound(), "query").substr(1));
}

TEST_CASE("a GGUF file keeps its heads, activations and types under other settings") {
  const GgufSample file =
      GgufSample("llama", "block_count=1 attention.head_count=4 attention.head_count_kv=2")
          .add("", gguf_ends)
          .layers({gguf_norms + gguf_attention + gguf_dense});
  const RunResult own = file.bound();
  CHECK(file.bound({"llm.model_type=qwen3"}).llm->kv_bytes == own.llm->kv_bytes);
  const RunResult routed = file.bound({"llm.num_experts=4", "llm.num_experts_per_tok=2"});
  CHECK(formats_of(routed, "expert_down") == formats_of(own, "down"));
  CHECK(formats_of(file.bound({"weight_dtype=q4_k"}), "down") == "1 q4_k/fp16");
  CHECK_THAT(file.bound({"llm.quantization_config=null"}).warnings.at(0),
             Catch::Contains("no effect on a GGUF file"));
  CHECK_THROWS_WITH(parse_dtype("Q4_K_M"), Catch::Contains("mixes of types"));
}

TEST_CASE("a GGUF header whose layers xsim cannot build is refused") {
  const auto error = [](const GgufSample& file) {
    return error_of([&] { static_cast<void>(file.bound()); });
  };
  CHECK_THAT(error({"llama", "block_count=2 attention.head_count=4,8"}),
             Contains("m.gguf") && Contains("head_count is 4 in one layer and 8 in another"));
  CHECK_THAT(error({"mamba2", "block_count=1 ssm.group_count=1 ssm.inner_size=8"}),
             Contains("must divide inner_size"));
  CHECK_THAT(error(GgufSample("mamba", gguf_mamba_keys + "block_count=2").layers({gguf_mamba})),
             Contains("no matrices of layer 1"));
  // The architecture comes before all else that is wrong with a header.
  CHECK_THAT(error({"openelm", "block_count=2 attention.head_count=4,8"}),
             Contains("\"openelm\" is not supported"));
}

TEST_CASE("rows that are no whole blocks fall back as in llama.cpp") {
  const auto [asked, width, taken] =
      GENERATE(table<std::string, int, std::string>({{"iq2_xs", 96, "iq4_nl"},
                                                     {"iq4_xs", 96, "iq4_nl"},
                                                     {"tq1_0", 96, "q4_0"},
                                                     {"iq1_m", 80, "fp16"}}));
  const RunResult result =
      model_bound("llm", {"weight_dtype=" + asked, fmt::format("llm.intermediate_size={}", width)});
  CHECK(formats_of(result, "up") == "32 " + asked + "/bf16");
  CHECK(formats_of(result, "down") == "32 " + taken + "/bf16");
}

}  // namespace
}  // namespace xsim::test
