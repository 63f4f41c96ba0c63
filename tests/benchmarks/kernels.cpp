#include "tests/benchmarks/kernels.hpp"

#include <fmt/core.h>

#include "sim/base/units.hpp"
#include "sim/native/host.hpp"
#include "sim/native/peaks.hpp"
#include "sim/studies/kernels/suite.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/support/inputs.hpp"

namespace xsim::test {
namespace {

constexpr double goal_share = 0.7;

/// The median time of each op. They alternate for two rounds, and each keeps its best, so that
/// a busy moment does not fall on one side of a comparison.
std::vector<double> times_of(const std::vector<std::string>& ops, Count threads) {
  std::vector<double> times(ops.size(), 1e30);
  for (int round = 0; round < 2; ++round) {
    for (std::size_t i = 0; i < ops.size(); ++i) {
      const Workload workload = one_op("dtype: fp32, " + ops[i]);
      const kernels::SuiteResult result = kernels::run_suite(workload, {.threads = threads});
      if (!result.failure().empty()) throw std::runtime_error(result.failure());
      times[i] = std::min(times[i], result.kernels.at(0).timing->median_s);
    }
  }
  return times;
}

void compare_with_library(Count threads) {
  for (const Count size : {512, 1024, 2048}) {
    const std::string op = fmt::format("op: matmul, m: {0}, n: {0}, k: {0}", size);
    const std::vector<double> times = times_of({op, op + ", strategy: library"}, threads);
    const double gflops = 2e-9 * real(size * size * size);
    fmt::print("  fp32 matmul {:>4}^3: {:.1f} GFLOP/s, {:.0f}% of oneDNN's {:.1f}; goal 70%: {}\n",
               size, gflops / times[0], 100 * times[1] / times[0], gflops / times[1],
               verdict(times[1] / times[0] >= goal_share));
  }
}

/// The weights are matrices used in rotation, so a sample is as short as one of the bandwidth's and
/// other programs disturb both alike.
void compare_with_bandwidth(Count threads) {
  using kernels::Matrix;
  constexpr Count k = 4096;
  const Count n = 4096 * threads;
  const Count each = tile_bytes(Dtype::q4_k, n, k);
  std::vector<Matrix> weights;
  while (std::ssize(weights) * each < kernels::beyond_the_caches())
    weights.push_back(Matrix::random(Dtype::q4_k, n, k, 0.02, weights.size()));
  const Matrix input = Matrix::random(Dtype::fp32, 1, k, 1, 1);
  Matrix output(Dtype::fp32, 1, n);
  const kernels::Execution execution{.threads = threads};
  std::size_t iteration = 0;
  const auto gemv = [&] {
    kernels::matmul({{1, n, k}}, {input, weights[iteration++ % weights.size()]}, output, execution);
  };
  const Count bytes = std::ssize(weights) * each;
  const double reached = real(each) / kernels::time_runs(gemv, threads, 1, 2).median_s;
  const double peak = kernels::read_bandwidth(*execution.isa, bytes, threads, 1);
  fmt::print("  q4_k GEMV on {}: {:.1f} GB/s, {:.0f}% of the memory's {:.1f}; goal 70%: {}\n",
             format_bytes(bytes), reached / 1e9, 100 * reached / peak, peak / 1e9,
             verdict(reached / peak >= goal_share));
}

void compare_fusion(Count threads) {
  for (const auto& [hidden, intermediate] : {std::pair(256, 768), {1536, 8960}, {4096, 14336}}) {
    const std::string op = fmt::format(
        "op: ffn, m: 1, hidden: {}, intermediate: {}, weight_dtype: q4_k, fused: ", hidden,
        intermediate);
    const std::vector<double> times = times_of({op + "true", op + "false"}, threads);
    fmt::print("  q4_k FFN {} x {}: fused {}, unfused {}: {:.2f} times as fast\n", hidden,
               intermediate, format_seconds(times[0]), format_seconds(times[1]),
               times[1] / times[0]);
  }
}

}  // namespace

void benchmark_kernels() {
  const kernels::Host& host = kernels::host();
  std::vector<Count> thread_counts{1};
  if (host.cores > 1) thread_counts.push_back(host.cores);
  for (const Count threads : thread_counts) {
    fmt::print("Native kernels on {} with {}, threads: {}\n", host.model,
               kernels::instruction_sets().front().name, threads);
    compare_with_library(threads);
    compare_with_bandwidth(threads);
    compare_fusion(threads);
  }
}

}  // namespace xsim::test
