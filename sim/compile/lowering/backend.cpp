#include "sim/compile/lowering/backend.hpp"

#include <algorithm>

namespace xsim {

bool Backend::has_integer_dot(const Machine& machine, Dtype input, Dtype weights) const {
  return (info(weights).has_integer_dot || (is_blocked(input) && !info(input).element)) &&
         machine.require(Role::vector_unit).can.vector.rates.has(Dtype::int8);
}

double Backend::peak_flops(const Machine& machine, Dtype activations, Dtype weights) const {
  return std::max({peak_flops_on(machine, path_for(machine, activations)),
                   peak_flops_on(machine, lanes_path(machine, activations)),
                   has_integer_dot(machine, activations, weights)
                       ? machine.peak_vector_flops(Dtype::int8)
                       : 0});
}

std::vector<Backend::Key> Backend::unpublished_keys(const Machine& machine) const {
  std::vector<Key> keys{{"launch_overhead", nullptr, "10 us"},
                        {"attention_overhead", nullptr, "20 us"},
                        {"quantised_overhead", nullptr, "20 us"}};
  for (const Key& key : {Key{"latency", machine.find(Role::interconnect)},
                         Key{"requests_in_flight", machine.find(Role::scratchpad)},
                         Key{"command_overhead", machine.find(Role::matrix_unit), "100 cycles"}}) {
    if (key.owner != nullptr) keys.push_back(key);
  }
  return keys;
}

}  // namespace xsim
