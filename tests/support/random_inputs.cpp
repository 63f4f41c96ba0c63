#include "tests/support/random_inputs.hpp"

namespace xsim::test {
namespace {

/// Draws in the order written, which a call's arguments would not.
std::string filled(std::string_view form, std::initializer_list<std::string> values) {
  std::string text(form);
  for (const std::string& value : values) text.replace(text.find('@'), 1, value);
  return text;
}

/// Random values as text.
struct Draw {
  Random* random;

  [[nodiscard]] std::string any(std::initializer_list<const char*> words) const {
    return random->among(words);
  }
  [[nodiscard]] std::string up_to(Count maximum, Count times = 1) const {
    return std::to_string(random->up_to(maximum) * times);
  }
  [[nodiscard]] std::string flag() const { return any({"true", "false"}); }
};

std::string random_dram(const Draw& draw, const std::string& count) {
  return filled("  dram: {type: @, count: @, channels: @, page_policy: @, refresh: @}\n",
                {draw.any({"ddr4", "ddr5", "lpddr5", "gddr6", "hbm2e", "hbm3"}),
                 count.empty() ? draw.up_to(2) : count, draw.up_to(16),
                 draw.any({"open", "closed"}), draw.any({"all_bank", "per_bank"})});
}

std::string random_cache(const Draw& draw, const std::string& name, const std::string& count,
                         const std::string& size) {
  return filled(
      "  @: {type: cache, count: @, size: @ KiB, ways: @, banks: @, mshrs: @, hit_latency: @ "
      "cycles, replacement: @, write_policy: @, write_allocate: @, prefetcher: @}\n",
      {name, count, size, draw.any({"2", "8", "16"}), draw.up_to(8), draw.up_to(64), draw.up_to(40),
       draw.any({"lru", "lru", "fifo", "random", "srrip"}),
       draw.any({"write_back", "write_back", "write_through"}), draw.any({"true", "true", "false"}),
       draw.any({"none", "none", "stream", "stride"})});
}

std::string random_llm(const Draw& draw) {
  return filled(
      "llm: {model: @, num_hidden_layers: @, hidden_size: @, intermediate_size: @, "
      "num_attention_heads: 4, num_key_value_heads: @, vocab_size: @, batch: @, prompt_tokens: @, "
      "output_tokens: @, fusion: @}",
      {draw.any({"llama-2-7b", "mixtral-8x7b", "qwen2.5-7b"}), draw.up_to(6), draw.up_to(2, 64),
       draw.up_to(200), draw.any({"1", "2", "4"}), draw.up_to(500), draw.up_to(3), draw.up_to(40),
       draw.up_to(16), draw.any({"none", "epilogues"})});
}

std::string random_image_op(const Draw& draw) {
  return filled("op: @, height: @, width: @, channels: @, filter: @, stride: @, padding: 1",
                {draw.any({"pool", "conv, filters: 24"}), draw.up_to(30), draw.up_to(30),
                 draw.up_to(40), draw.up_to(3), draw.up_to(2)});
}

}  // namespace

std::string random_machine(Random& random) {
  const Draw draw{&random};
  std::string text = filled(
      "clock: @ MHz\nstack: {buffering: @, launch_overhead: @ ns}\ncomponents:\n"
      "  array: {type: systolic, count: @, rows: @, cols: @, dataflow: @, overlap_folds: @, rates: "
      "{int8: 2, fp32: 0.5}}\n"
      "  vector: {type: simd, count: @, width: @ bit}\n"
      "  buffer: {type: scratchpad, count: @, size: @, banks: @, request_size: @ B, "
      "requests_in_flight: @}\n",
      {draw.any({"700", "1000", "3100"}), draw.up_to(4), draw.up_to(500), draw.up_to(8),
       draw.any({"8", "24", "64"}), draw.any({"8", "33", "64"}), draw.any({"os", "ws", "is"}),
       draw.flag(), draw.up_to(8), draw.any({"256", "2048"}), draw.up_to(6),
       draw.any({"48 KiB", "300 KiB", "4 MiB"}), draw.up_to(32), draw.any({"200", "1024", "4096"}),
       draw.up_to(64)});
  if (random.between(0, 3) > 0)
    text += filled(
        "  noc: {type: interconnect, topology: @, link_width: @ B, queue_depth: @, multicast: @}\n",
        {draw.any({"crossbar", "mesh"}), draw.any({"32", "512"}), draw.up_to(32), draw.flag()});
  if (random.between(0, 2) == 0)
    text += filled(
        "  l2: {type: cache, count: @, size: @ KiB, line: 128 B, sector: @ B, mshrs: @, "
        "write_policy: @, replacement: @}\n",
        {draw.up_to(4), draw.any({"4", "256"}), draw.any({"32", "128"}), draw.up_to(64),
         draw.any({"write_back", "write_through"}), draw.any({"lru", "random", "srrip"})});
  return text + random_dram(draw, "");
}

std::string random_cpu(Random& random) {
  const Draw draw{&random};
  const std::string cores = draw.up_to(8);
  std::string text = filled(
      "clock: @ MHz\nstack: {fork_join: @ ns, warm_caches: @}\ncomponents:\n"
      "  core: {type: simd, count: @, width: @ bit, alus: @, registers: @, load_queue: @, "
      "rates: {int8: @}, next: l1}\n",
      {draw.any({"1400", "3500"}), draw.up_to(2000), draw.flag(), cores,
       draw.any({"128", "256", "512"}), draw.up_to(2), draw.any({"16", "32"}), draw.up_to(8, 16),
       draw.any({"1", "4"})});
  if (random.between(0, 3) == 0)
    text += "  matrix: {type: systolic, rows: 16, cols: 16, dataflow: os, next: core}\n";
  text += random_cache(draw, "l1", cores, draw.any({"16", "48"}));
  if (random.between(0, 3) > 0) text += random_cache(draw, "l2", cores, draw.any({"64", "512"}));
  if (random.between(0, 1) > 0) text += random_cache(draw, "l3", "1", draw.any({"256", "4096"}));
  return text + random_dram(draw, "1");
}

std::string random_gpu(Random& random) {
  const Draw draw{&random};
  const std::string cores = draw.up_to(20);
  const std::string slices = draw.up_to(12);
  const std::string text = filled(
      "clock: @ MHz\nstack: {buffering: @, most_resident: @, warm_caches: @}\ncomponents:\n"
      "  tensor: {type: systolic, count: @, rows: 16, cols: @, dataflow: os, overlap_folds: true, "
      "patch: 64, rates: {fp32: 0, int8: 2}}\n"
      "  lanes: {type: simd, count: @, simt: true, width: 2048 bit, issue_share: @, "
      "register_file: 256 KiB, registers: 128}\n"
      "  shared: {type: scratchpad, count: @, size: @ KiB, bank_width: 4 B, request_size: @ KiB, "
      "requests_in_flight: @}\n"
      "  noc: {type: interconnect, link_width: @ B, latency: @ cycles, interleave: @ B, "
      "address_hash: @, multicast: false}\n"
      "  l2: {type: cache, count: @, size: @ KiB, line: 128 B, sector: @ B, ways: 16, mshrs: @}\n",
      {draw.any({"900", "1700"}),
       draw.up_to(4),
       draw.up_to(4),
       draw.flag(),
       cores,
       draw.any({"32", "64"}),
       cores,
       draw.any({"0", "0.75"}),
       cores,
       draw.any({"64", "164"}),
       draw.up_to(8),
       draw.up_to(32),
       draw.any({"32", "64"}),
       draw.up_to(200),
       draw.any({"256", "1024", "4096"}),
       draw.flag(),
       slices,
       draw.any({"16", "512"}),
       draw.any({"32", "128"}),
       draw.up_to(16, 16)});
  return text + random_dram(draw, slices);
}

std::string random_op(Random& random) {
  const Draw draw{&random};
  const std::string dtype =
      ", dtype: " + draw.any({"bf16", "bf16", "fp32", "int8", "w4a16", "w8a16"});
  const Count queries = random.up_to(200);
  const Count kv_heads = random.up_to(3);
  switch (random.between(0, 6)) {
    case 0:
      return filled("op: @, m: @, n: @",
                    {draw.any({"softmax", "norm", "rope", "swiglu", "elementwise"}), draw.up_to(64),
                     draw.up_to(30000)}) +
             dtype;
    case 1:
      return filled("op: embedding, m: @, vocabulary: 5000, hidden: @",
                    {draw.up_to(200), draw.up_to(3000)}) +
             dtype;
    case 2:
      return filled("op: ffn, m: @, hidden: @, intermediate: @, fused: @, weight_dtype: @",
                    {draw.up_to(50), draw.up_to(2, 256), draw.up_to(4, 256), draw.flag(),
                     draw.any({"bf16", "q4_k", "q8_0", "mxfp4"})});
    case 3:
      return filled(
                 "op: attention, batch: @, heads: @, kv_heads: @, head_dim: @, q_len: @, kv_len: "
                 "@, causal: @, kv_dtype: @",
                 {draw.up_to(2), draw.up_to(4, kv_heads), std::to_string(kv_heads),
                  draw.any({"16", "40", "64"}), std::to_string(queries),
                  std::to_string(queries + random.up_to(2000) - 1), draw.flag(),
                  draw.any({"bf16", "fp8"})}) +
             dtype;
    default:
      return filled("op: matmul, batch: @, m: @, n: @, k: @",
                    {draw.up_to(4), draw.up_to(400), draw.up_to(800), draw.up_to(3000)}) +
             dtype;
  }
}

std::string random_huge_workload(Random& random) {
  const Draw draw{&random};
  const std::string op = draw.any(
      {"matmul, batch: @, m: @, n: @, k: @", "matmul, m: @, n: @, k: @, epilogue: add",
       "ffn, m: @, hidden: @, intermediate: @", "softmax, m: @, n: @", "layer_norm, m: @, n: @",
       "swiglu, m: @, n: @", "all_reduce, chips: 8, m: @, n: @",
       "embedding, m: @, vocabulary: @, hidden: @",
       "attention, batch: @, heads: @, head_dim: @, q_len: 1, kv_len: @",
       "attention, heads: @, head_dim: 64, q_len: @, kv_len: @, fused: false",
       "attention, heads: 1, head_dim: @, q_len: @, kv_len: @, causal: true, window: @",
       "conv, batch: @, height: @, width: @, channels: @, filters: @, filter: 3, padding: 1",
       "pool, height: @, width: @, channels: @, filter: @, stride: @"});
  std::string text =
      random.between(0, 3) > 0
          ? "ops: [{op: " + op + ", repeat: " + draw.any({"1", "1", "1e9"}) + "}]"
          : "llm: {model: " + draw.any({"llama-2-7b", "mixtral-8x7b", "deepseek-v3", "gpt2"}) +
                ", hidden_size: @, head_dim: @, intermediate_size: @, vocab_size: @, batch: @, "
                "prompt_tokens: @, output_tokens: 3}";
  for (auto at = text.find('@'); at != std::string::npos; at = text.find('@'))
    text.replace(at, 1, draw.up_to(Count{1} << random.among({8, 22, 32})));
  return text + "\ndtype: " + draw.any({"bf16", "fp32", "int8"});
}

std::string random_workload(Random& random) {
  const Draw draw{&random};
  if (random.between(0, 4) == 0) return random_llm(draw);
  std::string text = "ops:\n";
  for (Count ops = random.up_to(3); ops > 0; --ops) {
    text += filled("  - {@, repeat: @}\n",
                   {random.between(0, 5) == 0 ? random_image_op(draw) : random_op(random),
                    draw.any({"1", "1", "1", "2", "9"})});
  }
  return text;
}

}  // namespace xsim::test
