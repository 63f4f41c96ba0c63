#include <set>

#include "sim/studies/sweep/merit.hpp"
#include "tests/studies/sweep/sweeps.hpp"

namespace xsim::test {
namespace {

using nlohmann::json;

Words values_of(const std::string& text) {
  Words values;
  for (const Node& value : parse_grid_axis(text).values) values.push_back(value.flow_text());
  return values;
}

TEST_CASE("sweep: lists and ranges are spelled out") {
  CHECK(values_of("m=1..3,8") == Words{"1", "2", "3", "8"});
  CHECK(values_of("m=8..30:8") == Words{"8", "16", "24"});
  CHECK(values_of("clock=1GHz..1.3GHz:0.1GHz") == Words{"1GHz", "1.1GHz", "1.2GHz", "1.3GHz"});
  CHECK(values_of("b.size=512KiB..2MiB:x2") == Words{"512KiB", "1024KiB", "2048KiB"});
  CHECK(values_of("a.rates={int8: 2, fp8: 2},../x") == Words{"{int8: 2, fp8: 2}", "../x"});
}

TEST_CASE_METHOD(Sweeps, "sweep: each point is the run with its settings") {
  const Process sweep =
      run({"--vary", "array.rows,array.cols=32,64", "--vary", "ops.mm.m=8,16", "--set", "k=128"});
  CHECK(column(sweep, "array.rows,array.cols") == Words{"32", "32", "64", "64"});
  CHECK(column(sweep, "ops.mm.m") == Words{"8", "16", "8", "16"});
  const std::string same = scratch.write("same.yaml", "ops: [{op: matmul, m: 8, n: 256, k: 128}]");
  const Process alone = succeed(
      {"npu", same, "--set", "array.rows=64", "--set", "array.cols=64", "--format", "json"});
  CHECK(points_of(sweep)[2].at("total") == json::parse(alone.out).at("total"));

  const auto rows = read_csv(run({"--vary", "size=8,0,16", "--format", "csv"}).out);
  REQUIRE(rows.size() == 3);
  CHECK(rows[0].at("macs") == "512");
  CHECK(rows[2].at("macs") == "4096");
  CHECK(rows[1].at("status") == "failed");
}

TEST_CASE_METHOD(Sweeps, "sweep: the front is of the points that meet the constraints") {
  const Words axes{"--vary", "buffer.size=1MiB,8MiB", "--vary", "array.rows,array.cols=8,64"};
  const Process free = run(axes);
  // The operands fit the smaller buffer, and the larger array is quicker but takes more area.
  CHECK(column(free, "status") == Words{"pareto", "pareto", "dominated", "dominated"});
  const auto figure = [&](int point, const char* name) {
    return points_of(free)[point].at("total").at(name).get<double>();
  };
  for (const auto& [flag, name, unit] : {std::tuple{"--max-area", "area_mm2", "mm2"},
                                         {"--max-power", "power_w", "W"},
                                         {"--max-time", "time_s", "s"},
                                         {"--max-energy", "energy_j", "J"}}) {
    const double limit = (figure(0, name) + figure(1, name)) / 2;
    const Process bound = run(axes + Words{flag, fmt::format("{} {}", limit, unit)});
    CHECK_THAT(bound.err, Contains("ran 0 points"));
    for (int i = 0; i < 4; ++i)
      CHECK((column(bound, "status")[i] == "infeasible") == (figure(i, name) > limit));
  }
}

TEST_CASE("sweep: equal points share the front") {
  Front front;
  for (const Merit& merit : {Merit{2, 2, 2}, Merit{1, 2, 2}, Merit{3, 1, 3}}) front.add(merit);
  CHECK(front.beats({2, 2, 2}));
  CHECK_FALSE(front.beats({1, 2, 2}));
  CHECK_FALSE(front.beats({9, 9, 1}));
}

TEST_CASE_METHOD(Sweeps, "sweep: an LLM is held to its memory and its latencies") {
  workload = "llm";
  const Words batches{"--vary", "llm.batch=1,4096", "--fidelity", "roofline"};
  CHECK(column(run(batches + Words{"--must-fit", "--max-ttft", "1s", "--max-tpot", "20ms"}),
               "reason") == Words{"", "breaks max_ttft, max_tpot, must_fit"});
}

TEST_CASE_METHOD(Sweeps,
                 "sweep: screening keeps the front, whatever runs it and whatever is stored") {
  const Words axes{"--vary",     "array.rows,array.cols=2,4,32,64",
                   "--vary",     "buffer.size=1MiB,4MiB,256MiB",
                   "--vary",     "clock=20MHz,1GHz",
                   "--max-area", "400mm2"};
  const Process screened = run(axes + Words{"--screen", "-j", "1"});
  const Words reasons = column(screened, "reason");
  CHECK(std::ranges::count(reasons, "another point beats its roofline") > 0);
  CHECK(std::ranges::count(reasons, "its roofline breaks max_area") == 8);
  CHECK(run(axes + Words{"--screen", "-j", "3"}, "other").out == screened.out);
  const json all = points_of(run(axes));
  const json some = points_of(screened);
  for (std::size_t i = 0; i < all.size(); ++i) {
    CHECK(some[i].at("pareto") == all[i].at("pareto"));
    const json bound = some[i].value("bound", json::object());
    for (const auto& [name, minimum] : bound.items()) CHECK(minimum <= all[i].at("total").at(name));
  }
  CHECK(run(axes + Words{"--screen"}).out == screened.out);
}

TEST_CASE_METHOD(Sweeps, "sweep: a file draws a seeded sample, and flags replace its keys") {
  const std::string file = scratch.write("sweep.yaml", R"(
version: 1
config: npu
workload: one.yaml
fidelity: roofline
set: {k: 2}
vary: {m: 1..300, n: 1..300}
sample: 12
seed: 5
)");
  const Words words{"sweep", file, "--format", "json", "-o", scratch.path("out")};
  const Process first = succeed(words);
  const json points = points_of(first);
  CHECK(std::set<json>(points.begin(), points.end()).size() == 12);
  CHECK(points[0].at("total").at("macs") ==
        2 * std::stol(column(first, "m")[0]) * std::stol(column(first, "n")[0]));
  CHECK(succeed(words + Words{"--seed", "5"}).out == first.out);
  CHECK(column(succeed(words + Words{"--seed", "6"}), "m") != column(first, "m"));
  const Words crowded = column(succeed(words + Words{"--vary", "m=1..13", "--vary", "n=1"}), "m");
  CHECK(std::set<std::string>(crowded.begin(), crowded.end()).size() == 12);
}

TEST_CASE_METHOD(Sweeps, "sweep: the bundled example is valid") {
  CHECK(read_sweep("npu-llm", {}, {}).screen);
  const Process sweep = succeed({"sweep", "npu", workload, "--file", "npu-llm", "--sample", "4",
                                 "--format", "json", "-o", scratch.path("out")});
  CHECK(column(sweep, "error") == Words(4));
}

TEST_CASE_METHOD(Sweeps, "sweep: the page holds the points, and their values as text") {
  run({"--vary", "name=</script><b>", "--vary", "m=7", "--html", scratch.path("out/page.html")});
  CHECK_THAT(read_file(scratch.path("out/page.html")), Contains(R"("m":"7"},"status":"pareto")") &&
                                                           Contains("The Pareto front") &&
                                                           !Contains("</script><b>"));
}

TEST_CASE_METHOD(Sweeps, "sweep: bad input is refused with its place") {
  const std::string file = scratch.write("bad.yaml", "vary: {m: [1]}\nmax_aera: 4 mm2\n");
  const std::vector<std::pair<Words, std::string>> cases{
      {{}, "nothing is varied"},
      {{"--file", file}, R"(bad.yaml:2:1: unknown key "max_aera"; did you mean "max_area"?)"},
      {{"--file", scratch.write("new.yaml", "version: 2")}, "reads version 1"},
      {{"--vary", "buffer.sise=1MiB,2MiB"}, R"(did you mean "size"?)"},
      {{"--vary", "ops.nm.m=1"}, R"(unknown op "nm"; did you mean "mm"?)"},
      {{"--vary", "m=1,,2"}, "a value is empty"},
      {{"--vary", "m=1,1"}, "given twice"},
      {{"--vary", "m=8..1"}, "reversed"},
      {{"--vary", "m=1..8:x1"}, "never ends"},
      {{"--vary", "m=1..9999", "--vary", "n=1..9999"}, "take a --sample"},
      {{"--vary", "clock=1GHz", "--set", "clock=2GHz"}, "is also set by --set"},
      {{"--vary", "dtype=int8", "--dtype", "fp16"}, "is also set by --dtype"},
      {{"--vary", "m=1", "--seed", "1"}, "only a sample is random"},
      {{"--vary", "m=1", "--max-area", "4"}, R"(--max-area: max_area: "4" has no unit)"},
      {{"--vary", "m=1", "--max-ttft", "1s"}, "only an `llm`"},
      {{"--vary", "m=1", "--batch-size", "2"}, "needs --executor slurm"},
      {{"--vary", "m=1", "--file-wait", "1s"}, "needs --executor slurm"},
      {{"--vary", "m=1", "--executor", "slurm", "--file-wait", "60"}, "has no unit"},
      {{"--vary", "m=1", "--executor", "slurm", "--sbatch=--array=1"}, "the array itself"},
      {{"--vary", "m=1", "-o", file}, "cannot write"}};
  for (const auto& [flags, message] : cases) {
    const Process refused = run_xsim(command(flags));
    CHECK_THAT(refused.err, Contains(message));
    CHECK(refused.exit_code == 2);
    CHECK(refused.out.empty());
  }
}

}  // namespace
}  // namespace xsim::test
