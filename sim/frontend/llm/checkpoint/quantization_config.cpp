#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/base/parameters.hpp"
#include "sim/base/text.hpp"
#include "sim/frontend/llm/checkpoint/checkpoint.hpp"
#include "sim/frontend/llm/checkpoint/module_patterns.hpp"

namespace xsim {
namespace {

/// The first of `keys` that has a value.
const Node* given_in(const Node& map, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    const Node* found = map.find(key);
    if (found != nullptr && found->kind != Node::Kind::empty) return found;
  }
  return nullptr;
}

std::string word_in(const Node& map, std::initializer_list<const char*> keys,
                    const std::string& fallback = "") {
  const Node* found = given_in(map, keys);
  return found != nullptr ? lower(found->flow_text()) : fallback;
}

Count number_in(const Node& map, std::initializer_list<const char*> keys, Count fallback) {
  const Node* found = given_in(map, keys);
  if (found == nullptr) return fallback;
  if (found->text == "-1") return 0;
  Node whole = *found;
  if (whole.text.ends_with(".0")) whole.text.resize(whole.text.size() - 2);
  return located(whole.where, whole.key, [&] { return accepts::count(0, 1 << 30).read(whole); });
}

[[noreturn]] void refuse_scheme(const Node& at, const std::string& what) {
  throw InputError(at.where, "quantization_config: " + what +
                                 " is not supported; --weight-dtype times the model without it");
}

struct ModelOptAlgorithm {
  std::string_view name;
  MatrixFormat format;
};

constexpr std::array<ModelOptAlgorithm, 15> modelopt_algorithms{{
    {"fp8", {Dtype::fp8, Dtype::fp8}},
    {"fp8_per_channel_per_token", {Dtype::fp8, Dtype::fp8}},
    {"fp8_block_scales", {Dtype::fp8_block, Dtype::fp8_block}},
    {"fp8_pb_wo", {Dtype::fp8_block}},
    {"mxfp8", {Dtype::mxfp8, Dtype::mxfp8}},
    {"nvfp4", {Dtype::nvfp4, Dtype::nvfp4}},
    {"nvfp4_awq", {Dtype::nvfp4, Dtype::nvfp4}},
    {"w4a16_nvfp4", {Dtype::nvfp4}},
    {"w4a8_nvfp4_fp8", {Dtype::nvfp4, Dtype::fp8}},
    {"w4a8_mxfp4_fp8", {Dtype::mxfp4, Dtype::fp8}},
    {"int4_awq", {Dtype::int4}},
    {"w4a16_awq", {Dtype::int4}},
    {"w4a8_awq", {Dtype::int4, Dtype::fp8}},
    {"w8a16", {Dtype::int8}},
    {"w8a8_sq_per_channel", {Dtype::int8, Dtype::int8}},
}};

/// Turns a scheme's keys into rules. The first rule that matches a module gives its format.
class SchemeReader {
 public:
  explicit SchemeReader(const Node& config) : config_(config) {
    name_ =
        config.kind == Node::Kind::scalar ? lower(config.text) : word_in(config, {"quant_method"});
    bool has_exclusions = false;
    for (const char* key :
         {"modules_to_not_convert", "ignored_layers", "ignore", "exclude_modules"}) {
      const Node* list = given_in(config, {key});
      if (list == nullptr) continue;
      has_exclusions = true;
      for (const std::string& pattern : texts_of(*list)) add_rule(pattern, *list, std::nullopt);
    }
    if (name_.starts_with("modelopt") || (name_.empty() && config.find("quant_algo") != nullptr)) {
      read_modelopt();
      if (has_exclusions) of_head_ = usual_;
    } else if (name_ == "compressed-tensors") {
      read_compressed_tensors();
    } else if (name_ == "fp8" || name_ == "fbgemm_fp8" || name_ == "mxfp8") {
      read_fp8();
    } else if (name_ == "awq" || name_ == "gptq") {
      read_integers();
    } else if (name_ == "mxfp4") {
      of_experts_ = MatrixFormat{Dtype::mxfp4};
    } else {
      refuse_scheme(config, name_.empty() ? "a scheme without a quant_method"
                                          : "the quant_method " + quote(name_));
    }
  }

