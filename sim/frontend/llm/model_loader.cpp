#include <fmt/core.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/frontend/llm/family.hpp"
#include "sim/frontend/llm/model.hpp"
#include "sim/input/bundled.hpp"
#include "sim/input/omissions.hpp"
#include "sim/input/yaml_reader.hpp"
#include "sim/ops/common/op_kinds.hpp"

namespace xsim {
namespace {

constexpr int longest_chain = 16;
constexpr Count max_layers = 1'000'000;

/// Keys of a config.json that change no shape. They may be pasted into a workload.
constexpr std::array<std::string_view, 16> harmless_keys{
    "_name_or_path",  "attention_dropout", "bos_token_id",      "dtype",
    "eos_token_id",   "hidden_act",        "initializer_range", "pad_token_id",
    "pretraining_tp", "rms_norm_eps",      "rope_parameters",   "rope_scaling",
    "rope_theta",     "torch_dtype",       "use_cache",         "name"};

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

void add_shape(Schema<Model>& schema) {
  schema
      .optional("model_type", &Model::family, Accepts<std::string>{"a family", &Node::value},
                "llama", "The family, which changes the defaults of the other keys.")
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
      .optional("positions", &Model::positions,
                accepts::choice<Model::Positions>({"rotary", "learned"}), "rotary",
                "Queries and keys are rotated, or a table's row is added to each token.")
      .optional("max_position_embeddings", &Model::max_positions, width_or_none(), "0",
                "Learned positions.")
      .optional("spare_positions", &Model::spare_positions, width_or_none(), "0",
                "Further rows of their table.")
      .optional("type_vocab_size", &Model::token_types, width_or_none(), "0",
                "Rows of a table of token types.")
      .optional("encoder", &Model::is_encoder, accepts::flag(), "false",
                "One pass without a mask or a cache, and a pooler in place of the output head.")
      .derived("quantization_config", &Model::quantization, accepts::node("anything"), "none",
               "Gets a warning, since the workload's dtypes decide.");
}

void add_parts(Schema<Model>& schema) {
  const auto flag = [&](const char* name, bool Model::*field, const char* doc) {
    schema.optional(name, field, accepts::flag(), "false", doc);
  };
  schema
      .optional("activation", &Model::activation,
                accepts::choice<Model::Activation>({"gated", "gelu", "relu"}), "gated",
                "Of the feed-forward block. Every gate is timed as SwiGLU.")
      .optional("norm", &Model::norm, accepts::choice<Model::Norm>({"rms", "layer"}), "rms",
                "The kind of every norm.")
      .optional("final_norm", &Model::has_final_norm, accepts::flag(), "true",
                "A norm follows the last layer.");
  flag("embedding_norm", &Model::norms_embedding, "A norm follows the embedding.");
  flag("output_norms", &Model::norms_outputs, "Each block's output has a norm, as its input has.");
  flag("head_norms", &Model::norms_heads, "Each head's query and key have a norm.");
  flag("attention_bias", &Model::has_attention_bias, "All of attention's projections have biases.");
  flag("qkv_bias", &Model::has_qkv_bias, "Those for queries, keys and values have.");
  flag("mlp_bias", &Model::has_mlp_bias, "Those of a dense feed-forward block have.");
}

void add_windows(Schema<Model>& schema) {
  const auto slides = [](const Node& type) {
    return accepts::word({"full_attention", "sliding_attention"}).read(type) == 1;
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
      .derived("layer_types", &Model::slides,
               list_of<bool>("a list of full_attention, sliding_attention", slides), "by those two",
               "Which layers slide; it repeats if it is short.");
}

void add_experts(Schema<Model>& schema) {
  constexpr Count max_experts = 65536;
  schema
      .optional("num_experts", &Model::experts, accepts::count(0, max_experts), "0",
                "Routed experts of a layer.")
      .optional("num_experts_per_tok", &Model::experts_per_token, accepts::count(1, max_experts),
                "2", "Those that a token goes to.")
      .derived("moe_intermediate_size", &Model::expert_intermediate, dimension(),
               "intermediate_size", "Values inside an expert.")
      .optional("n_shared_experts", &Model::shared_experts, accepts::count(0, max_experts), "0",
                "Experts that every token goes to.")
      .optional("first_k_dense_replace", &Model::dense_layers_first, accepts::count(0, max_layers),
                "0", "This many first layers are dense.")
      .optional("decoder_sparse_step", &Model::expert_layer_period, accepts::count(1, max_layers),
                "1", "Only the last of each so many layers has experts.")
      .derived("mlp_only_layers", &Model::dense_layers,
               list_of<Count>("a list of layers, from 0", accepts::count(0, max_layers).read),
               "none", "These are dense too.");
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
      .optional("v_head_dim", &Model::value_dim, dimension(), "128", "Those of its value.");
}

const Schema<Model>& model_schema() {
  static const Schema<Model> schema = [] {
    Schema<Model> keys;
    for (const auto add : {add_shape, add_parts, add_windows, add_experts, add_latent}) add(keys);
    return keys;
  }();
  return schema;
}

Node expand(const Node& model, int depth) {
  if (depth > longest_chain) throw InputError(model.where, "extends: this leads back to itself");
  if (model.kind != Node::Kind::map) {
    const std::string name = located(model.where, model.key, [&] { return model.value(); });
    const std::string path = find_file(model_search_path(), name, model.where);
    Node file = read_yaml_file(path);
    if (file.kind != Node::Kind::map) throw InputError(file.where, "a model must be a map of keys");
    if (lower(path).ends_with(".json")) return Family(file).keys_of_config(file);
    take_format_version(file);
    return expand(file, depth + 1);
  }
  Node keys = model;
  const std::optional<Node> extends = keys.take("extends");
  Node base = extends ? expand(*extends, depth + 1) : Node::map(keys.key, keys.where);
  const Family family(keys.find("model_type") != nullptr ? keys : base);
  const bool is_pasted =
      keys.find("architectures") != nullptr || keys.find("transformers_version") != nullptr;
  if (is_pasted) {
    // Keep xsim's own model keys too, since the user may have added some to a pasted config.json.
    Node known = family.keys_of_config(keys);
    for (Node& key : take_keys(keys, model_parameters()).children) known.overlay(std::move(key));
    keys = std::move(known);
  }
  family.rename(keys);
  for (Node& key : keys.children) base.overlay(std::move(key));
  return base;
}

void derive_the_rest(Model& model, const Node& keys) {
  if (model.intermediate == 0) {
    if (model.activation == Model::Activation::gated)
      throw InputError(keys.where, "model: missing key \"intermediate_size\"");
    model.intermediate = 4 * model.hidden;
  }
  if (model.expert_intermediate == 0) model.expert_intermediate = model.intermediate;
  if (model.embedding_width == 0) model.embedding_width = model.hidden;
  if (model.kv_heads == 0) model.kv_heads = model.heads;
  if (model.heads % model.kv_heads != 0)
    reject(keys, "num_key_value_heads", "must divide num_attention_heads");
  if (model.head_dim == 0 && !model.is_latent()) {
    if (model.hidden % model.heads != 0)
      reject(keys, "hidden_size", "must be a multiple of num_attention_heads, or give head_dim");
    model.head_dim = model.hidden / model.heads;
  }
  if (model.experts > 0 && model.experts_per_token > model.experts)
    reject(keys, "num_experts_per_tok", "is more than there are experts");
  if (model.sliding_layers() > 0 && (model.is_latent() || model.is_encoder))
    reject(keys, "sliding_window", "neither an encoder nor latent attention can slide");
  if (model.is_latent() && model.is_encoder)
    reject(keys, "kv_lora_rank", "an encoder has no cache to compress");
  std::ranges::sort(model.dense_layers);
}

/// A config.json lists its family's keys whether they apply or not, so those raise no warning.
std::vector<std::string> unused_key_warnings(const Model& model, const Node& written) {
  Omissions unused;
  const auto warn = [&](std::initializer_list<const char*> names, const char* reason) {
    for (const char* name : names) {
      const Node* key = written.find(name);
      if (key != nullptr && key->kind != Node::Kind::empty &&
          !lower(key->where.source).ends_with(".json"))
        unused.add(key->where, fmt::format("{} has no effect, since {}", name, reason));
    }
  };
  if (model.experts == 0) {
    warn({"num_experts_per_tok", "moe_intermediate_size", "n_shared_experts",
          "first_k_dense_replace", "decoder_sparse_step", "mlp_only_layers"},
         "num_experts is 0");
  }
  if (!model.is_latent()) {
    warn({"q_lora_rank", "qk_nope_head_dim", "qk_rope_head_dim", "v_head_dim"},
         "kv_lora_rank is 0");
  }
  if (model.window == 0) {
    warn({"max_window_layers", "sliding_window_pattern", "layer_types"}, "sliding_window is 0");
  }
  return unused.warnings();
}

}  // namespace

Model load_model(const Node& model) {
  const Node written = expand(model, 0);
  Node keys = written;
  keys.key = "model";
  Family(keys).complete(keys);
  std::erase_if(keys.children, [](const Node& key) {
    return std::ranges::count(harmless_keys, lower(key.key)) > 0;
  });
  Model result = model_schema().parse(keys, keys.key);
  derive_the_rest(result, keys);
  result.warnings = unused_key_warnings(result, written);
  return result;
}

const std::vector<Parameter>& model_parameters() { return model_schema().parameters(); }

}  // namespace xsim
