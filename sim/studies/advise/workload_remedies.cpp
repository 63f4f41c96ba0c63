#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/base/units.hpp"
#include "sim/compile/backends/backends.hpp"
#include "sim/compile/streams.hpp"
#include "sim/studies/advise/remedies.hpp"

namespace xsim {
namespace {

using enum Limit;

double bytes_per_value(Dtype dtype) {
  return real(info(dtype).block_bytes) / real(info(dtype).block_values);
}

/// The share of the time that goes to ops for which `matches` holds.
template <class Matches>
double share_of(const RunResult& run, Matches matches) {
  double time_s = 0;
  for (const OpResult& op : run.ops) time_s += matches(op) ? op.figures.time_s : 0;
  return share(time_s, run.total.time_s + run.overlapped_s);
}

/// The precision of an LLM's layers, or else of the slowest op.
const Precision& main_precision(const Situation& given) {
  if (given.workload.llm) return given.workload.llm->precision;
  const OpResult& slowest = *std::ranges::max_element(
      given.run.ops, {}, [](const OpResult& op) { return op.figures.time_s; });
  for (const Phase& phase : given.workload.phases) {
    for (const Stage& stage : phase.stages) {
      const auto op = std::ranges::find(stage.ops, slowest.name, &Op::name);
      if (op != stage.ops.end()) return op->precision;
    }
  }
  return given.workload.phases.front().stages.front().ops.front().precision;
}

/// Whether it is the matmul that gives a model's logits.
bool is_head(const Workload& workload, const OpResult& result) {
  return std::ranges::any_of(workload.phases.at(result.phase).stages.back().ops, [&](const Op& op) {
    return op.name == result.name && op.exchange && op.exchange->of == Exchange::Of::slices;
  });
}

void add_dtypes(const Situation& given, std::vector<Remedy>& remedies) {
  const auto& [machine, workload, run, shares, dims] = given;
  const Precision& now = main_precision(given);
  const double in_attention =
      share_of(run, [](const OpResult& op) { return op.op == "attention"; });
  const double in_head =
      share_of(run, [&](const OpResult& op) { return is_head(given.workload, op); });
  const double in_matmuls =
      share_of(run,
               [](const OpResult& op) { return op.figures.macs > 0 && op.op != "attention"; }) -
      in_head;
  const double moving = shares[memory_bandwidth] + shares[latency] / 2;
  const auto saving = [](Dtype from, Dtype to) {
    return std::max(0.0, 1 - bytes_per_value(to) / bytes_per_value(from));
  };
  const auto peak = [&](Dtype dtype) { return peak_flops(machine, dtype, dtype); };

  if (bytes_per_value(now.activations) > 1) {
    const Dtype narrow = bytes_per_value(now.activations) > 2    ? Dtype::bf16
                         : peak(Dtype::fp8) >= peak(Dtype::int8) ? Dtype::fp8
                                                                 : Dtype::int8;
    const std::string name(info(narrow).name);
    Remedy remedy{"dtype",
                  name + " activations and weights",
                  {.precision = {Precision{narrow, narrow, narrow}, {}, {}}},
                  moving * saving(now.activations, narrow) +
                      shares[compute] * std::max(0.0, 1 - peak(now.activations) / peak(narrow))};
    // Setting the dtype alone would widen weights that a pair such as w4a16 made narrower.
    if (now.weights != now.activations) {
      const Dtype weights = saving(now.weights, narrow) > 0 ? narrow : now.weights;
      remedy.overrides.precision.weights = weights;
      if (weights != narrow) remedy.change = name + " activations";
    }
    remedies.push_back(std::move(remedy));
  }
  for (const Dtype weights : {Dtype::int4, Dtype::int8}) {
    if (bytes_per_value(now.weights) < 1.5 * bytes_per_value(weights)) continue;
    const std::string name(info(weights).name);
    // Converting the weights before each matmul costs part of the gain.
    remedies.push_back({"dtype",
                        name + " weights",
                        {.precision = {{}, weights, {}}},
                        0.6 * std::min(moving, in_matmuls) * saving(now.weights, weights)});
  }
  if (workload.llm && is_quantised(now.weights)) {
    const std::string name(info(now.weights).name);
    remedies.push_back(
        {"dtype",
         name + " embedding and output head",
         {.keys = {remedy_key("llm.head_dtype", name)}},
         0.6 * std::min(moving, in_head) * saving(workload.llm->head_dtype, now.weights)});
  }
  if (bytes_per_value(now.kv) >= 2) {
    remedies.push_back({"dtype",
                        "fp8 keys and values",
                        {.precision = {{}, {}, Dtype::fp8}},
                        std::min(moving, in_attention) * saving(now.kv, Dtype::fp8)});
  }
}

void add_batch(const Situation& given, std::vector<Remedy>& remedies) {
  const auto& [machine, workload, run, shares, dims] = given;
  constexpr Count factor = 4;
  const double idle = (1 - shares[compute]) * (1 - 1.0 / factor);
  if (workload.llm) {
    const LlmFacts& llm = *workload.llm;
    const double spare = real(machine.memory_capacity() - llm.memory_bytes_per_chip);
    const double each = real(llm.sequence_bytes() + llm.activation_bytes) / real(run.chips);
    const Count times = spare >= (factor - 1) * each ? factor : 2;
    if (spare < each) return;
    remedies.push_back({"batch",
                        fmt::format("a batch of {}", times * llm.batch),
                        {.keys = {remedy_key("llm.batch", std::to_string(times * llm.batch))}},
                        idle,
                        times});
  }
  const auto dim = std::ranges::find_if(dims.rbegin(), dims.rend(), [](const Override& each) {
    return lower(each.path.front()).find("batch") != std::string::npos;
  });
  if (dim == dims.rend()) return;
  const Count size = factor * parse_count(dim->value.text);
  const Location where{fmt::format("--dim {}={}", printable(dim->path.front()), size)};
  remedies.push_back({"batch",
                      fmt::format("a batch of {}", size),
                      {.dims = {{dim->path, Node::scalar("", std::to_string(size), where)}}},
                      idle,
                      factor});
}

void add_fusion(const Situation& given, std::vector<Remedy>& remedies) {
  const auto& [machine, workload, run, shares, dims] = given;
  if (!workload.llm) {
    const std::vector<Stage>& stages = workload.phases.front().stages;
    bool has_branches = false;
    for (std::size_t i = 1; i < stages.size(); ++i)
      has_branches |= std::ranges::count(stages[i].after, i - 1) == 0;
    if (runs_on_streams(machine, workload) || !has_branches) return;
    remedies.push_back({"fusion",
                        "independent ops at once",
                        {.keys = {remedy_key("overlap", "true")}},
                        share_of(run, [](const OpResult& op) { return op.figures.macs == 0; })});
    return;
  }
  remedies.push_back({"fusion",
                      "epilogues fused into matmuls",
                      {.keys = {remedy_key("llm.fusion", "epilogues")}},
                      share_of(run, [](const OpResult& op) {
                        return op.op == "swiglu" || op.op == "elementwise";
                      })});
  // With layer fusion one core does all the work, which helps only if launch overhead dominates.
  if (run.chips == 1 && run.llm->tpot_s) {
    remedies.push_back({"fusion",
                        "each decode layer as one kernel",
                        {.keys = {remedy_key("llm.fusion", "layer")}},
                        shares[launch] - 0.1});
  }
}

}  // namespace

void add_workload_remedies(const Situation& given, std::vector<Remedy>& remedies) {
  for (const auto add : {add_dtypes, add_batch, add_fusion}) add(given, remedies);
}

}  // namespace xsim
