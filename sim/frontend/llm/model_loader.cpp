#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/frontend/llm/checkpoint/gguf_model.hpp"
#include "sim/frontend/llm/family.hpp"
#include "sim/frontend/llm/model.hpp"
#include "sim/frontend/llm/model_files.hpp"
#include "sim/input/yaml_reader.hpp"

namespace xsim {
namespace {

constexpr std::size_t longest_chain = 16;

/// Keys of a config.json that change no shape. They may be pasted into a workload.
constexpr std::array<std::string_view, 16> harmless_keys{
    "_name_or_path",  "attention_dropout", "bos_token_id",      "dtype",
    "eos_token_id",   "hidden_act",        "initializer_range", "pad_token_id",
    "pretraining_tp", "rms_norm_eps",      "rope_parameters",   "rope_scaling",
    "rope_theta",     "torch_dtype",       "use_cache",         "name"};

/// One link of a chain of `extends`.
struct KeySource {
  enum class Kind {
    own,
    config,
    /// A config.json's keys in a YAML file, where the user may have added xsim's own.
    pasted,
    gguf
  };

  Kind kind;
  Node keys;
};

/// The language model's keys in a config.json, which may also have towers for images and sound.
const Node* language_model_in(const Node& config) {
  for (const char* name : {"text_config", "llm_config", "language_config"}) {
    const Node* inner = config.find(name);
    if (inner != nullptr && inner->kind == Node::Kind::map) return inner;
  }
  return &config;
}

/// ModelOpt's file, or else the language model's, the whole model's, or an older tool's file.
std::optional<Node> scheme_of(const Node& config, const Node& inner) {
  const std::optional<std::string> path = quantization_file_beside(config.where.source);
  if (path && path->ends_with("hf_quant_config.json")) {
    Node file = read_yaml_file(*path);
    return file.take("quantization").value_or(std::move(file));
  }
  for (const Node* map : {&inner, &config}) {
    const Node* scheme = map->find("quantization_config");
    if (scheme != nullptr && scheme->kind != Node::Kind::empty) return *scheme;
  }
  if (!path) return std::nullopt;
  Node file = read_yaml_file(*path);
  file.expect_map("a quantiser's config");
  if (file.find("quant_method") == nullptr)
    file.set("quant_method", path->ends_with("quantize_config.json") ? "gptq" : "awq");
  return file;
}

/// As in Transformers, a pattern of layers also says how many there are.
void count_layers_by_pattern(Node& keys) {
  const Node* pattern = keys.find("hybrid_override_pattern");
  if (pattern == nullptr || pattern->kind == Node::Kind::empty) return;
  const std::size_t layers = std::max(pattern->text.size(), pattern->children.size());
  keys.set("num_hidden_layers", std::to_string(layers));
}

/// A flag's value comes as text.
void read_nulls_of_flags(Node& keys) {
  for (Node& key : keys.children) {
    if (key.where.line == 0 && (key.text == "null" || key.text == "~"))
      key = {Node::Kind::empty, key.key, "", {}, key.where};
  }
}

class ModelLoader {
 public:
  Model load(const Node& model) {
    add_source(model, 0);
    const Node named = type();
    const Family family(named);
    Node keys = Node::map("model", sources_.front().keys.where);
    Node written = keys;
    bool has_config = false;
    for (KeySource& source : sources_) {
      using enum KeySource::Kind;
      if (source.kind == gguf) overlay_all(source.keys, keys);
      if (source.kind == config || source.kind == pasted) {
        has_config |= source.kind == config || sources_.size() == 1;
        overlay_all(keys_of_config(source.keys, family), keys);
      }
      if (source.kind == config) warn_of_unread_keys(source.keys, named, family);
      if (source.kind == gguf || source.kind == config) continue;
      if (source.kind == pasted) {
        source.keys = take_keys(source.keys, model_parameters());
        std::erase_if(source.keys.children, [&](const Node& key) { return family.reads(key.key); });
      }
      read_nulls_of_flags(source.keys);
      family.rename(source.keys);
      overlay_all(source.keys, written);
      overlay_all(source.keys, keys);
    }
    return finish(family, std::move(keys), written, has_config);
  }

