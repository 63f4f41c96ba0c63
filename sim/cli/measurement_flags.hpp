#pragma once

#include "sim/cli/flags.hpp"
#include "sim/studies/validate/measurement_source.hpp"

namespace xsim {

/// What `validate` and `calibrate` are told about their measurements.
inline Flags& declare_measurements(Flags& flags, MeasurementSource& source,
                                   const std::string& rows_help) {
  return flags.text("CSV", source.path, "Measured times")
      .choice(
          "--rows", {"all", "even", "odd"},
          [&source](std::size_t i) { source.rows = static_cast<Rows>(i); }, rows_help)
      .text("--device", source.device, "Whose rows to take, if the file holds several devices",
            "NAME");
}

}  // namespace xsim
