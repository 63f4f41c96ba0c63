#pragma once

#include "sim/report/report.hpp"
#include "sim/studies/sweep/sweep.hpp"

namespace xsim {

/// Prints a finished sweep. JSON and CSV are read from the store one point at a time.
struct SweepReport {
  const DesignSpace& space;
  const Store& store;
  const std::vector<SweepPoint>& points;

  void write(Format format, bool shows_all, std::ostream& out) const;
  /// Writes the JSON into the sweep's folder, named by a hash of its contents. Returns the path.
  [[nodiscard]] std::filesystem::path save() const;
  /// The JSON, with only the figures that a page shows.
  [[nodiscard]] Json summary() const;

 private:
  [[nodiscard]] Json heading() const;
  [[nodiscard]] Json entry(std::size_t i) const;
  void write_json(std::ostream& out) const;
  void write_csv(std::ostream& out) const;
  void write_table(bool shows_all, std::ostream& out) const;
};

}  // namespace xsim
