#pragma once

#include <algorithm>

#include "tests/support/checks.hpp"

namespace xsim::test {

/// The roofline of a model on `npu`.
inline RunResult model_bound(const std::string& name, const Sets& sets = {}) {
  static const Machine npu = machine("npu");
  return run(npu, workload(name, sets), Fidelity::roofline);
}

inline RunResult config_bound(const std::string& json, const Sets& sets = {}) {
  const Scratch folder;
  return model_bound(folder.write("config.json", json), sets);
}

/// As built, without a run.
inline Workload config_model(const std::string& json, const Sets& sets = {}) {
  const Scratch folder;
  return workload(folder.write("config.json", json), sets);
}

inline std::string sample_config(const std::string& name) {
  return source_path("tests/data/models/" + name + ".json");
}

inline bool has_op(const RunResult& result, const std::string& name) {
  return std::ranges::count(result.ops, name, &OpResult::name) > 0;
}

inline const OpResult& op_named(const RunResult& result, const std::string& name) {
  const auto found = std::ranges::find(result.ops, name, &OpResult::name);
  INFO(name);
  REQUIRE(found != result.ops.end());
  return *found;
}

/// Such as "2 fp8/fp8, 1 bf16/bf16": the layers that have each dtype of weights and of input.
inline std::string formats_of(const RunResult& result, const std::string& part) {
  std::vector<std::string> texts;
  for (const WeightPart& each : result.llm.value().weights) {
    if (each.part == part)
      texts.push_back(fmt::format("{} {}/{}", each.layers, each.dtype, each.input_dtype));
  }
  return fmt::to_string(fmt::join(texts, ", "));
}

inline std::string lines_of(const std::vector<std::string>& lines) {
  return fmt::to_string(fmt::join(lines, "\n"));
}

/// The rows of a table of the reference data, up to the first quoted cell.
inline std::vector<std::vector<std::string>> reference_rows(const std::string& relative) {
  std::vector<std::vector<std::string>> rows;
  for (const std::string& line : split(read_file(shared_path(relative)), "\r\n"))
    rows.push_back(split(line.substr(0, line.find('"')), ","));
  rows.erase(rows.begin());
  return rows;
}

}  // namespace xsim::test
