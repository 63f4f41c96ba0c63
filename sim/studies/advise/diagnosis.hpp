#pragma once

#include "sim/base/result.hpp"

namespace xsim {

/// What a run's time goes to.
enum class Limit {
  memory_bandwidth,
  latency,
  compute,
  array_fill,
  occupancy,
  launch,
  link,
  synchronisation
};
constexpr std::array<std::string_view, 8> limit_names{
    "memory_bandwidth", "latency", "compute", "array_fill",
    "occupancy",        "launch",  "link",    "synchronisation"};

/// Seconds, or shares of them.
struct ByLimit {
  std::array<double, limit_names.size()> values{};

  double& operator[](Limit limit) { return values.at(static_cast<std::size_t>(limit)); }
  double operator[](Limit limit) const { return values.at(static_cast<std::size_t>(limit)); }
};

/// The parts add up to the op's time.
ByLimit seconds_by_limit(const OpResult& op, bool has_arrays);

struct Diagnosis {
  /// The shares add up to 1.
  ByLimit shares;
  /// For each limit, the op that loses most time to it; empty if none does.
  std::array<std::string, limit_names.size()> worst_ops;
};

Diagnosis diagnose(const RunResult& run, bool has_arrays);

}  // namespace xsim
