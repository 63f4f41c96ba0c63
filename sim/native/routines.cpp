#include "sim/native/routines.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"

namespace xsim::kernels {

const std::vector<InstructionSet>& instruction_sets() {
  static const std::vector<InstructionSet> sets = [] {
    std::vector<InstructionSet> found;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni"))
      found.push_back(avx512_routines(__builtin_cpu_supports("avx512bf16")));
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
      found.push_back(avx2_routines());
#endif
    found.push_back(portable_routines());
    return found;
  }();
  return sets;
}

const InstructionSet& instruction_set(std::string_view name) {
  for (const InstructionSet& set : instruction_sets()) {
    if (set.name == name) return set;
  }
  throw ValueError(fmt::format("this processor runs {}, and not {}",
                               fmt::join(names_in(instruction_sets()), ", "), quote(name)));
}

}  // namespace xsim::kernels
