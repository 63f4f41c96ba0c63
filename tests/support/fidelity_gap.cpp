#include "tests/support/fidelity_gap.hpp"

#include <cmath>
#include <numeric>

#include "tests/support/statistics.hpp"

namespace xsim::test {
namespace {

/// The GPUs' presets move with each fit, so the cases run on copies that stay.
Machine machine_of(const FidelityCase& test) {
  const std::string copy = source_path("tests/data/record/" + test.config + ".yaml");
  std::error_code ignored;
  return machine(std::filesystem::exists(copy, ignored) ? copy : test.config, test.machine_sets);
}

double gap(Count fast, Count exact) { return real(fast - exact) / real(std::max<Count>(1, exact)); }

Count traffic(const Figures& figures) { return figures.dram_read_bytes + figures.dram_write_bytes; }

std::vector<double> hit_rates(const RunResult& result) {
  std::vector<double> rates;
  for (const ComponentResult& component : result.components) {
    for (const auto& [name, value] : component.ratios) {
      if (name.ends_with("hit_rate")) rates.push_back(value);
    }
  }
  return rates;
}

Workload workload_of(const FidelityCase& test, const Machine& chip) {
  Workload work = workload(test.workload);
  const Node memory = Node::scalar("", chip.main_memory().name, {});
  if (!test.is_placed) work.places = {memory, memory, memory};
  return work;
}

}  // namespace

double FidelityGap::worst_op() const {
  double worst = 0;
  for (const OpGap& op : ops) {
    worst = std::max({worst, op.is_time_slight ? 0 : std::abs(op.time),
                      op.is_traffic_slight ? 0 : std::abs(op.traffic)});
  }
  return worst;
}

GapSummary::GapSummary(std::span<const FidelityGap> gaps) {
  std::vector<double> times;
  std::vector<double> half_widths;
  for (const FidelityGap& gap : gaps) {
    worst_hit_rate = std::max(worst_hit_rate, gap.hit_rate);
    for (const OpGap& op : gap.ops) {
      times.push_back(std::abs(op.time));
      half_widths.push_back(op.half_width);
      if (!op.is_traffic_slight) worst_traffic = std::max(worst_traffic, std::abs(op.traffic));
      in_interval += op.is_in_interval ? 1 : 0;
    }
  }
  std::ranges::sort(times);
  ops = std::ssize(times);
  median = test::median(times);
  ninetieth = times.at(ceil_div(9 * ops, 10) - 1);
  worst = times.back();
  in_interval /= real(ops);
  median_half_width = test::median(half_widths);
}

ExactFigures run_exactly(const FidelityCase& test, const TilingBook& tilings) {
  ExactFigures figures;
  const SavedTilings saved{"", tilings};
  const Machine chip = machine_of(test);
  const RunResult result = simulate(chip, workload_of(test, chip),
                                    {.fidelity = Fidelity::exact,
                                     .tilings = tilings.empty() ? nullptr : &saved,
                                     .chosen_tilings = &figures.tilings});
  for (const OpResult& each : result.ops) {
    figures.cycles.push_back(each.figures.cycles.total());
    figures.bytes.push_back(traffic(each.figures));
  }
  figures.hit_rates = hit_rates(result);
  figures.hidden_cycles =
      std::reduce(figures.cycles.begin(), figures.cycles.end()) - cycles(result);
  return figures;
}

FidelityGap gap_of_fast(const FidelityCase& test, const ExactFigures& exact, bool is_one_of_many) {
  const Machine chip = machine_of(test);
  const SavedTilings saved{"", exact.tilings};
  const RunResult fast = simulate(chip, workload_of(test, chip),
                                  {.tilings = &saved, .is_one_of_many = is_one_of_many});
  const auto* dram = std::any_cast<DramConfig>(&chip.main_memory().config);
  FidelityGap result{
      std::abs(gap(fast.total.cycles.total(),
                   std::reduce(exact.cycles.begin(), exact.cycles.end()) - exact.hidden_cycles)),
      std::abs(gap(traffic(fast.total), std::reduce(exact.bytes.begin(), exact.bytes.end()))),
      0,
      fast.total.simulated_fraction(),
      {}};
  const std::vector<double> rates = hit_rates(fast);
  for (std::size_t i = 0; i < rates.size(); ++i)
    result.hit_rate = std::max(result.hit_rate, std::abs(rates[i] - exact.hit_rates.at(i)));
  for (std::size_t i = 0; i < fast.ops.size(); ++i) {
    const Figures& figures = fast.ops[i].figures;
    const double exact_s = chip.clock.seconds(exact.cycles.at(i));
    const double refreshes_s =
        dram != nullptr ? dram->clock.seconds(dram->tRFC.cycles) * real(fast.ops[i].count) : 0;
    // Behind a cache a short op's traffic may be a few lines.
    const double slight_bytes = chip.cache_capacity() > 0 ? refreshes_s * chip.peak_bandwidth() : 0;
    result.ops.push_back({fast.ops[i].name, exact_s, gap(figures.cycles.total(), exact.cycles[i]),
                          gap(traffic(figures), exact.bytes.at(i)),
                          std::abs(figures.time_s - exact_s) <= refreshes_s,
                          real(std::abs(traffic(figures) - exact.bytes[i])) <= slight_bytes,
                          figures.time_low_s() <= exact_s && exact_s <= figures.time_high_s(),
                          share(figures.margin_s, figures.time_s)});
  }
  return result;
}

}  // namespace xsim::test
