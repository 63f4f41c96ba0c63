#include "sim/studies/serving_tables/study.hpp"

#include <fmt/format.h>

#include <sstream>

#include "sim/base/input_file.hpp"
#include "sim/machine/machine_loader.hpp"
#include "sim/report/errors.hpp"

namespace xsim::studies {
namespace {

/// A table's rows on the user's machine.
struct OpenTable {
  template <class Request>
  OpenTable(const Request& request, Monitor& monitor) : given{.config = request.machine} {
    for (const Override& change : request.overrides) given.set(change);
    document = read_machine_of(given);
    const Machine machine = build_machine(document, given.machine_changes);
    const std::string name = machine.calibration ? original_of(machine.where.source) : machine.name;
    scores = {machine.name,
              request.fidelity,
              std::make_shared<const ServingTable>(read_serving_table(request.measurements, name)),
              {},
              {}};
    monitor.warn_of_each(scores.table->warnings);
  }

  template <class Takes>
  [[nodiscard]] std::vector<RowCase> cases(Takes takes) const {
    std::vector<RowCase> all;
    for (const ServingRow& row : scores.table->rows) {
      if (takes(row.row)) all.push_back(case_of_row(row, given, document));
    }
    return all;
  }

  Scenario given;
  Node document;
  ServingScores scores;
};

bool is_among(Rows rows, std::size_t row) {
  return rows == Rows::all || (row % 2 == 0) == (rows == Rows::even);
}

/// A mistake that every row shares is an error of the input.
void require_a_run(const std::vector<Score>& scores, const std::string& path) {
  if (scores.empty()) throw InputError({path}, "has no such row");
  if (errors_by_metric(scores).empty()) throw InputError({}, scores.front().reason);
}

/// What all rows warn of comes from the user's settings, and not from one row's.
void warn_of_settings(const std::vector<RowCase>& cases, Monitor& monitor) {
  std::optional<std::vector<std::string>> shared;
  for (const RowCase& each : cases) {
    if (!each.served) continue;
    if (!shared) shared = each.served->warnings;
    std::erase_if(*shared, [&](const std::string& warning) {
      return std::ranges::count(each.served->warnings, warning) == 0;
    });
  }
  if (shared) monitor.warn_of_each(*shared);
}

Calibration spread_of(const std::vector<Score>& scores, const std::string& path, bool is_held_out) {
  std::vector<double> errors;
  for (const auto& [metric, some] : errors_by_metric(scores))
    errors.insert(errors.end(), some.begin(), some.end());
  return {.measurements = std::filesystem::path(path).filename(),
          .rows = std::ssize(errors),
          .held_out = is_held_out,
          .median_error_pct = summarise(errors).median_pct,
          .low_error_pct = quantile(errors, 0.1),
          .high_error_pct = quantile(errors, 0.9)};
}

}  // namespace

ServingTableResponse validate_serving(const ValidateRequest& request, const Observer& observer) {
  if (!request.variations.empty())
    throw InputError({"--vary"}, "a serving table takes none; use --set");
  if (request.needs_page) throw InputError({"--html"}, "a serving table has no page");
  Monitor monitor(observer);
  OpenTable table(request, monitor);
  CostLibrary library(request.fidelity, request.jobs, request.cache, monitor);
  const std::vector<RowCase> cases =
      table.cases([&](std::size_t row) { return is_among(request.measurements.rows, row); });
  warn_of_settings(cases, monitor);
  table.scores.scores = score_rows(cases, library);
  require_a_run(table.scores.scores, request.measurements.path);
  return {monitor.response(), std::move(table.scores), ""};
}

ServingTableResponse calibrate_serving(const CalibrateRequest& request, const Observer& observer) {
  constexpr Count max_passes = 2;
  Monitor monitor(observer);
  OpenTable table(request, monitor);
  FittedConfig config(request.machine, table.given.machine_changes);
  if (config.is_read_from(request.destination)) refuse_as_input(request.destination);
  std::vector<HostKey> keys = host_keys(request.free);
  const auto is_fitted = [&](std::size_t row) {
    const Rows rows = request.measurements.rows;
    return rows == Rows::all ? row % 4 != 3 : is_among(rows, row);
  };
  std::vector<RowCase> fitted = table.cases(is_fitted);
  std::vector<RowCase> held_out = table.cases(std::not_fn(is_fitted));
  if (fitted.empty()) throw InputError({request.measurements.path}, "has no such row");
  warn_of_settings(fitted, monitor);
  CostLibrary library(request.fidelity, request.jobs, request.cache, monitor);
  fit_host(keys, fitted, std::min(request.passes, max_passes), library);
  apply_host_keys(keys, held_out);
  table.scores.scores = score_rows(held_out.empty() ? fitted : held_out, library);
  require_a_run(table.scores.scores, request.measurements.path);
  if (held_out.empty()) monitor.warn("no row is held out, so the errors are those of the fit");
  for (const HostKey& key : keys)
    config = config.with(VariedKey{key.name}.set_to(fmt::format("{:.1f} us", key.value_s * 1e6)));
  table.scores.fitted = keys;
  std::ostringstream yaml;
  config.write(spread_of(table.scores.scores, request.measurements.path, !held_out.empty()),
               request.destination, yaml);
  return {monitor.response(), std::move(table.scores), yaml.str()};
}

}  // namespace xsim::studies
