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

TEST_CASE("validate --vary gives what each change adds to each row") {
  const Scratch scratch;
  const Process process =
      run_xsim({"validate", "npu",
                scratch.write("times.csv", "op,m,n,k,time_us\nmatmul,8,64,64,9\nlstm,1,1,1,1\n"),
                "--format", "json", "--set", "stack.op_overhead=1us", "--vary",
                "stack.op_overhead=4us", "--vary", "stack.attention_overhead=9us"});
  const auto rows = nlohmann::json::parse(process.out).at("rows");
  CHECK(rows[0].at("change_1_us") == Approx(3).epsilon(0.001));
  CHECK(rows[0].at("change_2_us") == 0);
  CHECK(rows[1].at("change_1_us").is_null());
  CHECK_THAT(process.err,
             Contains("attention_overhead=9us moves no row") && !Contains("op_overhead"));
  CHECK_THAT(validate("matmul,8,64,64,9\n", {"--vary", "stack.op_overhead=4us"}),
             Contains("least change") && Contains("--vary stack.op_overhead=4us"));
}

TEST_CASE("tables of expert layers and of latent attention are the ops that they describe") {
  const auto [table_text, op] = GENERATE(table<std::string, std::string>(
      {{"hidden,intermediate,experts,top_k,moe_tp,moe_ep,tokens,time_us\n64,128,8,2,4,2,6,1\n",
        "op: moe, m: 6, hidden: 64, intermediate: 32, experts: 8, top_k: 2, expert_parallel: 2, "
        "balanced: true"},
       {"op,heads,head_dim,q_len,kv_len,causal,time_us\nmla,4,576,1,300,0,1\n",
        "op: attention, heads: 4, kv_heads: 1, head_dim: 576, value_dim: 512, latent: true, "
        "q_len: 1, kv_len: 300"},
       {"op,heads,kv_heads,head_dim,q_len,kv_len,causal,time_us\nmla,4,4,192,30,30,1,1\n",
        "op: attention, heads: 4, head_dim: 192, value_dim: 128, q_len: 30, kv_len: 30, "
        "causal: true"}}));
  const Scratch scratch;
  const Process process =
      run_xsim({"validate", "npu", scratch.write("times.csv", table_text), "--format", "json"});
  CHECK(process.err.empty());
  CHECK(nlohmann::json::parse(process.out)["rows"][0].at("predicted_us") ==
        run(machine("npu"), one_op(op), Fidelity::fast).total.time_s * 1e6);
}

TEST_CASE("rows in a row that fail alike get one line") {
  CHECK_THAT(validate("lstm,1,1,1,1\nlstm,2,1,1,1\ngru,1,1,1,1\n", {}),
             StartsWith("rows 0 to 1 not run") && Contains("\nrow 2 not run"));
}

}  // namespace
}  // namespace xsim::test
