#include "tests/support/accounts.hpp"
#include "tests/support/models.hpp"

namespace xsim::test {
namespace {

double weights_in(const std::string& model, const Sets& sets) {
  return real(model_bound(model, sets).llm->weight_bytes);
}

/// Of one run of an op.
double bytes_of_one(const RunResult& result, const std::string& name) {
  const auto op = std::ranges::find(result.ops, name, &OpResult::name);
  REQUIRE(op != result.ops.end());
  return real(op->figures.bytes) / real(op->count);
}

// Llama-3.1-8B has 32 layers of 4096 x (6144 + 4096 + 3 x 14336) weights, and 65 norms.
constexpr double llama_layers = 32.0 * 4096 * 53248;
constexpr double llama_table = 128256.0 * 4096;
constexpr double llama_gains = 65.0 * 4096;
constexpr double int4_bytes = 66.0 / 128;

TEST_CASE("quantised LLM: the embedding and the head stay in 16 bits unless head_dtype says") {
  struct Format {
    Sets sets;
    double in_layers, in_head, in_gains;
  };
  const Format format = GENERATE(values<Format>({
      {{"dtype=bf16"}, 2, 2, 2},
      {{"dtype=fp32"}, 4, 4, 4},
      {{"dtype=fp32", "weight_dtype=bf16"}, 2, 2, 4},
      {{"dtype=fp32", "weight_dtype=int8"}, 1, 2, 4},
      {{"dtype=w4a16"}, int4_bytes, 2, 2},
      {{"dtype=w8a16"}, 1, 2, 2},
      {{"dtype=w8a8"}, 1, 2, 1},
      {{"dtype=fp8"}, 1, 2, 1},
      {{"weight_dtype=q4_k"}, 144.0 / 256, 2, 2},
      {{"dtype=w4a16", "llm.head_dtype=int4"}, int4_bytes, int4_bytes, 2},
      {{"dtype=fp8", "llm.head_dtype=fp8"}, 1, 1, 1},
      {{"llm.head_dtype=q8_0"}, 2, 34.0 / 32, 2},
  }));
  CAPTURE(format.sets);
  const RunResult result = model_bound("llm", format.sets);
  CHECK(real(result.llm->weight_bytes) ==
        Approx(llama_layers * format.in_layers + 2 * llama_table * format.in_head +
               llama_gains * format.in_gains)
            .epsilon(1e-5));
  CHECK(bytes_of_one(result, "decode.lm_head") ==
        Approx(llama_table * format.in_head).epsilon(0.002));
  CHECK(bytes_of_one(result, "decode.embedding") == 4096 * (format.in_head + format.in_gains));
}

TEST_CASE("quantised LLM: a tied table is held once, and once at each end of a pipeline") {
  const double rest = llama_layers * int4_bytes + 2 * llama_gains;
  const auto tied = [](const std::string& split) {
    return weights_in("llm", {"dtype=w4a16", "llm.tie_word_embeddings=true", split});
  };
  CHECK(tied("llm.batch=1") == Approx(rest + 2 * llama_table).epsilon(1e-5));
  CHECK(tied("llm.tensor_parallel=4") == Approx(rest + 2 * llama_table).epsilon(1e-3));
  CHECK(tied("llm.pipeline_parallel=2") == Approx(rest + 4 * llama_table).epsilon(1e-5));
}

TEST_CASE("quantised LLM: a router and a pooler are not quantised") {
  CHECK(bytes_of_one(model_bound("mixtral-8x7b", {"dtype=w4a16", "llm.head_dtype=int4"}),
                     "decode.router") == 2 * (8 * 4096 + 4096 + 8));
  // Its input, weights, bias and output.
  CHECK(bytes_of_one(model_bound("bert", {"dtype=int8", "llm.batch=1"}), "prefill.pooler") ==
        2 * (768 + 768 * 768 + 768 + 768));
}

TEST_CASE("quantised LLM: a 16-bit head computes in 16 bits behind 8-bit layers") {
  const Sets small{"dtype=fp8", "llm.output_tokens=1", "llm.tensor_parallel=2"};
  const RunResult result = run(machine("npu"), workload("tiny-llm", small));
  const auto head = std::ranges::find(result.ops, "prefill.lm_head", &OpResult::name);
  CHECK(counter(result, "array", "macs_bf16") == head->figures.macs);
  for (const OpResult& op : result.ops) check_bounds(machine("npu"), op.figures);

  Sets narrow = small;
  narrow.emplace_back("llm.head_dtype=fp8");
  CHECK(counter(run(machine("npu"), workload("tiny-llm", narrow)), "array", "macs_bf16") == 0);
}

TEST_CASE("quantised LLM: a head_dtype must be a dtype that fits the rows") {
  CHECK_THAT(error_of([] { workload("llm", {"llm.head_dtype=int5"}); }), Contains("head_dtype"));
  CHECK_THAT(error_of([] {
               workload("llm", {"llm.head_dtype=q8_0", "llm.hidden_size=912", "llm.head_dim=128"});
             }),
             Contains("q8_0 needs hidden_size to be a multiple of 32"));
}

TEST_CASE("quantised LLM: rows that are no whole blocks of a K-quant fall back as in llama.cpp") {
  const RunResult result = model_bound(sample_config("qwen_896"), {"weight_dtype=q4_k"});
  CHECK(formats_of(result, "up") == "4 q5_0/bf16");
  CHECK(formats_of(result, "down") == "4 q4_k/bf16");
  CHECK_THAT(lines_of(result.notes), Contains("fall back on q5_0"));
}

TEST_CASE("quantised LLM: linear_dtype quantises each matmul's input, and nothing else") {
  const RunResult result = model_bound("llm", {"llm.linear_dtype=fp8", "llm.output_tokens=2"});
  CHECK(bytes_of_one(result, "decode.qkv_quantise") == 4096 * (2 + 1));
  CHECK(bytes_of_one(result, "decode.qkv") == 4096 + 4096 * 6144 + 2 * 6144);
  CHECK(result.llm->kv_bytes_per_token == 131072);
  CHECK(formats_of(result, "head") == "1 bf16/bf16");
  CHECK(formats_of(model_bound("llm", {"dtype=w4a8"}), "up") == "32 int4/int8");
  CHECK(formats_of(model_bound("llm", {"llm.linear_dtype=w4a16"}), "up") == "32 int4/bf16");
}

TEST_CASE("quantised LLM: 2:4 weights keep half their values, each with two bits of index") {
  const double ends = 4 * llama_table + 2 * llama_gains;
  CHECK(weights_in("llm", {"llm.sparsity=2:4"}) ==
        Approx(llama_layers * 9 / 8 + ends).epsilon(1e-5));
  CHECK(weights_in("llm", {"llm.sparsity=2:4", "dtype=w4a16"}) ==
        Approx(llama_layers * int4_bytes * 3 / 4 + ends).epsilon(1e-5));
  const Machine chip = machine("npu", {"array.sparsity=any"});
  const auto read = [&](const char* sparsity) {
    return run(chip, workload("tiny-llm", {"dtype=w4a16", "llm.output_tokens=1", sparsity}))
        .total.dram_read_bytes;
  };
  CHECK(read("llm.sparsity=2:4") < read("llm.sparsity=1:1"));
}

}  // namespace
}  // namespace xsim::test
