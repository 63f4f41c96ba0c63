#pragma once

#include "sim/studies/crossover/findings.hpp"

namespace xsim {

/// A finding in plain words, with its causes.
std::string sentence_of(const Finding& finding, const Axis& axis);
/// Such as "m=128".
std::string place_text(const Axis& axis, Count value);

}  // namespace xsim
