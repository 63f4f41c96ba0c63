#include <nlohmann/json.hpp>

#include "include/xsim/xsim.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

TEST_CASE("library: a result is the program's JSON document") {
  const api::Machine machine("npu", {"hbm.channels=16"});
  const api::Workload workload("tiny-llm", {"llm.output_tokens=2", "weight_dtype=int8"});
  for (const auto& [fidelity, name] : {std::pair{api::Fidelity::exact, "exact"},
                                       {api::Fidelity::fast, "fast"},
                                       {api::Fidelity::roofline, "roofline"}}) {
    const Process program =
        run_xsim({"npu", "tiny-llm", "--set", "hbm.channels=16", "--set", "llm.output_tokens=2",
                  "--weight-dtype", "int8", "--fidelity", name, "--format", "json"});
    CHECK(simulate(machine, workload, fidelity).json() + '\n' == program.out);
  }
}

TEST_CASE("library: parts outlive their result, and mistakes are errors") {
  const api::Result result =
      simulate(api::Machine("npu"), api::Workload("linear"), api::Fidelity::roofline);
  const api::Result op =
      simulate(api::Machine("npu"), api::Workload("linear"), api::Fidelity::roofline)["ops"]
          .items()
          .at(0);
  CHECK(op["name"].text() == "linear");
  CHECK(op["macs"].count() == 8192 * 8192);
  CHECK(op["flops"].number() == 2.0 * 8192 * 8192);
  CHECK(result.keys().at(0) == "schema");
  CHECK_FALSE(result.has("llm"));
  CHECK_THROWS_WITH(op["time"], Contains("result.ops[0]: unknown key \"time\""));
  CHECK_THROWS_WITH(op["name"].number(), "result.ops[0].name is not a number");
  CHECK_THROWS_AS(op["time_s"].count(), api::Error);
  CHECK_THROWS_AS(op["macs"].flag(), api::Error);
  CHECK_THROWS_AS(result["total"].items(), api::Error);
  CHECK_THROWS_AS(api::Machine("npu", {"hbm.channels=0"}), api::Error);
  CHECK_THROWS_AS(api::Workload("llm", {"hbm.channels=1"}), api::Error);
  CHECK_THROWS_AS(api::load_plugin("none.so"), api::Error);
}

TEST_CASE("library: a study gives all that its command does") {
  const Scratch scratch;
  const auto program = [&](const std::string& format) {
    return run_xsim({"compare", "npu", "edge-npu", "linear", "--fidelity", "roofline", "--set",
                     "m=4", "--all-ops", "--format", format, "--html", scratch.path("page.html")})
        .out;
  };
  const api::Study study =
      api::study("compare", {"npu", "edge-npu", "linear"},
                 {{"fidelity", "roofline"}, {"set", "m=4"}, {"all-ops", "true"}});
  CHECK(study.text() == program("table"));
  CHECK(study.csv() == program("csv"));
  CHECK(study.result().json() + '\n' == program("json"));
  CHECK((study.page() == read_file(scratch.path("page.html"))));
  CHECK(study.failure().empty());
}

TEST_CASE("library: a study's warnings, failed checks and mistakes") {
  std::vector<std::string> heard;
  const api::Study described = api::study("describe", {"npu"}, {{"jobs", "2"}},
                                          [&](const std::string& text) { heard.push_back(text); });
  REQUIRE(heard.size() == 1);
  CHECK_THAT(heard[0], Contains("--jobs: this has no effect"));
  CHECK(described.warnings() == heard);
  CHECK(described.page().empty());

  const api::Study missed =
      api::study("run", {"npu", "{ops: [{op: norm, m: 1, n: 64}], expect: {time: 1 ns}}"});
  CHECK_FALSE(missed.failure().empty());
  CHECK(missed.result()["total"]["time_s"].number() > 1e-9);

  CHECK_THROWS_WITH(api::study("compar", {}), Contains("did you mean \"compare\""));
  CHECK_THROWS_AS(api::study("run", {"npu", "linear"}, {{"fidelty", "fast"}}), api::Error);
  CHECK_THROWS_AS(api::study("trace", {"npu", "linear"}).result(), api::Error);
}

}  // namespace
}  // namespace xsim::test
