#include "sim/frontend/llm/checkpoint/gguf_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/parameters.hpp"
#include "sim/base/text.hpp"
#include "sim/frontend/llm/checkpoint/gguf_header.hpp"

namespace xsim {
namespace {

/// ggml's types, by their numbers. IQ4_NL, 20, has the blocks of Q4_0 and a table for their values.
Dtype dtype_of(const GgufTensor& tensor) {
  static const std::map<std::uint32_t, std::string_view> names{
      {0, "fp32"},   {1, "fp16"},  {2, "q4_0"},     {3, "q4_1"},    {6, "q5_0"},
      {7, "q5_1"},   {8, "q8_0"},  {10, "q2_k"},    {11, "q3_k"},   {12, "q4_k"},
      {13, "q5_k"},  {14, "q6_k"}, {16, "iq2_xxs"}, {17, "iq2_xs"}, {18, "iq3_xxs"},
      {19, "iq1_s"}, {20, "q4_0"}, {21, "iq3_s"},   {22, "iq2_s"},  {23, "iq4_xs"},
      {29, "iq1_m"}, {30, "bf16"}, {34, "tq1_0"},   {35, "tq2_0"},  {39, "mxfp4"}};
  const auto found = names.find(tensor.type);
  const std::string name(found != names.end() ? found->second : std::to_string(tensor.type));
  if (std::ranges::count(dtypes, name, &DtypeInfo::name) == 0)
    throw ValueError(
        fmt::format("{} has the type {}, which is not supported", quote(tensor.name), name));
  return parse_dtype(name);
}

const std::multimap<std::string, MatrixRole>& gguf_roles() {
  using enum MatrixRole;
  static const std::multimap<std::string, MatrixRole> roles{{"token_embd", embedding},
                                                            {"output", head},
                                                            {"attn_q", query},
                                                            {"attn_k", key},
                                                            {"attn_v", value},
                                                            {"attn_qkv", query},
                                                            {"attn_qkv", key},
                                                            {"attn_qkv", value},
                                                            {"attn_output", attention_out},
                                                            {"attn_q_a", query_down},
                                                            {"attn_q_b", query_up},
                                                            {"attn_kv_a_mqa", kv_down},
                                                            {"attn_kv_b", kv_up},
                                                            {"attn_v_b", kv_up},
                                                            {"ffn_gate", gate},
                                                            {"ffn_up", up},
                                                            {"ffn_down", down},
                                                            {"ffn_gate_exps", expert_gate},
                                                            {"ffn_up_exps", expert_up},
                                                            {"ffn_down_exps", expert_down},
                                                            {"ffn_gate_shexp", shared_gate},
                                                            {"ffn_up_shexp", shared_up},
                                                            {"ffn_down_shexp", shared_down},
                                                            {"ffn_gate_inp", router}};
  return roles;
}

/// The metadata of an architecture, and the keys of a model that they set.
constexpr std::array<std::pair<const char*, const char*>, 19> gguf_keys{{
    {"embedding_length", "hidden_size"},
    {"feed_forward_length", "intermediate_size"},
    {"context_length", "max_position_embeddings"},
    {"attention.head_count", "num_attention_heads"},
    {"attention.head_count_kv", "num_key_value_heads"},
    {"attention.key_length", "head_dim"},
    {"attention.sliding_window", "sliding_window"},
    {"attention.q_lora_rank", "q_lora_rank"},
    {"attention.kv_lora_rank", "kv_lora_rank"},
    {"attention.value_length", "v_head_dim"},
    {"attention.value_length_mla", "v_head_dim"},
    {"attention.shared_kv_layers", "num_kv_shared_layers"},
    {"embedding_length_per_layer_input", "hidden_size_per_layer_input"},
    {"expert_count", "num_experts"},
    {"expert_used_count", "num_experts_per_tok"},
    {"expert_feed_forward_length", "moe_intermediate_size"},
    {"expert_shared_count", "n_shared_experts"},
    {"expert_shared_feed_forward_length", "shared_expert_intermediate_size"},
    {"leading_dense_block_count", "first_k_dense_replace"},
}};

Count count_in(const GgufHeader& header, const std::string& key, Count maximum) {
  const auto found = header.metadata.find(key);
  if (found == header.metadata.end()) return 0;
  try {
    return accepts::count(0, maximum).read(Node::scalar(key, found->second, {}));
  } catch (const ValueError& error) {
    throw ValueError(printable(key) + ": " + error.what());
  }
}

/// The first part of a split file has the metadata, and each part some of the tensors.
void add_further_parts(const std::string& path, GgufHeader& header) {
  const Count parts = count_in(header, "split.count", 999);
  const auto suffix = [&](Count part) { return fmt::format("-{:05}-of-{:05}.gguf", part, parts); };
  if (parts > 1 && !path.ends_with(suffix(1)))
    throw ValueError("this is a part of a split model; name the one that ends in " + suffix(1));
  for (Count part = 2; part <= parts; ++part) {
    GgufHeader next =
        read_gguf_header(path.substr(0, path.size() - suffix(1).size()) + suffix(part));
    std::ranges::move(next.tensors, std::back_inserter(header.tensors));
  }
}

void add_tensor(const GgufTensor& tensor, GgufModel& model) {
  std::vector<std::string> parts = split(tensor.name, ".");
  Checkpoint::Formats* formats = &model.checkpoint.ends;
  if (parts.size() > 2 && parts[0] == "blk") {
    const auto layer = static_cast<std::size_t>(parse_count(parts[1]));
    // Any further blocks predict further tokens.
    if (layer >= model.checkpoint.layers.size()) return;
    formats = &model.checkpoint.layers[layer];
    parts.erase(parts.begin(), parts.begin() + 2);
  }
  Count values = 1;
  for (const Count extent : tensor.shape) values = product(values, extent);
  model.parameters = checked_add(model.parameters, values);
  // Only the larger Falcons have this second norm.
  if (!parts.empty() && parts[0] == "attn_norm_2") model.keys.set("shared_norm", "false");
  if (parts.size() != 2 || parts[1] != "weight" || tensor.shape.size() < 2) return;
  for (auto [entry, end] = gguf_roles().equal_range(parts[0]); entry != end; ++entry)
    formats->at(static_cast<std::size_t>(entry->second)) = MatrixFormat{dtype_of(tensor)};
  if (parts[0] == "token_embd") model.keys.set("vocab_size", std::to_string(tensor.shape[1]));
}

/// A flag for each layer that slides, or the period of those that do not.
void add_window_pattern(const GgufHeader& header, const std::string& key, Count layers,
                        Node& keys) {
  if (!header.metadata.contains(key)) return;
  keys.set("use_sliding_window", "true");
  const auto flags = header.flags.find(key);
  if (flags == header.flags.end()) {
    keys.set("sliding_window_pattern",
             std::to_string(count_in(header, key, Checkpoint::max_layers)));
    return;
  }
  if (std::ssize(flags->second) < layers)
    throw ValueError(printable(key) + " has fewer flags than there are layers");
  std::vector<std::string> types(layers);
  for (Count layer = 0; layer < layers; ++layer)
    types[layer] = flags->second[layer] ? "sliding_attention" : "full_attention";
  keys.overlay(Node::list("layer_types", types, keys.where));
}

GgufModel model_in(const std::string& path, GgufHeader header) {
  add_further_parts(path, header);
  const std::string architecture = header.metadata["general.architecture"];
  if (architecture.empty()) throw ValueError("the header has no general.architecture");
  const auto count = [&](const char* key, Count maximum) {
    return count_in(header, architecture + '.' + key, maximum);
  };
  const Count layers = count("block_count", Checkpoint::max_layers) -
                       count("nextn_predict_layers", Checkpoint::max_layers);
  if (layers < 1) throw ValueError("the header has no " + quote(architecture + ".block_count"));
  GgufModel model{Node::map("model", {path}), {"GGUF"}};
  model.keys.set("model_type", architecture).set("num_hidden_layers", std::to_string(layers));
  // A file leaves out what its model lacks, whatever the family usually has.
  for (const char* key : {"q_lora_rank", "first_k_dense_replace"}) model.keys.set(key, "0");
  for (const auto& [theirs, ours] : gguf_keys) {
    if (const Count number = count(theirs, Count{1} << 32); number > 0)
      model.keys.set(ours, std::to_string(number));
  }
  if (const Node* heads = model.keys.find("num_attention_heads");
      heads != nullptr && model.keys.find("num_key_value_heads") == nullptr)
    model.keys.set("num_key_value_heads", heads->text);
  add_window_pattern(header, architecture + ".attention.sliding_window_pattern", layers,
                     model.keys);
  model.checkpoint.layers.resize(layers);
  for (const GgufTensor& tensor : header.tensors) add_tensor(tensor, model);
  if (!model.checkpoint.of(MatrixRole::embedding, 0))
    throw ValueError("the header has no tensor token_embd.weight");
  model.keys.set("tie_word_embeddings",
                 model.checkpoint.of(MatrixRole::head, 0) ? "false" : "true");
  // Without a tensor of its own, a gate is a half of `up`.
  for (Checkpoint::Formats& formats : model.checkpoint.layers) {
    auto& gate = formats.at(static_cast<std::size_t>(MatrixRole::gate));
    if (!gate) gate = formats.at(static_cast<std::size_t>(MatrixRole::up));
  }
  return model;
}

}  // namespace

GgufModel read_gguf_model(const std::string& path) {
  return located({path}, "", [&] { return model_in(path, read_gguf_header(path)); });
}

}  // namespace xsim