 private:
  static void overlay_all(const Node& from, Node& into) {
    for (const Node& key : from.children) {
      // A whole scheme replaces another, where a flag changes one key of it.
      if (key.where.line > 0 &&
          (key.find("quant_method") != nullptr || key.find("quant_algo") != nullptr))
        into.take(key.key);
      into.overlay(key);
    }
  }

  void add_source(const Node& model, std::size_t depth) {
    using enum KeySource::Kind;
    if (depth > longest_chain) throw InputError(model.where, "extends: this leads back to itself");
    if (model.kind != Node::Kind::map) return add_file(model, depth);
    if (model.key == "extends" && is_json(model.where.source))
      return sources_.push_back({config, model});
    Node keys = model;
    if (const std::optional<Node> extends = keys.take("extends")) add_source(*extends, depth + 1);
    const bool is_pasted = keys.find("architectures") != nullptr ||
                           keys.find("transformers_version") != nullptr ||
                           language_model_in(keys) != &keys;
    sources_.push_back({is_pasted ? pasted : own, std::move(keys)});
  }

  void add_file(const Node& name, std::size_t depth) {
    const std::string path =
        find_model_file(model_search_path(),
                        located(name.where, name.key, [&] { return name.value(); }), name.where);
    if (is_gguf(path)) {
      gguf_ = read_gguf_model(path);
      return sources_.push_back({KeySource::Kind::gguf, gguf_->keys});
    }
    Node file = read_yaml_file(path);
    if (file.kind != Node::Kind::map) throw InputError(file.where, "a model must be a map of keys");
    if (is_json(path)) return sources_.push_back({KeySource::Kind::config, std::move(file)});
    take_format_version(file);
    add_source(file, depth + 1);
  }

  /// The last `model_type` of the chain decides how all of it is read.
  [[nodiscard]] Node type() const {
    const Node* last = nullptr;
    for (const KeySource& source : sources_) {
      const Node* outer = source.keys.find("model_type");
      const Node* inner = language_model_in(source.keys)->find("model_type");
      const bool is_set_by_flag = outer != nullptr && outer->where.line == 0;
      if (outer != nullptr) last = outer;
      if (inner != nullptr && !is_set_by_flag) last = inner;
    }
    if (last != nullptr) return *last;
    const Node& first = sources_.front().keys;
    if (const Node* built = first.find("architectures");
        built != nullptr && !lower(built->flow_text()).starts_with("[llama"))
      throw InputError(built->where,
                       "the architecture " + quote(built->flow_text()) + " needs a model_type");
    return Node::scalar("model_type", "llama", first.where);
  }

  /// Of a config.json, the keys that Transformers would read for this family, renamed.
  Node keys_of_config(const Node& config, const Family& family) {
    const Node& inner = *language_model_in(config);
    Node keys = Node::map(config.key, config.where);
    if (const Node* tied = config.find("tie_word_embeddings")) keys.overlay(*tied);
    for (const Node& key : inner.children) {
      if (key.key == "quantization_config") continue;
      if (family.reads(key.key) && (key.kind != Node::Kind::empty || keys.find(key.key) == nullptr))
        keys.overlay(key);
    }
    family.rename(keys);
    count_layers_by_pattern(keys);
    // The class of the whole, not that of its language model.
    if (const Node* classes = config.find("architectures")) keys.overlay(*classes);
    if (const Node* labels = config.find("id2label");
        labels != nullptr && !labels->children.empty())
      keys.set("num_labels", std::to_string(labels->children.size()));
    if (std::optional<Node> scheme = scheme_of(config, inner)) {
      scheme->key = "quantization_config";
      keys.overlay(std::move(*scheme));
    }
    for (const Node* map : {&config, &inner}) {
      for (const char* name : {"torch_dtype", "dtype"}) {
        if (const Node* dtype = map->find(name); dtype != nullptr && !dtype->text.empty())
          is_fp16_ = dtype->text == "float16";
      }
    }
    note_what_is_left_out(config, inner);
    return keys;
  }

