#include "tests/studies/serve/served.hpp"

namespace xsim::test {
namespace {

/// A replica runs one request at a time, for about 6 ms, so 500 a second need several.
constexpr const char* narrow =
    "--fidelity roofline --set serving.max_sequences=1 --set serving.count=200 ";

nlohmann::json plans_of(const Served& served, const std::string& command, const std::string& flags,
                        int code = 0) {
  const Process process = run_xsim(served.words(command, narrow + flags + " --format json"));
  INFO(process.err);
  REQUIRE(process.exit_code == code);
  nlohmann::json document = nlohmann::json::parse(process.out);
  document["stderr"] = process.err;
  return document;
}

TEST_CASE("plan: the best has the fewest replicas, and its arguments reproduce it", "[serving]") {
  const Served served;
  const nlohmann::json plans =
      plans_of(served, "plan npu", "--ttft 60ms --max-chips 16").at("plans");
  REQUIRE(plans.size() > 2);
  CHECK(std::ranges::is_sorted(plans, {},
                               [](const auto& plan) { return plan["chips"].template get<int>(); }));
  const nlohmann::json& best = plans[0];
  Words again = best.at("arguments");
  again.insert(again.begin(), {"serve", "--no-cache"});
  CHECK(json_of(again).at("serving") == best["serving"]);
  CHECK(best["serving"]["ttft_s"]["p99"] <= 0.06);
  CHECK(best["curve"].front()["ttft_s"] < best["curve"].back()["ttft_s"]);

  const int replicas = std::stoi(best["settings"]["serving.replicas"].get<std::string>());
  again.insert(again.end(),
               {"--set", fmt::format("serving.replicas={}", replicas - 1), "--format", "json"});
  CHECK(nlohmann::json::parse(run_xsim(again).out)["serving"]["ttft_s"]["p99"] > 0.06);
}

TEST_CASE("plan: prices rank the machines, and what is set stays", "[serving]") {
  const Served served;
  const std::string both =
      "plan " + served.scratch.write("dear.yaml", "{extends: npu, chip_hour_price: 9}") + ' ' +
      served.scratch.write("cheap.yaml",
                           "{extends: npu, chip_hour_price: 1, stack: {step_preparation: 2 ms}}");
  const std::string flags = "--ttft 60ms --dtype bf16 --set llm.tensor_parallel=1";
  const nlohmann::json by_cost = plans_of(served, both, flags).at("plans");
  REQUIRE(by_cost.size() == 2);
  CHECK(by_cost[0]["machine"] == "cheap");
  CHECK(by_cost[0]["settings"].size() == 1);
  CHECK(plans_of(served, both, flags + " --rank chips")["plans"][0]["machine"] == "dear");
  CHECK(plans_of(served, both, flags + " --vary serving.engine=vllm,none")["plans"].size() == 4);
}

TEST_CASE("plan: without one, it names the limit that failed", "[serving]") {
  const Served served;
  for (const auto& [flags, message] : std::vector<std::pair<std::string, std::string>>{
           {"--ttft 1s --tpot 1us --max-chips 8 --set llm.tensor_parallel=1",
            "misses the limit of tpot"},
           {"--ttft 1us --tpot 1s --max-chips 8 --set llm.tensor_parallel=1",
            "misses the limit of ttft"},
           {"--ttft 100s --max-chips 1", "overloaded"},
           {"--ttft 1s --max-chips 1 --set llm.vocab_size=1e8", "the memory is too small"}}) {
    const nlohmann::json result = plans_of(served, "plan npu", flags, 1);
    CHECK(result["plans"].empty());
    CHECK_THAT(split(result["stderr"].get<std::string>(), "\n").back(), Contains(message));
  }
  CHECK_THAT(run_xsim(served.words("plan npu", "")).err, Contains("there is no limit"));
}

TEST_CASE("sweep ranks serving systems by p99 latency and cost", "[serving]") {
  const Served served;
  const std::string flags = narrow + std::string("--set chip_hour_price=2 ");
  const Process process = run_xsim(served.words(
      "sweep npu",
      flags + "--vary serving.replicas=1,6,12 --format json -o " + served.scratch.path("out")));
  REQUIRE(process.exit_code == 0);
  const nlohmann::json points = nlohmann::json::parse(process.out).at("points");
  CHECK(points[0]["reason"] == "breaks the rate");
  // More replicas answer sooner, and cost more.
  CHECK(points[1]["status"] == "pareto");
  CHECK(points[2]["status"] == "pareto");
  CHECK(points[1]["serving"] == served.figures(flags + "--set serving.replicas=6"));
}

TEST_CASE("calibrate finds the host's costs that made a serving table", "[serving][long]") {
  const Served served;
  std::string table = "model,engine,input_tokens,output_tokens,concurrency,ttft_ms,tpot_ms\n";
  for (const int clients : {1, 2, 4, 6, 8, 12}) {
    const nlohmann::json figures =
        json_of(split(fmt::format("serve npu gpt2 --concurrency {} --set llm.prompt_tokens=8 --set "
                                  "llm.output_tokens=20 --fidelity roofline "
                                  "--set stack.sampling_overhead=2ms --set "
                                  "stack.sequence_overhead=50us --no-cache",
                                  clients),
                      " "))
            .at("serving");
    table += fmt::format("gpt2,vllm,8,20,{},,{}\n", clients,
                         1000 * figures["tpot_s"]["mean"].get<double>());
  }
  const std::string path = served.scratch.write("runs.csv", table);
  const std::string fitted = served.scratch.path("fitted.yaml");
  const auto worst = [&](const std::string& config) {
    return json_of({"validate", config, path, "--rows", "odd", "--fidelity", "roofline",
                    "--no-cache"})["groups"][0]["worst_error_pct"]
        .get<double>();
  };
  CHECK(worst("npu") > 20);
  REQUIRE(run_xsim({"calibrate", "npu", path, "--rows", "even", "--fidelity", "roofline",
                    "--no-cache", "-o", fitted, "--free", "stack.sampling_overhead", "--free",
                    "stack.sequence_overhead"})
              .exit_code == 0);
  CHECK(worst(fitted) < 1);
}

TEST_CASE("validate reads each kind of serving table as it is", "[serving][long]") {
  if (!has_reference_data()) return;
  for (const auto& [machine, table, metric] : std::vector<std::array<std::string, 3>>{
           {"h100", "h100_sxm.serving_llama70b", "tpot_s.mean"},
           {"h100", "h100_sxm.serving_moe", "tpot_s.mean"},
           {"h100", "h100_sxm.trtllm_offline", "output_tokens_per_s"},
           {"b200", "serving_disagg", "tpot_s.mean"}}) {
    const std::vector<std::string> lines =
        split(read_file(shared_path("systems/" + table + ".csv")), "\n");
    const Scratch scratch;
    const nlohmann::json row =
        json_of({"validate", machine, scratch.write("one.csv", lines[0] + '\n' + lines[5]),
                 "--fidelity", "roofline", "--set", "kv_dtype=fp8", "--set",
                 "stack.sequence_overhead=0us", "--no-cache"})["rows"][0];
    INFO(row);
    CHECK(row["metric"] == metric);
    // With hardly any host, the roofline is too fast, but not tenfold.
    const double ratio = row["predicted"].get<double>() / row["measured"].get<double>();
    CHECK((metric == "tpot_s.mean" ? ratio : 1 / ratio) == Approx(0.55).margin(0.45));
  }
}

TEST_CASE("plan: a backlog that grows in the running batch is an overload", "[serving][long]") {
  const Process process = run_xsim({"plan", "npu", "tiny-llm", "--rate", "8", "--ttft", "3s",
                                    "--dtype", "bf16", "--set", "llm.output_tokens=2500",
                                    "--max-chips", "1", "--fidelity", "roofline", "--no-cache"});
  CHECK(process.exit_code == 1);
  CHECK_THAT(process.err, Contains("overloaded"));
}

}  // namespace
}  // namespace xsim::test
