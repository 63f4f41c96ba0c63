#include "sim/sampling/effort_budget.hpp"

#include <algorithm>

#include "sim/sampling/traits.hpp"

namespace xsim {
namespace {

constexpr double detail_budget = 60e6;
constexpr double warming_budget = 40e6;
constexpr double rough_budget = 12e6;
/// A launch whose costs keep changing gets up to this many budgets, but no more than its share of a
/// run's: the errors of many launches partly cancel.
constexpr double max_budgets = 4;
constexpr double budgets_per_run = 20;

/// A launch runs whole if it costs at most this many times what its windows might.
constexpr double whole_budgets = 1.5;
/// A matmul of few rows on a CPU alternates between packing and computing. Its cores drift apart in
/// ways that a skip misses, and the packing makes a sample cost nearly as much as the whole.
constexpr double whole_budgets_in_phases = 12;
constexpr double min_new_share = 0.04;

constexpr double module_step = 150;
constexpr double detailed_command = 1200;
constexpr double detailed_hit = 50;
/// Per level that the miss passes through.
constexpr double detailed_miss = 70;
/// Behind a crossbar each row is a separate packet, and its slice must be computed.
constexpr double detailed_packet = 600;
constexpr double routed_row = 5;
constexpr double detailed_gather = 80;
constexpr double functional_command = 100;
constexpr double functional_line = 10;
constexpr double functional_gather = 25;
/// The share of repeated tile loads that warming performs; it omits those that are sure to hit.
constexpr double repeats_warmed = 0.15;

}  // namespace

EffortBudget::EffortBudget(const Machine& machine, const SliceSample& slices, bool is_rough)
    : is_rough_(is_rough),
      has_phases_(sampling_traits(machine).has_phases),
      lines_per_byte_(1 / (real(machine.caches().front()->can.access_bytes) * slices.weight())),
      levels_(real(std::ssize(machine.caches()))),
      row_cost_(machine.first_level().role() == Role::interconnect
                    ? routed_row + detailed_packet / slices.weight()
                    : detailed_hit),
      for_detail_(is_rough ? rough_budget : detail_budget),
      max_for_detail_(max_budgets * for_detail_),
      for_warming_(is_rough ? rough_budget / 2 : warming_budget) {}

EffortBudget EffortBudget::shared_by(double launches) const {
  EffortBudget shared = *this;
  shared.max_for_detail_ =
      std::clamp(budgets_per_run / std::max(1.0, launches), 1.0, max_budgets) * for_detail_;
  return shared;
}

double EffortBudget::detailed_cost(const Volume& part, const Profile& profile) const {
  // Written data passes each level twice: as a fill, and as a write-back.
  const double miss_ratio = std::min(1.0, share(profile.footprint, profile.whole.bytes())) *
                            (1 + share(profile.whole.write_bytes, profile.whole.bytes()));
  return part.commands * detailed_command + part.rows * row_cost_ +
         part.gathered_rows * detailed_gather +
         part.bytes() * lines_per_byte_ *
             (detailed_hit + miss_ratio * (levels_ + 1) * detailed_miss);
}

double EffortBudget::functional_cost(const Profile& profile) const {
  const Volume& whole = profile.whole;
  const double bytes = std::min(whole.bytes(), std::max(profile.footprint, whole.write_bytes) +
                                                   repeats_warmed * whole.read_bytes);
  return whole.commands * functional_command + whole.gathered_rows * functional_gather +
         whole.rows * share(bytes, whole.bytes()) * routed_row +
         bytes * lines_per_byte_ * levels_ * functional_line;
}

double EffortBudget::budgets_for(const Profile& profile, bool is_timed) const {
  return (is_timed ? std::min(detailed_cost(profile.whole, profile), for_detail_)
                   : std::min(functional_cost(profile), for_warming_)) /
         for_detail_;
}

double EffortBudget::cost_of_steps(Count steps) { return module_step * real(steps); }

bool EffortBudget::runs_whole(const Profile& profile) const {
  const bool is_in_phases = has_phases_ && !is_rough_ &&
                            std::ranges::count(profile.is_scratch, true) > 0 &&
                            profile.footprint > min_new_share * profile.whole.bytes();
  return detailed_cost(profile.whole, profile) <=
         (is_in_phases ? whole_budgets_in_phases * for_detail_
                       : whole_budgets * (is_rough_ ? for_detail_ : max_for_detail_)) +
             functional_cost(profile);
}

bool EffortBudget::is_overdrawn(double spent) const { return spent > max_budgets * for_detail_; }

bool EffortBudget::can_afford(const Profile& profile) const {
  constexpr double max_overdraft = 2;
  return !is_rough_ && detailed_cost(profile.whole, profile) < max_overdraft * max_for_detail_;
}

}  // namespace xsim
