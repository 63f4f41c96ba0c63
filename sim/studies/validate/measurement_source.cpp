#include "sim/studies/validate/measurement_source.hpp"

#include <filesystem>

#include "sim/input/bundled.hpp"
#include "sim/machine/extends.hpp"

namespace xsim {

Measurements MeasurementSource::read_for(const Machine& machine) const {
  const bool is_fitted = machine.calibration && !machine.calibration->measurements.empty();
  Measurements measurements =
      read_measurements(path, device, is_fitted ? original_of(machine.where.source) : machine.name);
  if (rows == Rows::odd && measurements.rows.size() == 1)
    throw InputError({path}, "has no odd row: its only one is row 0");
  return measurements;
}

std::string original_of(const std::string& path) {
  std::error_code ignored;
  // What came through a pipe cannot be read again.
  if (!std::filesystem::is_regular_file(path, ignored)) return "";
  const Node file = read_machine_file(path);
  const Node* extends = file.find("extends");
  if (const Node* name = file.find("name")) return name->text;
  if (extends == nullptr || file.find("calibration") == nullptr)
    return std::filesystem::path(path).stem();
  return original_of(find_file(machine_search_path(), extends->text, extends->where));
}

}  // namespace xsim
