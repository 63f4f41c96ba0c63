#include "sim/machine/component/micro_kernel.hpp"

namespace xsim {

Count conversion_steps(Dtype from, Dtype to) {
  const DtypeInfo& source = info(from);
  if (from == to || source.stored_as == to) return 0;
  if (is_blocked(to) || source.to_float_steps == 0) return info(to).from_float_steps;
  return is_blocked(from) && to == unpacked(from) ? source.to_int8_steps : source.to_float_steps;
}

std::vector<Instruction> MicroKernel::body() const {
  std::vector<Instruction> body;
  const auto accumulators = static_cast<int>(rows * cols);
  int next_register = accumulators;
  const auto emit = [&](Port port, int first, int second = -1) {
    body.push_back({port, next_register, {first, second, -1}});
    return next_register++;
  };
  Count operands = 0;
  int loaded = 0;
  const auto fetch = [&](Count steps) {
    if (operands++ % operands_per_load == 0) loaded = emit(Port::load, -1);
    int value = loaded;
    for (Count step = 0; step < steps; ++step) value = emit(Port::alu, value);
    return value;
  };

  const bool holds_inputs = rows <= cols;
  std::vector<int> held(std::min(rows, cols));
  for (int& operand : held) operand = fetch(holds_inputs ? input_steps : weight_steps);

  for (int sum = 0; sum < accumulators;) {
    const int passing = fetch(holds_inputs ? weight_steps : input_steps);
    for (const int operand : held) {
      int factor = operand;
      for (Count step = 0; step < scale_steps; ++step) factor = emit(Port::alu, factor, passing);

      body.push_back({Port::alu, sum, {sum, factor, passing}});

      ++sum;
    }
  }
  return body;
}

}  // namespace xsim
