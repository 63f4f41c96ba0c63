#include "tests/support/exact_record.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "sim/jobs/workers.hpp"
#include "tests/support/tuning_cases.hpp"

namespace xsim::test {
namespace {

nlohmann::json record_key(const FidelityCase& test) {
  auto key = nlohmann::json::array({test.config, test.machine_sets, test.workload});
  if (test.is_placed) key.push_back("placed");
  return key;
}

std::string record_line(const FidelityCase& test) {
  const ExactFigures exact = run_exactly(test);
  nlohmann::json entry{{"case", record_key(test)},
                       {"cycles", exact.cycles},
                       {"dram_bytes", exact.bytes},
                       {"hit_rates", exact.hit_rates}};
  if (exact.hidden_cycles != 0) entry["hidden_cycles"] = exact.hidden_cycles;
  for (const auto& [task, tiling] : exact.tilings) {
    for (const auto& [key, choice] : tiling.keys)
      entry["tilings"][task].push_back(nlohmann::json::array({key, text_of(choice)}));
  }
  return entry.dump();
}

}  // namespace

ExactRecord::ExactRecord(std::string path) : path_(std::move(path)) {
  std::ifstream file(path_);
  for (std::string line; std::getline(file, line);) {
    const auto entry = nlohmann::json::parse(line);
    ExactFigures& figures = figures_[entry.at("case").dump()];
    figures = {entry.at("cycles"),
               entry.at("dram_bytes"),
               entry.at("hit_rates"),
               {},
               entry.value("hidden_cycles", Cycles{0})};
    for (const auto& [task, keys] : entry.at("tilings").items()) {
      Node map = Node::map("", {path_});
      for (const auto& key : keys) map.set(key.at(0), key.at(1));
      figures.tilings[task] = Tiling::read(map);
    }
  }
}

const ExactFigures& ExactRecord::of(const FidelityCase& test) const {
  const auto found = figures_.find(record_key(test).dump());
  if (found == figures_.end())
    throw std::runtime_error("this case has no record; run ./dev bench record");
  return found->second;
}

void ExactRecord::complete(const std::vector<FidelityCase>& cases) {
  std::vector<FidelityCase> missing;
  std::ranges::copy_if(cases, std::back_inserter(missing), [&](const FidelityCase& test) {
    return !figures_.contains(record_key(test).dump());
  });
  if (missing.empty()) return;
  const std::vector<std::string> lines = Workers{.processes = 0}.run(
      missing.size(), [&](std::size_t i) { return record_line(missing[i]); });
  {
    std::ofstream file(path_, std::ios::app);
    for (const std::string& line : lines) file << line << '\n';
  }
  *this = ExactRecord(path_);
}

void record_exact() {
  ExactRecord record;
  record.complete(fidelity_cases());
  record.complete(recorded_tilings());
  for (const Family family : families) record.complete(random_fidelity_cases(family));
}

}  // namespace xsim::test
