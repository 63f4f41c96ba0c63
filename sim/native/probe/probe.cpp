#include "sim/native/probe/probe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "sim/native/kernels.hpp"
#include "sim/native/peaks.hpp"
#include "sim/native/threads.hpp"
#include "sim/native/timing.hpp"

namespace xsim::probe {
namespace {

using namespace kernels;

constexpr double sample_s = 0.05;

/// An optimisation barrier: the compiler must assume that `value` is read and written here.
template <class Value>
[[gnu::always_inline]] inline void opaque(Value& value) {
  asm volatile("" : "+r"(value));
}

/// Each add waits for the one before, and takes one cycle on every processor.
void add_in_a_chain(Count adds) {
  // Add a variable: some cores eliminate the addition of a constant during register renaming.
  Count step = 1;
  Count sum = 0;
  opaque(step);
#pragma GCC unroll 32
  for (Count i = 0; i < adds; ++i) {
    sum += step;
    opaque(sum);
  }
}

class Prober {
 public:
  explicit Prober(const InstructionSet& isa)
      : isa_(isa), found_{host(), std::string(isa.name), isa.lanes, isa.registers} {}

  /// Called several times, since a core may be shared for a while.
  void measure_core() {
    constexpr Count iterations = 20'000;
    constexpr double fmas = iterations * InstructionSet::fma_chains;
    const auto raise = [](double& best, double rate) { best = std::max(best, rate); };
    const auto lower = [](double& best, double cost) {
      best = best > 0 ? std::min(best, cost) : cost;
    };
    raise(found_.clock_hz, 8 * iterations / best_of([] { add_in_a_chain(8 * iterations); }));
    raise(found_.fmas_per_s, fmas / best_of([&] { isa_.fma_loop(iterations, false); }));
    lower(found_.fma_latency_s, best_of([&] { isa_.fma_loop(iterations, true); }) / fmas);
    const auto sample_flops = [&](Dtype dtype, double& median) {
      flops_[dtype].push_back(core_flops(isa_, dtype, dtype).sustained);
      std::ranges::sort(flops_[dtype]);
      median = flops_[dtype][flops_[dtype].size() / 2];
    };
    sample_flops(Dtype::fp32, found_.fp32_flops);
    sample_flops(Dtype::int8, found_.int8_flops);
    if (isa_.matmul(Dtype::bf16, Dtype::bf16).values_per_word > 1)
      sample_flops(Dtype::bf16, found_.bf16_flops);

    using enum VectorFunction;
    LoopTimes& loops = found_.loops;
    lower(found_.softmax_s, time_of_function(softmax, Dtype::fp32));
    lower(loops.silu_s, time_of_function(silu, Dtype::fp32));
    lower(loops.short_softmax_s, time_of_function(softmax, Dtype::fp32, 4 * isa_.lanes));
    lower(loops.both_in_bf16_s,
          time_of_function(softmax, Dtype::bf16) + time_of_function(silu, Dtype::bf16));
    constexpr Count depth = 2048;
    const double vectors = real(depth / (4 * isa_.lanes));
    lower(loops.q4_s, time_of_dots(Dtype::q4_k, 1, depth) / vectors);
    lower(loops.q4_of_four_s, time_of_dots(Dtype::q4_k, 4, depth) / vectors);
    lower(loops.short_dots_s, time_of_dots(Dtype::fp32, 4, isa_.lanes));
    lower(loops.short_dot_s, time_of_dots(Dtype::fp32, 1, isa_.lanes));
  }

  /// `bytes` is what one core reads alone, and `total_bytes` what all read together.
  void measure_level(Count bytes, Count total_bytes, double seconds) {
    const Count cores = found_.host.cores;
    Level level{chase(bytes), read_bandwidth(isa_, bytes, 1, seconds)};
    level.total_bandwidth =
        std::max(level.core_bandwidth, read_bandwidth(isa_, total_bytes, cores, seconds));
    found_.levels.push_back(level);
  }

  void measure_calls() {
    const Matrix input = Matrix::random(Dtype::fp32, 1, isa_.lanes, 1, 1);
    const Matrix weights = Matrix::random(Dtype::fp32, 4, isa_.lanes, 1, 2);
    Matrix output(Dtype::fp32, 1, weights.rows());
    const auto smallest_matmul = [&](Strategy strategy) {
      const MatmulTask task{{1, weights.rows(), isa_.lanes}};
      return timed([&] { matmul(task, {input, weights}, output, {&isa_, 1, strategy}); }, 1).best_s;
    };
    Matrix copy(Dtype::fp32, 1, isa_.lanes);
    found_.call_s = best_of([&] {
      map_rows(VectorFunction::relu, input, nullptr, copy, {&isa_, 1});
    });
    const Count cores = found_.host.cores;
    if (cores > 1)
      found_.fork_s = timed([&] { for_each_item(cores, cores, [](Count) {}); }, cores).median_s;
    try {
      found_.library_s = std::max(
          0.0, smallest_matmul(Strategy::library) - smallest_matmul(Strategy::inline_lanes));
    } catch (const ValueError&) {
      found_.library_s.reset();
    }
  }

