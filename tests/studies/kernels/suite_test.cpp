#include <set>

#include "sim/report/json.hpp"
#include "sim/studies/kernels/suite.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

Process run_kernels(const Scratch& scratch, const std::string& yaml, Sets flags = {}) {
  flags.insert(flags.begin(), {"kernels", scratch.write("w.yaml", yaml), "--sample-ms", "1"});
  return run_xsim(flags);
}

}  // namespace

TEST_CASE("a timing is the median and the spread of its samples") {
  const kernels::Timing timing = kernels::summarise({10.4, 50, 10, 9, 9.9}, 0);
  CHECK(timing.median_s == 10);
  CHECK(timing.best_s == 9);
  CHECK(timing.spread == Approx(0.05));
  CHECK_FALSE(timing.is_noisy());
  CHECK(kernels::summarise({9, 9, 10, 10.1, 11}, 0).is_noisy());
  CHECK(kernels::summarise({10, 10, 10}, 0.3).is_noisy());
  CHECK_THROWS_AS(kernels::summarise({}, 0), ValueError);
}

TEST_CASE("the bundled suite has at least 60 cases, in every kernel") {
  const Workload suite = workload("kernels");
  std::set<std::string> kinds;
  std::set<Count> sizes;
  for (const Stage& stage : suite.phases.at(0).stages) {
    const Op& op = stage.ops.at(0);
    kinds.insert(op.kind + ' ' + std::string(info(kernels::describe(op).weights).name));
    sizes.insert(work_of(op, 0).bytes());
  }
  CHECK(suite.phases[0].stages.size() >= 60);
  for (const char* kind : {"matmul fp32", "matmul bf16", "matmul int8", "matmul q4_k", "ffn q4_k",
                           "attention fp32", "softmax fp32", "norm fp32", "elementwise fp32"})
    CHECK(kinds.contains(kind));
  CHECK(*sizes.begin() < 32 * KiB);
  CHECK(*sizes.rbegin() >= 256 * MiB);
}

TEST_CASE("a kernel that computes the wrong thing fails and is not timed") {
  kernels::InstructionSet broken = kernels::instruction_sets().front();
  broken.map_rows = [](VectorFunction, Dtype, const kernels::RowOperands&) { return true; };
  const Workload softmax = one_op("op: softmax, name: rows, m: 2, n: 64");
  const kernels::SuiteResult result = kernels::run_suite(softmax, {.isa = &broken});
  CHECK_FALSE(result.kernels.at(0).timing);
  CHECK_THAT(result.failure(), Contains("rows is 1.0e+00 from its reference"));
}

TEST_CASE("kernels states each op's work, and rates that follow from its time") {
  const Process run = run_kernels(
      Scratch(), "ops: [{op: matmul, m: 2, n: 8, k: 512, dtype: fp32, weight_dtype: q4_k}]",
      {"--format", "json", "--isa", "portable"});
  REQUIRE(run.exit_code == 0);
  const Json document = Json::parse(run.out);
  CHECK(document["schema"] == 1);
  CHECK(document["isa"] == "portable");
  const Json& kernel = document["kernels"][0];
  CHECK(kernel["correct"] == true);
  CHECK(kernel["flops"] == 2 * 2 * 8 * 512);
  CHECK(kernel["bytes"] == 2 * 512 * 4 + 8 * 2 * 144 + 2 * 8 * 4);
  const double time_s = kernel["time_s"];
  CHECK(kernel["gflop_s"].get<double>() * time_s == Approx(16384e-9));
  CHECK(kernel["tokens_per_s"].get<double>() * time_s == Approx(2));
}

TEST_CASE("validate reads every row of the measurements that kernels writes") {
  const Scratch scratch;
  const Process run = run_kernels(scratch, R"(ops:
    - {op: matmul, m: 4, n: 8, k: 16, epilogue: gelu, fused: false, strategy: inline, threads: 1}
    - {op: attention, heads: 2, head_dim: 8, q_len: 3, kv_len: 5, causal: true, kv_dtype: fp32}
    - {op: ffn, m: 1, hidden: 256, intermediate: 512, weight_dtype: q4_k, fused: true}
    - {op: elementwise, function: relu, n: 9}
    - {op: rope, name: turn, n: 8})",
                                  {"-o", scratch.path("times.csv")});
  REQUIRE(run.exit_code == 0);
  CHECK_THAT(run.err, Contains("skipped turn: there is no native rope"));
  auto rows = read_csv(read_file(scratch.path("times.csv")));
  REQUIRE(rows.size() == 4);
  CHECK(rows[0]["epilogue"] + rows[0]["fused"] + rows[0]["strategy"] == "gelu0inline");
  CHECK(rows[1]["dtype"] + rows[1]["weight_dtype"] + rows[1]["causal"] == "bf16fp321");
  CHECK(rows[2]["intermediate"] == "512");
  CHECK(rows[3]["function"] == "relu");

  const Process check =
      run_xsim({"validate", "cpu", scratch.path("times.csv"), "--format", "json"});
  REQUIRE(check.exit_code == 0);
  const Json validated = Json::parse(check.out)["rows"];
  REQUIRE(validated.size() == 4);
  for (const Json& row : validated) CHECK(row["predicted_us"].is_number());
}

TEST_CASE("a native run that misses its budget exits with 1") {
  const Scratch scratch;
  const auto with = [&](const std::string& of_op, const std::string& of_all) {
    return run_kernels(scratch, fmt::format("expect: {}\nops: [{{op: norm, n: 4096, expect: {}}}]",
                                            of_all, of_op));
  };
  const std::string loose = "{tokens_per_s: 1e-6}";
  CHECK(with(loose, loose).exit_code == 0);
  const Process op_missed = with("1 ns", loose);
  CHECK(op_missed.exit_code == 1);
  CHECK_THAT(op_missed.out, Contains("MISS"));
  CHECK_THAT(op_missed.err, Contains("time of norm_1"));
  CHECK_THAT(with(loose, "1 ns").err, Contains("time of total"));
}

TEST_CASE("kernels refuses what it cannot run, with the place and the cause") {
  const Scratch scratch;
  const auto refusal = [&](const std::string& ops, const Sets& flags = {}) {
    const Process run = run_kernels(scratch, "ops:\n" + ops, flags);
    CHECK(run.exit_code == 2);
    CHECK(run.out.empty());
    return run.err;
  };
  CHECK_THAT(refusal("- {op: matmul, m: 1, n: 1, k: 1, dtype: fp8}"),
             Contains("w.yaml:2") && Contains("no native matmul of fp8"));
  CHECK_THAT(refusal("- {op: norm, n: 8}\n- {op: rope, n: 8, expect: 1 s}"),
             Contains("w.yaml:3") && Contains("cannot be checked"));
  CHECK_THAT(refusal("- {op: norm, m: 1e8, n: 1e8}"), Contains("this computer has"));
  CHECK_THAT(refusal("- {op: matmul, m: 1, n: 1, k: 256, weight_dtype: q4_k, strategy: library}"),
             Contains("oneDNN has no q4_k"));
  CHECK_THAT(refusal("- {op: norm, n: 8}", {"--isa", "mmx"}), Contains("portable"));
}

}  // namespace xsim::test
