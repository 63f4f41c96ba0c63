#include <nlohmann/json.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

std::string validate(const std::string& rows, std::vector<std::string> flags) {
  const Scratch scratch;
  flags.insert(flags.begin(),
               {"validate", "npu", scratch.write("times.csv", "op,m,n,k,time_us\n" + rows)});
  const Process process = run_xsim(flags);
  CHECK(process.err.empty());
  REQUIRE(process.exit_code == 0);
  return process.out;
}

TEST_CASE("validate predicts what a run gives, whatever was measured") {
  const Figures total =
      run(machine("npu"), one_op("op: matmul, m: 8, n: 256, k: 256"), Fidelity::fast).total;
  const double time_us = total.time_s * 1e6;
  std::string rows;
  for (const double share : {1.1, 0.5, 1.0, 1.21})
    rows += fmt::format("matmul,8,256,256,{}\n", time_us / share);
  rows += "=conv,1,1,1,7\n";

  const auto all = nlohmann::json::parse(validate(rows, {"--format", "json"}));
  CHECK(all.at("schema") == 1);
  for (const int row : {0, 1, 2, 3}) CHECK(all["rows"][row].at("predicted_us") == time_us);
  CHECK(all["rows"][0].at("roofline_us") == total.roofline_time_s * 1e6);
  CHECK(all["rows"][1].at("error_pct") == Approx(-50));
  CHECK(all["rows"][0].at("verdict") == "OK");
  CHECK(all["rows"][3].at("verdict") == "MISS");
  CHECK(all["rows"][4].at("predicted_us").is_null());
  CHECK_THAT(all["rows"][4].at("reason"), Contains("unknown op"));
  CHECK(all.at("median_error_pct") == Approx(15.5));
  CHECK(all.at("mean_error_pct") == Approx(20.25));
  CHECK(all["groups"][0].at("worst_error_pct") == Approx(50));

  const auto odd = nlohmann::json::parse(validate(rows, {"--format", "json", "--rows", "odd"}));
  CHECK(odd.at("rows") == nlohmann::json{all["rows"][1], all["rows"][3]});
  CHECK_THAT(validate(rows, {"--format", "csv"}), Contains("tile_m") && Contains(",'=conv,"));
  CHECK_THAT(validate(rows, {}), Contains("4 of 5 rows run") && Contains("row 4 not run"));
}

TEST_CASE("validate prints the same for any number of jobs") {
  const std::string rows = "matmul,300,512,512,9\nsoftmax,4,4096,,1\nmatmul,1,999,2048,5\n";
  CHECK(validate(rows, {"--format", "csv", "--jobs", "1"}) ==
        validate(rows, {"--format", "csv", "--jobs", "3"}));
}

TEST_CASE("rows in a row that fail alike get one line") {
  CHECK_THAT(validate("lstm,1,1,1,1\nlstm,2,1,1,1\ngru,1,1,1,1\n", {}),
             StartsWith("rows 0 to 1 not run") && Contains("\nrow 2 not run"));
}

}  // namespace
}  // namespace xsim::test
