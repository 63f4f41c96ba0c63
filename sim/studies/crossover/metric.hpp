#pragma once

#include <array>
#include <string_view>

namespace xsim {

/// What variants are compared by.
enum class Metric { time, ttft, tpot, energy, throughput, cost };

struct MetricInfo {
  std::string_view name;
  /// In words and as a unit: for one batch, and for a system that serves requests.
  std::string_view words, served_words;
  std::string_view unit, served_unit;
};

constexpr std::array<MetricInfo, 6> metrics{
    {{"time", "total time", "mean latency", "s", "s"},
     {"ttft", "time to the first token", "mean time to the first token", "s", "s"},
     {"tpot", "time per output token", "mean time per output token", "s", "s"},
     {"energy", "energy", "energy per token", "J", "J/token"},
     {"throughput", "", "throughput per chip within the latency limits", "", "tokens/s/chip"},
     {"cost", "", "cost per token within the latency limits", "", "per million tokens"}}};

/// A metric, and whether the workload is served or runs as one batch.
struct Objective {
  Metric metric = Metric::time;
  bool is_served = false;

  [[nodiscard]] const MetricInfo& info() const {
    return metrics.at(static_cast<std::size_t>(metric));
  }
  [[nodiscard]] std::string_view words() const {
    return is_served ? info().served_words : info().words;
  }
  [[nodiscard]] std::string_view unit() const {
    return is_served ? info().served_unit : info().unit;
  }
  [[nodiscard]] bool is_time() const { return metric <= Metric::tpot; }
  [[nodiscard]] bool has_limits() const { return metric >= Metric::throughput; }
  /// The metric itself, from a trial's `cost`.
  [[nodiscard]] double value_of(double cost) const {
    return metric == Metric::throughput ? 1 / cost : cost;
  }
};

}  // namespace xsim
