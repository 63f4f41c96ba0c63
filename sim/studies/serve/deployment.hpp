#pragma once

#include <list>

#include "sim/studies/serve/cost_library.hpp"
#include "sim/studies/serve/serving_case.hpp"

namespace xsim {

/// The model leaves no room for a KV cache.
class DoesNotFit : public InputError {
 public:
  using InputError::InputError;
};

/// A case as workers with their memory and their costs. It simulates nothing until it is run.
class Deployment {
 public:
  /// Throws InputError.
  Deployment(const ServingCase& served, CostLibrary& library);
  Deployment(const Deployment&) = delete;
  Deployment& operator=(const Deployment&) = delete;

  [[nodiscard]] const serving::System& system() const { return system_; }
  /// Those of the main workers' model.
  [[nodiscard]] serving::ModelCosts& costs() const { return *costs_; }

  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  /// Of one chip.
  double area_mm2 = 0;

 private:
  serving::Fleet fleet_of(LlmSource llm, Count replicas);
  serving::Fleet prefill_fleet(const serving::PrefillSettings& prefill);
  struct Sized;
  Sized size_up(const LlmSource& llm);
  void connect_fleets();

  const ServingCase& served_;
  CostLibrary& library_;
  std::list<serving::SimulatedSteps> timers_;
  serving::ModelCosts* costs_ = nullptr;
  serving::System system_;
};

}  // namespace xsim
