#pragma once

#include "sim/studies/crossover/variant.hpp"

namespace xsim {

/// `usual` is the workload as the user gave it, on its machine. With no `against`, the baseline is
/// compared with every precision that the machine has arithmetic or storage for.
std::vector<Contest> precision_contests(const Variant& usual, const std::string& baseline,
                                        std::vector<std::string> against);

}  // namespace xsim
