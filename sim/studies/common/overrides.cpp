#include "sim/studies/common/overrides.hpp"

#include "sim/studies/common/varied_key.hpp"

namespace xsim {

std::vector<Override> Overrides::as_keys() const {
  std::vector<Override> all = keys;
  for (const Override& dim : dims) all.push_back({{"onnx", "dims", dim.path.front()}, dim.value});
  if (rounds_up) all.push_back(VariedKey{"scalesim.round_up", {"--round-up"}}.set_to("true"));
  return all;
}

void require_machine_keys(const std::vector<Override>& keys) {
  for (const Override& change : keys) {
    if (scope_of(change, {}) != KeyScope::machine)
      throw InputError(change.value.where, "this changes a workload, and the command takes none");
  }
}

}  // namespace xsim
