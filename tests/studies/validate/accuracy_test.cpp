#include "sim/report/errors.hpp"
#include "sim/studies/validate/measurement_source.hpp"
#include "sim/studies/validate/prediction.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/silicon_tables.hpp"

namespace xsim::test {
namespace {

TEST_CASE("no measured table is predicted worse than its accuracy page says", "[long]") {
  if (!has_reference_data()) return;
  std::map<std::string, double> recorded;
  for (const auto& row :
       read_csv(read_file(source_path("tests/studies/validate/accuracy_sample.csv"))))
    recorded[row.at("table")] = std::stod(row.at("mean_error_pct"));
  REQUIRE(silicon_tables().size() == recorded.size());
  for (const SiliconTable& table : silicon_tables()) {
    INFO(table.name << ": if this is meant, run ./dev accuracy");
    const Machine chip = machine(table.fit);
    const std::vector<Measurement> rows = read_measurements(table.path).select(Rows::odd);
    std::vector<double> errors;
    for (std::size_t row = 0; row < rows.size(); row += rows.size() / 8)
      errors.push_back(
          error_pct(predict(chip, rows[row].subject, Fidelity::fast).time_us, rows[row].time_us));
    CHECK(summarise(errors).mean_pct <= recorded.at(table.name) + 0.5);
  }
}

TEST_CASE("the fit of tpu-v4 is within 10% at the median on the rows that it did not see",
          "[long]") {
  if (!has_reference_data()) return;
  const Machine chip = machine(source_path("configs/fits/tpu_v4.jax_medium.yaml"));
  std::vector<double> errors;
  for (const Measurement& row :
       read_measurements(shared_path("systems/tpu_v4.jax_medium.csv")).select(Rows::odd))
    errors.push_back(error_pct(predict(chip, row.subject, Fidelity::fast).time_us, row.time_us));
  REQUIRE(errors.size() == 200);
  CHECK(summarise(errors).median_pct <= 10);
}

TEST_CASE("the presets' collectives are within 12% at the median for each library", "[long]") {
  if (!has_reference_data()) return;
  const std::string preset = GENERATE("a100", "h100");
  const Machine chip = machine(preset);
  const std::vector<Measurement> rows =
      read_measurements(shared_path("systems/" + preset + "_sxm.collectives.csv"))
          .select(Rows::odd);
  std::map<std::string, std::vector<double>> errors;
  for (const Measurement& row : rows) {
    const Case& subject = row.subject;
    errors[std::map(subject.keys.begin(), subject.keys.end()).at("library")].push_back(
        error_pct(predict(chip, subject, Fidelity::fast).time_us, row.time_us));
  }
  CHECK(errors.size() == 3);
  for (const auto& [library, of_library] : errors) {
    CAPTURE(preset, library);
    CHECK(summarise(of_library).median_pct <= 12);
  }
}

TEST_CASE("a fitted config takes the rows of the machine that it was made from") {
  CHECK(original_of(source_path("configs/fits/h100.models.yaml")) == "h100");
}

TEST_CASE("a100 picks the faster of w4a16 and bf16 in four clear cases out of five", "[long]") {
  if (!has_reference_data()) return;
  const Machine chip = machine("a100");
  std::map<std::string, std::map<std::string, Measurement>> by_shape;
  for (const Measurement& row :
       read_measurements(shared_path("silicon/a100_sxm.trtllm_quant_sweep.csv")).rows) {
    std::string shape;
    for (const auto& [key, value] : row.subject.keys) shape += key.size() == 1 ? value + ' ' : "";
    by_shape[shape].emplace(row.subject.dtype, row);
  }
  int clear = 0;
  int right = 0;
  for (const auto& [shape, rows] : by_shape) {
    const Measurement& wide = rows.at("bf16");
    const Measurement& narrow = rows.at("fp16/int4");
    if (std::max(wide.time_us, narrow.time_us) <= 1.1 * std::min(wide.time_us, narrow.time_us))
      continue;
    ++clear;
    const bool picks_narrow = predict(chip, narrow.subject, Fidelity::fast).time_us <
                              predict(chip, wide.subject, Fidelity::fast).time_us;
    right += picks_narrow == (narrow.time_us < wide.time_us) ? 1 : 0;
  }
  CAPTURE(right, clear);
  CHECK(clear > 20);
  CHECK(5 * right >= 4 * clear);
}

}  // namespace
}  // namespace xsim::test
