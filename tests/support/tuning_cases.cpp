#include "tests/support/tuning_cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "sim/compile/mapper.hpp"
#include "sim/compile/placement/placement.hpp"
#include "sim/runtime/tune.hpp"
#include "tests/support/inputs.hpp"

namespace xsim::test {
namespace {

std::string random_shape(Random& random) {
  const std::array sizes{random.up_to(2048), 8 * random.between(16, 512),
                         8 * random.between(16, 512)};
  switch (random.between(0, 5)) {
    case 0: return fmt::format("op: softmax, m: {}, n: {}", sizes[0], sizes[1]);
    case 1:
      return fmt::format(
          "op: attention, heads: 32, kv_heads: 8, head_dim: 128, q_len: {}, kv_len: {}, causal: "
          "true",
          sizes[0], sizes[0] + sizes[1]);
    default: return fmt::format("op: matmul, m: {}, n: {}, k: {}", sizes[0], sizes[1], sizes[2]);
  }
}

constexpr int tested_candidates = 12;

const std::vector<TilingCase>& tested_cases() {
  static const auto cases = preset_tiling_cases({"a100", "npu", "t4", "a100", "cpu"}, 30);
  return cases;
}

bool is_on_cpu(const TilingCase& test) {
  return machine(test.machine).find(Role::load_queue) != nullptr;
}

/// The op with each tiling that `tune` would try behind caches. The default is last.
std::vector<FidelityCase> pinned_candidates(const TilingCase& test) {
  const Machine chip = machine(test.machine);
  Workload ops = one_op(test.op);
  const TaskOfOp of = TensorGraph(ops).tasks().back();
  std::vector<Plan> plans = best_plans(chip, *of.op, *of.task, tested_candidates);
  plans.push_back(PlanMemo().search(chip, ops, {&of, 1}, {}).front());
  std::vector<FidelityCase> cases;
  cases.reserve(plans.size());
  for (const Plan& plan : plans)
    cases.push_back({fmt::format("ops: [{{{}, tiling: {{{}}}}}]", test.op, plan.tiling.text()),
                     {},
                     test.machine});
  return cases;
}

std::string random_npu(Random& random) {
  const auto cores = random.among<Count>({1, 1, 2, 2, 4, 4, 6, 8, 16});
  const Count side = Count{32} << random.between(0, 3);
  const Count arrays = cores * (cores <= 2 ? random.among<Count>({1, 2, 4}) : 1);
  // Large arrays come with large scratchpads, and many PEs with a fast memory.
  const Count kib = std::min<Count>(64 * 1024, 8 * side << random.between(0, 5));
  const bool is_large = arrays * side * side > 16'384;
  const std::string memory =
      is_large ? random.among<std::string>({"hbm2, channels: 16", "hbm2e, channels: 32",
                                            "hbm3, channels: 32", "hbm3, channels: 48",
                                            "gddr6, channels: 12", "lpddr5, channels: 16"})
               : random.among<std::string>({"lpddr4", "lpddr5", "ddr4, channels: 2", "ddr5",
                                            "gddr6, channels: 4", "hbm2, channels: 8"});
  const Count megahertz = 100 * random.between(7, 18);
  const auto launch_ns = random.among<Count>({200, 500, 1000});
  const auto buffering = random.among<Count>({2, 2, 2, 3});
  const auto* dataflow = random.among({"ws", "ws", "ws", "os"});
  const bool overlaps = random.between(0, 4) > 0;
  const Count lane_bits = side * random.among<Count>({32, 64, 128});
  const auto in_flight = random.among<Count>({16, 32, 64, 128});
  const Count link_bytes = side * random.among<Count>({2, 4, 8});
  const bool multicast = random.between(0, 3) > 0;
  return fmt::format(
      "name: random\nclock: {0} MHz\nstack: {{launch_overhead: {1} ns, buffering: {2}}}\n"
      "components:\n"
      "  array: {{type: systolic, count: {3}, rows: {4}, cols: {4}, dataflow: {5}, "
      "overlap_folds: {6}, rates: {{int8: 2}}}}\n"
      "  vector: {{type: simd, count: {7}, width: {8} bit, alus: 2, rates: {{bf16: 2}}}}\n"
      "  buffer: {{type: scratchpad, count: {7}, size: {9} KiB, banks: 32, bank_width: {10} B, "
      "requests_in_flight: {11}}}\n"
      "  noc: {{type: interconnect, link_width: {12} B, multicast: {13}}}\n"
      "  memory: {{extends: {14}}}\n",
      megahertz, launch_ns, buffering, arrays, side, dataflow, overlaps, cores, lane_bits, kib,
      side * arrays / cores / 2, in_flight, link_bytes, multicast, memory);
}

std::string random_npu_op(Random& random) {
  const auto side = [&] {
    const auto grain = random.among<Count>({8, 64, 512});
    return grain * random.between(ceil_div(256, grain), 4096 / grain);
  };
  const std::array sizes{random.up_to(2048), side(), side()};
  const auto* dtype = random.among({"bf16", "bf16", "int8"});
  switch (random.between(0, 9)) {
    case 0:
    case 1:
      return fmt::format("op: {}, m: {}, n: {}", random.among({"softmax", "swiglu", "norm"}),
                         2048 - sizes[0] + 1, sizes[1]);
    case 2:
      return fmt::format(
          "op: attention, heads: 16, kv_heads: 4, head_dim: 128, q_len: {0}, kv_len: {0}, causal: "
          "true",
          sizes[1] / 4);
    case 3:
      return fmt::format(
          "op: attention, batch: {}, heads: 32, kv_heads: 8, head_dim: 128, q_len: 1, kv_len: {}",
          random.up_to(4), sizes[1]);
    default:
      return fmt::format("op: matmul, m: {}, n: {}, k: {}, dtype: {}", sizes[0], sizes[1], sizes[2],
                         dtype);
  }
}

/// Simulates the plans that agree with some pins, each once.
class WideSearch {
 public:
  explicit WideSearch(const TilingCase& test)
      : chip_(machine(test.machine)), ops_(one_op(test.op)) {
    place_tensors(chip_, ops_);
    of_ = TensorGraph(ops_).tasks().back();
  }

