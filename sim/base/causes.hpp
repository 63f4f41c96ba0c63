#pragma once

#include <array>
#include <numeric>
#include <string_view>

#include "sim/base/clock.hpp"

namespace xsim {

/// Each cycle of a compute unit is charged to exactly one of these.
enum class Cause { busy, fill_drain, dependency, memory, other_unit, launch, idle, link };

constexpr std::array<std::string_view, 8> cause_names{
    "busy", "fill_drain", "dependency", "memory", "other_unit", "launch", "idle", "link"};

struct CyclesByCause {
  std::array<Cycles, cause_names.size()> spent{};

  Cycles& operator[](Cause cause) { return spent.at(static_cast<std::size_t>(cause)); }
  Cycles operator[](Cause cause) const { return spent.at(static_cast<std::size_t>(cause)); }

  [[nodiscard]] Cycles compute() const { return (*this)[Cause::busy] + (*this)[Cause::fill_drain]; }
  [[nodiscard]] Cycles total() const {
    return std::accumulate(spent.begin(), spent.end(), Cycles{0}, checked_add);
  }

  void add(const CyclesByCause& other, Count times) {
    for (std::size_t i = 0; i < spent.size(); ++i) {
      spent.at(i) = checked_add(spent.at(i), product(other.spent.at(i), times));
    }
  }
};

}  // namespace xsim
