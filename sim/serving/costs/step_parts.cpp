#include "sim/serving/costs/step_parts.hpp"

#include "sim/compile/arrangement.hpp"
#include "sim/compile/mapper.hpp"

namespace xsim::serving {
namespace {

void keep_only(StepPart::Kind kind, Phase& phase) {
  using enum StepPart::Kind;
  for (Stage& stage : phase.stages) {
    std::erase_if(stage.ops, [&](const Op& op) {
      if (stage.place == PipelinePlace::last) return kind != head;
      return op.is_per_sequence ? kind != decodes && kind != chunk : kind != tokens;
    });
  }
  std::erase_if(phase.stages, [](const Stage& stage) { return stage.ops.empty(); });
  phase.interleaving.clear();
}

}  // namespace

Workload whole_pass(const LlmSource& llm, const StepPart& sizes) {
  LlmRequest request = llm.request;
  request.batch = product(sizes.sequences, request.data_parallel);
  request.prompt_tokens = sizes.tokens;
  request.cached_tokens = sizes.cached;
  request.output_tokens = 1;
  request.micro_batches = 1;
  request.checks_draft = sizes.kind == StepPart::Kind::decodes;
  // The routings of many tokens hardly differ, and take long to draw.
  constexpr Count routed_tokens = 4096;
  request.max_routings = sizes.kind == StepPart::Kind::tokens
                             ? ceil_div(routed_tokens, product(request.batch, sizes.tokens))
                             : 1;
  Workload workload = llm.build(request);
  workload.overlaps = false;
  workload.overlap_key.reset();
  return workload;
}

void place_for_many_steps(const Machine& machine, Workload& workload) {
  constexpr Count many = 1024;
  workload.phases.front().steps = many;
  schedule_and_place(machine, workload);
  workload.phases.front().steps = 1;
  for_each_op(workload, [](Op& op) { op.preloads.clear(); });
}

Workload workload_of(const StepPart& part, const LlmSource& llm, const Machine& machine) {
  Workload workload = whole_pass(llm, part);
  // The parts share the scratchpads, and leave their results there for each other.
  place_for_many_steps(machine, workload);
  keep_only(part.kind, workload.phases.front());
  return workload;
}

double planned_cycles(const Workload& workload, const Machine& machine) {
  double cycles = 0;
  for (const Stage& stage : workload.phases.front().stages) {
    for (const Op& op : stage.ops) {
      for (const Task& task : op.tasks)
        cycles += real(stage.layers) * best_plans(machine, op, task, 1).front().cycles;
    }
  }
  return cycles;
}

}  // namespace xsim::serving
