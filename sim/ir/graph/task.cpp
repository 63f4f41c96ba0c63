#include "sim/ir/graph/task.hpp"

namespace xsim {

Count TaskOperand::values() const {
  Count count = 1;
  for (const Count extent : shape) count = product(count, extent);
  return count;
}

}  // namespace xsim
