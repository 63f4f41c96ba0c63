// `fast` behind caches, as a whole.

#include "tests/support/accounts.hpp"
#include "tests/support/machines.hpp"
#include "tests/support/output.hpp"

namespace xsim::test {
namespace {

/// A lone run of these sizes would go whole, and test no skip.
RunOptions sparing() { return {.is_one_of_many = true}; }

void check_within_interval(const RunResult& fast, const RunResult& exact) {
  CHECK(fast.total.simulated_fraction() < 0.5);
  CHECK(fast.total.time_low_s() <= exact.total.time_s);
  CHECK(fast.total.time_high_s() >= exact.total.time_s);
}

Trace looping(const std::string& attributes, const std::string& iterations, const std::string& body,
              const std::string& after = "") {
  return trace_from(one_kernel(
      attributes, fmt::format("buffer A int8 bytes=256 slots=3\nbuffer B int8 bytes=256 slots=3\n"
                              "for i = 0 to {}\n{}\nend\n{}",
                              iterations, body, after)));
}

const std::string own_load = "load A cols=256 address=block*10000000+i*256\n";
const std::string shared_load = "load B cols=256 address=i*256 shared=1\n";
const std::string send_tile = "send A cols=256 peer=1\n";
const std::string receive_tile = "receive B cols=256 peer=1\n";
const std::string uneven_work =
    "for j = 0 to 1+block*2\nvector convert A B rows=1 cols=256 pad_rows=100\nend\n";

TEST_CASE("a skip keeps the blocks of a cluster together, and sends with their receives") {
  const std::string body = GENERATE(
      shared_load + own_load,
      own_load +
          "if i%(block+1)==0\nvector convert B A rows=1 cols=256\nend\nif i%5==0\nbarrier\nend",
      own_load + send_tile + "if i>0\n" + receive_tile + "end",
      uneven_work + send_tile + shared_load + receive_tile,
      own_load + send_tile + "barrier\n" + receive_tile + uneven_work);
  INFO(body);
  const Machine chip = machine(cached_npu);
  const Trace trace = looping("grid=4 cluster=4", "38000", body);
  const RunResult fast = Simulator(chip).replay(trace, sparing());
  const RunResult exact = Simulator(chip).replay(trace, {Fidelity::exact});
  CHECK(fast.total.simulated_fraction() < 1);
  CHECK(fast.total.time_s == Approx(exact.total.time_s).epsilon(0.1));
  check_causes(chip, fast);
  CHECK(fast.total.bytes == Approx(exact.total.bytes).margin(2));
  CHECK(fast.total.dram_read_bytes == Approx(exact.total.dram_read_bytes).epsilon(0.01));
}

double fast_over_exact(const Machine& chip, const std::string& op) {
  const Workload workload = one_op(op);
  return simulate(chip, workload, sparing()).total.time_s /
         run(chip, workload, Fidelity::exact).total.time_s;
}

TEST_CASE("a skip leaves a pipeline in its steady state", "[long]") {
  CHECK(fast_over_exact(machine("h100", {"tensor.count=33", "lanes.count=33", "shared.count=33"}),
                        "op: attention, dtype: fp16, heads: 8, kv_heads: 2, head_dim: 128, "
                        "q_len: 8192, kv_len: 8192, causal: true") == Approx(1).epsilon(0.015));
}

TEST_CASE("a skip does not turn the misses of loads under way into hits", "[long]") {
  CHECK(fast_over_exact(machine("m4-pro", {"core.load_queue=32"}),
                        "op: matmul, m: 12, n: 12301, k: 3200") == Approx(1).epsilon(0.05));
}

TEST_CASE("packing is measured again once the caches are warm", "[long]") {
  CHECK(fast_over_exact(machine("m4-pro"), "op: matmul, m: 2048, n: 2048, k: 2048, dtype: fp32") ==
        Approx(1).epsilon(0.03));
}

TEST_CASE("a short last wave crowds the cores in fast as in exact", "[long]") {
  CHECK(fast_over_exact(machine("t4"),
                        "op: matmul, m: 366, n: 1024, k: 3072, "
                        "tiling: {tile_m: 32, tile_n: 64, resident: 2}") ==
        Approx(1).epsilon(0.015));
}

TEST_CASE("loops are left whole where a sample of them would part blocks or messages", "[long]") {
  const Machine chip = machine(cached_npu);
  const Trace unequal =
      looping("grid=4 cluster=4", "400000+block*1000", "if i<400000\n" + shared_load + "end");
  CHECK(Simulator(chip).replay(unequal, {}).total.bytes == Approx(400'000 * 256).margin(2));
  const Trace lone =
      looping("", "1000000", own_load + "if i==700000\n" + send_tile + "end", receive_tile);
  CHECK(Simulator(chip).replay(lone, {}).total.bytes == Approx(1e6 * 256).margin(2));
}

TEST_CASE("small loads that wait for each other get all slices") {
  const Machine chip = machine("a100");
  const Trace chase = looping("", "20000", "load A cols=64 address=random(i,10000000)*1024\nwait");
  CHECK(Simulator(chip).replay(chase, {}).total.time_s ==
        Approx(Simulator(chip).replay(chase, {Fidelity::exact}).total.time_s).epsilon(0.05));
}

TEST_CASE("a sampled stream writes back what exact does, with hit rates that are possible",
          "[long]") {
  const Machine chip = machine("cpu");
  const Workload stream = one_op("op: swiglu, m: 526, n: 81430, dtype: fp16");
  const RunResult fast = run(chip, stream, Fidelity::fast);
  const RunResult exact = run(chip, stream);
  check_within_interval(fast, exact);
  check_conservation(chip, fast);
  CHECK(fast.total.dram_write_bytes == Approx(exact.total.dram_write_bytes).epsilon(0.1));
  CHECK(ratio(fast, "dram", "row_hit_rate") ==
        Approx(ratio(exact, "dram", "row_hit_rate")).margin(0.1));
}

TEST_CASE("no core idles through a skip while blocks of the last wave are left", "[long]") {
  const Machine chip = machine("a100", {"shared.requests_in_flight=4"});
  const Workload matmul = one_op("op: matmul, m: 1548, n: 2200, k: 7808, dtype: int8");
  check_within_interval(simulate(chip, matmul, sparing()), run(chip, matmul));
}

TEST_CASE("stores that are narrower than a line fetch it in a skip too", "[long]") {
  const Machine chip = machine("m4-pro", {"core.load_queue=16"});
  const Workload stream = one_op("op: norm, m: 16384, n: 4096");
  const Figures fast = run(chip, stream, Fidelity::fast).total;
  CHECK(fast.simulated_fraction() < 0.5);
  CHECK(fast.dram_read_bytes == Approx(2 * 16384 * 4096 * 2).epsilon(0.02));
}

TEST_CASE("a run that would gain little by reuse is simulated in full") {
  const Workload repeated = one_op("op: norm, m: 512, n: 2048, repeat: 4");
  const Figures fast = run(machine("cpu"), repeated, Fidelity::fast).total;
  CHECK(fast.time_s == run(machine("cpu"), repeated).total.time_s);
  CHECK(fast.time_high_s() == fast.time_s);
}

TEST_CASE("a thin matmul on a CPU runs whole, or else states a wide interval", "[long]") {
  const Machine chip = machine("cpu");
  const auto fast = [&](const std::string& sizes) {
    return run(chip, one_op("op: matmul, " + sizes), Fidelity::fast).total;
  };
  CHECK(fast("m: 48, n: 4096, k: 2048, dtype: fp32").simulated_fraction() == Approx(1));
  const Figures larger = fast("m: 44, n: 23427, k: 3456");
  CHECK(larger.simulated_fraction() < 0.5);
  CHECK(larger.margin_s > 0.1 * larger.time_s);
}

TEST_CASE("a short run behind caches is exact, and says so") {
  const Workload small = one_op("op: matmul, m: 64, n: 256, k: 256");
  for (const char* preset : {"a100", "cpu"}) {
    const Figures fast = run(machine(preset), small, Fidelity::fast).total;
    CHECK(fast.time_s == run(machine(preset), small).total.time_s);
    CHECK(fast.time_high_s() == fast.time_s);
    CHECK(fast.simulated_fraction() == Approx(1));
  }
}

TEST_CASE("fast gives the same with any number of jobs", "[long]") {
  const auto with_jobs = [](const char* jobs) {
    return json_of({"t4", "llm", "--set", "llm.prompt_tokens=16", "--jobs", jobs});
  };
  CHECK(with_jobs("1") == with_jobs("3"));
}

TEST_CASE("the host's time has a key and a line of its own, and never counts as simulated") {
  const auto with_step = [](const std::string& overhead) -> std::vector<std::string> {
    return {"npu", "tiny-llm", "--set", "stack.step_overhead=" + overhead};
  };
  const nlohmann::json usual = json_of(with_step("0us"))["total"];
  const nlohmann::json slow = json_of(with_step("1ms"))["total"];
  CHECK(slow["host_time_s"].get<double>() - usual["host_time_s"].get<double>() ==
        Approx(slow["time_s"].get<double>() - usual["time_s"].get<double>()));
  CHECK(slow["simulated_fraction"] == Approx(usual["simulated_fraction"].get<double>()));
  CHECK_THAT(run_xsim(with_step("1ms")).out, Contains("\ndecode.host_step "));
  CHECK_THAT(run_xsim(with_step("0us")).out, !Contains("host_step"));
}

TEST_CASE("the report gives the dirty bytes that a run leaves") {
  const Scratch scratch;
  const std::string norm = scratch.write("norm.yaml", "ops: [{op: norm, m: 256, n: 4096}]");
  for (const char* fidelity : {"exact", "fast"}) {
    const nlohmann::json result = json_of({"a100", norm, "--fidelity", fidelity});
    CHECK(result["total"]["dram_write_bytes"] == 0);
    CHECK(result["components"]["l2"]["dirty_bytes"] == Approx(2 * MiB).epsilon(0.02));
    CHECK_THAT(result["notes"].dump(), Contains("pays for earlier ops' write-backs"));
  }
}

TEST_CASE("compare and advise call a difference within the intervals a tie", "[long]") {
  const Scratch scratch;
  const std::string gemv =
      scratch.write("gemv.yaml", "ops: [{op: matmul, m: 1, n: 8192, k: 8192}]");
  const std::string near =
      scratch.write("near.yaml", "{extends: a100, name: near, clock: 1340 MHz}");
  const nlohmann::json compared = json_of({"compare", "a100", near, "t4", gemv});
  CHECK(compared["tied"].size() == 1);
  CHECK(compared["tied"][0] != "t4");
  CHECK_THAT(run_xsim({"compare", "a100", near, gemv}).out, Contains("tie for fastest"));
  std::set<bool> verdicts;
  const nlohmann::json advice = json_of({"advise", "a100", gemv, "--remedies", "12"});
  for (const nlohmann::json& remedy : advice["remedies"]) {
    if (remedy.contains("error")) continue;
    const double gain = std::abs(remedy["speedup"].get<double>() - 1);
    if (gain < 0.02 || gain > 0.1) CHECK(remedy["tie"] == (gain < 0.02));
    verdicts.insert(remedy["tie"].get<bool>());
  }
  CHECK(verdicts.size() == 2);
}

TEST_CASE("hierarchies of several interconnects and caches run in fast", "[long]") {
  if (!has_reference_data()) return;
  const std::string name = GENERATE("mi300x", "spr");
  INFO(name);
  const Machine chip = machine(shared_path("cases/machines/" + name + ".yaml"));
  const Workload stream = one_op("op: norm, m: 1024, n: 4096");
  const RunResult fast = run(chip, stream, Fidelity::fast);
  check_conservation(chip, fast);
  CHECK(fast.total.time_s == Approx(run(chip, stream).total.time_s).epsilon(0.1));
}

TEST_CASE("a very large chip skips nothing until its costs have settled", "[long]") {
  if (!has_reference_data()) return;
  CHECK(fast_over_exact(machine(shared_path("cases/machines/mi300x.yaml")),
                        "op: matmul, m: 2048, n: 6144, k: 2048") == Approx(1).epsilon(0.05));
}

TEST_CASE("sampled slices behind two crossbars give the time and traffic of all", "[long]") {
  const Machine chip = machine("mi300x");
  const Workload stream = one_op("op: elementwise, m: 3072, n: 4096");
  const RunResult fast = run(chip, stream, Fidelity::fast);
  const RunResult exact = run(chip, stream);
  check_conservation(chip, fast);
  CHECK(fast.total.margin_s > 0);
  CHECK(fast.total.time_s == Approx(exact.total.time_s).epsilon(0.05));
  CHECK(fast.total.dram_read_bytes == Approx(exact.total.dram_read_bytes).epsilon(0.01));
}

TEST_CASE("a hot slice outside the sample delays only the requests that reach it", "[long]") {
  // All cores read one vector, and the weights hit from the second run on.
  CHECK(fast_over_exact(machine("h100"), "op: matmul, m: 1, n: 4096, k: 2048, repeat: 12") ==
        Approx(1).epsilon(0.03));
}

TEST_CASE("a hot slice bears the load of all crossbars, in the sample or outside it", "[long]") {
  const Machine chip = machine("mi300x");
  const Count address = GENERATE(0, 768);
  const Trace trace = trace_from(
      one_kernel("grid=304", fmt::format("buffer A int8 bytes=4096 slots=4\nfor i = 0 to 20\n"
                                         "load A rows=16 cols=256 stride=0 address={}\nend",
                                         address)));
  CHECK(Simulator(chip).replay(trace, sparing()).total.time_s ==
        Approx(Simulator(chip).replay(trace, {Fidelity::exact}).total.time_s).epsilon(0.02));
}

TEST_CASE("a matmul whose traffic hangs on drift runs whole, unless it is one of many", "[long]") {
  const Machine chip = machine("v100");
  const Workload matmul = one_op("op: matmul, m: 2048, n: 4096, k: 4096");
  CHECK(simulate(chip, matmul, {}).total.simulated_fraction() == Approx(1));
  CHECK(simulate(chip, matmul, sparing()).total.simulated_fraction() < 0.7);
}

TEST_CASE("ops side by side on a GPU get all slices", "[long]") {
  const Machine chip = machine("a100");
  const Workload pair = workload(
      "overlap: true\nops: [{op: matmul, m: 16, n: 8192, k: 4096},"
      " {op: norm, m: 1024, n: 8192, after: []}]");
  const RunResult fast = run(chip, pair, Fidelity::fast);
  const RunResult exact = run(chip, pair);
  for (const std::size_t op : {0, 1})
    CHECK(fast.ops[op].figures.cycles.total() == exact.ops[op].figures.cycles.total());
}

}  // namespace
}  // namespace xsim::test