  [[nodiscard]] const Findings& findings() const { return found_; }

 private:
  Timing timed(const std::function<void()>& run, Count threads) {
    const Timing timing = time_runs(run, threads, sample_s, 2);
    found_.is_noisy |= timing.was_interrupted();
    return timing;
  }

  double best_of(const std::function<void()>& run) { return timed(run, 1).best_s; }

  /// For each vector.
  double time_of_function(VectorFunction function, Dtype dtype, Count cols = 2048) {
    const Count rows = 2048 / cols;
    const Matrix input = Matrix::random(dtype, rows, cols, 1, 1);
    Matrix output(dtype, rows, cols);
    const RowOperands operands{output.at(0), input.at(0), nullptr, rows, cols};
    return best_of([&] { isa_.map_rows(function, dtype, operands); }) /
           real(rows * cols / isa_.lanes);
  }

  /// For each row of the weights, of which there are many, so that the input costs little.
  double time_of_dots(Dtype dtype, Count rows, Count depth) {
    const Matrix input = Matrix::random(Dtype::fp32, rows, depth, 1, 1);
    const Matrix weights = Matrix::random(dtype, 192, depth, 1, 2);
    Matrix output(Dtype::fp32, rows, weights.rows());
    const MatmulTask task{{rows, weights.rows(), depth}};
    return best_of([&] {
             matmul(task, {input, weights}, output, {&isa_, 1, Strategy::automatic});
           }) /
           real(weights.rows());
  }

  /// The time of a load whose address comes from the load before, in an order no prefetcher sees.
  double chase(Count bytes) {
    // Neighbouring lines are fetched in pairs, so beyond the first cache every second one is used.
    const Count stride = found_.host.caches[0].line * (found_.levels.empty() ? 1 : 2);
    const kernels::Buffer buffer(bytes);
    std::vector<Count> order(bytes / stride);
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t i = order.size() - 1; i > 0; --i)
      std::swap(order[i], order[scramble(i) % (i + 1)]);
    const auto node = [&](std::size_t i) {
      return reinterpret_cast<void**>(buffer.data() + order[i % order.size()] * stride);
    };
    for (std::size_t i = 0; i < order.size(); ++i) *node(i) = static_cast<void*>(node(i + 1));

    constexpr Count loads = 20'000;
    void* start = static_cast<void*>(node(0));
    const auto follow = [&] {
      void* at = start;
      for (Count i = 0; i < loads; ++i) at = *static_cast<void**>(at);
      start = at;
    };
    // Reading it all first brings back what other programs have pushed out of a shared cache.
    double best_s = 1;
    for (int round = 0; round < 10; ++round) {
      if (found_.levels.size() < found_.host.caches.size())
        isa_.read(buffer.data(), bytes / 512 * 512);
      best_s = std::min(best_s, time_runs(follow, 1, sample_s / 10).best_s);
    }
    return best_s / loads;
  }

  const InstructionSet& isa_;
  Findings found_;
  std::map<Dtype, std::vector<double>> flops_;
};

}  // namespace

Findings probe_host(const InstructionSet& isa,
                    const std::function<void(std::string_view)>& on_step) {
  Prober prober(isa);
  const std::vector<HostCache>& caches = host().caches;
  on_step("the cores");
  prober.measure_core();
  for (std::size_t i = 0; i < caches.size(); ++i) {
    on_step(fmt::format("the level {} cache", i + 1));
    // A working set much larger than the previous cache level that fits easily in this one.
    const auto between = [&](auto capacity) {
      const Count half = capacity(caches[i]) / 2;
      return i == 0 ? half : std::min(half, 8 * capacity(caches[i - 1]));
    };
    prober.measure_level(between([](const HostCache& cache) { return cache.bytes; }),
                         between([](const HostCache& cache) { return cache.bytes * cache.count; }),
                         0.3);
  }
  prober.measure_core();
  on_step("the memory");
  const Count bytes = beyond_the_caches();
  prober.measure_level(std::min(bytes, 1 * GiB), bytes, 1);
  on_step("calls and forks");
  prober.measure_calls();
  prober.measure_core();
  return prober.findings();
}

}  // namespace xsim::probe
