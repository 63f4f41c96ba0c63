#include "sim/machine/component/micro_kernel.hpp"

namespace xsim {

Count conversion_steps(Dtype from, Dtype to) {
  using enum Dtype;
  if (from == to || (from == tf32 && to == fp32)) return 0;
  if (is_blocked(to)) return 5;
  // Integers only need their nibbles taken apart; the scales are applied to the sums.
  if (to == int8 && is_blocked(from)) return from == q8_0 ? 0 : from == mxfp4 ? 2 : 1;
  switch (from) {
    case int8: return 2;
    case int4:
    case q8_0: return 3;
    case q4_k:
    case mxfp4: return 4;
    default: return to == int8 ? 3 : 1;
  }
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
