#include "tests/support/random_inputs.hpp"

namespace xsim::test {
namespace {

/// Draws in the order written, which a call's arguments would not.
std::string filled(std::string_view form, std::initializer_list<std::string> values) {
  std::string text(form);
  for (const std::string& value : values) text.replace(text.find('@'), 1, value);
  return text;
}

}  // namespace

std::string random_machine(Random& random) {
  const auto any = [&](std::initializer_list<const char*> words) -> std::string {
    return random.among(words);
  };
  const auto up_to = [&](Count most) { return std::to_string(random.up_to(most)); };
  std::string text = filled(
      "clock: @ MHz\nstack: {buffering: @, launch_overhead: @ ns}\ncomponents:\n"
      "  array: {type: systolic, count: @, rows: @, cols: @, dataflow: @, overlap_folds: @, rates: "
      "{int8: 2, fp32: 0.5}}\n"
      "  vector: {type: simd, count: @, width: @ bit}\n"
      "  buffer: {type: scratchpad, count: @, size: @, banks: @, request_size: @ B, "
      "requests_in_flight: @}\n",
      {any({"700", "1000", "3100"}), up_to(4), up_to(500), up_to(8), any({"8", "24", "64"}),
       any({"8", "33", "64"}), any({"os", "ws", "is"}), any({"true", "false"}), up_to(8),
       any({"256", "2048"}), up_to(6), any({"48 KiB", "300 KiB", "4 MiB"}), up_to(32),
       any({"200", "1024", "4096"}), up_to(64)});
  if (random.between(0, 3) > 0)
    text += filled(
        "  noc: {type: interconnect, topology: @, link_width: @ B, queue_depth: @, multicast: @}\n",
        {any({"crossbar", "mesh"}), any({"32", "512"}), up_to(32), any({"true", "false"})});
  if (random.between(0, 2) == 0)
    text += filled(
        "  l2: {type: cache, count: @, size: @ KiB, line: 128 B, sector: @ B, mshrs: @, "
        "write_policy: @, replacement: @}\n",
        {up_to(4), any({"4", "256"}), any({"32", "128"}), up_to(64),
         any({"write_back", "write_through"}), any({"lru", "random", "srrip"})});
  return text + filled("  dram: {type: @, count: @, channels: @, page_policy: @, refresh: @}\n",
                       {any({"ddr4", "ddr5", "lpddr5", "gddr6", "hbm2e", "hbm3"}), up_to(2),
                        up_to(16), any({"open", "closed"}), any({"all_bank", "per_bank"})});
}

std::string random_op(Random& random) {
  const auto any = [&](std::initializer_list<const char*> words) -> std::string {
    return random.among(words);
  };
  const auto up_to = [&](Count most, Count times = 1) {
    return std::to_string(random.up_to(most) * times);
  };
  const std::string dtype = ", dtype: " + any({"bf16", "bf16", "fp32", "int8", "w4a16", "w8a16"});
  const Count queries = random.up_to(200);
  const Count kv_heads = random.up_to(3);
  switch (random.between(0, 6)) {
    case 0:
      return filled("op: @, m: @, n: @", {any({"softmax", "norm", "rope", "swiglu", "elementwise"}),
                                          up_to(64), up_to(30000)}) +
             dtype;
    case 1:
      return filled("op: embedding, m: @, vocabulary: 5000, hidden: @", {up_to(200), up_to(3000)}) +
             dtype;
    case 2:
      return filled("op: ffn, m: @, hidden: @, intermediate: @, fused: @, weight_dtype: @",
                    {up_to(50), up_to(2, 256), up_to(4, 256), any({"true", "false"}),
                     any({"bf16", "q4_k", "q8_0", "mxfp4"})});
    case 3:
      return filled(
                 "op: attention, batch: @, heads: @, kv_heads: @, head_dim: @, q_len: @, kv_len: "
                 "@, causal: @, kv_dtype: @",
                 {up_to(2), up_to(4, kv_heads), std::to_string(kv_heads), any({"16", "40", "64"}),
                  std::to_string(queries), std::to_string(queries + random.up_to(2000) - 1),
                  any({"true", "false"}), any({"bf16", "fp8"})}) +
             dtype;
    default:
      return filled("op: matmul, batch: @, m: @, n: @, k: @",
                    {up_to(4), up_to(400), up_to(800), up_to(3000)}) +
             dtype;
  }
}

}  // namespace xsim::test
