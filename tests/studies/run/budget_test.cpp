#include "sim/studies/run/budget.hpp"

#include <nlohmann/json.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

Budget gemv_budget(const std::string& expect) {
  return Budget(
      one_op("op: matmul, m: 1, n: 64, k: 64, expect: " + expect).phases[0].stages[0].ops[0]);
}

TEST_CASE("each budget is met on its limit and missed just past it") {
  const Budget budget = gemv_budget(GENERATE(
      "2 ms", "{time: 2000 us}", "default", "{tokens_per_s: 500}", "{bandwidth: 7 GB/s}",
      "{bandwidth_utilization: 70%}", "{bandwidth_utilization: 0.7}", "{utilization: 0.25}"));
  // In 2 ms, 14 MB are 70% of 10 GB/s, and a million flops a quarter of 2 GFLOP/s.
  const auto is_met_in = [&](double time_s) {
    return budget.check(Observed::native(time_s, 1e6, 14e6, 2e9, 10e9)).at(0).is_met();
  };
  CHECK(is_met_in(2e-3));
  CHECK_FALSE(is_met_in(2.001e-3));
}

TEST_CASE("a bad budget gets its place") {
  const auto [expect, cause] = GENERATE(
      table<std::string, std::string>({{"5", "no unit"},
                                       {"5 cycles", "give a time"},
                                       {"0 us", "above zero"},
                                       {"{}", "write default"},
                                       {"[1 ms]", "write default"},
                                       {"default", "only a GEMV"},
                                       {"{utilisation: 0.5}", "did you mean \"utilization\""},
                                       {"{utilization: 70}", "above the peak"},
                                       {"{bandwidth: 4 GB}", "not a rate"},
                                       {"{ttft: 1 ms}", "only a workload with an `llm`"}}));
  const Workload workload = one_op("op: matmul, m: 2, n: 64, k: 64, expect: " + expect);
  CHECK_THAT(error_of([&] { return Budgets(workload); }),
             Contains("work.yaml:2:") && Contains(cause));
}

TEST_CASE("a model's budget limits its latencies and its rate") {
  const Workload model = workload(
      "llm: {model: llama-2-7b, batch: 2, prompt_tokens: 8, output_tokens: 4}\n"
      "expect: {ttft: 1 s, tpot: 1 ms, tokens_per_s: 1}");
  RunResult result = run(machine("npu"), model, Fidelity::roofline);
  Budgets(model).check(result, 1);
  const LlmResult llm = result.llm.value();
  REQUIRE(result.budget.size() == 3);
  CHECK(result.budget[0].actual == llm.ttft_s);
  CHECK(result.budget[1].actual == llm.tpot_s);
  CHECK(result.budget[2].actual == Approx(llm.tokens_per_s));
  CHECK_FALSE(result.budget[1].is_met());
}

TEST_CASE("a missed budget is shown and exits 1") {
  const Scratch scratch;
  const std::string path = scratch.write(
      "work.yaml",
      "ops:\n- {op: matmul, name: mv, m: 1, n: 4096, k: 4096, repeat: 3, expect: 60 us}");
  CHECK(run_xsim({"npu", path}).exit_code == 0);
  const auto slower = [&](const char* format) {
    const Process process = run_xsim({"npu", path, "--set", "hbm.channels=8", "--format", format});
    CHECK(process.exit_code == 1);
    CHECK_THAT(process.err, Contains("budget missed: time of mv"));
    return process.out;
  };
  CHECK_THAT(slower("table"), Contains("at most 60.00") && Contains("MISS"));
  CHECK_THAT(slower("csv"), Contains("budget.met") && Contains("false"));
  const auto op = nlohmann::json::parse(slower("json")).at("ops").at(0);
  CHECK(op["budget"].at("met") == false);
  CHECK(op["budget"].at("time_s") == Approx(op.at("time_s").get<double>() / 3));
}

TEST_CASE("a budget's time is written as any other time is") {
  const Workload workload = one_op("op: matmul, m: 2, n: 64, k: 64, expect: 2e-3 s");
  CHECK(Budget(workload.phases[0].stages[0].ops[0]).check({}).at(0).limit == Approx(0.002));
}

}  // namespace
}  // namespace xsim::test
