#include "sim/studies/serve/serving_case.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/input/bundled.hpp"
#include "sim/machine/extends.hpp"
#include "sim/machine/machine_loader.hpp"

namespace xsim {
namespace {

Machine machine_with_engine(const Scenario& scenario, const Node& document, const Node& serving) {
  std::vector<Override> changes = scenario.machine_changes;
  const Node* named = serving.find("engine");
  if (named == nullptr) {
    Machine machine = build_machine(document, changes);
    if (!machine.stack.engine.empty()) return machine;
  }
  changes.push_back({{"stack", "engine"},
                     named != nullptr ? *named : Node::scalar("", "vllm", {"serving.engine"})});
  return build_machine(document, changes);
}

void take_engines_collectives(const Scenario& scenario, ServingCase& served) {
  using enum Collectives::Library;
  Collectives::Library& library = served.machine.stack.collectives.library;
  const bool is_set =
      std::ranges::count(scenario.machine_changes, "stack.collectives", canonical_key) > 0;
  // Elsewhere the chips lack the switch that an engine's own all-reduce needs.
  const bool is_replaced = !is_set && (library == vllm || library == trtllm);
  if (served.settings.keys.find("collectives") != nullptr || is_replaced)
    library = served.settings.collectives.value_or(library);
}

void check_servable(const LlmSource& llm, const Location& where) {
  if (!llm.model.generates() || llm.model.encoder_layers > 0)
    throw InputError(where, "only a decoder that generates text can be served");
  if (llm.request.fusion == Fusion::layer)
    throw InputError(where, "fusion: a ragged step is no fused layer; take epilogues");
}

void warn_of_unused_llm_keys(ServingCase& served) {
  const auto unused = [&](const Node& map, std::initializer_list<const char*> names,
                          const char* reason) {
    for (const char* name : names) {
      if (const Node* key = map.find(name))
        served.warnings.push_back(
            fmt::format("{}: {} has no effect, since {}", key->where.text(), name, reason));
    }
  };
  Node llm = *served.llm.document.find("llm");
  // A workload that was written for a run may state the default, and has lengths.
  if (served.llm.request.batch == 1) llm.take("batch");
  std::erase_if(llm.children, [](const Node& key) {
    return key.where.line > 0 && (key.key == "prompt_tokens" || key.key == "output_tokens");
  });
  unused(llm, {"batch", "micro_batches"}, "the scheduler forms the batches");
  unused(llm, {"cached_tokens"}, "serving.shared_prefix_tokens takes its place");
  if (!served.trace.empty())
    unused(llm, {"prompt_tokens", "output_tokens"}, "the trace has the lengths");
  unused(served.llm.document, {"overlap"}, "a step's ops run one after another");
  unused(served.llm.document, {"expect"}, "serving has max_ttft and max_tpot");
}

/// It runs on the model's chips, in its own dtypes.
LlmSource drafter_of(const ServingCase& served) {
  Node model = served.settings.draft_model.value();
  model.key = "model";
  const Location where = model.where;
  LlmSource drafter = load_llm(Node::map("", where, {Node::map("llm", where, {model})}), {});
  check_servable(drafter, where);
  return drafter;
}

}  // namespace

bool has_serving(const Scenario& scenario) {
  return scenario.document.find("serving") != nullptr ||
         std::ranges::any_of(scenario.changes.overrides, [](const Override& change) {
           return lower(change.path.front()) == "serving";
         });
}

Node read_machine_of(const Scenario& scenario) {
  return expand_machine(read_machine_file(find_file(machine_search_path(), scenario.config, {})));
}

ServingCase read_serving_case(const Scenario& scenario, const Node& machine) {
  LlmSource llm = load_llm(scenario.document, scenario.changes);
  check_servable(llm, llm.where);
  const Node keys = llm.document.take("serving").value_or(Node::map("serving", {llm.where.source}));
  ServingCase served{machine_with_engine(scenario, machine, keys), std::move(llm), {}, {}, "", {}};
  served.settings = serving::read_settings(keys, served.machine.stack.engine);
  served.warnings = served.settings.warnings;
  if (const std::optional<Node>& trace = served.settings.load.requests) {
    served.trace =
        find_file({}, located(trace->where, "serving.requests", [&] { return trace->value(); }),
                  trace->where);
  }
  take_engines_collectives(scenario, served);
  warn_of_unused_llm_keys(served);
  if (served.settings.draft_model && served.settings.policy.draft_tokens > 0)
    served.drafter = drafter_of(served);
  return served;
}

}  // namespace xsim