  /// A family that the user chose may lack parts that the config's own has.
  void warn_of_unread_keys(const Node& config, const Node& named, const Family& family) {
    const Node& inner = *language_model_in(config);
    const Node* own = inner.find("model_type");
    if (named.where.source == config.where.source || (own != nullptr && own->text == named.text))
      return;
    std::vector<std::string> unread;
    for (const Node& key : inner.children) {
      // Every config has these, and only learned positions need the last.
      if (key.key == "model_type" || key.key == "architectures" ||
          key.key == "max_position_embeddings")
        continue;
      const bool is_of_models =
          std::ranges::count(model_parameters(), key.key, &Parameter::name) > 0 ||
          std::ranges::any_of(Family::own_keys(),
                              [&](const auto& other) { return other.first == key.key; });
      if (is_of_models && key.kind != Node::Kind::empty && !family.reads(key.key))
        unread.push_back(key.key);
    }
    if (!unread.empty())
      warnings_.push_back(fmt::format("{}: the family {} does not read {}", inner.where.text(),
                                      quote(named.text), fmt::join(unread, ", ")));
  }

  void note_what_is_left_out(const Node& config, const Node& inner) {
    std::vector<std::string> parts;
    for (const Node& key : config.children) {
      const bool is_tower = key.key.starts_with("vision") || key.key.starts_with("audio");
      if (is_tower && key.kind == Node::Kind::map) parts.push_back(printable(key.key));
    }
    for (const char* name :
         {"num_nextn_predict_layers", "mtp_num_hidden_layers", "num_mtp_modules"}) {
      if (const Node* key = inner.find(name);
          key != nullptr && !key->text.empty() && key->text != "0")
        parts.push_back(fmt::format("the layers that predict further tokens ({})", name));
    }
    if (parts.empty() && &inner != &config) parts.push_back("all but " + inner.key);
    if (!parts.empty())
      notes_.push_back(
          fmt::format("only the language model is built; left out: {}", fmt::join(parts, ", ")));
  }

  Model finish(const Family& family, Node keys, const Node& written, bool has_config) {
    if (gguf_) gguf_->give_way(written, keys);
    family.complete(keys, has_config, gguf_ ? gguf_->keys : Node(), written);
    // What the user wrote goes before what a switch sets.
    for (const Node& key : written.children) {
      if (keys.find(key.key) != nullptr && key.kind != Node::Kind::map &&
          !family.has_switch(key.key))
        keys.overlay(key);
    }
    // An explicit null has kept the family's default away, and now goes itself.
    std::erase_if(keys.children, [](const Node& key) {
      return key.kind == Node::Kind::empty || std::ranges::count(harmless_keys, lower(key.key)) > 0;
    });
    if (keys.find("num_hidden_layers") == nullptr) count_layers_by_pattern(keys);
    Model model = model_of_keys(keys);
    model.warnings = unused_key_warnings(model, written);
    std::ranges::copy(warnings_, std::back_inserter(model.warnings));
    model.modules = family.modules();
    model.notes = notes_;
    model.is_fp16 = gguf_ || (is_fp16_ && model.quantization);
    if (!gguf_) return model;
    if (const Node* scheme = written.find("quantization_config");
        scheme != nullptr && !model.quantization)
      model.warnings.push_back(
          scheme->where.text() +
          ": this has no effect on a GGUF file; weight_dtype replaces its types");
    model.checkpoint = std::move(gguf_->checkpoint);
    if (written.children.empty()) model.stored_parameters = gguf_->parameters;
    return model;
  }

  /// The base first.
  std::vector<KeySource> sources_;
  std::optional<GgufModel> gguf_;
  bool is_fp16_ = false;
  std::vector<std::string> notes_, warnings_;
};

}  // namespace

Model load_model(const Node& model) { return ModelLoader().load(model); }

}  // namespace xsim
