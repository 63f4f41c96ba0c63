#include <nlohmann/json.hpp>

#include "sim/studies/crossover/sentence.hpp"
#include "sim/studies/policy/rule.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

using nlohmann::json;
using Words = std::vector<std::string>;

json variants_of(Words arguments, const Words& more = {}) {
  arguments.insert(arguments.end(), more.begin(), more.end());
  arguments.insert(arguments.end(), {"--format", "json", "--jobs", "1"});
  const Process process = run_xsim(arguments);
  INFO(process.err);
  REQUIRE(process.exit_code == 0);
  return json::parse(process.out)["variants"];
}

Words weight_only(const std::string& range = "1..1024") {
  return {"crossover", "a100",  "linear", "--baseline", "bf16",
          "--against", "w4a16", "--vary", "m=" + range};
}

TEST_CASE("int4 weights stop paying sooner with more bandwidth, and later with more compute",
          "[long]") {
  const json usual = variants_of(weight_only())[0];
  const auto crossing = [](const json& variant) {
    return variant.at("crossings").at(0).at("at").get<Count>();
  };
  CHECK(usual["wins"][0][0] == 1);
  CHECK(usual["wins"][0][1] == crossing(usual));
  CHECK(usual["points"][0]["speedup"].get<double>() == Approx(2.5).margin(0.5));
  CHECK(crossing(usual) >= 128 / 1.5);
  CHECK(crossing(usual) <= 192 * 1.5);
  CHECK_THAT(usual["sentence"].get<std::string>(),
             Contains("stops paying") && Contains("tensor cores"));
  CHECK(crossing(variants_of(weight_only(), {"--set", "dram.clock=3186MHz"})[0]) < crossing(usual));
  CHECK(crossing(variants_of(weight_only(), {"--set", "clock=2640MHz"})[0]) > crossing(usual));
}

TEST_CASE("a crossing has an interval only on a calibrated machine", "[long]") {
  const json bare =
      variants_of(weight_only("64..256"), {"--set", "calibration="})[0]["crossings"][0];
  CHECK(bare["low"].is_null());
  const auto with_errors = [](int percent) {
    return variants_of(
        weight_only("64..256"),
        {"--set", fmt::format("calibration={{measurements: a, rows: 9, median_error_pct: 2, "
                              "low_error_pct: -{0}, high_error_pct: {0}}}",
                              percent)})[0]["crossings"][0];
  };
  const json narrow = with_errors(3);
  const json wide = with_errors(20);
  CHECK(narrow["low"] <= narrow["at"]);
  CHECK(narrow["high"] >= narrow["at"]);
  CHECK(wide["low"] < narrow["low"]);
  CHECK(wide["confidence"] < narrow["confidence"]);
}

TEST_CASE("a variant may always win, never win or tie, along any kind of axis", "[long]") {
  const json variants =
      variants_of({"crossover", "a100", "linear", "--baseline", "bf16", "--against",
                   "int8,fp32,fp16", "--vary", "l2.size=256KiB..512KiB"});
  CHECK(variants[0]["verdict"] == "always");
  CHECK(variants[1]["verdict"] == "never");
  CHECK(variants[2]["verdict"] == "tie");
  const json blocked =
      variants_of({"crossover", "t4", "square", "--against", "q4_k", "--vary", "size=100..800"});
  for (const json& point : blocked[0]["points"]) CHECK(point["at"].get<Count>() % 256 == 0);
  CHECK(variants_of({"crossover", "t4", "a100", "tiny-llm", "--against", "fp16", "--vary",
                     "llm.batch=1..2"})[1]["machine"] == "a100");
}

TEST_CASE("a bad axis, range or dtype is refused with the choices") {
  const auto [flag, value, message] = GENERATE(
      table<std::string, std::string, std::string>({{"--vary", "q=1..4", "m, n, k"},
                                                    {"--vary", "m=9..2", "reversed"},
                                                    {"--vary", "m=", "empty"},
                                                    {"--vary", "m=1,16", "searches a range"},
                                                    {"--vary", "hbm.chanels=1..4", "channels"},
                                                    {"--against", "int3", "w4a16"}}));
  const Process process = run_xsim({"crossover", "npu", "linear", flag, value});
  CHECK(process.exit_code == 2);
  CHECK_THAT(process.err, Contains(message));
}

TEST_CASE("threads and an accelerator pay only above some size", "[long]") {
  const json threads = variants_of(
      {"dispatch", "cpu", "square", "--vary", "size=8..256", "--question", "threads"})[0];
  CHECK(threads["losses"][0][0] == 8);
  CHECK(threads["wins"].back()[1] == 256);
  const auto speedup = [](const Words& flags) {
    return variants_of({"dispatch", "cpu", "a100", "linear", "--vary", "m=1..1"},
                       flags)[0]["points"][0]["speedup"]
        .get<double>();
  };
  const double usual = speedup({});
  CHECK(usual > 10);
  CHECK(speedup({"--copy-weights"}) < 1);
  CHECK(speedup({"--copy-weights", "--link", "pcie5"}) > 1.3 * speedup({"--copy-weights"}));
  CHECK(speedup({"--no-pool"}) < 0.6 * usual);
  CHECK(speedup({"--calls", "10"}) < 0.1 * usual);
}