  Checkpoint apply(const Node& modules, Count layers) {
    Checkpoint checkpoint{name_, {}, {}, {notes_.begin(), notes_.end()}};
    checkpoint.layers.resize(layers);
    const std::string prefix = modules.find("layers")->text + '.';
    for (std::size_t i = 0; i < matrix_role_names.size(); ++i) {
      const auto role = static_cast<MatrixRole>(i);
      if (role == MatrixRole::other || role == MatrixRole::router) continue;
      const Node* names = given_in(modules, {matrix_role_names.at(i).data()});
      if (names == nullptr && general_role(role) != role) continue;
      const std::vector<std::string> own =
          names != nullptr ? texts_of(*names) : std::vector<std::string>();
      if (role <= MatrixRole::head) {
        checkpoint.ends.at(i) = format_of("", own, role == MatrixRole::head ? of_head_ : of_table_);
        continue;
      }
      const bool is_expert = role >= MatrixRole::expert_gate && role <= MatrixRole::expert_down;
      for (Count layer = 0; layer < layers; ++layer)
        checkpoint.layers[layer].at(i) = format_of(prefix + std::to_string(layer) + '.', own,
                                                   is_expert && of_experts_ ? of_experts_ : usual_);
    }
    return checkpoint;
  }

 private:
  using Format = std::optional<MatrixFormat>;

  static std::vector<std::string> texts_of(const Node& list) {
    return located(list.where, list.key, [&] { return list.values(); });
  }

  void add_rule(const std::string& pattern, const Node& at, const Format& format) {
    patterns_.add(pattern, at.where);
    formats_.push_back(format);
  }

  Format format_of(const std::string& prefix, const std::vector<std::string>& own,
                   const Format& otherwise) {
    std::vector<std::string> names;
    for (const std::string& module : own) {
      const std::string name = prefix + module;
      // A model of text and images has its language model under either name.
      names.insert(names.end(), {name, "language_model." + name});
      if (name.starts_with("model.")) names.push_back("model.language_model." + name.substr(6));
    }
    const std::optional<std::size_t> rule = patterns_.find(names);
    return rule ? formats_[*rule] : otherwise;
  }

  /// A group of 0 is a whole row.
  Dtype integers(const Node& at, Count bits, Count group) {
    if (bits == 8) {
      if (group > 0) notes_.insert("the scales of 8-bit groups of weights are not counted");
      return Dtype::int8;
    }
    if (bits != 4 || (group > 0 && group < 128 && group != 32 && group != 64))
      refuse_scheme(at, fmt::format("a format of {}-bit integers in groups of {}", bits, group));
    if (group == 0 || group > 128)
      notes_.insert("4-bit weights are timed with a scale for each 128");
    return group == 32 ? Dtype::int4_g32 : group == 64 ? Dtype::int4_g64 : Dtype::int4;
  }

  void read_fp8() {
    const std::string block =
        word_in(config_, {"weight_block_size"}, name_ == "mxfp8" ? "[1, 32]" : "");
    if (!block.empty() && block != "[128, 128]" && block != "[1, 32]")
      refuse_scheme(*config_.find("weight_block_size"), "the weight_block_size " + quote(block));
    const Dtype dtype = block.empty()        ? Dtype::fp8
                        : block == "[1, 32]" ? Dtype::mxfp8
                                             : Dtype::fp8_block;
    usual_ = MatrixFormat{dtype, dtype};
  }

  void read_integers() {
    const Count bits = number_in(config_, {"bits", "w_bit"}, 4);
    const Count group = number_in(config_, {"group_size", "q_group_size"}, 128);
    const MatrixFormat format{integers(config_, bits, group)};
    if (word_in(config_, {"lm_head"}) == "true") of_head_ = format;
    if (const Node* dynamic = given_in(config_, {"dynamic"})) {
      for (const Node& rule : dynamic->children) {
        const bool excludes = rule.key.starts_with("-:");
        add_rule("re:" + rule.key.substr(excludes || rule.key.starts_with("+:") ? 2 : 0), rule,
                 excludes ? Format()
                          : MatrixFormat{integers(rule, number_in(rule, {"bits"}, bits),
                                                  number_in(rule, {"group_size"}, group))});
      }
    }
    const Node* only = given_in(config_, {"modules_in_block_to_quantize"});
    if (only == nullptr) {
      usual_ = format;
      return;
    }
    for (const Node& together : only->children) {
      for (const std::string& name : texts_of(together)) add_rule(name, together, format);
    }
  }

  Format modelopt_format(const Node& map) {
    const std::string algorithm = word_in(map, {"quant_algo"}, "none");
    if (algorithm == "none") return std::nullopt;
    const auto* found = std::ranges::find(modelopt_algorithms, algorithm, &ModelOptAlgorithm::name);
    if (found == modelopt_algorithms.end())
      refuse_scheme(map, "the quant_algo " + quote(map.find("quant_algo")->flow_text()));
    MatrixFormat format = found->format;
    if (format.weights == Dtype::int4)
      format.weights = integers(map, 4, number_in(map, {"group_size"}, 128));
    return format;
  }

