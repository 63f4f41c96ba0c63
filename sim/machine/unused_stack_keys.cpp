#include "sim/machine/unused_stack_keys.hpp"

#include <fmt/core.h>

#include "sim/input/omissions.hpp"

namespace xsim {

std::vector<std::string> unused_stack_warnings(const Machine& machine, const Node& keys) {
  Omissions unused;
  const auto warn = [&](std::initializer_list<const char*> names, const char* reason) {
    for (const char* name : names) {
      if (const Node* key = keys.find(name))
        unused.add(key->where, fmt::format("stack.{} has no effect, since {}", name, reason));
    }
  };
  if (machine.stack.library.fallback_dtype && machine.find(Role::matrix_unit) == nullptr)
    warn({"fallback_dtype"}, "there is no matrix unit");
  if (const Component* lanes = machine.find(Role::vector_unit);
      lanes != nullptr && !lanes->can.vector.simt) {
    constexpr const char* reason = "the vector unit is not `simt`";
    warn({"tiles",
          "deepest_step",
          "attention_stages",
          "score_instructions",
          "cache_instructions",
          "most_packed_heads",
          "fewest_packed_heads",
          "most_resident",
          "fp8_row_blocks",
          "fp8_row_step",
          "fp4_row_step",
          "latent_tiles",
          "interleaves_heads",
          "prefill_resident",
          "dot_instructions",
          "prefill_instructions",
          "decode_instructions",
          "unpack_instructions",
          "scale_instructions",
          "fragment_instructions",
          "min_widening_rows",
          "groups_quantised_tiles"},
         reason);
    // These also apply to a CPU's kernels.
    if (!machine.is_cpu())
      warn({"batched_tiles", "quantised_splits", "result_instructions"}, reason);
    if (!machine.is_cpu() || machine.stack.library.dot_rows == 0)
      warn({"prefill_tiles", "decode_tiles"}, reason);
  }
  if (machine.is_accelerator())
    warn({"dot_rows", "pack_instructions", "row_instructions", "widens_attention"},
         "the cores have a scratchpad");
  if (machine.stack.harness.warm_caches && machine.cache_capacity() == 0)
    warn({"warm_caches", "weight_copies"}, "there is no cache");
  if (!machine.stack.harness.warm_caches && machine.stack.harness.weight_copies > 1)
    warn({"weight_copies"}, "warm_caches is off");
  if (!machine.stack.harness.fp8_row_blocks) warn({"fp8_row_step"}, "fp8_row_blocks is off");
  if (machine.stack.harness.fp4_passes == 0) warn({"fp4_row_step"}, "fp4_passes is 0");
  // A stack that turns an inherited overhead off means to.
  if (keys.find("integer_overhead") == nullptr) warn({"gemv_rows"}, "integer_overhead is 0");
  // Turning `throttles` off on a preset is meant, though its stack has the key.
  if (machine.tdp_w == 0) warn({"rest"}, "there is no tdp to throttle to");
  return unused.warnings();
}

}  // namespace xsim
