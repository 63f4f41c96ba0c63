#include "tests/support/inputs.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "sim/frontend/workload_loader.hpp"
#include "sim/ir/tile/trace_io.hpp"
#include "sim/machine/machine_loader.hpp"

namespace xsim::test {
namespace {

std::vector<Override> overrides(const Sets& sets) {
  std::vector<Override> result;
  result.reserve(sets.size());
  for (const std::string& assignment : sets) result.push_back(parse_override(assignment));
  return result;
}

template <class Pairs>
auto value_in(const RunResult& result, const std::string& component, Pairs ComponentResult::*pairs,
              const std::string& name) {
  for (const ComponentResult& each : result.components) {
    for (const auto& [key, value] : each.*pairs) {
      if (each.name == component && key == name) return value;
    }
  }
  throw std::out_of_range("the result has no " + component + '.' + name);
}

}  // namespace

Machine machine(const std::string& config, const Sets& sets) {
  if (config.find(':') == std::string::npos) return load_machine(config, overrides(sets));
  return build_machine(read_yaml_text(config, "chip.yaml"), overrides(sets));
}

Workload workload(const std::string& text_or_name, const Sets& sets) {
  const WorkloadChanges changes{overrides(sets), {}};
  if (text_or_name.find(':') == std::string::npos) return load_workload(text_or_name, changes);
  return build_workload(read_yaml_text(text_or_name, "work.yaml"), changes);
}

Workload one_op(const std::string& keys) { return workload("ops:\n  - {" + keys + "}\n"); }

RunResult run(const Machine& on, const Workload& what, Fidelity fidelity) {
  return simulate(on, what, {fidelity});
}

RunResult replay_text(const Machine& on, const std::string& text, std::ostream* dram_log) {
  const Scratch scratch;
  InputFile file(scratch.write("test.trace", text));
  const RunOptions options{Fidelity::exact, dram_log};
  if (is_tile_trace(file)) return Simulator(on).replay(read_tile_trace(file), options);
  AddressTrace trace(file);
  return Simulator(on).replay(trace, options);
}

Trace trace_from(const std::string& bytes) {
  const Scratch scratch;
  InputFile file(scratch.write("test.trace", bytes));
  return read_tile_trace(file);
}

Count counter(const RunResult& result, const std::string& component, const std::string& name) {
  return value_in(result, component, &ComponentResult::counters, name);
}

double ratio(const RunResult& result, const std::string& component, const std::string& name) {
  return value_in(result, component, &ComponentResult::ratios, name);
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "xsim-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  folder_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& bytes) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::string source_path(const std::string& relative) { return XSIM_SOURCE_DIR "/" + relative; }

std::vector<std::map<std::string, std::string>> read_csv(const std::string& text) {
  std::vector<std::map<std::string, std::string>> rows;
  std::vector<std::string> header;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::erase(line, '\r');
    std::vector<std::string> cells;
    std::istringstream cut(line + ',');
    for (std::string cell; std::getline(cut, cell, ',');) cells.push_back(cell);
    if (header.empty()) {
      header = cells;
      continue;
    }
    auto& row = rows.emplace_back();
    for (std::size_t i = 0; i < header.size(); ++i) row[header[i]] = cells.at(i);
  }
  return rows;
}

}  // namespace xsim::test
