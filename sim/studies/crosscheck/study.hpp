#pragma once

#include "sim/studies/calibrate/study.hpp"

namespace xsim::studies {

struct CrosscheckRequest {
  /// Gets host.yaml, shapes.yaml, times.csv and fitted.yaml. It is made if need be.
  std::string folder = "crosscheck";
  /// How many shapes are held out. As many again are fitted.
  Count shapes = 200;
  Count seed = 0;
  /// avx512, avx2 or portable; empty for the best that this computer has.
  std::string isa{};
  Count jobs = 0;
};

/// `failure` reports a native kernel with a wrong result; nothing is fitted then.
struct CrosscheckResponse : Response {
  std::string machine{};
  /// Its errors `before` are those of the probed config.
  std::optional<CalibrationResult> result{};
};

/// How well does xsim predict this computer? Probes it, times seeded shapes on it, fits the config
/// to half of them, and scores both configs on the other half.
[[nodiscard]] CrosscheckResponse crosscheck(const CrosscheckRequest& request,
                                            const Observer& observer = {});

}  // namespace xsim::studies
