#pragma once

#include "sim/report/report.hpp"
#include "sim/studies/serve/serving_run.hpp"
#include "sim/studies/serving_tables/serving_table.hpp"

namespace xsim {

/// A row, ready to run on a machine.
struct RowCase {
  const ServingRow* row = nullptr;
  /// Absent if xsim cannot express the row, and then `reason` says why.
  std::optional<ServingCase> served;
  std::string reason;
};

/// `given` has the machine and the user's changes, which go before the row's own keys.
[[nodiscard]] RowCase case_of_row(const ServingRow& row, const Scenario& given,
                                  const Node& machine);

/// One of a row's measures against its prediction.
struct Score {
  const ServingRow* row = nullptr;
  ServingMeasure measure;
  /// Absent if the row did not run, and then `reason` says why.
  std::optional<double> predicted;
  std::string reason;
};

/// One for each measure of each case.
[[nodiscard]] std::vector<Score> score_rows(std::span<const RowCase> cases, CostLibrary& library);

/// The signed errors, in percent, by metric.
[[nodiscard]] std::map<std::string, std::vector<double>> errors_by_metric(
    std::span<const Score> scores);

}  // namespace xsim
