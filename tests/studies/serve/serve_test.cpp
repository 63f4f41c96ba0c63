#include <fstream>
#include <set>

#include "sim/serving/settings.hpp"
#include "tests/report/page/browser.hpp"
#include "tests/studies/serve/served.hpp"

namespace xsim::test {
namespace {

TEST_CASE("serve: JSON, CSV and the table agree", "[serving]") {
  const Served served;
  const std::string flags = "--set chip_hour_price=3.6 --set serving.replicas=2 --tpot 1s";
  const nlohmann::json figures = json_of(served.words("serve npu", flags)).at("serving");
  const auto rows = read_csv(output_of(served.words("serve npu", flags + " --format csv")));
  REQUIRE(rows.size() == 40);
  double ttft_s = 0;
  double tokens = 0;
  for (const auto& row : rows) {
    ttft_s += std::stod(row.at("first_token_s")) - std::stod(row.at("arrival_s"));
    tokens += std::stod(row.at("output_tokens"));
  }
  const double duration_s = figures.at("duration_s");
  CHECK(figures["ttft_s"]["mean"] == Approx(ttft_s / 40));
  CHECK(figures["output_tokens_per_s"] == Approx(tokens / duration_s));
  CHECK(figures["chips"] == 2);
  CHECK(figures["within_limits"] == 1);
  CHECK(figures["cost_per_million_tokens"] == Approx(2 * duration_s * 0.001 * 1e6 / tokens));
  CHECK_THAT(output_of(served.words("serve npu", flags)), Contains("40 of 40 requests"));
}

TEST_CASE("serve: one request costs what a run of it does", "[serving][long]") {
  const std::string sizes =
      "npu llm --set llm.num_hidden_layers=4 --set llm.prompt_tokens=128 --jobs 1";
  const nlohmann::json alone = json_of(split(sizes, " ")).at("llm");
  const nlohmann::json served = json_of(split("serve " + sizes +
                                                  " --no-cache --concurrency 1 --set "
                                                  "serving.count=1 --set serving.engine=none",
                                              " "))
                                    .at("serving");
  CHECK(served["ttft_s"]["mean"] == Approx(alone["ttft_s"].get<double>()).epsilon(0.03));
  CHECK(served["tpot_s"]["mean"] == Approx(alone["tpot_s"].get<double>()).epsilon(0.03));
  CHECK(served["joules_per_token"] ==
        Approx(alone["joules_per_token"].get<double>()).epsilon(0.03));
}

TEST_CASE("serve: weights that fit the scratchpads stay there", "[serving]") {
  const auto tpot_s = [](const std::string& more) {
    return json_of(
               split("serve npu tiny-llm --no-cache --concurrency 1 --set serving.count=1 --set "
                     "serving.engine=none" +
                         more,
                     " "))["serving"]["tpot_s"]["mean"]
        .get<double>();
  };
  CHECK(tpot_s("") < 0.9 * tpot_s(" --set place.weights=hbm"));
}

TEST_CASE("serve: remembered costs are within 3% of whole ragged steps", "[serving][long]") {
  const std::string machine = GENERATE("npu", "a100");
  const nlohmann::json steps =
      json_of(
          split("serve " + machine +
                    " llm --set llm.num_hidden_layers=8 --set llm.vocab_size=8192 "
                    "--set llm.prompt_tokens=400 --set llm.output_tokens=24 --concurrency 12 --set "
                    "serving.count=36 --set serving.length_ratio=0.1 --set "
                    "serving.max_step_tokens=256 "
                    "--check-steps 6 --no-cache",
                " "))
          .at("checked_steps");
  REQUIRE(steps.size() == 6);
  CHECK(std::ranges::any_of(
      steps, [](const auto& step) { return step["decodes"] > 1 && step["prompts"] > 0; }));
  for (const nlohmann::json& step : steps) {
    INFO(machine << ' ' << step);
    CHECK(step["used_s"] == Approx(step["whole_s"].get<double>()).epsilon(0.03));
  }
}

TEST_CASE("serve: the cache changes no bit of a result", "[serving]") {
  const Served served;
  const Words words = served.words("serve npu", "--format json");
  const std::string folder = served.scratch.path("cache");
  const std::string expected =
      output_of({"serve", "npu", served.workload, "--format", "json", "--no-cache"});
  SECTION("after a kill, and with damaged entries") {
    // The run is killed as soon as it has kept something.
    run_xsim_in_shell(
        R"sh("$@" & until [[ -n $(ls "$0"/*/ 2>/dev/null) ]]; do :; done; kill -KILL $!; wait)sh",
        folder, words);
    CHECK(output_of(words) == expected);
    CHECK(output_of(words) == expected);
    int entries = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder + "/launches-v1"))
      std::fstream(entry.path()).put(++entries % 2 == 0 ? '0' : '\0');
    CHECK(entries > 10);
    CHECK(output_of(words) == expected);
  }
  SECTION("with two runs at once") {
    const Process both =
        run_xsim_in_shell(R"("$@" > "$0" & "$@"; wait)", served.scratch.path("other"), words);
    CHECK(both.err.empty());
    CHECK(both.out == expected);
    CHECK(read_file(served.scratch.path("other")) == expected);
  }
  SECTION("of another machine, model or layout") {
    output_of(words);
    for (const char* change :
         {"hbm.channels=2", "llm.intermediate_size=512", "llm.tensor_parallel=2", "kv_dtype=fp8"}) {
      Words changed = words;
      changed.insert(changed.end(), {"--set", change});
      CHECK(output_of(changed) != expected);
    }
  }
}