  double gap() {
    const Plan by_default = PlanMemo().search(chip_, ops_, {&of_, 1}, {}).front();
    max_estimate_ = hopeless * by_default.cycles;
    const double default_s = time(by_default);
    try_pins({}, 12);
    for (const auto& [key, own] : by_default.tiling.keys) {
      for (const Tiling::Choice& choice : choices(key, own)) try_pins(Tiling().set(key, choice));
    }
    for (Tiling from; from.keys != best_.keys;) {
      from = best_;
      for (std::size_t i = 0; i < from.keys.size(); ++i) {
        if (!from.keys[i].first.starts_with("tile_")) continue;
        const Count size = std::get<Count>(from.keys[i].second);
        for (const Count other : {size / 2, 2 * size}) {
          Tiling near = from;
          near.keys[i].second = other;
          // A streamed tile may also be larger than any that the planner offers.
          if (other <= largest(from.keys[i].first) || from.find("blocks") != nullptr)
            try_pins(near);
        }
      }
    }
    return default_s / best_s_ - 1;
  }

 private:
  /// No plan that is estimated to be this much slower than the default is simulated.
  static constexpr double hopeless = 1.6;

  /// The largest value that the planner gives a key.
  Count largest(const std::string& key) {
    if (all_.empty()) all_ = best_plans(chip_, *of_.op, *of_.task, 500);
    Count most = 1;
    for (const Plan& plan : all_) most = std::max(most, std::get<Count>(*plan.tiling.find(key)));
    return most;
  }

