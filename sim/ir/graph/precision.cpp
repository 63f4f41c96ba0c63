#include "sim/ir/graph/precision.hpp"

#include <fmt/core.h>

namespace xsim {

void check_row_length(Dtype dtype, std::string_view name, Count length) {
  // int4 has a scale for each group, and a last group may be short. The others are fixed blocks.
  if (dtype != Dtype::int4 && length % info(dtype).block_values != 0) {
    throw ValueError(fmt::format("{} needs {} to be a multiple of {}, and it is {}",
                                 info(dtype).name, name, info(dtype).block_values, length));
  }
}

}  // namespace xsim
