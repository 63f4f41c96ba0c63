#pragma once

#include "sim/studies/calibrate/study.hpp"
#include "sim/studies/serving_tables/score_report.hpp"
#include "sim/studies/validate/study.hpp"

// `validate` and `calibrate` for a table of serving runs. The overrides may also change the rows'
// workloads, to say what a table does not.
namespace xsim::studies {

struct ServingTableResponse : Response {
  ServingScores scores;
  /// From `calibrate_serving`, as YAML.
  std::string fitted_config;
};

[[nodiscard]] ServingTableResponse validate_serving(const ValidateRequest& request,
                                                    const Observer& observer = {});
/// Fits the host's costs, and scores the rows that it held out.
[[nodiscard]] ServingTableResponse calibrate_serving(const CalibrateRequest& request,
                                                     const Observer& observer = {});

}  // namespace xsim::studies
