#include <fmt/format.h>

#include <ctime>
#include <iostream>

#include "sim/jobs/job_values.hpp"
#include "sim/report/text_table.hpp"
#include "tests/benchmarks/benchmarks.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/support/exact_record.hpp"

namespace xsim::test {

template <class Archive>
void serialize(Archive& archive, OpGap& it) {
  archive(it.name, it.exact_s, it.time, it.traffic, it.is_time_slight, it.is_traffic_slight,
          it.is_in_interval, it.half_width);
}

template <class Archive>
void serialize(Archive& archive, FidelityGap& it) {
  archive(it.time, it.traffic, it.hit_rate, it.simulated_fraction, it.ops);
}

namespace {

std::vector<FidelityGap> list_gaps(const std::vector<FidelityCase>& cases,
                                   const ExactRecord& record, bool is_one_of_many) {
  std::vector<FidelityGap> gaps = job_values({.processes = 0}, cases.size(), [&](std::size_t i) {
    return gap_of_fast(cases[i], record.of(cases[i]), is_one_of_many);
  });
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const FidelityCase& test = cases[i];
    std::cout << fmt::format(
        "{} {} {}\n  simulated {:.1f}%, hit rates within {:.1f} points\n",
        test.config.find(':') == std::string::npos ? test.config : "npu, altered",
        fmt::join(test.machine_sets, " "), test.workload, 100 * gaps[i].simulated_fraction,
        100 * gaps[i].hit_rate);
    for (const OpGap& op : gaps[i].ops) {
      std::cout << fmt::format(
          "  time {:+6.2f}% of {:9.1f} us, stated {:.2f}%; traffic {:+6.2f}%{}  {}\n",
          100 * op.time, 1e6 * op.exact_s, 100 * op.half_width, 100 * op.traffic,
          op.is_traffic_slight ? " (slight)" : "", op.name);
    }
  }
  return gaps;
}

TextRow summary_row(const std::string& name, const std::vector<FidelityGap>& gaps) {
  const GapSummary summary(gaps);
  TextRow row{name, std::to_string(gaps.size()), std::to_string(summary.ops)};
  for (const double value :
       {summary.median, summary.ninetieth, summary.worst, summary.worst_traffic,
        summary.worst_hit_rate, summary.in_interval, summary.median_half_width})
    row.push_back(fmt::format("{:.1f}%", 100 * value));
  return row;
}

}  // namespace

void benchmark_fidelity(const FidelityChoice& choice) {
  ExactRecord record = choice.record.empty() ? ExactRecord() : ExactRecord(choice.record);
  std::vector<TextRow> rows{{"", "cases", "ops", "median", "90th", "worst", "traffic", "hit rates",
                             "in interval", "half-width"},
                            {"goal", "", "", "1.5%", "5%", "10%", "10%", "10%", "90%", "5%"}};
  for (const Family family : families) {
    const std::string name(family_names.at(static_cast<std::size_t>(family)));
    if (!choice.family.empty() && choice.family != name) continue;
    std::vector<FidelityCase> cases = random_fidelity_cases(family, choice.first_seed);
    cases.resize(choice.cases);
    if (!choice.machine.empty()) {
      for (FidelityCase& test : cases) test = {test.workload, {}, choice.machine};
    }
    if (!choice.record.empty()) record.complete(cases);
    rows.push_back(summary_row(name, list_gaps(cases, record, choice.is_one_of_many)));
  }
  if (choice.record.empty() && (choice.family.empty() || choice.family == "npu"))
    rows.push_back(
        summary_row("chosen", list_gaps(fidelity_cases(), record, choice.is_one_of_many)));
  std::cout << '\n';
  write_columns(rows, "lrrrrrrrrr", std::cout);
}

}  // namespace xsim::test
