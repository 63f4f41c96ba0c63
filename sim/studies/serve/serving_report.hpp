#pragma once

#include "sim/report/json.hpp"
#include "sim/report/report.hpp"
#include "sim/studies/serve/serving_run.hpp"

namespace xsim {

/// The figures under `serving` in JSON.
[[nodiscard]] Fields serving_fields(const ServingRun& run);

void write_serving(const ServingRun& run, Format format, std::ostream& out);

}  // namespace xsim
