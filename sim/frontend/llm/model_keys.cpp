#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/frontend/llm/model.hpp"
#include "sim/ops/common/op_kinds.hpp"
#include "sim/ops/moe/routing.hpp"

namespace xsim {
namespace {

constexpr Count max_layers = 1'000'000;

Accepts<Count> width_or_none() { return accepts::count(0, Count{1} << 32); }

/// A list, or one of its values.
template <class Element, class Read>
Accepts<std::vector<Element>> list_of(std::string description, const Read& read) {
  return {std::move(description), [read](const Node& node) {
            std::vector<Element> list;
            for (const std::string& text : node.values())
              list.push_back(read(Node::scalar("", text, node.where)));
            return list;
          }};
}

void add_flag(Schema<Model>& schema, const char* name, bool Model::*field, const char* doc) {
  schema.optional(name, field, accepts::flag(), Model().*field ? "true" : "false", doc);
}

void add_shape(Schema<Model>& schema) {
  schema
      .optional(
          "model_type", &Model::family, Accepts<std::string>{"a family", &Node::value}, "llama",
          "The family, which changes the defaults of the other keys: a bundled one, or a file.")
      .required("num_hidden_layers", &Model::layers, accepts::count(1, max_layers), "Layers.")
      .required("hidden_size", &Model::hidden, dimension(), "Values of a token.")
      .derived("intermediate_size", &Model::intermediate, dimension(),
               "4 * hidden_size without a gate", "Values inside the feed-forward block.")
      .required("num_attention_heads", &Model::heads, dimension(), "Query heads.")
      .derived("num_key_value_heads", &Model::kv_heads, dimension(), "num_attention_heads",
               "Key and value heads.")
      .derived("head_dim", &Model::head_dim, dimension(), "hidden_size / num_attention_heads",
               "Values in a head.")
      .required("vocab_size", &Model::vocabulary, dimension(), "Rows of the embedding table.")
      .optional("tie_word_embeddings", &Model::tied_embeddings, accepts::flag(), "false",
                "The output head shares the embedding table.")
      .derived("word_embed_proj_dim", &Model::embedding_width, dimension(), "hidden_size",
               "Values in a row of that table.")
      .derived("quantization_config", &Model::quantization, accepts::node("a map"), "none",
               "A checkpoint's own dtypes, module by module.");
}

void add_ends(Schema<Model>& schema) {
  schema
      .derived("architectures", &Model::architectures,
               list_of<std::string>("a list of classes", accepts::text().read), "none",
               "The first one's name decides a decoder's `head`.")
      .derived("head", &Model::head,
               accepts::choice<Model::Head>({"logits", "score", "pooler", "none"}),
               "by architectures; pooler for an encoder",
               "What follows the layers. Only a model with logits generates.")
      .optional("num_labels", &Model::labels, dimension(), "2", "The values of a score.");
  add_flag(schema, "lm_head_bias", &Model::has_head_bias, "The logits or the score have biases.");
  add_flag(schema, "encoder", &Model::is_encoder,
           "One pass without a mask or a cache, and a pooler in place of the output head.");
  add_flag(schema, "use_bidirectional_attention", &Model::is_bidirectional,
           "One pass without a mask. A sliding window lies on both sides of its query.");
}

void add_positions(Schema<Model>& schema) {
  schema
      .optional(
          "positions", &Model::positions,
          accepts::choice<Model::Positions>({"rotary", "learned", "relative", "alibi", "none"}),
          "rotary",
          "Queries and keys are rotated; a table's row is added to each token; or each score "
          "gets a bias by its distance, from a table or without.")
      .optional("partial_rotary_factor", &Model::rotary_share, accepts::number(0, 1), "1",
                "The share of a head that is rotated.")
      .optional("no_rope_layer_interval", &Model::unrotated_period, accepts::count(0, max_layers),
                "0", "The last of each so many layers does not rotate.")
      .derived("no_rope_layers", &Model::rotates,
               list_of<bool>("a list of 0, 1",
                             [](const Node& node) { return accepts::count(0, 1).read(node) == 1; }),
               "by that", "The layers with a 1 rotate.")
      .optional("max_position_embeddings", &Model::max_positions, width_or_none(), "0",
                "Learned positions.")
      .optional("spare_positions", &Model::spare_positions, width_or_none(), "0",
                "Further rows of their table.")
      .optional("type_vocab_size", &Model::token_types, width_or_none(), "0",
                "Rows of a table of token types.")
      .optional("relative_attention_num_buckets", &Model::position_buckets, dimension(), "32",
                "Rows of the table for relative positions.");
}

void add_parts(Schema<Model>& schema) {
  const auto flag = [&](const char* name, bool Model::*field, const char* doc) {
    add_flag(schema, name, field, doc);
  };
  schema
      .optional("activation", &Model::activation,
                accepts::choice<Model::Activation>({"gated", "gelu", "relu"}), "gated",
                "Of the feed-forward block. Every gate is timed as SwiGLU.")
      .optional("norm", &Model::norm, accepts::choice<Model::Norm>({"rms", "layer"}), "rms",
                "The kind of every norm.")
      .optional(
          "head_norm_gains", &Model::head_gains,
          accepts::choice<Model::HeadGains>({"shared", "own", "none"}), "shared",
          "With head_norms: all heads share their gains, each has its own, or there are none.")
      .optional("final_norm", &Model::has_final_norm, accepts::flag(), "true",
                "A norm follows the last layer.");
  flag("norm_bias", &Model::has_norm_bias, "A layer norm has biases.");
  flag("input_norms", &Model::norms_inputs, "Each block's input has a norm.");
  flag("shared_norm", &Model::shares_norm,
       "The feed-forward block takes the input of attention, with its norm.");
  flag("embedding_norm", &Model::norms_embedding, "A norm follows the embedding.");
  flag("output_norms", &Model::norms_outputs, "Each block's output has a norm, as its input has.");
  flag("head_norms", &Model::norms_heads, "Each head's query and key have a norm.");
  flag("value_norms", &Model::norms_values, "With head_norms: so has its value, without gains.");
  flag("attention_bias", &Model::has_attention_bias, "All of attention's projections have biases.");
  flag("qkv_bias", &Model::has_qkv_bias, "Those for queries, keys and values have.");
  flag("key_bias", &Model::has_key_bias, "If not, the keys have none even so.");
  flag("mlp_bias", &Model::has_mlp_bias,
       "The projections of a dense feed-forward block have biases.");
  flag("attn_output_gate", &Model::gates_attention,
       "A gate beside each query scales its head's output.");
  flag("attention_sinks", &Model::has_sinks, "Each head has a logit that joins its softmax.");
}

void add_windows(Schema<Model>& schema) {
  const auto mixer = [](const Node& type) {
    using enum Model::Mixer;
    constexpr std::array mixers{full, local, local, recurrent, full, recurrent};
    return mixers.at(accepts::word({"full_attention", "sliding_attention", "chunked_attention",
                                    "linear_attention", "attention", "mamba"})
                         .read(type));
  };
  schema
      .optional("sliding_window", &Model::window, width_or_none(), "0",
                "The keys that a sliding layer sees and keeps; 0 for all.")
      .optional("use_sliding_window", &Model::uses_window, accepts::flag(), "true",
                "If not, no layer slides.")
      .optional("max_window_layers", &Model::full_layers_first, accepts::count(0, max_layers), "0",
                "This many first layers do not slide.")
      .optional("sliding_window_pattern", &Model::full_layer_period, accepts::count(0, max_layers),
                "0", "Nor does the last of each so many.")
      .derived("sliding_layers_end", &Model::sliding_layers_end, accepts::count(0, max_layers),
               "num_hidden_layers", "Nor do the layers from this one on, counted from 0.")
      .derived("layer_types", &Model::mixers,
               list_of<Model::Mixer>("a list of full_attention, sliding_attention, "
                                     "chunked_attention, linear_attention",
                                     mixer),
               "by those three", "Which layers slide or recur; it repeats if it is short.")
      .optional("attention_chunk_size", &Model::chunk, width_or_none(), "0",
                "Layers that would slide see only the keys of their own chunk of this many.")
      .derived("global_head_dim", &Model::full_head_dim, dimension(), "head_dim",
               "Values in a head of a layer that does not slide.")
      .derived("num_global_key_value_heads", &Model::full_kv_heads, dimension(),
               "num_key_value_heads", "Its key and value heads.")
      .derived("per_layer_config", &Model::layer_shapes, accepts::node("a map"), "by those two",
               "The head_dim and num_key_value_heads of layers, by their numbers from 0. Only "
               "those that do not slide may differ from the model's, and all in the same way.");
  add_flag(schema, "last_layer_full", &Model::is_last_layer_full, "The last layer never slides.");
  add_flag(schema, "attention_k_eq_v", &Model::full_values_are_keys,
           "Its values come from the projection for its keys. Both are cached.");
}

void add_layer_sharing(Schema<Model>& schema) {
  schema
      .optional("num_kv_shared_layers", &Model::cacheless_layers, accepts::count(0, max_layers),
                "0",
                "This many last layers read the KV cache of the last earlier layer of their kind.")
      .optional(
          "hidden_size_per_layer_input", &Model::layer_input_width, width_or_none(), "0",
          "Each token has an embedding of this width for each layer, which ends by gating it in.")
      .derived("vocab_size_per_layer_input", &Model::layer_input_vocabulary, dimension(),
               "vocab_size", "Rows of their table.");
  add_flag(schema, "use_double_wide_mlp", &Model::widens_cacheless_ffn,
           "Layers without a cache of their own have twice the intermediate_size.");
}

void add_experts(Schema<Model>& schema) {
  schema
      .optional("num_experts", &Model::experts, accepts::count(0, max_experts), "0",
                "Routed experts of a layer.")
      .optional("num_experts_per_tok", &Model::experts_per_token, accepts::count(1, max_experts),
                "2", "Those that a token goes to.")
      .derived("moe_intermediate_size", &Model::expert_intermediate, dimension(),
               "intermediate_size", "Values inside an expert.")
      .optional("n_shared_experts", &Model::shared_experts, accepts::count(0, max_experts), "0",
                "Experts that every token goes to.")
      .derived("shared_expert_intermediate_size", &Model::shared_intermediate, width_or_none(),
               "n_shared_experts * moe_intermediate_size", "Values inside those together.")
      .derived("moe_latent_size", &Model::expert_width, dimension(), "hidden_size",
               "Tokens are projected to this many values for the routed experts, and back.")
      .optional("first_k_dense_replace", &Model::dense_layers_first, accepts::count(0, max_layers),
                "0", "This many first layers are dense.")
      .optional("decoder_sparse_step", &Model::expert_layer_period, accepts::count(1, max_layers),
                "1", "Only one of each so many layers has experts.")
      .derived("expert_layer_offset", &Model::expert_layer_offset, accepts::count(0, max_layers),
               "the last", "Which of them, from 0.")
      .derived("mlp_only_layers", &Model::dense_layers,
               list_of<Count>("a list of layers, from 0", accepts::count(0, max_layers).read),
               "none", "These are dense too.");
  add_flag(schema, "shared_expert_gate", &Model::gates_shared_experts,
           "A gate for each token scales the shared experts' result.");
  add_flag(schema, "expert_bias", &Model::has_expert_bias,
           "The router and the experts have biases.");
  add_flag(schema, "branch_norms", &Model::norms_branches,
           "The router, the routed and the shared experts have norms of their own.");
}

void add_latent(Schema<Model>& schema) {
  schema
      .optional("kv_lora_rank", &Model::latent_rank, width_or_none(), "0",
                "With latent attention: the values that stand for a token's keys and values.")
      .optional("q_lora_rank", &Model::query_rank, width_or_none(), "0",
                "Those that its queries are made from; 0 for the token itself.")
      .optional("qk_nope_head_dim", &Model::unrotated_dim, dimension(), "128",
                "The values of its query or key that are not rotated.")
      .optional("qk_rope_head_dim", &Model::rotated_dim, dimension(), "64",
                "Those that are, which all heads' keys share.")
      .optional("v_head_dim", &Model::value_dim, dimension(), "128", "Those of its value.")
      .optional("index_topk", &Model::picked_keys, width_or_none(), "0",
                "With sparse latent attention: the keys that an indexer picks for each query.")
      .optional("index_n_heads", &Model::index_heads, dimension(), "64", "The indexer's heads.")
      .optional("index_head_dim", &Model::index_dim, dimension(), "128",
                "Values in each, and in its key.");
}

/// Nemotron-H's letters, or the list of words that newer files have in their place.
std::string read_layer_pattern(const Node& node) {
  std::string letters = node.kind == Node::Kind::list ? "" : node.value();
  for (const Node& word : node.children) {
    letters += std::string_view("M*-EM*").at(
        accepts::word({"mamba", "attention", "mlp", "moe", "linear_attention", "full_attention"})
            .read(word));
  }
  if (letters.empty() || letters.find_first_not_of("M*-E") != std::string::npos)
    throw ValueError(quote(letters) + " must be made of M, *, - and E");
  return letters;
}

void add_recurrence(Schema<Model>& schema) {
  const Accepts<Count> count_or_auto{"a count, or auto", [](const Node& node) {
                                       return node.value() == "auto" ? 0 : dimension().read(node);
                                     }};
  const std::vector<std::string> floats{"fp32", "bf16", "fp16", "float32", "bfloat16", "float16"};
  const Accepts<Dtype> state_dtype{
      "fp32, bf16, fp16",
      [floats](const Node& node) {
        return parse_dtype(floats.at(accepts::word(floats).read(node) % 3));
      },
      floats};
  schema
      .optional("recurrence", &Model::recurrence,
                accepts::choice<Model::Recurrence>({"none", "mamba", "mamba2", "gated_delta"}),
                "none", "What layers have in place of attention.")
      .optional("attn_layer_period", &Model::attention_period, accepts::count(0, max_layers), "0",
                "One of each so many layers has attention even so.")
      .derived("attn_layer_offset", &Model::attention_offset, accepts::count(0, max_layers),
               "the last", "Which of them, from 0.")
      .derived("hybrid_override_pattern", &Model::pattern,
               Accepts<std::string>{"letters", read_layer_pattern}, "none",
               "Each layer is one block: M recurs, * attends, - is dense and E has experts. It "
               "repeats if it is short.")
      .optional("state_size", &Model::state_size, dimension(), "16",
                "The state's values for each channel: the length of a key.")
      .optional("expand", &Model::expansion, accepts::count(1, 1024), "2",
                "Mamba's channels for each value of a token.")
      .derived("mamba_channels", &Model::mamba_channels, dimension(), "expand * hidden_size",
               "All its channels.")
      .optional("time_step_rank", &Model::step_rank, count_or_auto, "auto",
                "The values that mamba's steps are made from; auto is hidden_size / 16.")
      .derived("state_heads", &Model::state_heads, dimension(),
               "expand * hidden_size / state_head_dim",
               "The heads of mamba2, or the value heads of gated_delta.")
      .optional("state_head_dim", &Model::state_head_dim, count_or_auto, "64",
                "Channels of each; auto is mamba_channels / state_heads.")
      .optional("n_groups", &Model::state_groups, dimension(), "1",
                "Groups of those heads, each of which shares its queries and keys.")
      .optional("conv_kernel", &Model::conv_taps, accepts::count(2, 64), "4",
                "The taps of the convolution before the scan.")
      .optional("state_dtype", &Model::state_dtype, state_dtype, "fp32",
                "Of the scan's state. The convolution's has the activations' dtype.");
  add_flag(schema, "use_conv_bias", &Model::has_conv_bias, "The convolution has biases.");
  add_flag(schema, "mamba_proj_bias", &Model::has_mixer_bias, "The projections in and out have.");
  add_flag(schema, "coefficient_norms", &Model::norms_coefficients,
           "Mamba's step, B and C have norms.");
  add_flag(schema, "scan_norm", &Model::norms_scan,
           "The result of mamba2 or gated_delta has a norm.");
  add_flag(schema, "parallel_recurrence", &Model::recurs_in_parallel,
           "Layers with attention also recur, on the same input. All attend, unless other keys say "
           "which.");
}

void add_encoder(Schema<Model>& schema) {
  schema
      .optional("encoder_layers", &Model::encoder_layers, accepts::count(0, max_layers), "0",
                "Layers that encode the prompt. Each of the others then has cross-attention.")
      .derived("encoder_attention_heads", &Model::encoder_heads, dimension(), "num_attention_heads",
               "Their heads.")
      .derived("encoder_ffn_dim", &Model::encoder_intermediate, dimension(), "intermediate_size",
               "Values inside their feed-forward blocks.")
      .optional("num_mel_bins", &Model::mel_bins, width_or_none(), "0",
                "They encode sound: frames of this many values, after two convolutions.")
      .optional("max_source_positions", &Model::source_positions, accepts::count(1, 1'000'000),
                "1500", "The tokens that those make, one of each two frames.")
      .optional("patch_size", &Model::patch, accepts::count(0, 1 << 16), "0",
                "An encoder of images: each square of this side is a token.")
      .optional("image_size", &Model::image_size, accepts::count(1, 1 << 16), "224",
                "The side of an image.")
      .optional("num_channels", &Model::image_channels, dimension(), "3", "Values of a pixel.");
  add_flag(schema, "patch_bias", &Model::has_patch_bias, "The patches' projection has biases.");
}

}  // namespace

const Schema<Model>& model_schema() {
  static const Schema<Model> schema = [] {
    Schema<Model> keys;
    for (const auto add : {add_shape, add_ends, add_positions, add_parts, add_windows,
                           add_layer_sharing, add_experts, add_latent, add_recurrence, add_encoder})
      add(keys);
    return keys;
  }();
  return schema;
}

}  // namespace xsim
