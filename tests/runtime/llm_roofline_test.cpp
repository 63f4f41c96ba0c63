// What the roofline lets the caches keep of an LLM.

#include "sim/runtime/roofline.hpp"
#include "tests/support/accounts.hpp"
#include "tests/support/output.hpp"
#include "tests/support/random_inputs.hpp"

namespace xsim::test {
namespace {

/// What the ops whose names start with `prefix` read from the memory.
double memory_reads_of(const RunResult& result, const std::string& prefix) {
  double bytes = 0;
  for (const OpResult& op : result.ops)
    bytes += op.name.starts_with(prefix) ? real(op.figures.dram_read_bytes) : 0;
  return bytes;
}

// Llama-3.1-8B in w4a16: the layers' projections, the head, and the mean KV cache of 127 steps.
constexpr double step_weight_bytes = 32.0 * 4096 * 53248 * 66 / 128 + 128256.0 * 4096 * 2;
constexpr double step_kv_bytes = (2048 + 63.0) * 32 * 2 * 1024 * 2;

TEST_CASE("LLM roofline: each step reads its weights and its KV cache from the memory") {
  const Machine chip = machine(GENERATE("h100", "a100", "t4"));
  const std::string fusion = GENERATE("llm.fusion=none", "llm.fusion=layer");
  CAPTURE(chip.name, fusion);
  const RunResult result = run(chip, workload("llm", {"dtype=w4a16", fusion}), Fidelity::roofline);
  constexpr double step_bytes = step_weight_bytes + step_kv_bytes;
  CHECK(memory_reads_of(result, "decode") / 127 == Approx(step_bytes).epsilon(1e-3));
  CHECK(result.llm.value().tpot_s.value() >= 0.999 * step_bytes / chip.peak_bandwidth());
  CHECK(memory_reads_of(result, "prefill") >= step_weight_bytes);
}

TEST_CASE("LLM roofline: a model that fits the cache is read once") {
  const RunResult result = run(machine("h100"), workload("tiny-llm"), Fidelity::roofline);
  CHECK(memory_reads_of(result, "prefill") == 2 * 128 * (4 * (4 * 128 + 3 * 256) + 1000));
  CHECK(memory_reads_of(result, "decode") == 0);
}

double cached_bytes(const Machine& chip) {
  double bytes = 0;
  for (const Component* cache : chip.caches()) bytes += bytes_held_by(*cache);
  return bytes;
}

TEST_CASE("LLM roofline: whatever its policy, the ops of a step share the cache") {
  const Machine chip = GENERATE(machine("h100", {"l2.replacement=random"}),
                                machine("h100", {"l2.replacement=srrip"}), machine("m4-pro"));
  INFO(chip.name);
  const RunResult result = run(
      chip, workload("gpt2", {"llm.prompt_tokens=1", "llm.output_tokens=9"}), Fidelity::roofline);
  const double unkept = 2.0 * 768 * (12 * 12 * 768 + 50257) - cached_bytes(chip);
  CHECK(memory_reads_of(result, "decode") / 8 == Approx(unkept).epsilon(0.01));
  CHECK(result.llm.value().tpot_s.value() >= 0.99 * unkept / chip.peak_bandwidth());
}

TEST_CASE("LLM roofline: a KV cache that outgrows the cache is read though the weights fit") {
  const Machine chip = machine("h100");
  const RunResult result = run(
      chip, workload("tiny-llm", {"llm.batch=64", "llm.cached_tokens=1000"}), Fidelity::roofline);
  // One layer's keys and values fit, and four layers' do not.
  CHECK(memory_reads_of(result, "decode") / 15 ==
        Approx(4.0 * 64 * 1015 * 2 * 128 * 2 - cached_bytes(chip)).epsilon(0.02));
}

TEST_CASE("LLM roofline: fast reads most of the small KV caches of many layers", "[long]") {
  const Machine chip = machine("v100");
  const Workload model = workload("tiny-llm", {"llm.num_hidden_layers=40", "llm.cached_tokens=100",
                                               "llm.prompt_tokens=8", "llm.output_tokens=6"});
  CHECK(memory_reads_of(run(chip, model, Fidelity::fast), "decode.attention") >=
        0.9 * memory_reads_of(run(chip, model, Fidelity::roofline), "decode.attention"));
}

TEST_CASE("LLM roofline: capacity accepts no token that is quicker than the memory") {
  const auto capacity = [](const char* tpot) {
    return run_xsim(
        {"capacity", "h100", "llm", "--dtype", "w4a16", "--fidelity", "roofline", "--tpot", tpot});
  };
  CHECK(capacity("1.4ms").exit_code == 1);
  const Process enough = capacity("1.5ms");
  CHECK(enough.exit_code == 0);
  CHECK_THAT(enough.out, Contains("lower bounds"));
}

TEST_CASE("LLM roofline: fast reads a KV cache that is too small for its sample", "[long]") {
  const Machine chip = machine("h100", {"dram.clock=10MHz", "dram.refresh=none"});
  const Workload model =
      workload("llm", {"dtype=w4a16", "llm.num_hidden_layers=2", "llm.vocab_size=256",
                       "llm.cached_tokens=64", "llm.prompt_tokens=2", "llm.output_tokens=3"});
  const RunResult result = run(chip, model, Fidelity::fast);
  for (const OpResult& op : result.ops) {
    INFO(op.name);
    check_bounds(chip, op.figures);
  }
  // Two steps of two layers, which find 66 and 67 earlier tokens.
  CHECK(memory_reads_of(result, "decode.attention") -
            memory_reads_of(result, "decode.attention_") ==
        Approx(2 * (66 + 67) * 2 * 1024 * 2).epsilon(0.05));
}

/// About as large as the caches of a random machine.
Sets cache_sized_llm(Random& random) {
  Sets sets = random.among<Sets>({
      {"llm.fusion=none"},
      {"llm.fusion=layer"},
      {"llm.model=mistral-7b", "llm.sliding_window=16"},
      {"llm.model=mixtral-8x7b", "llm.fusion=epilogues"},
      {"llm.model=deepseek-v3", "llm.q_lora_rank=64", "llm.kv_lora_rank=64",
       "llm.n_routed_experts=16", "llm.moe_intermediate_size=32"},
  });
  const auto set = [&](const char* key, auto value) {
    sets.push_back(fmt::format("{}={}", key, value));
  };
  set("dtype", random.among({"bf16", "w8a16"}));
  set("llm.num_hidden_layers", random.between(1, 9));
  set("llm.hidden_size", 64 * random.up_to(4));
  set("llm.intermediate_size", 32 * random.up_to(16));
  set("llm.num_attention_heads", 4);
  set("llm.num_key_value_heads", 4);
  set("llm.vocab_size", random.up_to(2000));
  set("llm.tie_word_embeddings", random.among({true, false}));
  set("llm.batch", random.up_to(3));
  set("llm.cached_tokens", random.up_to(300) - 1);
  set("llm.prompt_tokens", random.up_to(8));
  set("llm.output_tokens", random.between(2, 7));
  return sets;
}

TEST_CASE("LLM roofline: no step behind caches reads less from the memory, and no op ends sooner",
          "[long]") {
  int bounded = 0;
  constexpr int seeds = 40;
  for (int seed = 0; seed < seeds; ++seed) {
    Random random(seed);
    const std::string config = seed % 2 == 0 ? random_cpu(random) : random_gpu(random);
    const Sets sets = cache_sized_llm(random);
    CAPTURE(seed, config, sets);
    const Machine chip = machine(config);
    const Workload model = workload("llama-2-7b", sets);
    const RunResult roofline = run(chip, model, Fidelity::roofline);
    const RunResult exact = run(chip, model, Fidelity::exact);
    const RunResult fast = run(chip, model, Fidelity::fast);
    for (std::size_t i = 0; i < exact.ops.size(); ++i) {
      INFO(exact.ops[i].name);
      check_bounds(chip, exact.ops[i].figures);
      check_bounds(chip, fast.ops[i].figures);
    }
    for (const char* phase : {"prefill", "decode"})
      CHECK(memory_reads_of(exact, phase) >= memory_reads_of(roofline, phase));
    CHECK(exact.total.time_s >= roofline.total.time_s);
    bounded += memory_reads_of(roofline, "decode") > 0.5 * memory_reads_of(exact, "decode") ? 1 : 0;
  }
  CHECK(bounded > seeds / 3);
}

}  // namespace
}  // namespace xsim::test
