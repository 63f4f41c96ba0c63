#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/base/budget_check.hpp"
#include "sim/base/causes.hpp"
#include "sim/base/tiling.hpp"

// What a run produces: all that the reports may see.
namespace xsim {

enum class Fidelity { exact, fast, roofline };
constexpr std::array<std::string_view, 3> fidelity_names{"exact", "fast", "roofline"};

enum class Bottleneck { compute, memory, link, overhead };
constexpr std::array<std::string_view, 4> bottleneck_names{"compute", "memory", "link", "overhead"};

/// The figures of all runs of one op, or of a whole workload.
struct Figures {
  double time_s = 0;
  CyclesByCause cycles;
  Count macs = 0;
  Count flops = 0;
  Count bytes = 0;
  Count dram_read_bytes = 0;
  Count dram_write_bytes = 0;
  /// The time that the useful arithmetic takes at the units' peak.
  double compute_roof_s = 0;
  /// The time that the busiest memory's traffic takes at its peak, and its compulsory traffic.
  double dram_peak_s = 0;
  double memory_roof_s = 0;
  double roofline_time_s = 0;
  /// `exact` lies within this of `time_s`, 9 times in 10.
  double margin_s = 0;
  /// The part of `time_s` that is a constant of the software stack.
  double host_s = 0;
  /// The part of the rest that was simulated in detail.
  double simulated_s = 0;
  Bottleneck bottleneck = Bottleneck::compute;
  double energy_j = 0;

  [[nodiscard]] double arithmetic_intensity() const { return share(real(flops), real(bytes)); }
  [[nodiscard]] double utilization() const { return share(compute_roof_s, time_s); }
  [[nodiscard]] double bandwidth_utilization() const { return share(dram_peak_s, time_s); }
  [[nodiscard]] double flops_per_second() const { return share(real(flops), time_s); }
  [[nodiscard]] double power_w() const { return share(energy_j, time_s); }
  [[nodiscard]] double simulated_fraction() const {
    return host_s > 0 && time_s <= host_s ? 1 : std::min(1.0, share(simulated_s, time_s - host_s));
  }
  [[nodiscard]] double time_low_s() const { return time_s - margin_s; }
  [[nodiscard]] double time_high_s() const { return time_s + margin_s; }
};

/// Whether two times differ by less than `fast` can tell. Their errors are taken to be independent.
inline bool is_tie(double one_s, double one_margin_s, double other_s, double other_margin_s) {
  return std::abs(one_s - other_s) <= std::hypot(one_margin_s, other_margin_s);
}

/// How a kernel's blocks fill the machine.
struct BlockOccupancy {
  Count blocks = 0;
  Count resident = 1;
  Count cores = 1;

