#pragma once

#include "sim/studies/calibrate/free_parameters.hpp"
#include "sim/studies/serving_tables/scores.hpp"

namespace xsim {

/// One of the host's costs that serving runs can fit, in seconds.
struct HostKey {
  std::string name;
  Delay Host::*field = nullptr;
  double low_s = 0;
  double high_s = 0;
  double value_s = 0;
};

/// The `chosen` ones, or all three. Throws InputError for any other key.
[[nodiscard]] std::vector<HostKey> host_keys(const std::vector<FreeKey>& chosen);

/// Sets the keys' values to those that fit the cases best, and leaves the cases with them. The
/// kernels' costs do not depend on them, so none is simulated twice.
void fit_host(std::vector<HostKey>& keys, std::span<RowCase> cases, Count passes,
              CostLibrary& library);
void apply_host_keys(const std::vector<HostKey>& keys, std::span<RowCase> cases);

}  // namespace xsim
