#pragma once

#include "sim/studies/serve/serving_case.hpp"
#include "sim/studies/sweep/sweep_file.hpp"

namespace xsim {

/// One point, ready to run.
struct Design {
  Machine machine;
  Workload workload;
  /// A hash of the design: equal keys imply equal results.
  std::string key;
  /// Set for a serving workload, in place of the first two.
  std::optional<ServingCase> served{};
};

/// The points of a grid or of a sample of it, in the order in which the last axis varies fastest.
class DesignSpace {
 public:
  DesignSpace(SweepSpec spec, const std::string& config, const std::string& workload,
              const Overrides& overrides);

  [[nodiscard]] const SweepSpec& spec() const { return spec_; }
  [[nodiscard]] const std::string& machine_name() const { return machine_name_; }
  [[nodiscard]] const std::string& workload_name() const { return workload_name_; }
  [[nodiscard]] std::size_t size() const { return sample_.empty() ? grid_size_ : sample_.size(); }
  [[nodiscard]] bool serves() const { return serves_; }
  /// One for each axis.
  [[nodiscard]] std::vector<const Node*> values_at(std::size_t point) const;
  /// Throws InputError if the point is invalid.
  [[nodiscard]] Design design_at(std::size_t point) const;

  /// A warning for each `set` key that an axis undoes, as `m` does `ops.NAME.m`.
  [[nodiscard]] std::vector<std::string> replaced_keys() const;

 private:
  void check_each_key_is_set_once() const;

  SweepSpec spec_;
  /// Without the keys in `spec_.set`, whose order depends on the point.
  Scenario base_;
  Node machine_;
  std::string machine_name_;
  std::string workload_name_;
  std::string program_;
  bool serves_ = false;
  Count grid_size_ = 1;
  std::vector<Count> sample_;
};

}  // namespace xsim
