#include <nlohmann/json.hpp>

#include "sim/studies/advise/diagnosis.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

std::string printed(const Words& words) {
  const Process process = run_xsim(words);
  INFO(process.err);
  REQUIRE(process.exit_code == 0);
  return process.out;
}

Json json_of(Words words) {
  words.insert(words.end(), {"--format", "json"});
  return Json::parse(printed(words));
}

TEST_CASE("advice: each remedy's flags give its time, energy and area, and the best comes first",
          "[long]") {
  const Scratch scratch;
  const std::string ops = scratch.write("ops.yaml", R"(ops:
  - {op: matmul, m: 48, n: 256, k: 256}
  - {op: softmax, m: 16, n: 512, after: []})");
  Words given = split(GENERATE("npu tiny-llm --set llm.output_tokens=2 --set llm.tensor_parallel=2",
                               "npu OPS --set hbm.channels=4 --dtype w8a16 --fidelity exact",
                               "t4 OPS", "cpu OPS --dtype fp32"),
                      " ");
  std::ranges::replace(given, std::string("OPS"), ops);
  Words words{"advise", "--remedies", "100"};
  words.insert(words.end(), given.begin(), given.end());
  const Json advice = json_of(words);
  const Json before = json_of(given).at("total");
  CHECK(advice.at("total") == before);
  double shares = 0;
  for (const Json& bottleneck : advice.at("bottlenecks")) {
    CHECK(bottleneck.at("share") >= 0);
    shares += bottleneck.at("share").get<double>();
  }
  CHECK(shares == Approx(1).epsilon(1e-9));

  CHECK(advice.at("remedies").size() >= 7);
  double last = HUGE_VAL;
  for (const Json& remedy : advice.at("remedies")) {
    INFO(remedy.dump());
    Words command = advice.at("command");
    command.erase(command.begin());
    for (const Json& flag : remedy.at("flags")) command.push_back(flag);
    const Json run = json_of(command);
    for (const char* key : {"time_s", "energy_j", "area_mm2"})
      CHECK(run["total"].at(key) == remedy.at(key));
    const auto throughput = [](const Json& total) {
      return total["macs"].get<double>() / total["time_s"].get<double>();
    };
    const double speedup = remedy.at("speedup");
    CHECK(speedup == Approx(throughput(run["total"]) / throughput(before)));
    CHECK(speedup <= std::exchange(last, speedup));
  }
}

TEST_CASE("advice: a case made to have one bottleneck is told of it, and of a remedy") {
  const auto [op, flags, bottleneck, remedy] =
      GENERATE(table<const char*, const char*, const char*, const char*>(
          {{"matmul, m: 1, n: 1024, k: 1024", "hbm.channels=2", "memory_bandwidth",
            "hbm.channels=4"},
           {"matmul, m: 1024, n: 1024, k: 1024", "array.cols=16", "compute", "array.cols=32"},
           {"matmul, m: 2048, n: 8, k: 512", "array.rows=8", "array_fill", "array.rows=16"},
           {"norm, m: 1, n: 64", "stack.launch_overhead=8us", "launch",
            "stack.launch_overhead=5000cycles"},
           {"elementwise, m: 256, n: 1024", "buffer.requests_in_flight=1", "latency",
            "buffer.requests_in_flight=2"}}));
  const Scratch scratch;
  const Json advice =
      json_of({"advise", "npu", scratch.write("op.yaml", fmt::format("ops: [{{op: {}}}]", op)),
               "--set", flags});
  INFO(advice["bottlenecks"].dump() << advice["remedies"].dump());
  CHECK(advice["bottlenecks"][0]["name"] == bottleneck);
  CHECK(advice["bottlenecks"][0]["share"] > 0.6);
  CHECK(std::ranges::any_of(advice["remedies"], [&, flag = remedy](const Json& each) {
    return each["flags"][1] == flag && each["speedup"] > 1.5;
  }));
}