TEST_CASE("serve: every key has an effect", "[serving][long]") {
  const Served served;
  const std::string trace =
      served.scratch.write("t.csv", "arrival_ms,input_tokens,output_tokens\n0,9,2\n9,9,2");
  const std::string busy = "rate=1e5 ";
  const std::string drafts = "draft_tokens=2 acceptance_length=2 ";
  const std::string tight = busy + "kv_tokens=64 ";
  std::set<std::string> covered;
  for (const std::string& changes : Words{"engine=trtllm",
                                          "rate=9",
                                          "concurrency=2",
                                          "requests=" + trace,
                                          "count=9",
                                          "length_ratio=1",
                                          "shared_prefix_tokens=16",
                                          "requests=" + trace + " speedup=2",
                                          "seed=2",
                                          busy + "max_sequences=2",
                                          "max_step_tokens=8",
                                          busy + "chunked_prefill=false",
                                          busy + "mixed_steps=false",
                                          tight + "output_reserve=1",
                                          "shared_prefix_tokens=16 prefix_cache=false",
                                          "async_scheduling=false",
                                          drafts + "draft_tokens=3",
                                          drafts + "acceptance_length=3",
                                          drafts + "draft_model=gpt2",
                                          drafts + "draft_layers=2",
                                          "memory_fraction=0.5",
                                          "memory_basis=free",
                                          "kv_tokens=999",
                                          tight + "block_tokens=2",
                                          "max_graph_tokens=0",
                                          "graph_multiple=32",
                                          "replicas=2",
                                          "concurrency=5 replicas=2 router=round_robin",
                                          "prefill.replicas=1",
                                          "max_ttft=1s",
                                          "max_tpot=1s"}) {
    INFO(changes);
    std::string before;
    std::string after;
    for (const std::string& change : split(changes, " "))
      before = std::exchange(after, fmt::format("{} --set serving.{}", after, change));
    CHECK(served.figures(before) != served.figures(after));
    covered.insert(split(split(changes, " ").back(), "=.").front());
  }
  const auto on_two = [&](const std::string& flags) {
    return json_of(served.words("serve npu", "--set llm.tensor_parallel=2" + flags)).at("serving");
  };
  CHECK(on_two("") != on_two(" --set serving.collectives=nccl"));
  covered.insert("collectives");
  CHECK(served.figures("") != served.figures("--set stack.request_overhead=1s"));
  CHECK(served.figures(
            "--set serving.prefill.tensor_parallel=2 --set serving.prefill.replicas=3 --set "
            "serving.prefill.pipeline_parallel=2 --set serving.prefill.data_parallel=2")["chips"] ==
        25);
  for (const Parameter& key : serving::serving_parameters()) CHECK(covered.contains(key.name));
}

TEST_CASE("serve: the cache's size follows the model's layers", "[serving]") {
  const Served served;
  // A token takes 2 layers x 2 x 2 heads x 32 x 2 B; the weights are under 2 MiB.
  CHECK(served.figures("--set serving.memory_fraction=0.5")["kv_tokens"] ==
        Approx(real(16 * GiB) / 512).epsilon(1e-3));
  const std::string long_ones =
      "--set llm.prompt_tokens=4000 --set serving.kv_tokens=200 --set serving.count=2";
  CHECK(served.figures(long_ones)["rejected"] == 2);
  CHECK(served.figures(long_ones +
                       " --set llm.model_type=mistral --set llm.sliding_window=100")["rejected"] ==
        0);
}