  std::vector<Tiling::Choice> choices(const std::string& key, const Tiling::Choice& own) {
    if (!std::holds_alternative<Count>(own))
      return {"neither", "input", "weights", "both", "keys", "dot", "outer"};
    // More stages than the stack's would be another machine.
    const Count most = key == "stages" ? chip_.stack.library.buffering : largest(key);
    std::vector<Tiling::Choice> all{most};
    for (Count value = std::bit_floor<std::uint64_t>(most); value > most / 64; value /= 2)
      all.emplace_back(value);
    return all;
  }

  void try_pins(const Tiling& pins, Count count = 1) {
    Task task = *of_.task;
    task.pins = pins;
    std::vector<Plan> plans;
    try {
      plans = best_plans(chip_, *of_.op, task, count);
    } catch (const InputError&) {
      return;
    }
    for (const Plan& plan : plans) {
      if (plan.cycles <= max_estimate_) time(plan);
    }
  }

  double time(const Plan& plan) {
    const auto [known, is_new] = times_.try_emplace(plan.tiling.keys);
    if (is_new) known->second = run(chip_, alone(ops_, of_, plan), Fidelity::fast).total.time_s;
    if (known->second < best_s_) {
      best_s_ = known->second;
      best_ = plan.tiling;
    }
    return known->second;
  }

  Machine chip_;
  Workload ops_;
  TaskOfOp of_{};
  std::vector<Plan> all_;
  double max_estimate_ = 0;
  std::map<Tiling::Keys, double> times_;
  Tiling best_;
  double best_s_ = HUGE_VAL;
};

}  // namespace

TilingCase npu_tiling_case(Count seed) {
  constexpr std::array presets{"npu",       "tpu-v4",   "tpu-v5e", "tpu-v6e",
                               "trainium2", "wormhole", "edge-npu"};
  Random random(seed);
  std::string chip = seed % 4 == 0 ? presets.at(seed / 4 % presets.size()) : random_npu(random);
  return {std::move(chip), random_npu_op(random)};
}

double gap_to_wide_search(const TilingCase& test) { return WideSearch(test).gap(); }

std::vector<TilingCase> preset_tiling_cases(const std::vector<std::string>& presets, int shapes) {
  Random random(11);
  std::vector<TilingCase> cases;
  cases.reserve(shapes);
  for (int i = 0; i < shapes; ++i)
    cases.push_back({presets[i % presets.size()], random_shape(random) + ", dtype: fp16"});
  return cases;
}

double gap_to_tune(const TilingCase& test, int candidates) {
  const TuneResult result = tune(machine(test.machine), one_op(test.op), candidates,
                                 is_on_cpu(test) ? Fidelity::exact : Fidelity::fast);
  const std::vector<TunedCandidate>& ranked = result.tasks.back().candidates;
  return std::ranges::find(ranked, true, &TunedCandidate::is_default)->figures.time_s /
             ranked.front().figures.time_s -
         1;
}

std::vector<double> tested_tiling_gaps(const ExactRecord& record) {
  std::vector<double> gaps;
  for (const TilingCase& test : tested_cases()) {
    if (!is_on_cpu(test)) {
      gaps.push_back(gap_to_tune(test, tested_candidates));
      continue;
    }
    std::vector<double> cycles;
    for (const FidelityCase& pinned : pinned_candidates(test))
      cycles.push_back(real(record.of(pinned).cycles.front()));
    gaps.push_back(cycles.back() / std::ranges::min(cycles) - 1);
  }
  return gaps;
}

std::vector<FidelityCase> recorded_tilings() {
  std::vector<FidelityCase> cases;
  for (const TilingCase& test : tested_cases() | std::views::filter(is_on_cpu)) {
    for (const FidelityCase& pinned : pinned_candidates(test)) {
      if (std::ranges::count(cases, pinned.workload, &FidelityCase::workload) == 0)
        cases.push_back(pinned);
    }
  }
  return cases;
}

}  // namespace xsim::test
