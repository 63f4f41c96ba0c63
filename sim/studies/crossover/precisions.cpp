#include "sim/studies/crossover/precisions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/frontend/op_changes.hpp"
#include "sim/machine/arithmetic_path.hpp"

namespace xsim {
namespace {

const std::vector<std::string>& precision_names() {
  static const std::vector<std::string> names{"fp32",       "tf32",       "fp16",  "bf16",  "fp8",
                                              "int8",       "w8a16",      "w4a16", "q8_0",  "q4_k",
                                              "mxfp4",      "int4",       "w8a8",  "nvfp4", "w4a4",
                                              "w4a4:mxfp4", "w4a4:nvfp4", "w4a8",  "q4_0",  "q6_k"};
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
  // A block format holds only weights, and is paired with the baseline's activations.
  const bool only_weights = stored != dtypes.end() && stored->block_values > 1;
  choice.base = only_weights ? baseline.value_or(Precision{})
                             : parse_precision(split(variant.name, ":").back());
  if (only_weights) choice.base->block_input.reset();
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
  for (const Dtype dtype : {Dtype::int4, Dtype::mxfp4, Dtype::nvfp4}) {
    if (path_for(machine, dtype).dtype == dtype)
      names.push_back(dtype == Dtype::int4 ? "w4a4" : "w4a4:" + std::string(info(dtype).name));
  }
  return names;
}

}  // namespace

std::vector<Contest> precision_contests(const Variant& usual, const std::string& baseline,
                                        std::vector<std::string> against) {
  const Variant base = in_precision(usual, baseline, "--baseline", std::nullopt);
  if (against.empty()) {
    against = usual_precisions(usual.machine());
    std::erase(against, base.name);
  }
  std::vector<Contest> contests;
  contests.reserve(against.size());
  for (const std::string& name : against)
    contests.push_back({"precision", "", base,
                        in_precision(usual, name, "--against", base.changes.precision.base)});
  return contests;
}

}  // namespace xsim