  void read_modelopt() {
    name_ = "ModelOpt";
    if (word_in(config_, {"quant_algo"}) != "mixed_precision") {
      usual_ = modelopt_format(config_);
      return;
    }
    const Node* layers = given_in(config_, {"quantized_layers"});
    if (layers == nullptr) refuse_scheme(config_, "MIXED_PRECISION without quantized_layers");
    for (const Node& layer : layers->children) add_rule(layer.key, layer, modelopt_format(layer));
  }

  Dtype compressed_weights(const Node& weights) {
    const Count bits = number_in(weights, {"num_bits"}, 8);
    const Count group = number_in(weights, {"group_size"}, 0);
    if (word_in(weights, {"type"}, "int") == "int") return integers(weights, bits, group);
    if (bits == 4 && (group == 16 || group == 32)) return group == 16 ? Dtype::nvfp4 : Dtype::mxfp4;
    if (bits != 8 || (group != 0 && group != 32))
      refuse_scheme(weights, fmt::format("a format of {}-bit floats in groups of {}", bits, group));
    if (word_in(weights, {"strategy"}) == "block") return Dtype::fp8_block;
    return group == 32 ? Dtype::mxfp8 : Dtype::fp8;
  }

  Format compressed_format(const Node& group) {
    const Node* weights = given_in(group, {"weights"});
    if (weights == nullptr) refuse_scheme(group, "a group without `weights`");
    MatrixFormat format{compressed_weights(*weights)};
    const Node* input = given_in(group, {"input_activations"});
    const Count bits = input != nullptr ? number_in(*input, {"num_bits"}, 8) : 16;
    if (bits == 8) {
      const bool is_float = word_in(*input, {"type"}) == "float";
      format.input = !is_float                      ? Dtype::int8
                     : info(format.weights).element ? format.weights
                                                    : Dtype::fp8;
    } else if (bits == 4 && is_blocked(format.weights) && is_multiplied(format.weights)) {
      format.input = format.weights;
    } else if (bits != 16) {
      refuse_scheme(*input, fmt::format("an input of {} bits with {} weights", bits,
                                        info(format.weights).name));
    }
    return format;
  }

  void read_compressed_tensors() {
    const Node* groups = given_in(config_, {"config_groups"});
    for (const Node& group :
         groups != nullptr ? std::span(groups->children) : std::span<const Node>()) {
      const Format format = compressed_format(group);
      const Node* targets = given_in(group, {"targets"});
      for (const std::string& target :
           targets != nullptr ? texts_of(*targets) : std::vector<std::string>{"Linear"}) {
        if (target == "Linear") {
          usual_ = of_head_ = format;
        } else if (target == "Embedding") {
          of_table_ = format;
        } else {
          add_rule(target, group, format);
        }
      }
    }
    if (given_in(config_, {"sparsity_config"}) != nullptr &&
        word_in(*config_.find("sparsity_config"), {"sparsity_structure"}).find(':') !=
            std::string::npos)
      notes_.insert("the checkpoint's sparsity_config is not applied; set llm.sparsity");
  }

  const Node& config_;
  std::string name_;
  ModulePatterns patterns_;
  /// One for each pattern.
  std::vector<Format> formats_;
  /// Of the modules that no pattern matches.
  Format usual_, of_experts_, of_head_, of_table_;
  std::set<std::string> notes_;
};

}  // namespace

Checkpoint read_quantization(const Node& config, const Node& modules, Count layers) {
  if (layers > Checkpoint::max_layers)
    throw InputError(config.where, fmt::format("a quantised checkpoint may have {} layers",
                                               Checkpoint::max_layers));
  return SchemeReader(config).apply(modules, layers);
}

std::optional<Dtype> kv_dtype_in(const Node& config) {
  const Node* scheme = given_in(config, {"kv_cache_scheme", "kv_cache_quant_algo"});
  if (scheme == nullptr) return std::nullopt;
  const std::string name =
      scheme->kind == Node::Kind::map
          ? word_in(*scheme, {"type"}, "int") + std::to_string(number_in(*scheme, {"num_bits"}, 8))
          : lower(scheme->flow_text());
  if (name == "none") return std::nullopt;
  if (name == "fp8" || name == "float8") return Dtype::fp8;
  if (name == "nvfp4" || name == "float4") return Dtype::nvfp4;
  if (name == "int8") return Dtype::int8;
  throw InputError(scheme->where, "quantization_config: a KV cache in " + quote(name) +
                                      " is not supported; --kv-dtype names another");
}

}  // namespace xsim
