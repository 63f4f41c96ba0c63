#include "sim/frontend/workload_loader.hpp"

#include <algorithm>
#include <filesystem>

#include "sim/base/text.hpp"
#include "sim/frontend/import/importers.hpp"
#include "sim/frontend/llm/family.hpp"
#include "sim/frontend/llm/llm_builder.hpp"
#include "sim/frontend/llm/model_files.hpp"
#include "sim/frontend/llm_source.hpp"
#include "sim/frontend/places.hpp"
#include "sim/frontend/unused_settings.hpp"
#include "sim/input/bundled.hpp"
#include "sim/ops/common/op_kinds.hpp"
#include "sim/ops/moe/routing.hpp"

namespace xsim {
namespace {

const Schema<LlmRequest>& llm_schema() {
  constexpr Count max_tokens = 100'000'000;
  static const auto schema =
      Schema<LlmRequest>()
          .required("model", &LlmRequest::model, accepts::node("a name, a path or a map"),
                    "A bundled model, a model file, a Hugging Face config.json or its keys, a GGUF "
                    "file, a model's folder, or its name in the Hugging Face cache.")
          .optional("batch", &LlmRequest::batch, dimension(), "1", "Sequences served together.")
          .optional("cached_tokens", &LlmRequest::cached_tokens, accepts::count(0, max_tokens), "0",
                    "Tokens that are in the KV cache before the prompt.")
          .derived("prompt_tokens", &LlmRequest::prompt_tokens, accepts::count(1, max_tokens),
                   "2048, or those of an image or a sound", "Tokens of each prompt.")
          .derived("output_tokens", &LlmRequest::output_tokens, accepts::count(1, 1'000'000),
                   "128, or 1 for a model that does not generate",
                   "Tokens made for each sequence; the first comes from the prefill.")
          .derived("head_dtype", &LlmRequest::head_dtype, accepts_dtype(),
                   "weight_dtype, or 16 bits if that has fewer",
                   "The weights of the embedding and the output head.")
          .derived("linear_dtype", &LlmRequest::linear_dtype, accepts_precision(), "dtype",
                   "The layers' matmuls compute in it, on a quantised copy of their input. All "
                   "else keeps dtype.")
          .optional("sparsity", &LlmRequest::sparsity, accepts_sparsity(), "1:1",
                    "At most N of each M weights in a row of the layers' matrices are not zero.")
          .optional("fusion", &LlmRequest::fusion,
                    accepts::choice<Fusion>({"none", "epilogues", "layer"}), "none",
                    "epilogues: SwiGLU and the residual adds run in their matmuls. layer: also, "
                    "each layer of a decode step is one kernel whose activations stay on one core.")
          .optional("tensor_parallel", &LlmRequest::tensor_parallel, accepts::count(1, max_chips),
                    "1", "Chips that share each layer.")
          .optional("pipeline_parallel", &LlmRequest::pipeline_parallel,
                    accepts::count(1, max_chips), "1",
                    "Stages, each with that many chips and a share of the layers.")
          .optional("data_parallel", &LlmRequest::data_parallel, accepts::count(1, max_chips), "1",
                    "Replicas of each stage, among which the batch is divided.")
          .optional("expert_parallel", &LlmRequest::expert_parallel, accepts::count(1, max_chips),
                    "1", "The experts are divided among so many of a stage's chips.")
          .derived("micro_batches", &LlmRequest::micro_batches, accepts::count(1, max_chips),
                   "pipeline_parallel",
                   "The most parts of the batch that are in different stages at once.")
          .optional("seed", &LlmRequest::seed, accepts::count(0, Count{1} << 32), "0",
                    "Of the routing of tokens to experts.")
          .optional("routing_skew", &LlmRequest::routing_skew, accepts_skew(), "0",
                    "A token draws the i-th most popular expert with a weight of i to minus this.");
  return schema;
}

struct WorkloadKeys {
  std::string name;
  std::optional<Node> llm;
  std::optional<Node> ops;
  std::optional<Node> onnx;
  std::optional<Node> scalesim;
  std::optional<bool> overlap;
  std::optional<Node> place;
  std::optional<Node> expect;
  std::optional<Node> serving;
};

const Schema<WorkloadKeys>& workload_schema() {
  static const auto schema =
      Schema<WorkloadKeys>()
          .derived("name", &WorkloadKeys::name, accepts::text(), "the file's name",
                   "The workload's name in reports.")
          .derived("llm", &WorkloadKeys::llm, accepts::node("a map"), "none", "A whole model.")
          .derived("serving", &WorkloadKeys::serving, accepts::node("a map"), "none",
                   "For `serve`, `plan` and `sweep`: the `llm`'s load and engine.")
          .derived("ops", &WorkloadKeys::ops, accepts::node("a list"), "none", "Single ops.")
          .derived("onnx", &WorkloadKeys::onnx, accepts::node("a map"), "none",
                   "The ops of an ONNX graph.")
          .derived("scalesim", &WorkloadKeys::scalesim, accepts::node("a map"), "none",
                   "The layers of a SCALE-Sim topology.")
          .derived("overlap", &WorkloadKeys::overlap, accepts::flag(),
                   "for `onnx` on an NPU, without the prefetch",
                   "Ops that do not wait for each other run at once, and a matmul's weights are "
                   "prefetched while the op before it runs.")
          .derived("place", &WorkloadKeys::place, accepts::node("a map"), "the placement pass's",
                   "The memory or scratchpad, by name, for `weights`, `kv` or `activations`. "
                   "`replicate` lists those of which each die keeps a copy.")
          .derived("expect", &WorkloadKeys::expect, accepts::node("a time or a map"), "none",
                   "A budget for the whole workload.");
  return schema;
}

/// Keys of the model may stand in `llm` itself, where they change the model that it names.
void gather_model_keys(Node& llm) {
  std::vector<std::string> names = names_in(model_parameters());
  const auto is_of_llm = [](const Node& key) {
    return std::ranges::count(llm_schema().parameters(), key.key, &Parameter::name) > 0;
  };
  if (std::ranges::all_of(llm.children, is_of_llm)) return;
  for (const auto& [name, meaning] : Family::own_keys()) names.push_back(name);
  for (const std::string& name : names) {
    std::optional<Node> key = llm.take(name);
    if (!key) continue;
    if (llm.find("model") == nullptr) llm.overlay({Node::Kind::map, "model", "", {}, llm.where});
    Node& model = *llm.find("model");
    if (model.kind == Node::Kind::scalar) {
      model.overlay(Node::scalar("extends", model.text, model.where));
    }
    model.overlay(std::move(*key));
  }
}

LlmSource read_llm_section(Node llm, const PrecisionChoice& precision) {
  llm.expect_map("llm");
  gather_model_keys(llm);
  LlmRequest request = llm_schema().parse(llm, "llm");
  Model model = load_model(std::exchange(request.model, {}));
  return {"", {}, llm.where, std::move(model), std::move(request), precision};
}

constexpr std::array<std::string_view, 3> sections{"llm", "onnx", "scalesim"};

void apply_override(Node& document, Override change) {
  const std::string section = lower(change.path.front());
  if (std::ranges::count(sections, section) > 0 && document.find(section) == nullptr) {
    throw InputError(change.value.where, section == "llm" ? "this workload has no `llm` to change"
                                         : section == "onnx"
                                             ? "this workload is no ONNX graph"
                                             : "this workload is no SCALE-Sim topology");
  }

  if (section == "llm" && change.path.size() == 3 && change.path[1] == "model")
    change.path.erase(change.path.begin() + 1);
  change.apply(document);
}

/// A model's own file stands for an LLM workload.
Node as_workload(Node document) {
  if (document.find("model_type") == nullptr && document.find("hidden_size") == nullptr)
    return document;
  const Location where = document.where;
  // A config.json's own "version" is not xsim's.
  if (is_json(where.source)) {
    document.key = "extends";
    document = Node::map("", where, {std::move(document)});
  } else {
    take_format_version(document);
  }
  document.key = "model";
  return Node::map("", where, {Node::map("llm", where, {std::move(document)})});
}

Workload build_imported(const ImportedOps& imported, const PrecisionChoice& flags,
                        const PrecisionChoice& general) {
  Workload workload =
      build_ops_section(imported.ops, flags, general.over({imported.precision, {}, {}}));
  workload.notes = imported.notes;
  workload.warnings = imported.warnings;
  return workload;
}

Workload build_section(const WorkloadKeys& keys, const WorkloadChanges& changes,
                       const PrecisionChoice& general) {
  if (keys.llm) {
    const LlmSource llm = read_llm_section(*keys.llm, changes.precision.over(general));
    return llm.build(llm.request);
  }
  if (keys.ops) return build_ops_section(*keys.ops, changes.precision, general);
  if (keys.onnx) return import_onnx(*keys.onnx, changes.precision.over(general));
  ImportedOps layers = import_topology(*keys.scalesim);
  layers.precision = changes.of_topologies;
  return build_imported(layers, changes.precision, general);
}

/// With the changes made, and no unknown key.
Node changed_document(Node document, const WorkloadChanges& changes) {
  document.expect_map("a workload");
  document = as_workload(std::move(document));
  take_format_version(document);
  for (const Override& change : changes.overrides) apply_override(document, change);
  check_keys(document, "", {&workload_schema().parameters(), &precision_parameters()});
  return document;
}

WorkloadKeys read_workload_keys(const Node& document) {
  WorkloadKeys keys = workload_schema().parse(document, "");
  const std::array given{keys.llm.has_value(), keys.ops.has_value(), keys.onnx.has_value(),
                         keys.scalesim.has_value()};
  if (std::ranges::count(given, true) != 1)
    throw InputError(keys.ops ? keys.ops->where : document.where,
                     "a workload has either `llm` or `ops`, or else `onnx` or `scalesim`");
  if (keys.name.empty()) keys.name = std::filesystem::path(document.where.source).stem();
  return keys;
}

}  // namespace

Workload LlmSource::build(const LlmRequest& sizes) const {
  Workload workload =
      located(where, "llm", [&] { return build_llm(model, sizes, precision, where); });
  std::ranges::copy(model.warnings, std::back_inserter(workload.warnings));
  workload.name = name;
  workload.source = document.where.source;
  if (const Node* place = document.find("place")) workload.places = read_places(*place, workload);
  return workload;
}

LlmSource load_llm(Node document, const WorkloadChanges& changes) {
  const Node written = document = changed_document(std::move(document), changes);
  const PrecisionChoice general = take_precision(document);
  const WorkloadKeys keys = read_workload_keys(document);
  if (!keys.llm) throw InputError({written.where.source}, "only an `llm` can be served");
  LlmSource llm = read_llm_section(*keys.llm, changes.precision.over(general));
  llm.name = keys.name;
  llm.document = written;
  return llm;
}

bool is_workload_override(const Override& change) {
  const std::string head = lower(change.path.front());
  const std::vector<Parameter>& keys = precision_parameters();
  const bool is_section = std::ranges::count(sections, head) > 0;
  return is_section || head == "overlap" || head == "serving" || head == "place" ||
         std::ranges::find(keys, head, &Parameter::name) != keys.end();
}

Workload build_workload(Node document, const WorkloadChanges& changes) {
  const Node written = document = changed_document(std::move(document), changes);
  const PrecisionChoice general = take_precision(document);
  const WorkloadKeys keys = read_workload_keys(document);
  Workload workload = build_section(keys, changes, general);
  workload.overlaps = keys.overlap.value_or(keys.onnx.has_value());
  if (keys.overlap.value_or(false)) workload.overlap_key = written.find("overlap")->where;
  warn_of_unused_settings(written, changes.precision, workload);
  workload.source = document.where.source;
  workload.expect = keys.expect;
  if (keys.place) workload.places = read_places(*keys.place, workload);
  workload.name = keys.name;
  if (keys.serving)
    workload.warnings.push_back(keys.serving->where.text() +
                                ": serving has no effect on one batch; `xsim serve` runs it");
  return workload;
}

Node read_workload_file(const std::string& name) {
  const std::string path = find_model_file(workload_search_path(), name, {});
  if (is_gguf(path) || (is_json(path) && path != name)) {
    Node llm = Node::map("llm", {path});
    const std::filesystem::path named = std::filesystem::weakly_canonical(name);
    return Node::map("", {path}, {llm.set("model", path)})
        .set("name", is_gguf(name) ? named.stem() : named.filename());
  }
  const std::string suffix = lower(std::filesystem::path(path).extension().string());
  if (suffix != ".onnx" && suffix != ".csv" && suffix != ".tsv") return read_yaml_file(path);
  Node section = Node::map(suffix == ".onnx" ? "onnx" : "scalesim", {path});
  return Node::map("", {path}, {section.set("file", path)});
}

Workload load_workload(const std::string& name, const WorkloadChanges& changes) {
  return build_workload(read_workload_file(name), changes);
}

const std::vector<Parameter>& workload_parameters() { return workload_schema().parameters(); }
const std::vector<Parameter>& llm_parameters() { return llm_schema().parameters(); }

}  // namespace xsim
