#include "sim/frontend/llm/checkpoint/gguf_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

/// The metadata that is a model's key under another name.
constexpr auto renamed_metadata = std::to_array<std::pair<const char*, const char*>>({
    {"embedding_length", "hidden_size"},
    {"context_length", "max_position_embeddings"},
    {"attention.head_count", "num_attention_heads"},
    {"attention.key_length", "head_dim"},
    {"attention.sliding_window", "sliding_window"},
    {"attention.q_lora_rank", "q_lora_rank"},
    {"attention.kv_lora_rank", "kv_lora_rank"},
    {"attention.value_length", "v_head_dim"},
    {"attention.value_length_mla", "v_head_dim"},
    {"attention.indexer.top_k", "index_topk"},
    {"attention.indexer.head_count", "index_n_heads"},
    {"attention.indexer.key_length", "index_head_dim"},
    {"attention.shared_kv_layers", "num_kv_shared_layers"},
    {"attention.relative_buckets_count", "relative_attention_num_buckets"},
    {"embedding_length_per_layer_input", "hidden_size_per_layer_input"},
    {"expert_count", "num_experts"},
    {"expert_used_count", "num_experts_per_tok"},
    {"expert_feed_forward_length", "moe_intermediate_size"},
    {"expert_shared_count", "n_shared_experts"},
    {"expert_shared_feed_forward_length", "shared_expert_intermediate_size"},
    {"moe_latent_size", "moe_latent_size"},
    {"leading_dense_block_count", "first_k_dense_replace"},
    {"ssm.conv_kernel", "conv_kernel"},
    {"ssm.state_size", "state_size"},
    {"ssm.group_count", "n_groups"},
});

class GgufKeyReader {
 public:
  GgufKeyReader(const GgufHeader& header, const std::string& architecture,
                const GgufTensors& tensors, const Location& where)
      : header_(header),
        prefix_(architecture + '.'),
        tensors_(tensors),
        layers_(std::ssize(tensors.layers)),
        result_{Node::map("model", where)} {
    result_.keys.set("model_type", architecture);
  }

  GgufKeys read() && {
    set("num_hidden_layers", layers_);
    result_.keys.set("encoder_layers", std::to_string(tensors_.encoder_layers.size()));
    // A file leaves out what its model lacks, whatever the family usually has.
    for (const char* key :
         {"q_lora_rank", "first_k_dense_replace", "sliding_window", "num_experts"})
      result_.keys.set(key, "0");
    for (const auto& [theirs, ours] : renamed_metadata) set(ours, common(theirs));
    read_ends();
    read_parts();
    read_heads(read_windows());
    read_rotation();
    read_ffn();
    if (tensors_.layer_with("ffn_down_exps.weight") != nullptr) read_expert_layers();
    read_states();
    if (tensors_.layer_with("ssm_out.weight") != nullptr) read_recurrent_layers();
    gives_way("shared_expert_intermediate_size", {"n_shared_experts"});
    return std::move(result_);
  }

 private:
  /// 0 leaves the key to the family.
  void set(const char* key, Count value) {
    if (value > 0) result_.keys.set(key, std::to_string(value));
  }
  void set_flag(const char* key, bool value) { result_.keys.set(key, value ? "true" : "false"); }
  void set_list(const char* key, const std::vector<std::string>& texts) {
    result_.keys.overlay(Node::list(key, texts, result_.keys.where));
  }
  /// `key` is dropped if the user sets one of the `rivals`, which it would overrule.
  void gives_way(const char* key, std::initializer_list<const char*> rivals) {
    if (result_.keys.find(key) == nullptr) return;
    for (const char* rival : rivals) result_.rivals.emplace_back(rival, key);
  }

  [[nodiscard]] bool has(const char* key) const { return header_.metadata.contains(prefix_ + key); }
  [[nodiscard]] Count count(const char* key) const {
    return header_.count(prefix_ + key, Count{1} << 32);
  }

