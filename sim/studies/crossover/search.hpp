#pragma once

#include <functional>

#include "sim/studies/crossover/curve.hpp"
#include "sim/studies/crossover/variant.hpp"

namespace xsim {

struct TrialRequest {
  const Variant* variant;
  Count value;
};

/// Times several runs at once: by simulation, or on this computer.
using Timer = std::function<std::vector<Trial>(const std::vector<TrialRequest>&)>;

/// Samples each contest along the axis and narrows in on its crossings. A run that several share
/// is timed once.
class Search {
 public:
  Search(const std::vector<Contest>& contests, Axis axis, Timer timer)
      : contests_(&contests),
        axis_(std::move(axis)),
        timer_(std::move(timer)),
        curves_(contests.size()) {}

  /// `ties` has each contest's tie threshold. Throws InputError if none runs at any value.
  void run(const std::vector<double>& ties);
  /// Adds these values to each contest's curve.
  void sample(const std::vector<std::vector<Count>>& values);
  [[nodiscard]] const std::vector<Curve>& curves() const { return curves_; }

 private:
  using Key = std::tuple<std::string, std::string, std::string, Count>;

  const std::vector<Contest>* contests_;
  Axis axis_;
  Timer timer_;
  std::vector<Curve> curves_;
  std::map<Key, Trial> trials_;
};

}  // namespace xsim
