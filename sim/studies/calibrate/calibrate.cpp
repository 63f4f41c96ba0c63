#include "sim/studies/calibrate/calibrate.hpp"

#include <fmt/format.h>

namespace xsim {
namespace {

constexpr std::size_t min_rows_to_split = 8;
constexpr std::size_t min_rows_to_trust = 4;

bool is_held_out(std::size_t row, std::size_t rows, Rows which) {
  if (which != Rows::all) return (row % 2 == 0) != (which == Rows::even);
  // Holds out a pseudo-random row of every four: a fixed stride could alias with a table's cycle of
  // dtypes.
  return rows >= min_rows_to_split && row % 4 == scramble(row / 4) % 4;
}

struct RowSet {
  std::vector<Measurement> rows;
  std::vector<Prediction> before;
};

std::vector<Prediction> predict_on(const FittedConfig& config, std::span<const Measurement> rows,
                                   const FitOptions& options) {
  return predict(config.machine(), rows, options.fidelity, options.workers);
}

std::string left_out(const Measurement& row, const Prediction& prediction) {
  return fmt::format("row {} is left out: {}", row.row, prediction.reason);
}

ModelErrors errors_of(const RowSet& set, const FitOptions& options, CalibrationResult& result) {
  const std::vector<Prediction> after = predict_on(result.fit.config, set.rows, options);
  ModelErrors errors;
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (!after[i].ran()) {
      result.warnings.push_back(left_out(set.rows[i], after[i]));
      continue;
    }
    const double measured = set.rows[i].time_us;
    errors.ops.push_back(set.rows[i].subject.op);
    errors.before.push_back(error_pct(set.before[i].time_us, measured));
    errors.after.push_back(error_pct(after[i].time_us, measured));
    errors.roofline.push_back(error_pct(result.roofline.time_us(set.before[i]), measured));
  }
  return errors;
}

void add_warnings(CalibrationResult& result) {
  std::vector<std::string> loose;
  for (const FittedValue& value : result.fit.values) {
    if (!value.is_pinned) loose.push_back(value.key);
  }
  if (!loose.empty()) {
    result.warnings.push_back(fmt::format("these rows do not pin down {}", fmt::join(loose, ", ")));
  }
  const ModelErrors& held_out = result.held_out_rows;
  if (held_out.after.empty()) {
    result.warnings.emplace_back("there are too few rows to hold any out, so the errors flatter");
  } else if (summarise(held_out.after).mean_pct > summarise(held_out.before).mean_pct) {
    result.warnings.emplace_back("the fit made the held-out rows worse");
  } else if (held_out.after.size() < min_rows_to_trust) {
    result.warnings.emplace_back(
        "so few rows are held out that their errors say little; measure 16 or more");
  }
}

}  // namespace

Calibration CalibrationResult::spread(const std::string& measurements) const {
  const bool held_out = !held_out_rows.after.empty();
  const std::vector<double>& errors = (held_out ? held_out_rows : fitted_rows).after;
  return {measurements,          std::ssize(errors),   held_out, summarise(errors).median_pct,
          quantile(errors, 0.1), quantile(errors, 0.9)};
}

CalibrationResult calibrate(const FittedConfig& config, const FreeParameters& free,
                            const Measurements& measurements, Rows which,
                            const FitOptions& options) {
  const std::vector<Measurement>& rows = measurements.rows;
  const std::vector<Prediction> before = predict_on(config, rows, options);
  RowSet fitted;
  RowSet held_out;
  std::vector<std::string> warnings;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!before[i].ran()) {
      warnings.push_back(left_out(rows[i], before[i]));
      continue;
    }
    RowSet& set = is_held_out(i, rows.size(), which) ? held_out : fitted;
    set.rows.push_back(rows[i]);
    set.before.push_back(before[i]);
  }
  if (fitted.rows.empty()) {
    throw InputError({rows.front().where.source},
                     "no row is left to fit" + (warnings.empty() ? "" : "; " + warnings.front()));
  }
  CalibrationResult result{fit(config, free, fitted.rows, fitted.before, options),
                           fit_roofline(fitted.rows, fitted.before),
                           {},
                           {},
                           warnings};
  result.fitted_rows = errors_of(fitted, options, result);
  result.held_out_rows = errors_of(held_out, options, result);
  add_warnings(result);
  return result;
}

}  // namespace xsim