  /// Metadata may be one value, or a list with one for each layer.
  [[nodiscard]] std::vector<Count> by_layer(const char* key, const char* what = "values") const {
    const auto list = header_.lists.find(prefix_ + key);
    std::vector<Count> values =
        list != header_.lists.end() ? list->second : std::vector(layers_, count(key));
    if (std::ssize(values) < layers_)
      throw ValueError(
          fmt::format("{} has fewer {} than there are layers", printable(prefix_ + key), what));
    values.resize(layers_);
    return values;
  }

  /// The one value of the layers that have any, or of those among them that `counts` picks.
  template <class Counts>
  [[nodiscard]] Count common(const char* key, const Counts& counts) const {
    const std::vector<Count> values = by_layer(key);
    Count found = 0;
    for (Count layer = 0; layer < layers_; ++layer) {
      if (values[layer] == 0 || !counts(layer)) continue;
      if (found != 0 && values[layer] != found)
        throw ValueError(
            fmt::format("{} is {} in one layer and {} in another, which is not supported",
                        printable(prefix_ + key), found, values[layer]));
      found = values[layer];
    }
    return found;
  }
  [[nodiscard]] Count common(const char* key) const {
    return common(key, [](Count /*layer*/) { return true; });
  }

  void read_ends() {
    const GgufBlock& ends = tensors_.ends;
    if (!ends.has("token_embd.weight"))
      throw ValueError("the header has no tensor token_embd.weight");
    set("vocab_size", ends.extent("token_embd.weight", 1));
    set("vocab_size_per_layer_input", ends.extent("per_layer_token_embd.weight", 1));
    set("max_position_embeddings", ends.extent("position_embd.weight", 1));
    set("type_vocab_size", ends.extent("token_types.weight", 1));
    set_flag("tie_word_embeddings", !ends.has("output.weight"));
    set_flag("lm_head_bias", ends.has("output.bias") || ends.has("cls.output.bias"));
    const bool is_bidirectional = (has("attention.causal") && count("attention.causal") == 0) ||
                                  prefix_ == "gemma-embedding.";
    if (is_bidirectional) set_flag("use_bidirectional_attention", true);
    if (prefix_ == "t5encoder.") set_flag("encoder", true);
    if (ends.has("cls.weight")) {
      result_.keys.set("head", "pooler");
    } else if (ends.has("cls.output.weight")) {
      result_.keys.set("head", "score");
      set("num_labels", ends.extent("cls.output.weight", 1));
    } else if (is_bidirectional || count("pooling_type") > 0 || prefix_ == "t5encoder.") {
      result_.keys.set("head", "none");
    }
    gives_way("head", {"architectures", "use_bidirectional_attention"});
  }

  /// The metadata is silent on biases and norms, which llama.cpp takes if their tensors are there.
  void read_parts() {
    const auto has_tensor = [&](const std::string& name) {
      return tensors_.layer_with(name) != nullptr;
    };
    const auto set_bias = [&](const char* key, const std::string& matrix) {
      if (has_tensor(matrix + ".weight")) set_flag(key, has_tensor(matrix + ".bias"));
    };
    set_bias("attention_bias", "attn_output");
    if (!has_tensor("attn_output.bias")) {
      set_bias("qkv_bias", "attn_qkv");
      set_bias("qkv_bias", "attn_q");
    }
    set_bias("mlp_bias", "ffn_down");
    set_bias("use_conv_bias", "ssm_conv1d");
    set_bias("mamba_proj_bias", "ssm_in");
    if (has_tensor("attn_q_norm.weight")) set_flag("head_norms", true);
    if (has_tensor("ffn_gate.weight")) result_.keys.set("activation", "gated");
    if (has_tensor("ssm_out.weight")) set_flag("scan_norm", has_tensor("ssm_norm.weight"));
    // Only the larger Falcons have this second norm.
    if (has_tensor("attn_norm_2.weight")) set_flag("shared_norm", false);
  }

