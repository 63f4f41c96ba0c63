#pragma once

#include <span>
#include <vector>

#include "sim/base/arithmetic.hpp"

namespace xsim::serving {

/// Part of a prompt, and the tokens that are in the KV cache before it.
struct Chunk {
  Count tokens = 1;
  Count cached = 0;
};

/// What one rank computes in a step.
struct StepShape {
  /// The cached tokens of each sequence that decodes.
  std::vector<Count> decodes{};
  std::vector<Chunk> chunks{};

  [[nodiscard]] Count sequences() const { return std::ssize(decodes) + std::ssize(chunks); }
  [[nodiscard]] Count prompt_tokens() const {
    Count sum = 0;
    for (const Chunk& chunk : chunks) sum += chunk.tokens;
    return sum;
  }
};

/// A time on the chips, and the energy that they take in it beyond their static power.
struct Cost {
  double seconds = 0;
  double joules = 0;

  friend Cost operator+(Cost a, Cost b) { return {a.seconds + b.seconds, a.joules + b.joules}; }
  friend Cost operator-(Cost a, Cost b) { return {a.seconds - b.seconds, a.joules - b.joules}; }
  friend Cost operator*(Cost a, double times) { return {a.seconds * times, a.joules * times}; }
};

struct StepCost {
  /// A pipeline's stages divide the first, and the last stage adds the second.
  Cost layers{};
  Cost head{};

  [[nodiscard]] Cost total() const { return layers + head; }
};

/// Gives the cost of a step of ranks that run together.
class StepTimer {
 public:
  virtual ~StepTimer() = default;
  virtual StepCost cost(std::span<const StepShape> ranks) = 0;
};

}  // namespace xsim::serving
