#include "sim/studies/calibrate/calibrate.hpp"

#include "sim/machine/machine_loader.hpp"
#include "sim/studies/calibrate/host_charges.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

/// Its arrays are small, so that small matmuls keep them busy.
constexpr const char* chip = "extends: npu\ncomponents: {array: {rows: 16, cols: 16}}";

/// Sixteen matmuls, from bound by overhead to bound by compute, as `truth` runs them.
std::string times_on(const Machine& truth, const std::function<double(int)>& distortion = {}) {
  std::string text = "m,n,k,dtype,time_us\n";
  for (int row = 0; row < 16; ++row) {
    const Count side = 16 + 20 * row;
    const Workload work =
        one_op(fmt::format("op: matmul, m: {0}, n: {0}, k: 256, dtype: int8", side));
    const double time_us = run(truth, work, Fidelity::fast).total.time_s * 1e6;
    text +=
        fmt::format("{0},{0},256,int8,{1}\n", side, time_us * (distortion ? distortion(row) : 1));
  }
  return text;
}

CalibrationResult calibrate_chip(const std::string& times, const std::vector<std::string>& free,
                                 Rows which = Rows::even) {
  static const Scratch scratch;
  const FittedConfig config(scratch.write("chip.yaml", chip), {});
  std::vector<FreeKey> keys;
  std::ranges::transform(free, std::back_inserter(keys), parse_free_key);
  return calibrate(config, free_parameters(config, keys),
                   read_measurements(scratch.write("times.csv", times)), which, {});
}

const std::vector<std::string> clock_and_overhead{"clock=700MHz..1.4GHz",
                                                  "stack.op_overhead=0us..50us"};

Machine slow_chip() { return machine(chip, {"clock=900MHz", "stack.op_overhead=12us"}); }

TEST_CASE("calibrate finds the values that made the times, despite an outlier") {
  const CalibrationResult result = calibrate_chip(
      times_on(slow_chip(), [](int row) { return row == 6 ? 10 : 1; }), clock_and_overhead);
  const Machine fitted = result.fit.config.machine();
  CHECK(fitted.clock.hertz() == Approx(900e6).epsilon(0.04));
  CHECK(real(fitted.stack.host.op_overhead.femtoseconds) == Approx(12e9).epsilon(0.04));
  CHECK(result.held_out_rows.after.size() == 8);
  CHECK(summarise(result.held_out_rows.before).median_pct > 30);
  CHECK(summarise(result.held_out_rows.after).worst_pct < 3);
  CHECK(result.fit.values[1].is_pinned);
}

TEST_CASE("rows that are held out do not move the fit", "[long]") {
  const CalibrationResult plain = calibrate_chip(times_on(slow_chip()), clock_and_overhead);
  const CalibrationResult doubled = calibrate_chip(
      times_on(slow_chip(), [](int row) { return 1 + row % 2; }), clock_and_overhead);
  for (const int i : {0, 1}) CHECK(plain.fit.values[i].after == doubled.fit.values[i].after);
  CHECK(summarise(doubled.held_out_rows.after).bias_pct == Approx(-50).margin(2));
}

TEST_CASE("a fit stays within its bounds and says what the rows leave open") {
  const std::string times = times_on(slow_chip());
  const FittedValue bounded = calibrate_chip(times, {"stack.op_overhead=0us..5us"}).fit.values[0];
  CHECK(bounded.after == "5 us");
  CHECK(bounded.is_at_bound);

  // Each of these matmuls pays the first two overheads once, and never the third.
  const CalibrationResult open =
      calibrate_chip(times_on(machine(chip, {"stack.op_overhead=12us"})),
                     {"stack.op_overhead=0us..20us", "stack.quantised_overhead=0us..20us",
                      "stack.attention_overhead=0us..9us"},
                     Rows::all);
  CHECK(open.held_out_rows.after.size() == 4);
  CHECK_FALSE(open.fit.values[2].has_effect);
  CHECK_THAT(open.warnings.at(0), Contains("do not pin down stack.op_overhead, "
                                           "stack.quantised_overhead, stack.attention_overhead"));
}

TEST_CASE("calibrate picks the stack that the times were taken with", "[long]") {
  const Scratch scratch;
  const std::string near = scratch.write("near.yaml", "op_overhead: 10 us");
  const std::string far = scratch.write("far.yaml", "op_overhead: 90 us");
  const CalibrationResult result =
      calibrate_chip(times_on(machine(chip, {"stack=" + near})), {"stack=" + far + ',' + near});
  CHECK(result.fit.stack == near);
  CHECK(summarise(result.held_out_rows.after).worst_pct < 1e-6);
}

TEST_CASE("without a list, the stacks of the machine's family are tried") {
  std::vector<std::string> names;
  for (const Node& stack : free_parameters({"a100", {parse_override("free=")}}, {}).stacks)
    names.push_back(stack.text);
  CHECK_THAT(names, VectorContains(std::string("cuda-graph")));
  CHECK_THAT(names, !VectorContains(std::string("openmp")));
}

