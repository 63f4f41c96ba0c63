#pragma once

#include "sim/cli/optional_output.hpp"
#include "sim/studies/policy/policy_file.hpp"

namespace xsim {

/// Writes a policy's JSON and its C++ header, each only if it has a path.
class PolicyOutputs {
 public:
  PolicyOutputs(const std::string& json_path, const std::string& header_path)
      : json_(json_path), header_(header_path) {}

  void write(const Policy& policy) {
    if (std::ostream* out = json_.stream()) write_policy(policy, Format::json, *out);
    if (std::ostream* out = header_.stream()) write_policy_header(policy, *out);
    json_.commit();
    header_.commit();
  }

 private:
  OptionalOutput json_;
  OptionalOutput header_;
};

}  // namespace xsim
