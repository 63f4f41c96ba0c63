#include "sim/studies/dispatch/contests.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/compile/backends/backends.hpp"
#include "sim/frontend/op_changes.hpp"

namespace xsim {
namespace {

class Pairing {
 public:
  Pairing(const Variant& usual, const DispatchSetup& setup)
      : setup_(setup), machine_(usual.machine()) {}

  void add_op(const Variant& usual, const std::string& name) {
    const Node& op = usual.document.find("ops")->children.front();
    const std::string kind = kind_of(op);
    if (kind == "matmul" || kind == "ffn")
      add("library", name, usual.with_op_key("inline", "strategy", "inline"),
          usual.with_op_key("library", "strategy", "library"));
    const Count threads = setup_.threads > 0 ? setup_.threads : std::ssize(machine_.cores);
    if (backend_of(machine_).forks_threads() && threads > 1)
      add("threads", name, usual.with_op_key("1 thread", "threads", "1"),
          usual.with_op_key(fmt::format("{} threads", threads), "threads",
                            std::to_string(threads)));
    if (kind == "attention")
      add("attention", name, usual.with_op_key("dots", "strategy", "dots"),
          usual.with_op_key("matmuls", "strategy", "matmuls"));
    if (kind == "ffn" || kind == "attention" || op.find("epilogue") != nullptr)
      add("fusion", name, usual.with_op_key("unfused", "fused", "false"),
          usual.with_op_key("fused", "fused", "true"));
    add_devices(usual, name);
  }

  void add_llm(const Variant& usual) {
    const auto fused = [&](const std::string& name, const std::string& fusion) {
      Variant variant = usual;
      variant.name = name;
      variant.set(VariedKey{"llm.fusion", {"--set llm.fusion=" + fusion}}.set_to(fusion));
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
      device.name = device.machine().name;
      device.offload = setup_.offload;
      if (Node* ops = device.document.find("ops")) {
        for (const char* key : {"threads", "strategy", "tiling"}) ops->children.front().take(key);
      }
      add("device", op, host, std::move(device));
    }
  }

  /// With accelerators, only the "device" question is asked by default.
  void add(const std::string& question, const std::string& op, Variant baseline, Variant variant) {
    const bool is_asked = setup_.questions.empty()
                              ? setup_.accelerators.empty() || question == "device"
                              : std::ranges::count(setup_.questions, question) > 0;
    baseline.part = variant.part = op;
    if (is_asked) contests.push_back({question, op, std::move(baseline), std::move(variant)});
  }

  const DispatchSetup& setup_;
  Machine machine_;
};

}  // namespace

std::vector<Contest> dispatch_contests(const Variant& usual, const Axis& axis,
                                       const DispatchSetup& setup) {
  const std::string choices = fmt::format("{}", fmt::join(dispatch_questions, ", "));
  Pairing pairing(usual, setup);
  if (const Node* ops = usual.document.find("ops")) {
    for (std::size_t i = 0; i < ops->children.size(); ++i) {
      Node op = ops->children[i];
      if (axis.scope == KeyScope::op && !axis.is_size_of(op)) continue;
      op.take("after");
      op.take("input");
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
