#pragma once

#include "sim/cli/flags.hpp"
#include "sim/report/warning.hpp"
#include "sim/studies/calibrate/fitted_config.hpp"
#include "sim/studies/validate/measurements.hpp"

namespace xsim {

/// For a command whose library reads the table and says nothing of it.
inline void print_table_warnings(const std::string& path, const std::string& device,
                                 const std::string& machine) {
  for (const std::string& warning : read_measurements(path, device, machine).warnings)
    print_warning(warning);
}

/// What `validate` and `calibrate` are told about their measurements.
struct MeasurementFlags {
  std::string path;
  std::string device;
  Rows rows = Rows::all;

  void declare(Flags& flags, const std::string& rows_help) {
    flags.text("CSV", path, "Measured times")
        .choice(
            "--rows", {"all", "even", "odd"},
            [this](std::size_t i) { rows = static_cast<Rows>(i); }, rows_help)
        .text("--device", device, "Whose rows to take, if the file holds several devices", "NAME");
  }

  [[nodiscard]] Measurements read(const Machine& machine) const {
    Measurements measurements = read_measurements(
        path, device, machine.calibration ? original_of(machine.where.source) : machine.name);
    if (rows == Rows::odd && measurements.rows.size() == 1)
      throw InputError({path}, "has no odd row: its only one is row 0");
    for (const std::string& warning : measurements.warnings) print_warning(warning);
    return measurements;
  }
};

}  // namespace xsim
