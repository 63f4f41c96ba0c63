#include "sim/studies/serving_tables/scores.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/report/errors.hpp"
#include "sim/studies/serve/serving_report.hpp"

namespace xsim {

RowCase case_of_row(const ServingRow& row, const Scenario& given, const Node& machine) {
  Scenario scenario = given;
  scenario.document = row.workload;
  std::ranges::copy(row.machine_changes, std::back_inserter(scenario.machine_changes));
  try {
    return {&row, read_serving_case(scenario, machine), ""};
  } catch (const InputError& error) {
    return {&row, std::nullopt, error.what()};
  }
}

std::vector<Score> score_rows(std::span<const RowCase> cases, CostLibrary& library) {
  std::vector<Score> scores;
  for (const RowCase& each : cases) {
    library.monitor().status(fmt::format("serving row {}", each.row->row));
    std::string reason = each.reason;
    Json figures;
    try {
      if (each.served)
        figures =
            to_json(serving_fields(run_serving(*each.served, traffic_of(*each.served), library)));
    } catch (const InputError& error) {
      reason = error.what();
    }
    if (reason.empty() && figures["rejected"] != 0) reason = "its requests never fit the KV cache";
    for (const ServingMeasure& measure : each.row->measures) {
      Score& score = scores.emplace_back(Score{each.row, measure, std::nullopt, reason});
      if (!reason.empty()) continue;
      const FieldValue value = field_at(figures, measure.metric);
      if (const double* number = std::get_if<double>(&value)) {
        score.predicted = *number;
      } else {
        score.reason = "the run has no " + quote(measure.metric);
      }
    }
  }
  return scores;
}

std::map<std::string, std::vector<double>> errors_by_metric(std::span<const Score> scores) {
  std::map<std::string, std::vector<double>> errors;
  for (const Score& score : scores) {
    if (score.predicted)
      errors[score.measure.metric].push_back(error_pct(*score.predicted, score.measure.value));
  }
  return errors;
}

}  // namespace xsim
