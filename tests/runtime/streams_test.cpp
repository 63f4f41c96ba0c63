#include <sstream>

#include "sim/compile/mapper.hpp"
#include "sim/ir/tile/trace_io.hpp"
#include "tests/support/accounts.hpp"

namespace xsim::test {
namespace {

const char* const streaming_core = R"(
clock: 1 GHz
components:
  array: {type: systolic, rows: 16, cols: 16}
  vector: {type: simd, width: 512 bit, alus: 1, latency: 3 cycles}
  buffer: {type: scratchpad, size: 64 KiB, latency: 4 cycles}
  memory: {type: ideal_memory, bandwidth: 64 GB/s, latency: 100 ns}
)";

const char* const stream_kernels = R"(xsim-trace 1
kernel relu(size n)
  buffer T fp32 bytes=16384
  vector relu T T cols=n
end
kernel fetch
  buffer T int8 bytes=4096
  load T cols=4096 address=0
end
kernel multiply(size loads)
  buffer A bf16 bytes=8192
  buffer B bf16 bytes=512
  buffer C bf16 bytes=8192
  if loads
    load B cols=256 address=0
  end
  matmul C A B m=100 n=16 k=16
end
)";

constexpr Cycles relu_cycles = 100 + 3;
constexpr Cycles fold_cycles = 2 * 16 + 16 + 100 - 2;

RunResult on_streams(const std::string& limits, const std::string& body, const Sets& sets = {}) {
  return replay_text(machine(streaming_core, sets),
                     fmt::format("{}streams {}\n{}\nend\n", stream_kernels, limits, body));
}

TEST_CASE("launches on two streams share a core, and contend for its units and the memory") {
  const RunResult apart = on_streams("", "run relu n=1600\nstream 1\nrun multiply loads=0");
  CHECK(cycles(apart) == fold_cycles);
  CHECK(apart.ops[0].figures.cycles.total() == relu_cycles);
  CHECK(apart.overlapped_s == Approx(relu_cycles * 1e-9));
  check_causes(machine(streaming_core), apart);

  const RunResult on_one_unit = on_streams("", "run relu n=1600\nstream 1\nrun relu n=1600");
  CHECK(cycles(on_one_unit) == 100 + relu_cycles);
  CHECK(on_one_unit.ops[1].figures.cycles[Cause::other_unit] == 100);

  const RunResult loading = on_streams("", "run fetch\nstream 1\nrun fetch");
  CHECK(cycles(loading) == 2 * 4096 / 64 + 100 + 1 + 4);
  for (const OpResult& op : loading.ops) CHECK(op.figures.dram_read_bytes == 4096);
}

TEST_CASE("a launch waits for its stream, for what it awaits, and for room") {
  constexpr Cycles in_turn = relu_cycles + fold_cycles;
  const std::string both = "run relu n=1600\nstream 1\nrun multiply loads=0";
  CHECK(cycles(on_streams("", "run relu n=1600\nrun multiply loads=0")) == in_turn);
  CHECK(cycles(on_streams("", "run relu n=1600\nstream 1\nawait 0\nrun multiply loads=0")) ==
        in_turn);
  CHECK(cycles(on_streams("blocks=1", both)) == in_turn);
  // Their buffers take 33,280 of the 65,536 bytes.
  CHECK(cycles(on_streams("held=32256", both)) == fold_cycles);
  const RunResult crowded = on_streams("held=32257", both);
  CHECK(cycles(crowded) == in_turn);
  CHECK(crowded.overlapped_s == 0);
}

TEST_CASE("a launch that prefetches loads its weights early, and multiplies no sooner") {
  constexpr Cycles before = 200 + 3;
  constexpr Cycles load = 512 / 64 + 100 + 1 + 4;
  const std::string early = "run relu n=3200\nprefetch\nrun multiply loads=1";
  CHECK(cycles(on_streams("", "run relu n=3200\nrun multiply loads=1")) ==
        before + load + fold_cycles);
  const RunResult result = on_streams("", early);
  CHECK(cycles(result) == before + fold_cycles);
  CHECK(result.ops[1].figures.cycles.total() == load + fold_cycles);
  CHECK(cycles(on_streams("", early, {"stack.launch_overhead=50 cycles"})) ==
        50 + before + fold_cycles);
  // What is no weight may be the earlier launch's result.
  CHECK(cycles(on_streams("", "run relu n=3200\nprefetch\nrun fetch")) ==
        before + 4096 / 64 + 100 + 1 + 4);
}