  /// The pattern is a flag for each layer that slides, or the period of those that do not. Returns
  /// such flags, all 0 without a pattern.
  std::vector<Count> read_windows() {
    const char* const key = "attention.sliding_window_pattern";
    std::vector<Count> slides = by_layer(key, "flags");
    if (!has(key)) return slides;
    set_flag("use_sliding_window", true);
    if (!header_.lists.contains(prefix_ + key)) {
      const Count period = count(key);
      result_.keys.set("sliding_window_pattern", std::to_string(period));
      for (Count layer = 0; layer < layers_; ++layer)
        slides[layer] = period == 0 || (layer + 1) % period != 0 ? 1 : 0;
      return slides;
    }
    std::vector<std::string> types(layers_);
    std::ranges::transform(slides, types.begin(), [](Count flag) {
      return flag != 0 ? "sliding_attention" : "full_attention";
    });
    set_list("layer_types", types);
    gives_way("layer_types", {"sliding_window_pattern", "max_window_layers", "sliding_layers_end"});
    return slides;
  }

  void read_heads(const std::vector<Count>& slides) {
    const auto kv_heads = [&](bool of_sliding) {
      return common("attention.head_count_kv",
                    [&](Count layer) { return (slides[layer] != 0) == of_sliding; });
    };
    const Count of_full = kv_heads(false);
    const Count of_local = kv_heads(true);
    // Without KV heads, each head has its own. The sliding layers' go before the others'.
    for (const Count heads : {common("attention.head_count"), of_full, of_local})
      set("num_key_value_heads", heads);
    if (of_local > 0 && of_full != of_local) set("num_global_key_value_heads", of_full);
    const GgufBlock* attending = tensors_.layer_with("attn_output.weight");
    if (const Count heads = common("attention.head_count");
        heads > 0 && attending != nullptr && !has("attention.key_length")) {
      set("head_dim", attending->extent("attn_output.weight", 0) / heads);
      gives_way("head_dim", {"hidden_size", "num_attention_heads"});
    }
    if (!has("attention.key_length_swa")) return;
    set("head_dim", count("attention.key_length_swa"));
    set("global_head_dim", count("attention.key_length"));
    set_flag("attention_k_eq_v", std::ranges::any_of(tensors_.layers, [](const GgufBlock& layer) {
               return layer.has("attn_k.weight") && !layer.has("attn_v.weight");
             }));
  }

  void read_rotation() {
    const Count rotated = count("rope.dimension_count");
    Count dim = count("attention.key_length");
    if (count("attention.kv_lora_rank") > 0) {
      // Newer files give the cache's width as the keys', and the heads' own apart.
      if (has("attention.key_length_mla")) dim = count("attention.key_length_mla");
      set("qk_rope_head_dim", rotated);
      if (rotated > 0) set("qk_nope_head_dim", dim - rotated);
      return;
    }
    if (const Count heads = common("attention.head_count"); dim == 0 && heads > 0)
      dim = count("embedding_length") / heads;
    if (rotated > 0 && rotated <= dim)
      result_.keys.set("partial_rotary_factor", fmt::to_string(real(rotated) / real(dim)));
    // llama.cpp uses this flag to tell Bamba, which rotates, from Granite 4.
    if (prefix_ == "granitehybrid." && count("rope.scaling.finetuned") > 0)
      result_.keys.set("positions", "rotary");
  }