TEST_CASE("serve: every kind of layer is served", "[serving][long]") {
  const std::string model =
      GENERATE("nemotron-3-nano", "gemma-3-27b", "llama-4-scout --set llm.tensor_parallel=4",
               "deepseek-v3.2 --set llm.data_parallel=16 --set llm.expert_parallel=16 --set "
               "serving.draft_tokens=1 "
               "--set serving.acceptance_length=1.8");
  const nlohmann::json figures =
      json_of(split("serve h100 " + model +
                        " --concurrency 2 --set serving.count=2 "
                        "--set llm.output_tokens=4 --fidelity roofline --no-cache",
                    " "))
          .at("serving");
  CHECK(figures["completed"] == 2);
  CHECK(figures["ttft_s"]["p50"] > figures["tpot_s"]["p50"]);
}

TEST_CASE("serve: what goes wrong is said", "[serving]") {
  const Served served;
  for (const auto& [flags, code, message] : std::vector<std::tuple<std::string, int, std::string>>{
           {"--rate 1e4 --set serving.max_sequences=1", 0, "the system is overloaded"},
           {"--set serving.kv_tokens=16", 0, "can never fit the KV cache"},
           {"--rate 1e3 --set serving.max_step_tokens=2048 --set llm.output_tokens=400 --set "
            "llm.prompt_tokens=1",
            0, "too short to show"},
           {"--concurrency 99", 0, "only 40 of the 99 clients"},
           {"--set serving.kv_tokens=8", 2, "less than one block"},
           {"--set llm.batch=4", 0, "batch has no effect"},
           {"--set serving.speedup=2", 0, "speedup has no effect"},
           {"--rate 1 --concurrency 2", 2, "rate is given too"},
           {"--rate fast", 2, R"(--rate: serving.rate: "fast" is not a number)"},
           {"--set serving.max_sequence=2", 2, R"(did you mean "max_sequences")"},
           {"--set serving.engine=vlm", 2, R"(did you mean "vllm")"},
           {"--set serving.draft_tokens=2", 2, "needs acceptance_length"},
           {"--set serving.block_tokens=3", 2, "power of two"},
           {"--set llm.vocab_size=1e8", 2, "leaves no KV cache"},
           {"--set llm.head=none", 2, "only a decoder that generates"},
           {"--requests none.csv", 2, "no such file"}}) {
    const Process process = run_xsim(served.words("serve npu", "--fidelity roofline " + flags));
    CHECK_THAT(process.err, Contains(message));
    CHECK(process.exit_code == code);
  }
  CHECK_THAT(run_xsim({"serve", "npu", "tiny-llm"}).err, Contains("there is no load"));
  CHECK_THAT(run_xsim({"npu", served.workload}).err, Contains("serving has no effect"));
}

TEST_CASE("serve: the timeline has each step and request, within its limit", "[serving]") {
  const Served served;
  const std::string path = served.scratch.path("t.json");
  const auto events = [&] { return nlohmann::json::parse(read_file(path)).at("traceEvents"); };
  const nlohmann::json figures = served.figures("--timeline " + path);
  std::map<std::string, int> counts;
  for (const nlohmann::json& event : events()) ++counts[event.value("cat", "")];
  CHECK(counts["request"] == 40);
  CHECK(counts["step"] == figures["steps"]);
  CHECK(served.figures("--timeline-events 100 --timeline " + path) == figures);
  CHECK(events().size() <= 100);
}

TEST_CASE("serve: the page draws the latencies and the usage", "[serving][long]") {
  if (!has_chromium()) return;
  const Served served;
  const Seen page = page_of(served.words("serve npu", "--fidelity roofline"));
  CHECK(column(page.at("charts"), "/name") ==
        Seen{"Queue and batch", "KV cache in use", "Distribution of TTFT", "Distribution of TPOT",
             "Distribution of ITL", "Distribution of Latency"});
  const Seen plans = page_of(served.words("plan npu", "--fidelity roofline --tpot 1s"));
  CHECK(column(plans.at("charts"), "/name") ==
        Seen{"TTFT against throughput", "TPOT against throughput"});
}

TEST_CASE("serve: no output replaces the engine's file or the model's", "[serving]") {
  const Served served;
  const auto [key, text] = GENERATE(table<std::string, std::string>(
      {{"serving.engine", "version: 1\nserving: {max_sequences: 8}\n"},
       {"llm.model",
        "{num_hidden_layers: 1, hidden_size: 64, intermediate_size: 64, "
        "num_attention_heads: 2, vocab_size: 64}\n"}}));
  const std::string file = served.scratch.write("input.yaml", text);
  const Process process = run_xsim(served.words(
      "serve npu", fmt::format("--fidelity roofline --set {0}={1} --html {1}", key, file)));
  CHECK(process.exit_code == 2);
  CHECK_THAT(process.err, Contains("input"));
  CHECK(read_file(file) == text);
}

}  // namespace
}  // namespace xsim::test
