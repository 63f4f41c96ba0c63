#include "sim/studies/sweep/merit.hpp"

#include <algorithm>

namespace xsim {

Merit Merit::of(const Json& record) {
  const Json& total = record.at("total");
  if (record.contains("serving")) {
    const Json& serving = record["serving"];
    const Json& cost = serving.at("cost_per_million_tokens");
    return {
        serving.at("latency_s").at("p99"),
        cost.is_null() ? 1e6 * serving.at("joules_per_token").get<double>() : cost.get<double>(),
        total.at("area_mm2")};
  }
  return {total.at("time_s"), total.at("energy_j"), total.at("area_mm2")};
}

void Front::add(const Merit& merit) {
  if (beats(merit)) return;
  std::erase_if(merits_, [&](const Merit& old) { return merit.beats(old) || merit == old; });
  merits_.push_back(merit);
}

bool Front::beats(const Merit& merit) const {
  return std::ranges::any_of(merits_, [&](const Merit& own) { return own.beats(merit); });
}

std::vector<std::string> violations(const SweepSpec& spec, const Json& record, bool is_bound) {
  std::vector<std::string> broken;
  const bool serves = record.contains("serving");
  const auto check = [&](const std::string& name, std::optional<double> limit,
                         const std::string& path) {
    if (!limit) return;
    if (!record.contains(path.substr(0, path.find('.'))))
      throw InputError({}, name + ": only an `llm` workload has tokens");
    const FieldValue value = field_at(record, path);
    if (const double* figure = std::get_if<double>(&value);
        figure != nullptr && *figure * (is_bound ? bound_slack : 1) > *limit)
      broken.push_back(name);
  };
  check("max_area", spec.max_area, "total.area_mm2");
  // The roofline's power is a ratio of two lower bounds, so it is not itself a bound.
  if (!is_bound) check("max_power", spec.max_power, "total.power_w");
  check("max_time", spec.max_time, serves ? "serving.latency_s.p99" : "total.time_s");
  check("max_energy", spec.max_energy, "total.energy_j");
  check("max_ttft", spec.max_ttft, serves ? "serving.ttft_s.p99" : "llm.ttft_s");
  check("max_tpot", spec.max_tpot, serves ? "serving.tpot_s.p99" : "llm.tpot_s");
  if (serves && record["serving"].at("overloaded") == true) broken.emplace_back("the rate");
  if (spec.must_fit && record.at("fits") == false) broken.emplace_back("must_fit");
  return broken;
}

}  // namespace xsim
