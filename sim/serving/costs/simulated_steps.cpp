#include "sim/serving/costs/simulated_steps.hpp"

#include <numeric>

namespace xsim::serving {

Count GraphSizes::padded(Count tokens) const {
  if (tokens > max_tokens) return tokens;
  const auto power = static_cast<Count>(std::bit_ceil(static_cast<std::uint64_t>(tokens)));
  return std::min({power, round_up(tokens, multiple), max_tokens});
}

/// `sampled` of a decoding sequence's tokens go through the head. Ranks exchange their tokens in
/// each layer, so all take as long as the one with the most.
StepCost SimulatedSteps::pass(ModelCosts& model, std::span<const StepShape> ranks, Count width,
                              Count sampled, bool has_prompts) const {
  Count tokens = 0;
  Count rows = 0;
  Cost attention;
  for (const StepShape& rank : ranks) {
    const Count decodes = std::ssize(rank.decodes);
    const auto chunks = std::span(rank.chunks).first(has_prompts ? rank.chunks.size() : 0);
    tokens = std::max(tokens, decodes * width + (has_prompts ? rank.prompt_tokens() : 0));
    rows = std::max(rows, decodes * sampled + std::ssize(chunks));
    const Cost own =
        model.decodes(decodes, width, std::reduce(rank.decodes.begin(), rank.decodes.end())) +
        model.chunks(chunks);
    // Each cost is that of all ranks doing the same.
    attention = {std::max(attention.seconds, own.seconds),
                 attention.joules + own.joules / real(std::ssize(ranks))};
  }
  if (tokens == 0) return {};
  return {model.tokens(graphs_.padded(tokens)) + attention, model.head(rows)};
}

StepCost SimulatedSteps::cost(std::span<const StepShape> ranks) {
  const Count width = 1 + drafter_.tokens;
  StepCost step = pass(*model_, ranks, width, width, true);
  if (drafter_.tokens == 0) return step;
  // The drafter first catches up with all of the step's tokens, and then makes one at a time.
  ModelCosts& model = drafter_.model != nullptr ? *drafter_.model : *model_;
  const auto drafted = [&](const StepCost& own) {
    return own.layers * (drafter_.model != nullptr ? 1 : drafter_.share_of_layers) + own.head;
  };
  step.head = step.head + drafted(pass(model, ranks, width, 1, true));
  if (drafter_.tokens > 1)
    step.head = step.head + drafted(pass(model, ranks, 1, 1, false)) * real(drafter_.tokens - 1);
  return step;
}

}  // namespace xsim::serving
