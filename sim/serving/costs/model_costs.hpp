#pragma once

#include "sim/jobs/disk_cache.hpp"
#include "sim/runtime/simulator.hpp"
#include "sim/serving/costs/cost_curve.hpp"
#include "sim/serving/costs/step_parts.hpp"

namespace xsim::serving {

/// A run's time, and its energy beyond the static power.
[[nodiscard]] Cost cost_of(const RunResult& result, const Machine& machine);

struct CostOptions {
  RunOptions run{};
  /// Null for none.
  DiskCache* cache = nullptr;
  /// Gets the kernels that are simulated next, in words.
  std::function<void(const std::string&)> on_simulation{};
};

/// The costs of the parts of a step, for one model in one layout on one machine. Each is simulated
/// when it is first needed, and depends on nothing that was asked before.
class ModelCosts {
 public:
  /// `identity` must cover the build, the machine, the model, its layout and the fidelity. The
  /// machine's stack should have no costs for a step, which are the scheduler's to add.
  ModelCosts(Machine machine, LlmSource llm, std::string identity, CostOptions options);
  ModelCosts(const ModelCosts&) = delete;
  ModelCosts& operator=(const ModelCosts&) = delete;

  [[nodiscard]] const Machine& machine() const { return simulator_.machine(); }
  [[nodiscard]] const LlmSource& llm() const { return llm_; }

  Cost tokens(Count count) { return curve(StepPart::Kind::tokens, 1, 0).at(count); }
  Cost head(Count rows) { return curve(StepPart::Kind::head, 1, 0).at(rows); }
  /// Sequences with `width` new tokens each, and `cached` ones together.
  Cost decodes(Count sequences, Count width, Count cached);
  /// They share their launches.
  Cost chunks(std::span<const Chunk> all);
  /// A chip's send to another: in its node, or else in another node.
  Cost send(Count bytes, bool crosses_nodes);

 private:
  CostCurve& curve(StepPart::Kind kind, Count width, Count cached);
  Cost between_lengths(StepPart::Kind kind, Count size, Count width, double cached);
  Cost simulate(const std::string& name, const std::function<Workload()>& build);
  Cost remembered(const std::string& name, const std::function<Cost()>& compute);

  Simulator simulator_;
  LlmSource llm_;
  std::string identity_;
  CostOptions options_;
  std::map<std::tuple<StepPart::Kind, Count, Count>, CostCurve> curves_;
  std::map<bool, CostCurve> sends_;
};

}  // namespace xsim::serving
