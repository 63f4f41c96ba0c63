#include "tests/support/fidelity_cases.hpp"

#include <fmt/core.h>

#include "tests/support/machines.hpp"

namespace xsim::test {
namespace {

std::string op(const std::string& keys) { return "ops: [{" + keys + "}]"; }

std::string llm(Count layers, Count hidden, Count batch, Count prompt, Count output) {
  return fmt::format(
      "llm: {{model: {{num_hidden_layers: {}, hidden_size: {}, intermediate_size: {}, "
      "num_attention_heads: {}, "
      "num_key_value_heads: 2, vocab_size: 8000}}, batch: {}, prompt_tokens: {}, output_tokens: "
      "{}}}",
      layers, hidden, hidden * 11 / 4, hidden / 64, batch, prompt, output);
}

}  // namespace

namespace {

std::vector<FidelityCase> memory_cases() {
  return {
      {op("op: matmul, m: 1, n: 32768, k: 16384")},
      {op("op: matmul, m: 1, n: 128256, k: 4096")},
      {op("op: matmul, m: 3, n: 30011, k: 17001")},
      {op("op: matmul, m: 16, n: 8192, k: 8192")},
      {op("op: matmul, m: 64, n: 28672, k: 16384, weight_dtype: int4")},
      {op("op: matmul, m: 128, n: 32768, k: 16384")},
      {op("op: matmul, m: 170, n: 28672, k: 16384")},
      {op("op: matmul, m: 256, n: 28672, k: 8192")},
      {op("op: matmul, m: 4096, n: 4096, k: 4096")},
      {op("op: matmul, m: 8192, n: 8192, k: 8192")},
      {op("op: matmul, m: 5001, n: 7003, k: 3331")},
      {op("op: matmul, m: 129, n: 129, k: 129")},
      {op("op: matmul, m: 16384, n: 32768, k: 64")},
      {op("op: matmul, m: 32, n: 128, k: 3000000")},
      // Two clusters start in step and drift apart too slowly for a sample to show.
      {op("op: matmul, batch: 3001, m: 200, n: 300, k: 100")},
      {op("op: matmul, m: 64, n: 512, k: 512, repeat: 5000")},
      {op("op: matmul, m: 200, n: 300, k: 700, repeat: 2000")},
      {op("op: norm, m: 32, n: 2048, repeat: 3000")},
      {op("op: ffn, m: 2, hidden: 512, intermediate: 1024, repeat: 1000")},
      {op("op: attention, heads: 8, head_dim: 64, q_len: 64, kv_len: 256, repeat: 2000")},
      {op("op: ffn, m: 4, hidden: 8192, intermediate: 28672, weight_dtype: q4_k, fused: true")},
      {op("op: attention, heads: 32, kv_heads: 8, head_dim: 128, q_len: 8192, kv_len: 8192, "
          "causal: true")},
      {op("op: attention, batch: 3, heads: 10, kv_heads: 5, head_dim: 80, q_len: 3001, kv_len: "
          "5003, causal: true")},
      {op("op: attention, batch: 63, heads: 32, kv_heads: 8, head_dim: 128, q_len: 1, kv_len: "
          "4099")},
      {op("op: attention, heads: 16, kv_heads: 1, head_dim: 128, q_len: 1, kv_len: 2000000, "
          "kv_dtype: int8")},
      {op("op: softmax, m: 50000, n: 5001")},
      {op("op: norm, m: 65536, n: 4096")},
      {op("op: elementwise, m: 40000, n: 5000")},
      {op("op: embedding, m: 65536, vocabulary: 128256, hidden: 4096")},
      {op("op: matmul, m: 1, n: 32768, k: 16384"), {"stack.buffering=1"}},
      {op("op: matmul, m: 4096, n: 4096, k: 4096"), {"buffer.size=512KiB"}},
      {op("op: matmul, m: 3000, n: 5000, k: 4000"), {"array.dataflow=os", "hbm.channels=6"}},
      {op("op: matmul, m: 2000, n: 3000, k: 4000"),
       {"array.dataflow=is", "array.overlap_folds=false", "array.rows=64"}},
      {op("op: matmul, m: 2, n: 16384, k: 16384"), {"buffer.requests_in_flight=4"}},
      {op("op: matmul, m: 8, n: 32768, k: 16384"),
       {"hbm.refresh=per_bank", "hbm.page_policy=closed"}},
      {op("op: matmul, m: 8, n: 32768, k: 16384"),
       {"noc.topology=mesh", "hbm.count=4", "hbm.channels=8"}},
      {op("op: matmul, m: 8, n: 8192, k: 8192"),
       {},
       "extends: npu\ncomponents: {hbm: {extends: ddr5}}"},
      {op("op: matmul, m: 16, n: 1024, k: 1024, repeat: 100"), {}, cached_npu},
      {llm(12, 256, 1, 30, 60), {}, cached_npu},
      {llm(8, 256, 1, 17, 300)},
      {llm(24, 512, 2, 333, 40)},
      {llm(16, 1024, 5, 100, 12)},
      {"decode-layer"},
      {op("op: matmul, m: 2, n: 256000, k: 4096")},
      {op("op: matmul, m: 16384, n: 16384, k: 16384")},
      {op("op: matmul, m: 12001, n: 20011, k: 9001")},
      {op("op: matmul, m: 2048, n: 128256, k: 4096, dtype: fp8")},
      {op("op: matmul, m: 1, n: 4096, k: 4096, repeat: 40")},
      {op("op: matmul, m: 333, n: 777, k: 1111, repeat: 400")},
      {op("op: matmul, m: 7, n: 3001, k: 1999, weight_dtype: int8, repeat: 300"),
       {"array.dataflow=os"}},
      {op("op: matmul, m: 500, n: 900, k: 700, repeat: 150"), {"buffer.size=256KiB"}},
      {op("op: ffn, m: 1, hidden: 1536, intermediate: 8960, weight_dtype: q4_k, repeat: 60")},
      {op("op: ffn, m: 77, hidden: 640, intermediate: 1700, fused: true, repeat: 300")},
      {op("op: attention, batch: 257, heads: 32, kv_heads: 8, head_dim: 128, q_len: 1, kv_len: "
          "2051")},
      {op("op: attention, heads: 8, kv_heads: 2, head_dim: 64, q_len: 700, kv_len: 700, causal: "
          "true, repeat: 200")},
      {op("op: attention, batch: 40, heads: 16, head_dim: 128, q_len: 2048, kv_len: 2048")},
      {op("op: softmax, m: 100, n: 999, repeat: 3000"), {"hbm.refresh=all_bank"}},
      {op("op: swiglu, m: 16001, n: 14336")},
      {op("op: rope, m: 70001, n: 5120")},
      {op("op: norm, m: 33, n: 4096, repeat: 2000"),
       {},
       "extends: npu\ncomponents: {hbm: {extends: lpddr5}}"},
      {op("op: matmul, m: 4, n: 16384, k: 8192"),
       {},
       "extends: npu\ncomponents: {hbm: {extends: gddr6, channels: 8}}"},
      {op("op: matmul, batch: 400, m: 777, n: 1001, k: 513"), {"array.rows=32", "array.cols=32"}},
      {op("op: matmul, batch: 2000, m: 300, n: 200, k: 200"),
       {"array.rows=16", "array.dataflow=os"}},
      {op("op: matmul, m: 30000, n: 3000, k: 1000"), {"array.cols=32", "buffer.size=1MiB"}},
      {op("op: matmul, m: 9999, n: 9999, k: 999"), {"array.dataflow=is", "buffer.size=2MiB"}},
      {op("op: matmul, m: 1024, n: 100000, k: 2048, weight_dtype: mxfp4")},
      {op("op: attention, batch: 301, heads: 12, head_dim: 64, q_len: 197, kv_len: 197")},
      {op("op: attention, batch: 50, heads: 16, kv_heads: 4, head_dim: 128, q_len: 1000, kv_len: "
          "1000, causal: true")},
      {op("op: elementwise, function: gelu, m: 9001, n: 9001"), {"vector.width=256bit"}},
      {op("op: softmax, m: 30001, n: 2003"), {"vector.width=512bit", "vector.alus=1"}},
      {op("op: embedding, m: 300, vocabulary: 9000, hidden: 1000, repeat: 1000")},
      {op("op: matmul, m: 5, n: 1500, k: 1500, repeat: 300"),
       {"noc.topology=mesh", "hbm.count=2", "hbm.channels=16"}},
      {op("op: swiglu, m: 50, n: 5000, repeat: 700"), {"hbm.page_policy=closed"}},
      {llm(5, 384, 2, 300, 700), {"array.dataflow=os"}},
      {llm(9, 256, 1, 77, 250), {"array.overlap_folds=false", "buffer.size=512KiB"}},
      {llm(30, 128, 4, 200, 150), {"stack.launch_overhead=3us"}},
      {llm(3, 640, 1, 40, 400), {"hbm.address_hash=false"}},
      {op("op: matmul, m: 20000, n: 20000, k: 512, dtype: fp32")},
      {op("op: matmul, m: 65536, n: 1024, k: 1024"), {"array.rows=64", "array.cols=64"}},
      {op("op: norm, m: 20001, n: 3001"), {"vector.width=256bit", "vector.alus=1"}},
      {op("op: attention, heads: 14, kv_heads: 2, head_dim: 64, q_len: 1, kv_len: 9001, repeat: "
          "300")},
      {llm(7, 256, 1, 500, 350), {"hbm.scheduler=fcfs"}},
      {llm(20, 128, 2, 33, 450), {"noc.topology=mesh"}},
      {llm(6, 384, 3, 51, 400)},
      {llm(40, 256, 1, 700, 100)},
      {llm(4, 512, 1, 1000, 600), {"stack.buffering=1"}},
      {llm(10, 256, 8, 64, 200),
       {"array.count=2", "vector.count=2", "buffer.count=2", "hbm.channels=8"}},
      {llm(12, 128, 1, 9, 500), {"hbm.refresh=all_bank"}},
      // Near the knee of the roofline, and with many writes, an opening misjudges the rest.
      {op("op: matmul, m: 192, n: 14336, k: 12288")},
      {op("op: matmul, m: 747, n: 8192, k: 12288"), {"hbm.channels=8", "stack.buffering=3"}},
      {op("op: matmul, m: 128, n: 14336, k: 4096"), {"hbm.channels=64", "hbm.refresh=all_bank"}},
      {op("op: swiglu, m: 12000, n: 8192"), {"hbm.channels=8"}},
  };
}

const char* const tiered = "extends: npu\ncomponents:\n  cxl: {extends: ddr5, channels: 8}";
const char* const shared_sram =
    "extends: npu\ncomponents:\n  buffer: {size: 1 MiB}\n  sram: {type: scratchpad, size: 64 MiB, "
    "banks: 16}";
const char* const two_engines =
    "extends: npu\ncomponents:\n  scalar: {type: simd, count: 4, clock: 700 MHz, width: 512 bit}";
const char* const sram_only = R"(clock: 1 GHz
components:
  array: {type: systolic, count: 4, rows: 64, cols: 64, overlap_folds: true}
  buffer: {type: scratchpad, count: 4, size: 256 MiB}
  noc: {type: interconnect})";

std::vector<FidelityCase> graph_cases() {
  const Sets grid{"array.count=16",      "vector.count=16", "buffer.count=16", "buffer.size=1MiB",
                  "noc.link_width=128B", "hbm.count=4",     "hbm.channels=4"};
  const auto on = [&](const char* topology) {
    Sets sets = grid;
    sets.push_back(std::string("noc.topology=") + topology);
    return sets;
  };
  return {
      {"resnet50"},
      {"resnet50", {}, "tpu-v4"},
      {"resnet50", {}, shared_sram},
      {op("op: ffn, m: 1024, hidden: 2048, intermediate: 4096"), {}, shared_sram},
      {op("op: matmul, m: 16, n: 14336, k: 8192") + "\nplace: {weights: cxl}", {}, tiered},
      {op("op: matmul, m: 2048, n: 4096, k: 4096") + "\nplace: {weights: cxl}", {}, tiered},
      {op("op: matmul, m: 4096, n: 4096, k: 4096"), on("mesh")},
      {op("op: matmul, m: 4096, n: 4096, k: 4096"), on("torus")},
      {op("op: attention, heads: 32, head_dim: 128, q_len: 2048, kv_len: 2048"), {}, two_engines},
      {op("op: matmul, m: 2048, n: 8192, k: 4096"), {}, sram_only},
      {op("op: matmul, m: 1, n: 16384, k: 8192"), {}, sram_only},
      {op("op: matmul, m: 4096, n: 4096, k: 8192"), {}, npu_with_accumulators},
      {op("op: matmul, m: 8192, n: 8192, k: 8192, dtype: int8"), {}, npu_with_two_arrays},
      {op("op: matmul, m: 1, n: 65536, k: 16384"), {}, npu_with_pim},
      {op("op: ffn, m: 2, hidden: 2048, intermediate: 8192, repeat: 100"), {}, npu_with_pim},
      {op("op: matmul, m: 8, n: 16384, k: 16384"), {}, npu_of_two_dies},
      {op("op: matmul, m: 8, n: 16384, k: 16384") + "\nplace: {replicate: weights}",
       {},
       npu_of_two_dies},
      {"overlap: true\n" + llm(8, 1024, 2, 200, 40)},
      {"overlap: true\nops: [{op: matmul, m: 4096, n: 4096, k: 8192, threads: 2},"
       " {op: matmul, m: 1, n: 32768, k: 16384, threads: 2, after: []}]"},
      {"overlap: true\nops: [{op: matmul, m: 8192, n: 8192, k: 4096},"
       " {op: softmax, m: 32768, n: 8192, after: []}]"}};
}

}  // namespace

const std::vector<FidelityCase>& fidelity_cases() {
  static const std::vector<FidelityCase> cases = [] {
    std::vector<FidelityCase> all = memory_cases();
    std::vector<FidelityCase> placed = graph_cases();
    std::ranges::copy_if(all, std::back_inserter(placed), [](const FidelityCase& test) {
      return test.workload.find("llm:") != std::string::npos ||
             test.workload.find("repeat:") != std::string::npos;
    });
    for (FidelityCase& test : placed) {
      test.is_placed = true;
      all.push_back(std::move(test));
    }
    return all;
  }();
  return cases;
}

}  // namespace xsim::test
