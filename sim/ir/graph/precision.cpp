#include "sim/ir/graph/precision.hpp"

#include <fmt/core.h>

namespace xsim {

void check_row_length(Dtype dtype, std::string_view name, Count length) {
  if (length % row_grain(dtype) != 0) {
    throw ValueError(fmt::format("{} needs {} to be a multiple of {}, and it is {}",
                                 info(dtype).name, name, info(dtype).block_values, length));
  }
}

}  // namespace xsim
