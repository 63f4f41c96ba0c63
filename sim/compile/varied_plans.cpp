#include "sim/compile/varied_plans.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "sim/compile/mapper.hpp"

namespace xsim {
namespace {

/// Plans this many doublings apart have little in common.
constexpr double far_apart = 2;
/// A copy of a listed plan counts as this much slower than its estimate.
constexpr double copy_handicap = 0.2;
/// Varied plans are picked among this many times as many, up to a limit.
constexpr Count pool_ratio = 12;
constexpr Count max_pool = 512;

bool is_tile_size(Tiling::Role role) {
  return role == Tiling::Role::tile_side || role == Tiling::Role::tile_depth;
}

/// The doublings that take one tiling's sizes to the other's. Any other difference counts as one.
double distance(const Tiling& one, const Tiling& other) {
  double doublings = 0;
  bool differs = false;
  for (std::size_t i = 0; i < one.keys.size(); ++i) {
    const auto& [key, choice] = one.keys[i];
    const Tiling::Choice* theirs = other.find(key);
    if (theirs != nullptr && is_tile_size(one.roles[i])) {
      doublings +=
          std::abs(std::log2(real(std::get<Count>(choice)) / real(std::get<Count>(*theirs))));
    } else {
      differs |= theirs == nullptr || *theirs != choice;
    }
  }
  return doublings + (differs ? 1 : 0);
}

std::optional<Plan> best_pinned(const Machine& machine, const TaskOfOp& of, Tiling pins) {
  if (!of.task->pins.keys.empty()) return std::nullopt;
  Task task = *of.task;
  task.pins = std::move(pins);
  try {
    return best_plans(machine, *of.op, task, 1).front();
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// The best plan whose tiles hold whole rows, if any fits. Strided rows may camp on a
/// memory's channels by far more than the estimate allows for.
std::optional<Plan> unstrided_plan(const Machine& machine, const TaskOfOp& of) {
  Tiling pins = of.task->shape.traits(of.op->precision).whole_row_pins;
  if (pins.keys.empty()) return std::nullopt;
  return best_pinned(machine, of, std::move(pins));
}

/// The best plan whose depth is the next power of two below that of `plan`, if the latter's rows
/// may end inside a burst. That happens on an array that takes any depth.
std::optional<Plan> aligned_plan(const Machine& machine, const TaskOfOp& of, const Plan& plan) {
  constexpr Count burst_values = 64;
  const auto* depth = plan.tiling.with_role(Tiling::Role::tile_depth);
  if (depth == nullptr || std::get<Count>(depth->second) % burst_values == 0) return std::nullopt;
  const auto aligned =
      static_cast<Count>(std::bit_floor<std::uint64_t>(std::get<Count>(depth->second)));
  return best_pinned(machine, of, Tiling().set(depth->first, aligned));
}

}  // namespace

bool splits_k(const Plan& plan) {
  const auto* parts = plan.tiling.with_role(Tiling::Role::depth_split);
  return parts != nullptr && std::get<Count>(parts->second) > 1;
}

std::optional<Plan> unsplit_plan(const Machine& machine, const TaskOfOp& of, const Plan& split) {
  const std::string& key = split.tiling.with_role(Tiling::Role::depth_split)->first;
  return best_pinned(machine, of, Tiling().set(key, 1));
}

std::vector<Plan> neighbours(const Machine& machine, const TaskOfOp& of, const Plan& plan,
                             double max_ratio) {
  std::vector<Plan> plans;
  for (std::size_t i = 0; i < plan.tiling.keys.size(); ++i) {
    if (!is_tile_size(plan.tiling.roles[i])) continue;
    const Tiling::Choice& choice = plan.tiling.keys[i].second;
    for (const Count size : {std::get<Count>(choice) / 2, 2 * std::get<Count>(choice)}) {
      Tiling pins = plan.tiling;
      pins.keys[i].second = size;
      std::optional<Plan> near = best_pinned(machine, of, std::move(pins));
      if (near && near->cycles <= max_ratio * plan.cycles) plans.push_back(std::move(*near));
    }
  }
  return plans;
}

std::vector<Plan> varied_plans(const Machine& machine, const TaskOfOp& of, Count count) {
  std::vector<Plan> pool = best_plans(machine, *of.op, *of.task,
                                      std::max(count, std::min(pool_ratio * count, max_pool)));
  if (count >= max_pool) return pool;
  std::vector<double> nearest(pool.size(), far_apart);
  std::vector<Plan> plans;
  const auto take = [&](Plan plan) {
    for (std::size_t i = 0; i < pool.size(); ++i) {
      nearest[i] = std::min(nearest[i], distance(pool[i].tiling, plan.tiling));
    }
    plans.push_back(std::move(plan));
  };
  take(pool.front());
  for (const std::optional<Plan>& extra :
       {unstrided_plan(machine, of), aligned_plan(machine, of, pool.front())}) {
    const auto is_same = [&](const Plan& plan) { return plan.tiling.keys == extra->tiling.keys; };
    if (extra && std::ssize(plans) < count && std::ranges::none_of(plans, is_same)) take(*extra);
  }
  const auto score = [&](std::size_t i) {
    if (nearest[i] == 0) return HUGE_VAL;
    return pool[i].cycles * (1 + copy_handicap * (1 - nearest[i] / far_apart));
  };
  while (std::ssize(plans) < count) {
    const std::size_t next =
        std::ranges::min(std::views::iota(std::size_t{0}, pool.size()), {}, score);
    if (nearest[next] == 0) break;
    take(pool[next]);
  }
  return plans;
}

}  // namespace xsim
