#pragma once

#include <array>
#include <string_view>

namespace xsim {

/// What an `expect:` can limit: the times from above, the others from below.
enum class Budgeted {
  time,
  ttft,
  tpot,
  tokens_per_s,
  bandwidth,
  bandwidth_utilization,
  utilization
};
constexpr std::array<std::string_view, 7> budgeted_names{
    "time", "ttft", "tpot", "tokens_per_s", "bandwidth", "bandwidth_utilization", "utilization"};

/// In seconds, tokens or bytes a second, or as a fraction.
struct BudgetCheck {
  Budgeted figure = Budgeted::time;
  double limit = 0;
  double actual = 0;

  [[nodiscard]] bool is_time() const { return figure <= Budgeted::tpot; }
  /// A figure that is exactly on its limit must not miss it by rounding.
  [[nodiscard]] bool is_met() const {
    return is_time() ? actual <= limit * (1 + 1e-12) : actual >= limit * (1 - 1e-12);
  }
};

}  // namespace xsim
