#include "sim/studies/run/budget.hpp"

#include <nlohmann/json.hpp>

#include "sim/report/budget_report.hpp"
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
                                       {"{roofline: 0.8}", "no run beats its roofline"},
                                       {"{roofline: 2 ms}", "not a plain number"},
                                       {"{energy: 5 W}", "wrong unit"},
                                       {"{energy: 0 J}", "above zero"},
                                       {"{ttft: 1 ms}", "only a workload with an `llm`"}}));
  const Workload workload = one_op("op: matmul, m: 2, n: 64, k: 64, expect: " + expect);
  CHECK_THAT(error_of([&] { return Budgets(workload); }),
             Contains("work.yaml:2:") && Contains(cause));
}

TEST_CASE("a budget counts the tokens of a recurrent op's whole batch") {
  const std::string op = GENERATE("causal_conv, channels: 64", "selective_scan, channels: 64");
  const Budget budget(one_op("op: " + op + ", batch: 3, tokens: 20, expect: {tokens_per_s: 1}")
                          .phases[0]
                          .stages[0]
                          .ops[0]);
  CHECK(budget.check(Observed::native(2, 1, 1, 1, 1)).at(0).actual == 30);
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

TEST_CASE("budgets of energy and of the roofline are met on their limits, and missed past them") {
  const Budget budget = gemv_budget("{roofline: 1.25, energy: 5 mJ}");
  const auto check = [&](double time_s, double energy_j) {
    return budget.check({.time_s = time_s, .roofline_time_s = 4, .energy_j = energy_j});
  };
  CHECK(check(5, 5.001e-3).at(0).is_met());
  CHECK_FALSE(check(5, 5.001e-3).at(1).is_met());
  CHECK_FALSE(check(5.001, 5e-3).at(0).is_met());
  CHECK(check(5.001, 5e-3).at(1).is_met());
  CHECK(describe_misses({{"mv", check(6, 0)}}) ==
        "budget missed: roofline of mv is 1.500x, and at most 1.250x was expected (20.0% over)");
  CHECK(describe_misses({{"mv", check(5, 7.5e-3)}}) ==
        "budget missed: energy of mv is 7.50 mJ, and at most 5.00 mJ was expected (50.0% over)");
}

TEST_CASE("an op's energy budget is for one run, and the workload's for all") {
  const Scratch scratch;
  const std::string path = scratch.write("work.yaml",
                                         "expect: {roofline: 1.001, energy: 5 J}\n"
                                         "ops:\n- {op: matmul, m: 1, n: 4096, k: 4096, repeat: 3, "
                                         "expect: {roofline: 2, energy: 1 J}}");
  const Process process = run_xsim({"npu", path, "--format", "json"});
  CHECK(process.exit_code == 1);
  CHECK_THAT(process.err, Contains("budget missed: roofline of total") && Contains("% over)"));
  const auto document = nlohmann::json::parse(process.out);
  const auto& total = document.at("total");
  const double ratio = total.at("time_s").get<double>() / total.at("roofline_time_s").get<double>();
  CHECK(total["budget"].at("roofline") == Approx(ratio));
  CHECK(total["budget"].at("energy_j") == total.at("energy_j"));
  CHECK(total["budget"].at("most_energy_j") == 5);
  const auto& of_op = document.at("ops").at(0).at("budget");
  CHECK(of_op.at("met") == true);
  CHECK(of_op.at("roofline") == Approx(ratio));
  CHECK(of_op.at("energy_j") == Approx(total.at("energy_j").get<double>() / 3));
}

TEST_CASE("native kernels are held against their roofline, and refuse a budget of energy",
          "[long]") {
  const Scratch scratch;
  const auto natively = [&](const std::string& expect) {
    return run_xsim(
        {"kernels",
         scratch.write("work.yaml", "ops:\n- {op: matmul, m: 1, n: 4, k: 4, dtype: fp32, expect: " +
                                        expect + "}")});
  };
  const Process slow = natively("{roofline: 1}");
  CHECK(slow.exit_code == 1);
  CHECK_THAT(slow.err, Contains("budget missed: roofline"));
  const Process refused = natively("{energy: 1 J}");
  CHECK(refused.exit_code == 2);
  CHECK_THAT(refused.err, Contains("work.yaml:2:") && Contains("only a simulation"));
}

TEST_CASE("a budget's time is written as any other time is") {
  const Workload workload = one_op("op: matmul, m: 2, n: 64, k: 64, expect: 2e-3 s");
  CHECK(Budget(workload.phases[0].stages[0].ops[0]).check({}).at(0).limit == Approx(0.002));
}

}  // namespace
}  // namespace xsim::test
