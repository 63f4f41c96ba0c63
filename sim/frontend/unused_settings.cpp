#include "sim/frontend/unused_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "sim/base/text.hpp"
#include "sim/input/omissions.hpp"

namespace xsim {
namespace {

std::string kind_in(const Node& op_keys) { return lower(trim(op_keys.find("op")->text)); }

/// One of the three keys that name a dtype.
struct DtypeKey {
  const char* name;
  const char* flag;
  /// The operand whose dtype the key sets.
  const char* operand;
  bool (*is_used_by)(const Op&);
};

void check_dtype_key(const DtypeKey& key, bool has_flag, const Node& document,
                     const Workload& workload, Omissions& unused) {
  std::set<std::string> users;
  for_each_op(workload, [&](const Op& op) {
    if (key.is_used_by(op)) users.insert(op.kind);
  });
  const Node* ops = document.find("ops");
  bool is_inherited = ops == nullptr;
  for (const Node& op : ops != nullptr ? std::span(ops->children) : std::span<const Node>()) {
    const std::string kind = kind_in(op);
    const Node* own = op.find(key.name);
    is_inherited |= own == nullptr && users.contains(kind);
    if (own == nullptr || users.contains(kind)) continue;
    unused.add(own->where,
               fmt::format("{} has no effect, since {} has no {}{}", key.name, kind, key.operand,
                           kind == "attention" ? "; its cache takes kv_dtype" : ""));
  }
  const std::string reason = users.empty() ? fmt::format("no op has {}", key.operand)
                                           : "each op that could use it has its own";
  if (has_flag && users.empty()) unused.add({key.flag}, "this has no effect, since " + reason);
  if (const Node* general = document.find(key.name);
      general != nullptr && (users.empty() || !is_inherited))
    unused.add(general->where, fmt::format("{} has no effect, since {}", key.name, reason));
}

void check_fusion_keys(const Node& ops, Omissions& unused) {
  for (const Node& op : ops.children) {
    const Node* fused = op.find("fused");
    const Node* epilogue = op.find("epilogue");
    if (fused != nullptr && kind_in(op) == "matmul" &&
        (epilogue == nullptr || lower(trim(epilogue->text)) == "none"))
      unused.add(fused->where, "fused has no effect, since the matmul has no epilogue");
  }
}

}  // namespace

void warn_of_unused_settings(const Node& document, const PrecisionChoice& flags,
                             Workload& workload) {
  Omissions unused;
  const auto check = [&](const DtypeKey& key, bool has_flag) {
    check_dtype_key(key, has_flag, document, workload, unused);
  };
  check({"dtype", "--dtype", "activations", [](const Op&) { return true; }},
        flags.base.has_value());
  check({"weight_dtype", "--weight-dtype", "weights", has_weights}, flags.weights.has_value());
  check({"kv_dtype", "--kv-dtype", "keys and values", has_kv_cache}, flags.kv.has_value());
  if (const Node* ops = document.find("ops")) check_fusion_keys(*ops, unused);
  if (const Node* llm = document.find("llm");
      llm != nullptr && llm->find("seed") != nullptr && workload.llm &&
      workload.llm->active_parameters == workload.llm->parameters)
    unused.add(llm->find("seed")->where, "seed has no effect, since no token skips an expert");
  std::ranges::move(unused.warnings(), std::back_inserter(workload.warnings));
}

}  // namespace xsim
