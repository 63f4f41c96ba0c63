#include "sim/base/text.hpp"
#include "sim/report/json.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

// Metrics, mixed variants and maps through the command, against other commands. The roofline keeps
// them quick.
namespace xsim::test {
namespace {

Process bounded(const std::string& line) {
  return run_xsim(split(line + " --fidelity roofline --jobs 1", " "));
}

Json json_of(const std::string& line) {
  const Process process = bounded(line + " --format json");
  INFO(line << ": " << process.err);
  REQUIRE(process.exit_code == 0);
  return Json::parse(process.out);
}

double value_of(const std::string& flags) {
  return json_of("crossover h100 llm " + flags)["variants"][0]["points"][0]["value"];
}

TEST_CASE("each metric of a crossover is that of a run, and the output names it") {
  const Json run = json_of("h100 llm --dtype w4a16 --set llm.batch=4");
  const auto [metric, figure] =
      GENERATE(table<std::string, std::string>({{"time", "/total/time_s"},
                                                {"ttft", "/llm/ttft_s"},
                                                {"tpot", "/llm/tpot_s"},
                                                {"energy", "/total/energy_j"}}));
  const Json found = json_of(
      "crossover h100 llm --baseline bf16 --against w4a16 --vary batch=4..4 --metric " + metric);
  CHECK(found["metric"] == metric);
  CHECK(found["variants"][0]["points"][0]["value"].get<double>() ==
        Approx(run[Json::json_pointer(figure)].get<double>()).epsilon(0.005));
}

TEST_CASE("a variant's parts change what the same flags of a run do") {
  const auto [variant, flags] = GENERATE(table<std::string, std::string>(
      {{"kv:fp8", "h100 llm --kv-dtype fp8"},
       {"W4A16+kv:fp8", "h100 llm --dtype w4a16 --kv-dtype fp8"},
       {"weights:int8+tp:2", "h100 llm --weight-dtype int8 --set llm.tensor_parallel=2"},
       {"linear:fp8+on:b200", "b200 llm --set llm.linear_dtype=fp8"},
       {"dram.clock=1GHz", "h100 llm --set dram.clock=1GHz"}}));
  CHECK(value_of("--vary batch=64..64 --against " + variant) ==
        json_of(flags + " --set llm.batch=64")["total"]["time_s"].get<double>());
}

TEST_CASE("a variant keeps the baseline's other parts") {
  CHECK(value_of("--vary batch=8..8 --baseline bf16+tp:2+kv:fp8 --against w4a16") ==
        value_of("--vary batch=8..8 --against w4a16+tp:2+kv:fp8"));
}

TEST_CASE("a variant with the workload's own dtype is not taken for the baseline") {
  const Json found = json_of(
      "crossover h100 llm --against bf16,tp:2 --set kv_dtype=fp8 --metric tpot --vary "
      "batch=64..64");
  CHECK(found["variants"][0]["verdict"] == "never");
}

TEST_CASE("a served crossover gives each kind of a run's warnings once") {
  const Process process = bounded(
      "crossover h100 tiny-llm --against fp8 --no-cache --vary concurrency=8..16 --set "
      "serving.count=4");
  CHECK(split(process.err, "\n").size() == 1);
  CHECK_THAT(process.err, Contains("bf16 at concurrency=8: only 4 of the 8 clients"));
}

TEST_CASE("a baseline that does not fit is reported, and is never best") {
  const std::string line = "crossover t4 llm --baseline fp16 --against w4a16 --vary batch=1..64";
  CHECK_THAT(bounded(line).err, Contains("the baseline fp16 does not fit in memory from batch="));
  const Json found = json_of(line);
  REQUIRE(found["best"].size() == 2);
  CHECK(found["best"][0]["name"] == "w4a16");
  CHECK(found["best"][1]["name"].is_null());
  const auto fits = [](const Json& batch) {
    return json_of("t4 llm --dtype w4a16 --set llm.batch=" + batch.dump())["llm"]["fits"]
        .get<bool>();
  };
  CHECK(fits(found["best"][0]["to"]));
  CHECK(!fits(found["best"][1]["from"]));
}

TEST_CASE("the best of several machines is named with its machine") {
  const Json best =
      json_of("crossover t4 h100 linear --baseline fp16 --against int8 --vary m=512..1024")["best"];
  CHECK(best[0]["name"] == "int8 on h100");
}

TEST_CASE("a served variant has the figures of serve") {
  const std::string load = " --no-cache --set chip_hour_price=3.6 --set llm.output_tokens=16";
  const Json served = json_of(
      "serve h100 llm --concurrency 4 --set serving.draft_tokens=2 --set "
      "serving.acceptance_length=2" +
      load)["serving"];
  const auto [metric, figure] =
      GENERATE(table<std::string, std::string>({{"tpot", "/tpot_s/mean"},
                                                {"throughput", "/output_tokens_per_s_per_chip"},
                                                {"cost", "/cost_per_million_tokens"}}));
  CHECK(value_of("--against spec:2@2 --vary concurrency=4..4 --metric " + metric + load) ==
        Approx(served[Json::json_pointer(figure)].get<double>()));
}

TEST_CASE("a tighter latency limit takes fewer clients, and one that none meets cannot win") {
  const Json points = json_of(
      "crossover h100 llm --against fp8 --metric throughput --no-cache --set llm.output_tokens=16 "
      "--set serving.max_sequences=16 --vary serving.max_tpot=1ms..40ms")["variants"][0]["points"];
  CHECK(points.front()["verdict"] == "neither");
  CHECK(points.front()["obstacle"] == "keeps the latency limits for no request");
  const auto first_met =
      std::ranges::find_if(points, [](const Json& each) { return each["obstacle"].is_null(); });
  REQUIRE(first_met != points.end());
  CHECK(first_met->at("clients") < points.back()["clients"]);
  CHECK(first_met->at("value") < points.back()["value"]);
}

TEST_CASE("an overloaded variant is not best by a time") {
  const Json found =
      json_of("crossover h100 llm --against fp8 --metric tpot --no-cache --vary rate=400..400");
  CHECK(found["variants"][0]["points"][0]["obstacle"] == "is overloaded");
  CHECK(found["best"][0]["name"].is_null());
}

TEST_CASE("a crossover names the unit that multiplies, and a dtype that the machine lacks") {
  const Process process = bounded("crossover a100 linear --against fp8 --vary m=4096..4096");
  CHECK_THAT(process.out, Contains("fp32 is limited by the vector lanes"));
  CHECK_THAT(process.err, Contains("fp8 on a100: the machine has no fp8 arithmetic"));
}

TEST_CASE("another machine that takes the baseline's price gets a warning") {
  const std::string line =
      "crossover h100 tiny-llm --metric cost --no-cache --vary concurrency=1..1 --baseline "
      "chip_hour_price=3 --against on:h200";
  CHECK_THAT(bounded(line).err, Contains("takes the baseline's price"));
  CHECK_THAT(bounded(line + "+chip_hour_price=4").err, !Contains("price"));
}

TEST_CASE("a variant that is the baseline gets a warning") {
  const std::string line = "crossover h100 linear --baseline bf16 --against ";
  CHECK_THAT(bounded(line + "bf16,fp8").err, Contains("--against bf16: this is the baseline"));
  CHECK(bounded(line + "fp8").err.empty());
}

TEST_CASE("with more bandwidth, int8 arithmetic overtakes int4 weights sooner") {
  const std::string line =
      "crossover a100 linear --baseline w4a16 --against int8 --vary m=1..1024 --vary "
      "bandwidth=250GB/s..4TB/s";
  const Json found = json_of(line);
  std::map<Count, Count> last_of_int4;
  for (const Json& cell : found["map"]) {
    if (cell["name"] == "w4a16") last_of_int4[cell["second_at"]] = cell["at"];
  }
  CHECK(last_of_int4.at(250'000) == Approx(16 * last_of_int4.at(4'000'000)).epsilon(0.5));
  CHECK_THAT(bounded(line).out,
             Contains("linear on a100") && Contains("bandwidth down") && Contains("B  int8"));
  CHECK(found["machines"] == Json{"a100"});
}

TEST_CASE("a crossover refuses what it cannot answer, and names the cause") {
  const auto [flags, message] = GENERATE(table<std::string, std::string>(
      {{"linear --metric tpot", "only an `llm` has tokens"},
       {"linear --metric throughput", "only an `llm` can be served"},
       {"llm --metric cost --against fp8", "chip_hour_price"},
       {"llm --against kb:fp8", "did you mean \"kv\""},
       {"llm --against fp8+int8", "two dtypes"},
       {"llm --against on:a100+on:h200", "two machines"},
       {"llm --against llm.bach=2", "batch"},
       {"llm --against llm.batch=2", "the axis sets this key too"},
       {"llm --against on:h101", "h101"},
       {"llm --against tp:3", "comparing tp:3 with"},
       {"llm --against spec:3", "acceptance_length"},
       {"linear --vary m=1..2 --vary n=1..2 --vary k=1..2", "only two axes"},
       {"linear --vary m=1..2 --vary size=1..2", "two different ones"},
       {"linear --vary bandwidth=1TB/s..2TB/s --against dram.clock=3GHz",
        "the axis sets this key too"},
       {"linear --vary bandwidth=1..2", "range of rates"},
       {"linear --metric energy --measure", "only the time"},
       {"linear --metric energy --policy p.json", "shorter time"}}));
  const Process process = bounded("crossover h100 " + flags);
  CHECK(process.exit_code == 2);
  CHECK_THAT(process.err, Contains(message));
}

}  // namespace
}  // namespace xsim::test