  [[nodiscard]] double waves() const { return real(blocks) / real(resident * cores); }
  /// The share of the cores that have a block, over all rounds of them.
  [[nodiscard]] double filled() const { return share(real(blocks), real(round_up(blocks, cores))); }
};

struct OpResult {
  std::string name;
  std::string op;
  Count count = 0;
  /// One for each of the op's tasks; none if it was not mapped.
  std::vector<Tiling> tilings;
  Figures figures;
  BlockOccupancy occupancy{};
  /// The checks of `expect:`, for one run of the op.
  std::vector<BudgetCheck> budget{};
  /// The part of its `host_s` that prepares a model's step, which the step's first op waits for.
  double host_step_s = 0;
  /// For an LLM: 0 in the prefill, and 1 in decoding.
  std::size_t phase = 0;
  /// Empty for an op of a list or a graph.
  std::string phase_name{};
  /// The name of the component that was its bottleneck, or "stack".
  std::string limited_by{};
  /// For each of its tasks, the names of its operands and of the stores that they lie in.
  std::vector<std::vector<std::pair<std::string, std::string>>> placement{};
  /// If it is the last of some ops on streams: what they save of their times, and of their
  /// rooflines.
  double overlapped_s = 0;
  double overlapped_roof_s = 0;
  /// The clock that it ran at, if the power limit lowered it.
  std::optional<double> throttled_hz{};
};

struct ComponentResult {
  std::string name;
  std::string type;
  std::vector<std::pair<std::string, Count>> counters;
  std::vector<std::pair<std::string, double>> ratios;
  /// The number of instances on one chip.
  Count instances = 1;
  /// The level behind it, or else empty.
  std::string next{};
  /// For a memory level or a link: the bytes moved and the peak bandwidth, over all chips.
  Count traffic_bytes = 0;
  double peak_bytes_per_second = 0;
  /// The share of its peak that the component ran at.
  double load = 0;
  double energy_j = 0;
  double area_mm2 = 0;
  /// For a cache: the bytes still dirty when the run ends.
  std::optional<Count> dirty_bytes{};
};

/// The matrices of one part of a model that share their dtypes.
struct WeightPart {
  std::string part;
  std::string dtype;
  /// What they are multiplied by.
  std::string input_dtype;
  Count layers = 0;
  /// Without padding or copies.
  Count bytes = 0;
};

/// What a model holds and reads, over all chips.
struct LlmSizes {
  Count parameters = 0;
  Count active_parameters = 0;
  Count kv_bytes_per_token = 0;
  Count weight_bytes = 0;
  Count kv_bytes = 0;
  Count activation_bytes = 0;
  /// The maximum over the chips.
  Count memory_bytes_per_chip = 0;
  /// The bytes of routed experts that a decode step reads, or else the prefill.
  Count expert_bytes_per_step = 0;
  /// What a token adds to the keys of sparse attention's indexers.
  Count indexer_bytes_per_token = 0;
  /// What recurrent layers keep for a sequence of any length. It is no part of `kv_bytes`.
  Count state_bytes_per_sequence = 0;
  std::vector<WeightPart> weights{};
};

struct LlmResult : LlmSizes {
  Count memory_bytes = 0;
  bool fits = true;
  double ttft_s = 0;
  /// Absent when the prefill gives the only token.
  std::optional<double> tpot_s;
  double tokens_per_s = 0;
  double joules_per_token = 0;
  /// The half-widths of the two times' intervals.
  double ttft_margin_s = 0;
  double tpot_margin_s = 0;
};

/// What the memory system saw of a replayed trace.
struct RequestResult {
  Count requests = 0;
  Count bytes = 0;
  std::optional<double> mean_read_latency_ns;
};

struct RunResult {
  std::string machine;
  std::string workload;
  Fidelity fidelity = Fidelity::fast;
  /// Empty for an address trace.
  std::vector<OpResult> ops;
  Figures total;
  Count chips = 1;
  double area_mm2 = 0;
  /// How much shorter the total is than its ops, since some ran at once.
  double overlapped_s = 0;
  std::vector<ComponentResult> components;
  std::optional<LlmResult> llm;
  std::optional<RequestResult> replay;
  /// What a reader of the figures should know, such as a dtype that the machine lacks.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  /// The checks of `expect:` for the whole workload.
  std::vector<BudgetCheck> budget;

  [[nodiscard]] double time_bound_by(Bottleneck bottleneck) const {
    double time_s = 0;
    for (const OpResult& op : ops) {
      if (op.figures.bottleneck == bottleneck) time_s += op.figures.time_s;
    }
    return time_s;
  }

  [[nodiscard]] double time_limited_by(std::string_view component) const {
    double time_s = 0;
    for (const OpResult& op : ops) time_s += op.limited_by == component ? op.figures.time_s : 0;
    return time_s;
  }
  /// The component that limits the ops for the longest time.
  [[nodiscard]] std::string limited_by() const {
    std::map<std::string, double> times;
    for (const OpResult& op : ops) times[op.limited_by] += op.figures.time_s;
    const auto longest =
        std::ranges::max_element(times, {}, [](const auto& each) { return each.second; });
    return longest != times.end() ? longest->first : "";
  }

  /// The unweighted mean over the ops.
  [[nodiscard]] double mean_utilization() const {
    double sum = 0;
    for (const OpResult& op : ops) sum += op.figures.utilization();
    return share(sum, static_cast<double>(ops.size()));
  }
};

struct TunedCandidate {
  Tiling tiling;
  bool is_default = false;
  Figures figures;
  BlockOccupancy occupancy;
};

struct TunedTask {
  /// The first op that has this task.
  std::string op;
  std::string signature;
  /// The fastest first.
  std::vector<TunedCandidate> candidates;
};

struct TuneResult {
  std::string machine;
  std::string workload;
  std::vector<TunedTask> tasks;
};

}  // namespace xsim