TEST_CASE("the host's overheads add to a time as often as they are counted", "[long]") {
  const Case subject{
      "",
      "",
      {},
      workload(GENERATE("ops: [{op: matmul, m: 4, n: 256, k: 256, weight_dtype: int8, repeat: 3}]",
                        "llm: {model: llama-2-7b, num_hidden_layers: 3, hidden_size: 256, "
                        "intermediate_size: 256, vocab_size: 256, prompt_tokens: 4, "
                        "output_tokens: 5}")),
      ""};
  const Machine plain = machine(chip);
  const HostCharges charges = host_charges(plain, subject);
  const double plain_us = predict(plain, subject, Fidelity::fast).time_us;
  // A preparation overlaps the chip's work, and is no overhead.
  for (std::size_t i = 0; i < host_work_names.size(); ++i) {
    if (i == static_cast<std::size_t>(HostWork::preparation)) continue;
    const Machine slow = machine(chip, {fmt::format("stack.{}_overhead=8ms", host_work_names[i])});
    CHECK(predict(slow, subject, Fidelity::fast).time_us ==
          Approx(plain_us + 8000 * charges[i]).margin(plain_us / 10));
  }
}

TEST_CASE("a fitted roofline finds the efficiencies that made the times") {
  std::vector<Measurement> rows(40);
  std::vector<Prediction> roofs(rows.size());
  Random random(1);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    roofs[i].compute_roof_us = real(random.up_to(500));
    roofs[i].memory_roof_us = real(random.up_to(500));
    rows[i].time_us = 7 + std::max(roofs[i].compute_roof_us / 0.8, roofs[i].memory_roof_us / 0.3);
  }
  const FittedRoofline roofline = fit_roofline(rows, roofs);
  CHECK(roofline.compute_efficiency == Approx(0.8).epsilon(0.01));
  CHECK(roofline.bandwidth_efficiency == Approx(0.3).epsilon(0.01));
  CHECK(roofline.overhead_us == Approx(7).epsilon(0.01));
}

TEST_CASE("free parameters are inherited, and can be fixed again") {
  const Scratch scratch;
  scratch.write("base.yaml",
                "extends: npu\nfree: {clock: [1 GHz, 2 GHz], buffer.requests_in_flight: [2, 64]}");
  const std::string child = scratch.write(
      "child.yaml", "extends: base\nfree: {clock: fixed, vector.issue_share: [0, 1]}");
  std::map<std::string, std::string> halfway;
  for (const Knob& knob : free_parameters({child, {}}, {}).knobs)
    halfway[knob.key()] = knob.text_at(0.5);
  CHECK_FALSE(halfway.contains("clock"));
  CHECK(halfway["buffer.requests_in_flight"] == "4");
  CHECK(halfway["vector.issue_share"] == "0.5");
}

TEST_CASE("bad free parameters get their place") {
  const auto [free, cause] = GENERATE(
      table<std::string, std::string>({{"clok: [1 GHz, 2 GHz]", "did you mean \"clock\""},
                                       {"clock: 1 GHz", "[LOW, HIGH]"},
                                       {"clock: [2 GHz, 1 GHz]", "must be below"},
                                       {"clock: [1, 2]", "no unit"},
                                       {"noc.latency: [1 ns, 20 cycles]", "different units"},
                                       {"vector.issue_share: [0, 2]", "out of range"},
                                       {"stack: [cuda-grap]", "did you mean \"cuda-graph\""}}));
  const Scratch scratch;
  const std::string path = scratch.write("chip.yaml", "extends: npu\nfree: {" + free + "}");
  CHECK_THAT(error_of([&] {
               return free_parameters({path, {}}, {});
             }),
             Contains("chip.yaml:2:") && Contains(cause));
}

TEST_CASE("calibrate writes a config that extends the original and spares its inputs") {
  const Scratch scratch;
  const std::string times = scratch.write("a: b.csv", times_on(slow_chip()));
  const std::string base = scratch.write("base.yaml", chip);
  const std::string original = scratch.write("my: #chip.yaml", "extends: base");
  const auto fit_to = [&](const std::string& output, const char* jobs) {
    return run_xsim({"calibrate", original, times, "-o", output, "--free", clock_and_overhead[1],
                     "--set", "clock=900MHz", "--jobs", jobs});
  };
  std::filesystem::create_directory(scratch.path("out"));
  const std::string output = scratch.path("out/fitted.yaml");
  const Process first = fit_to(output, "1");
  REQUIRE(first.exit_code == 0);
  CHECK_THAT(first.out, Contains("4 held out") && Contains("fitted roofline"));
  const std::string written = read_file(output);
  CHECK_THAT(written, Contains("version: 1\nextends: \"../my: #chip.yaml\""));
  const Machine fitted = load_machine(output);
  CHECK(fitted.clock.hertz() == 900e6);
  CHECK(real(fitted.stack.host.op_overhead.femtoseconds) == Approx(12e9).epsilon(0.01));
  CHECK(fitted.calibration.value().measurements == "a: b.csv");
  CHECK(fitted.calibration.value().rows == 4);
  CHECK(fit_to(output, "3").out == first.out);
  CHECK(read_file(output) == written);

  for (const std::string& input : {times, base, original}) {
    const std::string before = read_file(input);
    CHECK(fit_to(input, "1").exit_code == 2);
    CHECK(read_file(input) == before);
  }
}

TEST_CASE("calibrate warns when few rows are held out") {
  const std::string times = times_on(slow_chip());
  const auto warnings_of = [](const std::string& rows) {
    const CalibrationResult result = calibrate_chip(rows, {clock_and_overhead[1]}, Rows::all);
    return fmt::format("{}", fmt::join(result.warnings, "\n"));
  };
  CHECK_THAT(warnings_of(times.substr(0, times.find("\n176,"))), Contains("so few rows"));
  CHECK_THAT(warnings_of(times), !Contains("so few rows"));
}

}  // namespace
}  // namespace xsim::test
