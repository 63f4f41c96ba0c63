#include <fmt/core.h>

#include "sim/native/checks.hpp"
#include "sim/native/threads.hpp"

namespace xsim::kernels {

void map_rows(VectorFunction function, const Matrix& first, const Matrix* second, Matrix& output,
              const Execution& execution) {
  const VectorFunctionInfo& body = info(function);
  const Dtype dtype = first.dtype();
  const InstructionSet& isa = *execution.isa;
  check_execution(execution);
  check_float_dtype(dtype, body.name);
  if (!isa.map_rows(function, dtype, {nullptr, nullptr, nullptr, 0, 1}))
    throw ValueError(fmt::format("there is no native {}", body.name));
  check_inputs(function, first, second);
  output.require("the output", first.rows(), first.cols(), dtype);

  const bool shares_second = body.extent.back() == 'r';
  // A function that treats all values alike can be cut anywhere, not only between rows.
  const bool by_row = shares_second || body.reductions > 0;
  const Count cols = by_row ? first.cols() : 1;
  const Count pitch = row_bytes(dtype, cols);
  for_each_part(
      first.rows() * first.cols() / cols, by_row ? 1 : 64, execution.threads,
      [&](Count top, Count rows) {
        const Count at = top * pitch;
        const std::byte* other =
            second == nullptr ? nullptr : second->at(0) + (shares_second ? 0 : at);
        isa.map_rows(function, dtype, {output.at(0) + at, first.at(0) + at, other, rows, cols});
      });
}

}  // namespace xsim::kernels
