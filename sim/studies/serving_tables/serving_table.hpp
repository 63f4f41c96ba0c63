#pragma once

#include "sim/input/yaml_reader.hpp"
#include "sim/studies/validate/measurement_source.hpp"

namespace xsim {

/// One measured figure of a serving run.
struct ServingMeasure {
  /// Its key under `serving` in JSON, such as `tpot_s.mean`.
  std::string metric;
  double value = 0;
};

/// A run that a table has measured. A prediction sees all but the measures' values.
struct ServingRow {
  /// Counts from 0, among the rows of its device.
  std::size_t row = 0;
  Location where;
  /// With its `llm` and `serving`.
  Node workload;
  /// Changes of the machine that follow from how it was measured.
  std::vector<Override> machine_changes;
  std::string description;
  std::vector<ServingMeasure> measures;
};

struct ServingTable {
  std::string device;
  std::vector<ServingRow> rows;
  std::vector<std::string> warnings;
};

/// Whether the file is a table of serving runs, and not of kernels or static batches.
[[nodiscard]] bool is_serving_table(const std::string& path);

/// All rows of the source's device, or else of the one that `machine` names. A replay's settings
/// come from the replay_summary.csv beside it. Throws InputError.
[[nodiscard]] ServingTable read_serving_table(const MeasurementSource& source,
                                              const std::string& machine);

}  // namespace xsim
