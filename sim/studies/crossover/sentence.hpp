#pragma once

#include "sim/studies/crossover/findings.hpp"

// Findings in plain words, with their causes.
namespace xsim {

std::string sentence_of(const Finding& finding, const Axis& axis, Metric metric = Metric::time);
/// Which variant to take where, and how sure that is.
std::vector<std::string> best_sentences(const Findings& found);
/// Where variants do not fit or miss their limits, once for each.
std::vector<std::string> obstacle_sentences(const Findings& found, bool only_baselines = false);

}  // namespace xsim