/// One thread takes `size` microseconds and two take `even`.
std::string thread_times(Count even) {
  std::string csv = "op,dtype,m,n,k,threads,time_us\n";
  for (Count size = 8; size <= 256; size *= 2)
    csv +=
        fmt::format("matmul,fp32,{0},{0},{0},1,{0}\nmatmul,fp32,{0},{0},{0},2,{1}\n", size, even);
  return csv;
}

TEST_CASE("a policy learns from measurements, and its header agrees with its JSON") {
  const Scratch scratch;
  const std::string stored = scratch.path("policy.json");
  const std::string times = scratch.write("times.csv", thread_times(180));
  const Words sweep{"dispatch",   "cpu",     "square",    "--vary", "size=8..256",
                    "--question", "threads", "--threads", "2"};
  const json measured = variants_of(sweep, {"--measurements", times})[0]["measured"];
  CHECK(measured["wins"] == json::parse("[[256, 256]]"));
  CHECK(measured["mean_regret"].get<double>() > 0.05);
  variants_of(sweep, {"--policy", stored});
  const auto threshold = [&] {
    return json::parse(read_file(stored))["rules"][0]["thresholds"].back()["from"].get<Count>();
  };
  CHECK(threshold() < 128);
  for (int i = 0; i < 4; ++i)
    REQUIRE(run_xsim(
                {"policy", stored, "--measurements", times, "--header", scratch.path("policy.hpp")})
                .exit_code == 0);
  CHECK(threshold() == Approx(180).margin(5));
  const std::string check = scratch.write(
      "check.cpp", fmt::format("#include \"policy.hpp\"\nusing namespace "
                               "xsim_policy;\nstatic_assert(use_threads_square_2_threads({0}) && "
                               "!use_threads_square_2_threads({0} - 1), \"\");\n",
                               threshold()));
  CHECK(spawn({"c++", "-std=c++11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", check})
            .err.empty());
}

TEST_CASE("one outlier does not flip a rule, and recent measurements do") {
  Rule rule;
  rule.simulated = {{8, -0.5}, {64, 0.5}};
  const auto measure = [&](double speedup, int times) {
    for (int i = 0; i < times; ++i) rule.learn({{{64, {{"", speedup}, {"", 1}}}}});
    return rule.thresholds().back().second;
  };
  CHECK(measure(0.01, 1));
  CHECK(measure(1.5, 20));
  CHECK(measure(0.01, 1));
  CHECK_FALSE(measure(0.7, 4));
}

TEST_CASE("a sweep can be held against the reference kernels") {
  const json variant = variants_of(
      {"crossover", "cpu", "square", "--against", "int8", "--vary", "m=1..2", "--measure"})[0];
  CHECK(variant["measured"]["points"] == 2);
  CHECK(variant["points"][0]["measured_speedup"].get<double>() > 0);
}

TEST_CASE("a baseline or an axis that is easily mistaken gets a warning") {
  const auto warnings = [](const Words& flags) {
    Words words{"crossover", "npu", "linear", "--against", "int4", "--fidelity", "roofline"};
    words.insert(words.end(), flags.begin(), flags.end());
    return run_xsim(words).err;
  };
  CHECK_THAT(warnings({"--vary", "m=1..2"}), Contains("add --baseline bf16"));
  CHECK_THAT(warnings({"--vary", "batch=1..2", "--baseline", "bf16"}), Contains("vary m"));
  CHECK(warnings({"--vary", "m=1..2", "--baseline", "fp32"}).empty());
}

TEST_CASE("a sentence gives the baseline's limit at the peak that it names") {
  Finding finding;
  finding.predicted.points = {{1, {{"", 1, 0, {"the link"}}, {"", 2, 0, {"the link"}}}},
                              {2, {{"", 9, 0, {"the memory"}}, {"", 1}}},
                              {4, {{"", 2, 0, {"the vector lanes"}}, {"", 1}}}};
  CHECK_THAT(sentence_of(finding, {{"m"}}),
             Contains("at m=2, where") && Contains("is limited by the memory"));
}

TEST_CASE("a limit that held at the peak is not named as the cause of a crossing") {
  Finding finding;
  const auto sentence_with = [&](const char* later) {
    finding.predicted.points = {{1, {{"", 2}, {"", 1, 0, {"the memory"}}}},
                                {2, {{"", 2}, {"", 3, 0, {later}}}}};
    return sentence_of(finding, {{"m"}});
  };
  CHECK_THAT(sentence_with("the memory"), Contains("while it is still limited by the memory"));
  CHECK_THAT(sentence_with("the link"), Contains("where the link becomes the limit"));
}

TEST_CASE("a policy's files are checked before the study, and never share a path") {
  const Scratch scratch;
  const std::string kept = scratch.write("policy.json", "old");
  const auto error_with = [](const Words& flags) {
    // No value of this axis can run, so a later check would never be reached.
    Words words{"dispatch", "cpu", "square", "--vary", "size=0..0"};
    words.insert(words.end(), flags.begin(), flags.end());
    return run_xsim(words).err;
  };
  CHECK_THAT(error_with({"--policy", scratch.path("absent/p.json")}), Contains("cannot write"));
  CHECK_THAT(error_with({"--header", "-"}), Contains("--header: standard output"));
  const std::string alias = scratch.path("./policy.json");
  CHECK_THAT(error_with({"--policy", kept, "--header", alias}), Contains("two outputs"));
  CHECK_THAT(run_xsim({"policy", kept, "--header", alias}).err, Contains("is an input"));
  CHECK(read_file(kept) == "old");
}

}  // namespace
}  // namespace xsim::test
