#include "sim/studies/serve/deployment.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/machine/component/network_shape.hpp"
#include "sim/serving/costs/footprint.hpp"

namespace xsim {
namespace {

serving::HostTimes host_times_of(const Machine& machine) {
  const Host& host = machine.stack.host;
  const auto in_seconds = [&](const Delay& delay) {
    return machine.clock.seconds(machine.clock.cycles(delay));
  };
  return {in_seconds(host.step_overhead) + in_seconds(host.sampling_overhead),
          in_seconds(host.sequence_overhead), in_seconds(host.step_preparation),
          in_seconds(host.request_overhead)};
}

Count kv_blocks(const ServingCase& served, const serving::Footprint& footprint) {
  const serving::MemorySettings& memory = served.settings.memory;
  const Count capacity = served.machine.memory_capacity();
  if (memory.kv_tokens > 0) {
    if (footprint.kv.layers.empty())
      reject(served.settings.keys, "kv_tokens", "no layer has a KV cache; take memory_fraction");
    if (memory.kv_tokens < memory.block_tokens)
      reject(served.settings.keys, "kv_tokens", "is less than one block of block_tokens");
    return memory.kv_tokens / memory.block_tokens;
  }
  const double room = memory.basis == serving::MemorySettings::Basis::total
                          ? memory.fraction * real(capacity) - real(footprint.fixed_bytes)
                          : memory.fraction * real(capacity - footprint.fixed_bytes);
  const auto blocks = static_cast<Count>(room / real(footprint.kv.block_bytes()));
  if (blocks > 0) return blocks;
  throw DoesNotFit(
      served.llm.where,
      fmt::format("the weights and activations take {} of a chip's {}, which leaves no "
                  "KV cache within serving.memory_fraction, {}; raise "
                  "llm.tensor_parallel, or take a smaller dtype",
                  format_bytes(footprint.fixed_bytes), format_bytes(capacity), memory.fraction));
}

}  // namespace

struct Deployment::Sized {
  serving::Footprint footprint;
  Parallelism split;
  serving::ModelCosts* costs;
};

Deployment::Deployment(const ServingCase& served, CostLibrary& library)
    : served_(served), library_(library) {
  const serving::Settings& settings = served.settings;
  system_ = {.fleet = fleet_of(served.llm, settings.replicas),
             .policy = settings.policy,
             .host = host_times_of(served.machine),
             .router = settings.router,
             .seed = settings.seed};
  if (settings.prefill) {
    system_.prefill = prefill_fleet(*settings.prefill);
    connect_fleets();
  } else if (const Node* router = settings.keys.find("router");
             router != nullptr && system_.fleet.workers * system_.fleet.ranks == 1) {
    warnings.push_back(router->where.text() +
                       ": serving.router has no effect, since there is one replica");
  }
}

Deployment::Sized Deployment::size_up(const LlmSource& llm) {
  const Count tokens = served_.settings.policy.max_step_tokens;
  const Count window = llm.model.local_reach();
  const Workload pass =
      serving::whole_pass(llm, {serving::StepPart::Kind::tokens, 1, tokens, window});
  Sized sized{serving::footprint_of(pass, window + tokens, window), pass.parallelism,
              &library_.costs_of(served_.machine, llm)};
  // A run of one token gives the remarks on the model and the machine.
  const RunResult bound =
      simulate(served_.machine, serving::whole_pass(llm, {}), {Fidelity::roofline});
  for (const std::string& note : bound.notes) add_once(notes, note);
  for (const std::string& warning : bound.warnings) add_once(warnings, warning);
  area_mm2 = bound.area_mm2 / real(bound.chips);
  return sized;
}

serving::Fleet Deployment::fleet_of(LlmSource llm, Count replicas) {
  const serving::Settings& settings = served_.settings;
  // Only ranks that share their experts must step together.
  const Count ranks = llm.request.expert_replicas();
  if (llm.request.data_parallel % ranks == 0)
    replicas *= std::exchange(llm.request.data_parallel, ranks) / ranks;
  auto [footprint, split, costs] = size_up(llm);
  serving::Drafter drafter{settings.policy.draft_tokens};
  if (served_.drafter) {
    LlmSource own = *served_.drafter;
    own.request.tensor_parallel = split.tensor;
    own.request.data_parallel = split.data;
    const Sized sized = size_up(own);
    footprint.add(sized.footprint);
    drafter.model = sized.costs;
  } else if (drafter.tokens > 0) {
    drafter.share_of_layers = real(settings.draft_layers) / real(llm.model.layers);
    footprint.add_heads(drafter.share_of_layers);
  }
  footprint.kv.block_tokens = settings.memory.block_tokens;
  const Count blocks = kv_blocks(served_, footprint);
  if (const Count bytes = footprint.fixed_bytes + product(blocks, footprint.kv.block_bytes());
      bytes > served_.machine.memory_capacity())
    warnings.push_back(fmt::format(
        "{}: with this cache a chip needs {}, and the memory holds {}; it is timed as if it fitted",
        settings.place_of("kv_tokens").text(), format_bytes(bytes),
        format_bytes(served_.machine.memory_capacity())));
  if (costs_ == nullptr) costs_ = costs;
  return {replicas,       ranks,
          split.pipeline, split.fullest_stage,
          split.chips(),  footprint.kv,
          blocks,         &timers_.emplace_back(*costs, settings.graphs, drafter)};
}

serving::Fleet Deployment::prefill_fleet(const serving::PrefillSettings& prefill) {
  LlmSource llm = served_.llm;
  llm.where = prefill.where;
  for (const auto& [degree, own] :
       {std::pair(&llm.request.tensor_parallel, prefill.tensor_parallel),
        {&llm.request.pipeline_parallel, prefill.pipeline_parallel},
        {&llm.request.data_parallel, prefill.data_parallel},
        {&llm.request.expert_parallel, prefill.expert_parallel}}) {
    if (own > 0) *degree = own;
  }
  return fleet_of(std::move(llm), prefill.replicas);
}

/// All chips of a rank send or receive at once, so the one with the most bytes sets the time.
void Deployment::connect_fleets() {
  const Component* link = served_.machine.find(Role::link);
  if (link == nullptr)
    throw InputError(served_.settings.prefill->where,
                     "serving.prefill: the machine has no link to carry the KV cache");
  const Count node_size = std::any_cast<const LinkConfig&>(link->config).node_size;
  const bool crosses_nodes = node_size > 0 && system_.chips() > node_size;
  system_.transfer = [this, crosses_nodes](Count tokens) {
    const serving::Fleet& to = system_.fleet;
    const Count received = to.kv.bytes_for(tokens);
    const Count bytes = std::max(received, system_.prefill->kv.bytes_for(tokens));
    const serving::Cost cost = costs_->send(bytes, crosses_nodes);
    const double copies = real(received) * real(to.chips_per_worker) / real(to.ranks * bytes);
    return serving::Cost{cost.seconds, cost.joules * copies};
  };
}

}  // namespace xsim
