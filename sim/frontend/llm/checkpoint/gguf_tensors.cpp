#include "sim/frontend/llm/checkpoint/gguf_tensors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "sim/base/text.hpp"

namespace xsim {
namespace {

/// ggml's types, by their numbers. Its NVFP4 has four of xsim's blocks in one.
Dtype dtype_of(const GgufTensor& tensor) {
  using enum Dtype;
  static const std::map<std::uint32_t, Dtype> types{
      {0, fp32},     {1, fp16},    {2, q4_0},     {3, q4_1},   {6, q5_0},    {7, q5_1},
      {8, q8_0},     {10, q2_k},   {11, q3_k},    {12, q4_k},  {13, q5_k},   {14, q6_k},
      {16, iq2_xxs}, {17, iq2_xs}, {18, iq3_xxs}, {19, iq1_s}, {20, iq4_nl}, {21, iq3_s},
      {22, iq2_s},   {23, iq4_xs}, {29, iq1_m},   {30, bf16},  {34, tq1_0},  {35, tq2_0},
      {39, mxfp4},   {40, nvfp4},  {41, q1_0},    {42, q2_0}};
  const auto found = types.find(tensor.type);
  if (found == types.end())
    throw ValueError(fmt::format("{} has ggml's type {}, which is not supported",
                                 quote(tensor.name), tensor.type));
  const DtypeInfo& format = info(found->second);
  if (tensor.shape.empty() || tensor.shape.front() % format.block_values != 0)
    throw ValueError(
        fmt::format("the rows of {} are no whole blocks of {}; the header may be damaged",
                    quote(tensor.name), format.name));
  return found->second;
}

/// The tensors that may hold a matrix. The first that a block has counts.
struct MatrixNames {
  MatrixRole role;
  std::vector<std::string> names;
};

std::vector<MatrixNames> matrices_of_ends() {
  using enum MatrixRole;
  return {{embedding, {"token_embd"}},
          {layer_embedding, {"per_layer_token_embd"}},
          {layer_projection, {"per_layer_model_proj"}},
          {head, {"cls", "cls.output", "output", "token_embd"}}};
}

std::vector<MatrixNames> matrices_of_layer(const GgufBlock& layer) {
  using enum MatrixRole;
  std::vector<MatrixNames> all{{query_down, {"attn_q_a"}},
                               {query_up, {"attn_q_b"}},
                               {kv_down, {"attn_kv_a_mqa"}},
                               {kv_up, {"attn_v_b", "attn_kv_b"}},
                               {key_up, {"attn_k_b"}},
                               {attention_out, {"attn_output", "attn_o"}},
                               {index_query, {"indexer.attn_q_b"}},
                               {index_key, {"indexer.attn_k"}},
                               {index_weights, {"indexer.proj"}},
                               {mixer_gates, {"ssm_alpha", "ssm_ba"}},
                               {mixer_beta, {"ssm_beta"}},
                               {mixer_coefficients, {"ssm_x"}},
                               {mixer_step, {"ssm_dt"}},
                               {mixer_out, {"ssm_out"}},
                               // Early files have a tensor for each expert.
                               {expert_gate, {"ffn_gate_exps", "ffn_gate_up_exps", "ffn_gate.0"}},
                               {expert_up, {"ffn_up_exps", "ffn_gate_up_exps", "ffn_up.0"}},
                               {expert_down, {"ffn_down_exps", "ffn_down.0"}},
                               {latent_in, {"ffn_latent_down"}},
                               {latent_out, {"ffn_latent_up"}},
                               {router, {"ffn_gate_inp"}},
                               {cross_query, {"cross_attn_q"}},
                               {cross_key, {"cross_attn_k"}},
                               {cross_value, {"cross_attn_v"}},
                               {cross_out, {"cross_attn_o"}},
                               {layer_input_gate, {"inp_gate"}},
                               {layer_input_out, {"proj"}}};
  // Gated DeltaNet's projections have the names of attention's.
  if (layer.recurs())
    all.insert(all.end(), {{mixer_in, {"ssm_in", "attn_qkv"}}, {mixer_out_gate, {"attn_gate"}}});
  if (layer.attends())
    all.insert(all.end(), {{query, {"attn_q", "attn_qkv"}},
                           {key, {"attn_k", "attn_qkv"}},
                           {value, {"attn_v", "attn_qkv"}}});
  // Gemma 4's dense block beside its experts is a shared one.
  if (layer.routes())
    all.insert(all.end(), {{shared_gate, {"ffn_gate_shexp", "ffn_gate"}},
                           {shared_up, {"ffn_up_shexp", "ffn_up"}},
                           {shared_down, {"ffn_down_shexp", "ffn_down"}}});
  // Without a tensor of its own, a gate is a half of `up`.
  if (layer.is_dense())
    all.insert(all.end(), {{gate, {"ffn_gate", "ffn_up"}}, {up, {"ffn_up"}}, {down, {"ffn_down"}}});
  return all;
}

Checkpoint::Formats formats_in(const GgufBlock& block, const std::vector<MatrixNames>& matrices) {
  Checkpoint::Formats formats;
  for (const auto& [role, names] : matrices) {
    for (const std::string& name : names) {
      const auto found = block.tensors.find(name + ".weight");
      if (found == block.tensors.end()) continue;
      formats.at(static_cast<std::size_t>(role)) = MatrixFormat{dtype_of(*found->second)};
      break;
    }
  }
  return formats;
}

/// A matrix that a layer lacks has the format of the first like it, in case a setting adds it.
std::vector<Checkpoint::Formats> formats_in(const std::vector<GgufBlock>& layers) {
  std::vector<Checkpoint::Formats> all;
  all.reserve(layers.size());
  for (const GgufBlock& layer : layers) all.push_back(formats_in(layer, matrices_of_layer(layer)));
  for (std::size_t role = 0; role < matrix_role_names.size(); ++role) {
    const auto first = std::ranges::find_if(
        all, [&](const Checkpoint::Formats& formats) { return formats.at(role).has_value(); });
    for (Checkpoint::Formats& formats : all) {
      if (first != all.end() && !formats.at(role)) formats.at(role) = first->at(role);
    }
  }
  // Dense blocks and experts stand in for each other.
  using enum MatrixRole;
  for (const auto& [of_dense, of_experts] :
       {std::pair{gate, expert_gate}, {up, expert_up}, {down, expert_down}}) {
    for (Checkpoint::Formats& formats : all) {
      std::optional<MatrixFormat>& dense = formats.at(static_cast<std::size_t>(of_dense));
      std::optional<MatrixFormat>& experts = formats.at(static_cast<std::size_t>(of_experts));
      if (!dense) dense = experts;
      if (!experts) experts = dense;
    }
  }
  return all;
}

Count block_number(const GgufTensor& tensor, std::string_view text, Count blocks) {
  Count number = -1;
  const char* const end = std::to_address(text.end());
  if (std::from_chars(std::to_address(text.begin()), end, number).ptr != end || number < 0 ||
      number >= blocks)
    throw ValueError(fmt::format("{} is in none of the {} blocks that the header counts",
                                 quote(tensor.name), blocks));
  return number;
}

}  // namespace

Count GgufBlock::extent(const std::string& name, std::size_t axis) const {
  if (!has(name)) return 0;
  const std::vector<Count>& shape = tensors.at(name)->shape;
  return axis < shape.size() ? shape[axis] : 1;
}

GgufTensors::GgufTensors(const GgufHeader& header, Count layer_count, Count encoder_layer_count,
                         Count further_blocks)
    : layers(layer_count), encoder_layers(encoder_layer_count) {
  for (const GgufTensor& tensor : header.tensors) {
    std::vector<std::string> parts = split(tensor.name, ".");
    const std::string stack = parts.size() > 1 && parts[1] == "blk" ? parts[0] : "";
    if (stack == "enc" || stack == "dec") parts.erase(parts.begin());
    GgufBlock* block = &ends;
    if (parts.size() > 2 && parts[0] == "blk") {
      std::vector<GgufBlock>& blocks =
          stack == "enc" && !encoder_layers.empty() ? encoder_layers : layers;
      const Count layer = block_number(tensor, parts[1], std::ssize(blocks) + further_blocks);
      if (layer >= std::ssize(blocks)) continue;
      block = &blocks[layer];
      parts.erase(parts.begin(), parts.begin() + 2);
    }
    if (!block->tensors.emplace(fmt::to_string(fmt::join(parts, ".")), &tensor).second)
      throw ValueError("the header has two tensors named " + quote(tensor.name));
    Count size = 1;
    for (const Count extent : tensor.shape) size = product(size, extent);
    values = checked_add(values, size);
  }
}

const GgufBlock* GgufTensors::layer_with(const std::string& name) const {
  const auto found =
      std::ranges::find_if(layers, [&](const GgufBlock& layer) { return layer.has(name); });
  return found == layers.end() ? nullptr : &*found;
}

Checkpoint GgufTensors::formats() const {
  return {.scheme = "GGUF",
          .ends = formats_in(ends, matrices_of_ends()),
          .layers = formats_in(layers),
          .encoder_layers = formats_in(encoder_layers)};
}

}  // namespace xsim