TEST_CASE("advice: a full scratchpad is offered banks and ports") {
  const Scratch scratch;
  const std::string op = scratch.write("op.yaml", "ops: [{op: matmul, m: 1024, n: 1024, k: 1024}]");
  const Json advice = json_of({"advise", "npu", op, "--set", "buffer.banks=2", "--set",
                               "buffer.bank_width=16B", "--set", "buffer.ports=1"});
  INFO(advice["remedies"].dump());
  std::map<std::string, double> speedups;
  for (const Json& remedy : advice.at("remedies")) speedups[remedy["flags"][1]] = remedy["speedup"];
  CHECK(speedups["buffer.banks=4"] > 1.5);
  CHECK(speedups["buffer.ports=2"] > 1.1);
}

TEST_CASE("advice: an LLM whose 16-bit head takes longest is offered a quantised one", "[long]") {
  const Json advice =
      json_of({"advise", "h100", "llm", "--dtype", "w4a16", "--set", "llm.num_hidden_layers=1",
               "--set", "llm.prompt_tokens=1", "--set", "llm.output_tokens=1", "--set",
               "stack.engine=none", "--remedies", "100"});
  std::map<std::string, double> speedups;
  for (const Json& remedy : advice.at("remedies"))
    speedups[remedy.at("name")] = remedy.value("speedup", 0.0);
  CAPTURE(advice["remedies"].dump());
  CHECK(speedups["int4 embedding and output head"] > 1.2);
  // The layers' weights are narrower than that already.
  CHECK_FALSE(speedups.contains("int8 weights"));
}

TEST_CASE("advice: an op's cycles are shared out as the manual says") {
  OpResult op{"op", "matmul", 1, {}, {}, {6, 1, 4}};
  Figures& figures = op.figures;
  figures.time_s = 100;
  figures.macs = 1;
  figures.compute_roof_s = 20;
  figures.cycles.spent = {30, 8, 2, 20, 10, 15, 10, 5};
  figures.bottleneck = Bottleneck::memory;
  const auto seconds_with = [&](double dram_peak_s) {
    figures.dram_peak_s = dram_peak_s;
    const ByLimit time = seconds_by_limit(op, true);
    return std::vector(time.values.begin(), time.values.end());
  };
  // Six blocks fill three quarters of two rounds of four cores. 80 s are spent on the chip.
  CHECK_THAT(seconds_with(20),
             Catch::Matchers::Approx(std::vector<double>{5, 15, 20, 10, 20, 15, 5, 10}));
  CHECK_THAT(seconds_with(64),
             Catch::Matchers::Approx(std::vector<double>{64, 0, 16, 0, 0, 15, 5, 0}));
}

TEST_CASE("advice: the table's flags work in a shell, and the jobs change nothing") {
  const Scratch scratch;
  const std::string ops = scratch.write("it's $here.yaml", "ops: [{op: norm, m: 64, n: 512}]");
  const std::string table = printed({"advise", "npu", ops, "--remedies", "2", "--jobs", "1"});
  CHECK(table == printed({"advise", "npu", ops, "--remedies", "2", "--jobs", "2"}));
  CHECK_THAT(table, Contains("speed-up") && Contains("more not simulated"));
  const std::size_t from = table.find("xsim run");
  const std::string command = table.substr(from, table.find('\n', from) - from);
  CHECK(must_spawn({"sh", "-c", "printf '%s|' " + command}).out == "xsim|run|npu|" + ops + '|');

  const auto rows =
      read_csv(printed({"advise", "npu", "ffn", "--remedies", "1", "--format", "csv"}));
  CHECK(rows.size() == 2 + limit_names.size());
  CHECK_THAT(rows.back().at("command"), StartsWith("xsim run npu ffn --"));
  CHECK(run_xsim({"advise", "npu", ops, "--fidelity", "roofline"}).exit_code == 2);
}

TEST_CASE("advice: a remedy that cannot run is listed with its reason") {
  const Scratch scratch;
  const Json advice =
      json_of({"advise", "npu", scratch.write("op.yaml", "ops: [{op: norm, m: 64, n: 512}]"),
               "--set", "vector.alus=64", "--remedies", "100"});
  CHECK_THAT(advice["remedies"].back().at("error"), Contains("vector.alus=128"));
  CHECK(advice["remedies"].front().at("speedup") > 1);
}

}  // namespace
}  // namespace xsim::test
