#pragma once

#include <optional>

#include "sim/base/output_file.hpp"
#include "sim/studies/crossover/policy_file.hpp"

namespace xsim {

/// A policy's JSON and its C++ header, of which those with a path are written. Make it before
/// simulating, so that a bad path costs no time.
class PolicyOutputs {
 public:
  PolicyOutputs(const std::string& json_path, const std::string& header_path) {
    if (!json_path.empty()) json_.emplace(json_path);
    if (!header_path.empty()) header_.emplace(header_path);
  }

  void write(const Policy& policy) {
    if (json_) write_policy(policy, Format::json, json_->stream());
    if (header_) write_policy_header(policy, header_->stream());
    if (json_) json_->commit();
    if (header_) header_->commit();
  }

 private:
  std::optional<OutputFile> json_;
  std::optional<OutputFile> header_;
};

}  // namespace xsim
