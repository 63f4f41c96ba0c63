#include "sim/studies/crossover/contests.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/frontend/op_changes.hpp"
#include "sim/machine/arithmetic_path.hpp"
#include "sim/machine/machine_loader.hpp"

namespace xsim {
namespace {

const std::vector<std::string>& precision_names() {
  static const std::vector<std::string> names{"fp32",  "tf32",  "fp16",  "bf16", "fp8",
                                              "int8",  "w8a16", "w4a16", "q8_0", "q4_k",
                                              "mxfp4", "int4",  "w8a8"};
  return names;
}

Variant in_precision(Variant variant, const std::string& word, const std::string& flag,
                     const std::optional<Precision>& baseline) {
  variant.name = lower(trim(word));
  if (std::ranges::count(precision_names(), variant.name) == 0)
    throw InputError({flag}, fmt::format("unknown dtype {}; choose from {}", quote(word),
                                         fmt::join(precision_names(), ", ")));
  const auto stored = std::ranges::find(dtypes, variant.name, &DtypeInfo::name);
  PrecisionChoice& choice = variant.changes.precision;
  // A block format holds only weights, and meets the baseline's activations.
  const bool only_weights = stored != dtypes.end() && stored->block_values > 1;
  choice.base = only_weights ? baseline.value_or(Precision{}) : parse_precision(variant.name);
  choice.weights = only_weights ? parse_dtype(variant.name) : choice.base->weights;
  if (choice.kv) return variant;
  const Node* ops = variant.document.find("ops");
  const bool only_attends =
      ops != nullptr &&
      std::ranges::all_of(ops->children, [](const Node& op) { return kind_of(op) == "attention"; });
  choice.kv = only_attends ? choice.weights : choice.base->kv;
  return variant;
}

std::vector<std::string> usual_precisions(const Machine& machine) {
  std::vector<std::string> names;
  for (const DtypeInfo& format : dtypes) {
    const Dtype dtype = parse_dtype(format.name);
    if (!is_blocked(dtype) && path_for(machine, dtype).dtype == dtype)
      names.emplace_back(format.name);
  }
  names.insert(names.end(), {"w8a16", "w4a16", "q8_0", "q4_k", "mxfp4"});
  return names;
}

class Pairing {
 public:
  Pairing(const Variant& usual, const DispatchSetup& setup)
      : setup_(setup), machine_(load_machine(usual.config, usual.machine_changes)) {}

  void add_op(const Variant& usual, const std::string& name) {
    const Node& op = usual.document.find("ops")->children.front();
    const std::string kind = kind_of(op);
    if (kind == "matmul" || kind == "ffn")
      add("library", name, usual.with("inline", "strategy", "inline"),
          usual.with("library", "strategy", "library"));
    const Count threads = setup_.threads > 0 ? setup_.threads : std::ssize(machine_.cores);
    if (machine_.architecture == Architecture::cpu && threads > 1)
      add("threads", name, usual.with("1 thread", "threads", "1"),
          usual.with(fmt::format("{} threads", threads), "threads", std::to_string(threads)));
    if (kind == "attention")
      add("attention", name, usual.with("dots", "strategy", "dots"),
          usual.with("matmuls", "strategy", "matmuls"));
    if (kind == "ffn" || kind == "attention" || op.find("epilogue") != nullptr)
      add("fusion", name, usual.with("unfused", "fused", "false"),
          usual.with("fused", "fused", "true"));
    add_devices(usual, name);
  }

  void add_llm(const Variant& usual) {
    const auto fused = [&](const std::string& name, const std::string& fusion) {
      Variant variant = usual;
      variant.name = name;
      variant.changes.overrides.push_back(parse_override("llm.fusion=" + fusion));
      return variant;
    };
    add("fusion", "", fused("unfused", "none"), fused("fused epilogues", "epilogues"));
    add("fusion", "", fused("unfused", "none"), fused("fused layer", "layer"));
    add_devices(usual, "");
  }

  std::vector<Contest> contests;

 private:
  void add_devices(Variant host, const std::string& op) {
    host.name = machine_.name;
    for (const std::string& config : setup_.accelerators) {
      Variant device = host;
      device.host_config = std::exchange(device.config, config);
      device.name = load_machine(config, device.machine_changes).name;
      device.offload = setup_.offload;
      if (Node* ops = device.document.find("ops")) {
        for (const char* key : {"threads", "strategy", "tiling"}) ops->children.front().take(key);
      }
      add("device", op, host, std::move(device));
    }
  }

  /// With several machines, the question is which of them, unless others are asked.
  void add(const std::string& question, const std::string& op, Variant baseline, Variant variant) {
    const bool is_asked = setup_.questions.empty()
                              ? setup_.accelerators.empty() || question == "device"
                              : std::ranges::count(setup_.questions, question) > 0;
    if (is_asked) contests.push_back({question, op, std::move(baseline), std::move(variant)});
  }

  const DispatchSetup& setup_;
  Machine machine_;
};

}  // namespace

std::vector<Contest> precision_contests(const Variant& usual, const std::string& baseline,
                                        std::vector<std::string> against) {
  const Variant base = in_precision(usual, baseline, "--baseline", std::nullopt);
  if (against.empty()) {
    against = usual_precisions(load_machine(usual.config, usual.machine_changes));
    std::erase(against, base.name);
  }
  std::vector<Contest> contests;
  contests.reserve(against.size());
  for (const std::string& name : against)
    contests.push_back({"precision", "", base,
                        in_precision(usual, name, "--against", base.changes.precision.base)});
  return contests;
}

std::vector<Contest> dispatch_contests(const Variant& usual, const Axis& axis,
                                       const DispatchSetup& setup) {
  const std::string choices = fmt::format("{}", fmt::join(dispatch_questions, ", "));
  Pairing pairing(usual, setup);
  if (const Node* ops = usual.document.find("ops")) {
    for (std::size_t i = 0; i < ops->children.size(); ++i) {
      Node op = ops->children[i];
      if (axis.kind == Axis::Kind::op && !axis.is_size_of(op)) continue;
      op.take("after");
      const Node* name = op.find("name");
      Variant alone = usual;
      alone.document.find("ops")->children = {op};
      // Trials and rules go by an op's name, so no two may share one.
      const auto has_name = [&](const Node& other) {
        return other.find("name") != nullptr && other.find("name")->text == name->text;
      };
      const bool is_unique = name != nullptr && std::ranges::count_if(ops->children, has_name) == 1;
      pairing.add_op(alone,
                     is_unique
                         ? name->text
                         : fmt::format("{}_{}", name != nullptr ? name->text : kind_of(op), i + 1));
    }
  } else {
    pairing.add_llm(usual);
  }
  for (const std::string& question : setup.questions) {
    if (std::ranges::count(dispatch_questions, question) == 0)
      throw InputError({"--question"}, fmt::format("unknown question {}; choose from {}",
                                                   quote(question), choices));
    if (std::ranges::count(pairing.contests, question, &Contest::question) == 0)
      throw InputError({"--question"},
                       question + " does not apply to this workload on these machines");
  }
  if (pairing.contests.empty())
    throw InputError({usual.document.where.source},
                     "none of the questions applies to it on this machine: " + choices);
  return std::move(pairing.contests);
}

}  // namespace xsim
