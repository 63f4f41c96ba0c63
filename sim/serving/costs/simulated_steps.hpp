#pragma once

#include "sim/serving/costs/model_costs.hpp"

namespace xsim::serving {

/// The sizes for which an engine has captured its launches as a graph: the powers of two below
/// `multiple`, and then its multiples.
struct GraphSizes {
  Count multiple = 1;
  Count max_tokens = 0;

  /// The tokens that a step of so many is padded to.
  [[nodiscard]] Count padded(Count tokens) const;
};

/// What proposes tokens in speculative decoding.
struct Drafter {
  Count tokens = 0;
  /// A model of its own, or else null for extra heads.
  ModelCosts* model = nullptr;
  /// The extra heads' layers over the model's own.
  double share_of_layers = 0;
};

/// Adds a step's cost up from its simulated parts.
class SimulatedSteps final : public StepTimer {
 public:
  SimulatedSteps(ModelCosts& model, GraphSizes graphs, Drafter drafter = {})
      : model_(&model), graphs_(graphs), drafter_(drafter) {}

  StepCost cost(std::span<const StepShape> ranks) override;

 private:
  /// One pass, in which each sequence that decodes has `width` tokens.
  StepCost pass(ModelCosts& model, std::span<const StepShape> ranks, Count width, Count sampled,
                bool has_prompts) const;

  ModelCosts* model_;
  GraphSizes graphs_;
  Drafter drafter_;
};

}  // namespace xsim::serving
