#include "sim/studies/serve/cost_library.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/studies/common/design_digest.hpp"

namespace xsim {
namespace {

/// The scheduler adds the host's work for a step, so the kernels are simulated without it.
Machine without_step_costs(Machine machine) {
  for (Delay Host::*cost : {&Host::step_overhead, &Host::sampling_overhead,
                            &Host::sequence_overhead, &Host::step_preparation})
    machine.stack.host.*cost = {};
  constexpr std::array unseen{"stack.engine",
                              "stack.step_overhead",
                              "stack.sampling_overhead",
                              "stack.sequence_overhead",
                              "stack.step_preparation",
                              "stack.request_overhead",
                              "stack.collectives",
                              "chip_hour_price"};
  std::erase_if(machine.settings, [&](const Setting& setting) {
    return std::ranges::count(unseen, setting.name) > 0;
  });
  return machine;
}

/// Covers all of the workload but its sizes.
std::string digest_of_model(const LlmSource& llm) {
  Node document = llm.document;
  for (const char* key : {"name", "overlap", "expect"}) document.take(key);
  for (const char* key :
       {"batch", "micro_batches", "cached_tokens", "prompt_tokens", "output_tokens",
        "tensor_parallel", "pipeline_parallel", "data_parallel", "expert_parallel"})
    document.find("llm")->take(key);
  const LlmRequest& layout = llm.request;
  return fmt::format("{} {} {} {} {}", digest_of(document, {{}, llm.precision}),
                     layout.tensor_parallel, layout.pipeline_parallel, layout.data_parallel,
                     layout.expert_parallel);
}

}  // namespace

CostLibrary::CostLibrary(Fidelity fidelity, Count jobs, const CacheOptions& cache, Monitor& monitor)
    : monitor_(&monitor),
      cache_(cache, [&monitor](const std::string& warning) { monitor.warn(warning); }),
      options_{{.fidelity = fidelity, .workers = {jobs}},
               &cache_,
               [&monitor](const std::string& kernels) { monitor.status("simulating " + kernels); }},
      program_(cache.is_on ? digest_of_program() : "") {}

serving::ModelCosts& CostLibrary::costs_of(Machine machine, const LlmSource& llm) {
  machine = without_step_costs(std::move(machine));
  const std::string identity =
      fmt::format("{} {} {} {} {} ", program_, digest_of(machine),
                  static_cast<int>(machine.stack.collectives.library), digest_of_model(llm),
                  name_in(fidelity_names, options_.run.fidelity));
  return costs_.try_emplace(identity, std::move(machine), llm, identity, options_).first->second;
}

}  // namespace xsim
