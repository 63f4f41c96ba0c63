#pragma once

#include "sim/serving/engine/run_log.hpp"
#include "sim/serving/engine/scheduler.hpp"

namespace xsim::serving {

/// One engine: the schedulers of its ranks, its host, and the stages of its pipeline.
class Worker {
 public:
  struct Step {
    /// One of each for each rank.
    std::vector<std::vector<Slot>> slots;
    std::vector<StepShape> shapes;
    double start_s = 0;
    double end_s = 0;
    double joules = 0;
  };

  Worker(const Fleet& fleet, const Policy& policy, const HostTimes& host, const Traffic& traffic);

  /// Null if there is no work, or each stage already has a step.
  const Step* start_step(double now_s);
  /// The step that ends next. It is valid until another starts.
  const Step& end_step();

  [[nodiscard]] Usage usage() const;

  std::vector<Scheduler> ranks;

 private:
  bool form(Step& step, double planned_s);
  void time(Step& step, double ready_s);

  const Fleet* fleet_;
  HostTimes host_;
  bool plans_ahead_;
  /// A ring, with a place for each stage.
  std::vector<Step> steps_;
  std::size_t started_ = 0;
  std::size_t ended_ = 0;
  std::vector<double> stage_free_s_;
  double last_start_s_ = 0;
  double last_end_s_ = -1;
};

}  // namespace xsim::serving