TEST_CASE("statements of streams in the wrong place are refused with their line") {
  const auto refusal = [](const std::string& main) {
    return error_of([&] { replay_text(machine(streaming_core), stream_kernels + main); });
  };
  CHECK_THAT(refusal("stream 1\nrun fetch"), Contains(":19:") && Contains("inside a `streams`"));
  CHECK_THAT(refusal("streams\nstreams\nrun fetch\nend\nend"),
             Contains(":20:") && Contains("cannot stand inside"));
  CHECK_THAT(refusal("streams\nawait 7\nrun fetch\nend"),
             Contains(":20:") && Contains("no launch"));
  CHECK_THAT(refusal("streams blocks=0\nrun fetch\nend"), Contains(":19:") && Contains("blocks="));
  CHECK_THAT(refusal("streams\nfor i = 0 to 20000\nrun fetch\nend\nend"),
             Contains(":21:") && Contains("at most 16384"));
  CHECK_THAT(refusal("streams held=65537\nrun fetch\nend"), Contains("more than a core's"));
}

const char* const two_tenants = R"(
overlap: true
ops:
  - {op: matmul, m: 1024, n: 1024, k: 1024, threads: 2}
  - {op: matmul, m: 1, n: 4096, k: 2048, threads: 2, after: []}
)";

TEST_CASE("two ops on half the cores each run together, and slow each other in the memory") {
  const Machine chip = machine("npu", {"hbm.channels=8"});
  const RunResult alone = run(chip, workload(two_tenants, {"overlap=false"}));
  const RunResult together = run(chip, workload(two_tenants));
  CHECK(together.total.time_s < 0.95 * alone.total.time_s);
  for (const std::size_t op : {0, 1}) {
    CHECK(together.ops[op].figures.time_s > 1.1 * alone.ops[op].figures.time_s);
    CHECK(together.ops[op].figures.dram_read_bytes == alone.ops[op].figures.dram_read_bytes);
  }
  check_bounds(chip, together.total);
  CHECK(together.total.roofline_time_s ==
        Approx(run(chip, workload(two_tenants), Fidelity::roofline).total.time_s));
}

TEST_CASE("ops that wait for the same one run beside each other") {
  const std::string branch = "op: matmul, m: 1024, n: 1024, k: 1024, threads: 2, after: a";
  const RunResult result =
      run(machine("npu"), workload(fmt::format("overlap: true\nops: [{{op: norm, name: a, n: 64}}, "
                                               "{{{0}}}, {{{0}}}]",
                                               branch)));
  CHECK(result.total.time_s < 1.2 * result.ops[1].figures.time_s);
}

TEST_CASE("weights that are preloaded for one group of ops fit the scratchpads together") {
  const std::string large = "{op: matmul, m: 1, n: 3072, k: 3072, repeat: 8";
  const std::string small = "{op: matmul, m: 64, n: 64, k: 64";
  const RunResult result =
      run(machine("npu"), workload(fmt::format("overlap: true\nops: [{0}, name: a}}, {1}}}, {1}, "
                                               "name: c}}, {1}, name: e}}, {0}, after: c}}]",
                                               large, small)));
  // Each takes 18 of the 32 MiB, so one is read on every run.
  CHECK(result.total.dram_read_bytes > 9 * 18 * MiB);
}

const char* const short_model =
    "llm: {model: llama-3.1-8b, num_hidden_layers: 2, hidden_size: 512, intermediate_size: 1024, "
    "num_attention_heads: 8, num_key_value_heads: 2, vocab_size: 2000, prompt_tokens: 32, "
    "output_tokens: 3, fusion: none}\nplace: {weights: ";

TEST_CASE("a model on streams is faster on an NPU and a GPU, and its times add up") {
  const Machine chip = machine(GENERATE("npu", "t4"));
  const std::string text = short_model + chip.main_memory().name + '}';
  const RunResult serial = run(chip, workload(text));
  const RunResult streamed = run(chip, workload(text, {"overlap=true"}));
  CHECK(streamed.total.time_s < 0.99 * serial.total.time_s);
  const LlmResult& llm = streamed.llm.value();
  CHECK(llm.ttft_s < serial.llm.value().ttft_s);
  CHECK(llm.tpot_s.value() < serial.llm.value().tpot_s.value());
  check_bounds(chip, streamed.total);
}

TEST_CASE("the trace of a run on streams replays to the same cycles, in both forms") {
  Simulator simulator(machine("npu"));
  Workload work = workload(short_model + std::string("hbm}"), {"overlap=true"});
  const RunResult direct = simulator.run(work, {Fidelity::exact});
  simulator.prepare(work);
  const Trace trace = map_workload(simulator.machine(), work).trace;
  for (const auto write : {write_text_trace, write_binary_trace}) {
    std::ostringstream stored;
    write(trace, stored);
    CHECK(cycles(replay_text(simulator.machine(), stored.str())) == cycles(direct));
  }
}

}  // namespace
}  // namespace xsim::test
