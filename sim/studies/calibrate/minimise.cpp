#include "sim/studies/calibrate/minimise.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <memory>

namespace xsim {
namespace {

/// Keeps the best point itself, since NLopt may stop on rounding after it has found it.
struct Objective {
  const std::function<double(const Point&)>* cost;
  Point best;
  double min_cost;

  static double evaluate(unsigned size, const double* values, double* /*gradient*/, void* self) {
    Objective& search = *static_cast<Objective*>(self);
    const Point point(values, values + size);
    const double cost = (*search.cost)(point);
    if (cost < search.min_cost) search = {search.cost, point, cost};
    return cost;
  }
};

}  // namespace

Point minimise(const std::function<double(const Point&)>& cost, Point start, const Point& low,
               const Point& high) {
  if (low == high) return low;
  Point steps;
  for (std::size_t i = 0; i < start.size(); ++i) {
    start[i] = std::clamp(start[i], low[i], high[i]);
    steps.push_back(high[i] > low[i] ? (high[i] - low[i]) / 8 : 1);
  }
  Objective search{&cost, start, cost(start)};
  const std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> optimiser(
      nlopt_create(NLOPT_LN_BOBYQA, start.size()), nlopt_destroy);
  if (!optimiser) throw std::bad_alloc();
  nlopt_set_min_objective(optimiser.get(), Objective::evaluate, &search);
  nlopt_set_lower_bounds(optimiser.get(), low.data());
  nlopt_set_upper_bounds(optimiser.get(), high.data());
  nlopt_set_initial_step(optimiser.get(), steps.data());
  nlopt_set_xtol_abs1(optimiser.get(), 1e-6);
  nlopt_set_maxeval(optimiser.get(), 3000);
  double reached = 0;
  if (nlopt_optimize(optimiser.get(), start.data(), &reached) == NLOPT_INVALID_ARGS)
    throw std::logic_error("NLopt refused its arguments");
  return search.best;
}

double robust_loss(double predicted, double measured) {
  // About what two software stacks differ by on one chip.
  constexpr double noise = 0.03;
  const double error = std::log(predicted / measured);
  return std::sqrt(error * error + noise * noise) - noise;
}

}  // namespace xsim
