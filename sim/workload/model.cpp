#include "sim/workload/model.hpp"

#include <algorithm>

#include "sim/config/bundled.hpp"
#include "sim/config/yaml_reader.hpp"
#include "sim/core/text.hpp"
#include "sim/workload/op_kinds.hpp"

namespace xsim {
namespace {

constexpr int longest_chain = 16;

/// Keys of a Llama config.json that change no shape. They may be pasted into a workload.
constexpr std::array<std::string_view, 21> harmless_keys{"_name_or_path",
                                                         "architectures",
                                                         "attention_dropout",
                                                         "bos_token_id",
                                                         "dtype",
                                                         "eos_token_id",
                                                         "hidden_act",
                                                         "initializer_range",
                                                         "max_position_embeddings",
                                                         "pad_token_id",
                                                         "pretraining_tp",
                                                         "rms_norm_eps",
                                                         "rope_parameters",
                                                         "rope_scaling",
                                                         "rope_theta",
                                                         "torch_dtype",
                                                         "transformers_version",
                                                         "use_cache",
                                                         "attention_bias",
                                                         "mlp_bias",
                                                         "name"};

const Schema<Model>& model_schema() {
  static const auto schema =
      Schema<Model>()
          .optional("model_type", &Model::family, accepts::word({"llama"}), "llama",
                    "The architecture.")
          .required("num_hidden_layers", &Model::layers, accepts::count(1, 1'000'000), "Layers.")
          .required("hidden_size", &Model::hidden, dimension(), "Values of a token.")
          .required("intermediate_size", &Model::intermediate, dimension(),
                    "Values inside the feed-forward block.")
          .required("num_attention_heads", &Model::heads, dimension(), "Query heads.")
          .derived("num_key_value_heads", &Model::kv_heads, dimension(), "num_attention_heads",
                   "Key and value heads.")
          .derived("head_dim", &Model::head_dim, dimension(), "hidden_size / num_attention_heads",
                   "Values in a head.")
          .required("vocab_size", &Model::vocabulary, dimension(), "Rows of the embedding table.")
          .optional("tie_word_embeddings", &Model::tied_embeddings, accepts::flag(), "false",
                    "The output head shares the embedding table.");
  return schema;
}

void refuse_other_architectures(const Node& keys) {
  const Node* type = keys.find("model_type");
  if (type != nullptr && lower(type->text) != "llama") {
    throw InputError(type->where, "model_type " + quote(type->text) +
                                      " is not supported; xsim builds llama models");
  }
  for (const char* key : {"attention_bias", "mlp_bias"}) {
    const Node* bias = keys.find(key);
    if (bias != nullptr && located(bias->where, key, [&] { return parse_flag(bias->value()); })) {
      reject(keys, key, "models with biases are not supported");
    }
  }
}

Node expand(const Node& model, int depth) {
  if (depth > longest_chain) throw InputError(model.where, "extends: this leads back to itself");
  if (model.kind != Node::Kind::map) {
    const std::string name = located(model.where, model.key, [&] { return model.value(); });
    const std::string path = find_file(model_shelf(), name, model.where);
    Node file = read_yaml_file(path);
    if (file.kind != Node::Kind::map) throw InputError(file.where, "a model must be a map of keys");
    if (lower(path).ends_with(".json")) return without_foreign_keys(std::move(file));
    take_format_version(file);
    return expand(file, depth + 1);
  }
  Node keys = model;
  const std::optional<Node> extends = keys.take("extends");
  if (!extends) return keys;
  Node base = expand(*extends, depth + 1);
  for (Node& key : keys.children) base.overlay(std::move(key));
  return base;
}

}  // namespace

Count Model::parameters() const {
  const Count widths = checked_add(qkv_width() + heads * head_dim, 3 * intermediate + 2);
  return checked_add(product(layers, hidden, widths),
                     product(hidden, (tied_embeddings ? 1 : 2) * vocabulary + 1));
}

Node without_foreign_keys(Node config) {
  refuse_other_architectures(config);
  const std::vector<Parameter>& known = model_parameters();
  std::erase_if(config.children, [&](const Node& key) {
    return std::ranges::find(known, key.key, &Parameter::name) == known.end();
  });
  return config;
}

Model load_model(const Node& model) {
  Node keys = expand(model, 0);
  keys.key = "model";
  refuse_other_architectures(keys);
  std::erase_if(keys.children, [](const Node& key) {
    const bool is_null = key.kind == Node::Kind::empty &&
                         (key.key == "head_dim" || key.key == "num_key_value_heads");
    return is_null || std::ranges::find(harmless_keys, key.key) != harmless_keys.end();
  });
  Model result = model_schema().parse(keys, keys.key);
  if (result.kv_heads == 0) result.kv_heads = result.heads;
  if (result.heads % result.kv_heads != 0) {
    reject(keys, "num_key_value_heads", "must divide num_attention_heads");
  }
  if (result.head_dim == 0) {
    if (result.hidden % result.heads != 0) {
      reject(keys, "hidden_size", "must be a multiple of num_attention_heads, or give head_dim");
    }
    result.head_dim = result.hidden / result.heads;
  }
  return result;
}

const std::vector<Parameter>& model_parameters() { return model_schema().parameters(); }

}  // namespace xsim
