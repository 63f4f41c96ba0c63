#pragma once

#include "sim/ir/graph/tensor_graph.hpp"
#include "sim/machine/machine.hpp"

namespace xsim {

/// Up to `count` plans with good estimates that differ from each other, the best first. Plans that
/// are alike share the estimate's errors.
std::vector<Plan> varied_plans(const Machine& machine, const TaskOfOp& of, Count count);

/// The plans that differ from `plan` in one side of their tiles, by a factor of two,
/// and whose estimate is at most `max_ratio` times its own.
std::vector<Plan> neighbours(const Machine& machine, const TaskOfOp& of, const Plan& plan,
                             double max_ratio);

bool splits_k(const Plan& plan);
/// The best plan that leaves k whole where `split` does not, unless the task has pins or none fits.
std::optional<Plan> unsplit_plan(const Machine& machine, const TaskOfOp& of, const Plan& split);

}  // namespace xsim