  void read_ffn() {
    const char* const key = "feed_forward_length";
    const Count owners = layers_ - count("attention.shared_kv_layers");
    const Count width = common(key, [&](Count layer) { return layer < owners; });
    const Count later = common(key, [&](Count layer) { return layer >= owners; });
    if (later > 0 && later != width && later != 2 * width)
      throw ValueError(printable(prefix_ + key) + " may only double in the layers without a cache");
    set("intermediate_size", width);
    if (later > width) set_flag("use_double_wide_mlp", true);
    // feed_forward_length is a dense block's in some architectures and an expert's in others, so
    // the tensors' shapes overrule it.
    for (const GgufBlock& layer : tensors_.layers) {
      if (!layer.routes()) continue;
      set("shared_expert_intermediate_size", layer.extent("ffn_down.weight", 0));
      if (const Count inner = layer.extent("ffn_down_exps.weight", 0); inner != width)
        set("moe_intermediate_size", inner);
    }
    const auto dense = std::ranges::find_if(tensors_.layers, &GgufBlock::is_dense);
    if (dense != tensors_.layers.end())
      set("intermediate_size", dense->extent("ffn_down.weight", 0));
  }

  /// As a period with exceptions, which goes on in a model that is given more layers.
  void read_expert_layers() {
    const std::vector<GgufBlock>& layers = tensors_.layers;
    const Count first = std::ranges::find_if(layers, &GgufBlock::routes) - layers.begin();
    Count period = 0;
    for (Count layer = first; layer < layers_; ++layer) {
      if (layers[layer].routes()) period = std::gcd(period, layer - first);
    }
    period = std::max<Count>(1, period);
    std::vector<std::string> dense;
    for (Count layer = first; layer < layers_; layer += period) {
      if (!layers[layer].routes()) dense.push_back(std::to_string(layer));
    }
    set("first_k_dense_replace", first - first % period);
    set("decoder_sparse_step", period);
    result_.keys.set("expert_layer_offset", std::to_string(first % period));
    if (!dense.empty()) set_list("mlp_only_layers", dense);
    gives_way("expert_layer_offset", {"decoder_sparse_step"});
  }

  /// With groups, `time_step_rank` is the number of heads.
  void read_states() {
    const Count inner = count("ssm.inner_size");
    const Count rank = count("ssm.time_step_rank");
    if (count("ssm.group_count") == 0) {
      set("mamba_channels", inner);
      set("time_step_rank", rank);
    } else if (rank == 0 || inner == 0 || inner % rank != 0) {
      throw ValueError(printable(prefix_) +
                       "ssm.time_step_rank, the heads, must divide inner_size");
    } else {
      set("state_heads", rank);
      set("state_head_dim", inner / rank);
    }
    gives_way("mamba_channels", {"expand"});
    gives_way("state_heads", {"expand"});
  }

  void read_recurrent_layers() {
    std::string letters;
    std::vector<std::string> types;
    for (const GgufBlock& layer : tensors_.layers) {
      const std::size_t before = letters.size();
      if (layer.recurs()) letters += 'M';
      if (layer.attends()) letters += '*';
      if (layer.is_dense()) letters += '-';
      if (layer.routes()) letters += 'E';
      if (letters.size() == before)
        throw ValueError(fmt::format("the header has no matrices of layer {}", types.size()));
      types.emplace_back(layer.attends() ? "full_attention" : "linear_attention");
    }
    if (std::ssize(letters) == layers_) {
      result_.keys.set("hybrid_override_pattern", letters);
      gives_way("hybrid_override_pattern", {"layer_types"});
    } else {
      set_list("layer_types", types);
      gives_way("layer_types", {"attn_layer_period", "attn_layer_offset"});
    }
  }

  const GgufHeader& header_;
  std::string prefix_;
  const GgufTensors& tensors_;
  Count layers_;
  GgufKeys result_;
};

}  // namespace

void GgufKeys::give_way(const Node& written, Node& model) const {
  for (const auto& [rival, key] : rivals) {
    if (written.find(rival) != nullptr && written.find(key) == nullptr)
      model.overlay({Node::Kind::empty, key, "", {}, keys.where});
  }
}

GgufKeys gguf_keys(const GgufHeader& header, const std::string& architecture,
                   const GgufTensors& tensors, const Location& where) {
  return GgufKeyReader(header, architecture, tensors, where).read();
}

}  // namespace xsim
