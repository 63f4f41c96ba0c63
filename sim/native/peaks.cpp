#include "sim/native/peaks.hpp"

#include <algorithm>

#include "sim/native/host.hpp"
#include "sim/native/matrix.hpp"
#include "sim/native/threads.hpp"
#include "sim/native/timing.hpp"

namespace xsim::kernels {

Rate core_flops(const InstructionSet& isa, Dtype input, Dtype weights, double seconds) {
  const MatmulRoutines routines =
      is_blocked(weights) ? isa.matmul(Dtype::int8, Dtype::int8) : isa.matmul(input, weights);
  const Count words = 16 * KiB / 4 / isa.panel_cols();
  const Matrix rows = Matrix::random(Dtype::bf16, isa.micro_rows, 2 * words + 32, 1, 1);
  const Matrix panel = Matrix::random(Dtype::bf16, words, 2 * isa.panel_cols(), 1, 2);
  Matrix sums(Dtype::fp32, isa.micro_rows, isa.panel_cols());
  const Product job{
      rows.at(0), rows.pitch(), panel.at(0), panel.pitch(), 0,
      sums.at(0), sums.pitch(), sums.rows(), sums.cols(),   words * routines.values_per_word};
  const double flops = real(2 * job.rows * job.cols * job.depth);
  const Timing timing = time_runs([&] { routines.multiply(job); }, 1, seconds);
  return {flops / timing.best_s, flops / timing.median_s};
}

double read_bandwidth(const InstructionSet& isa, Count bytes, Count threads, double seconds) {
  // A run is much longer than waking the threads, and much shorter than an OS time slice.
  constexpr Count run_bytes = 8 * MiB;
  const Count piece = std::min(run_bytes, round_up(bytes / threads, 512));
  const Count pieces = ceil_div(bytes / threads, piece);
  const Count per_run = run_bytes / piece;
  const Buffer buffer(threads * pieces * piece);
  const auto place = [&](Count thread, Count index) {
    return buffer.data() + (thread * pieces + index % pieces) * piece;
  };
  {
    // A page lies near the core that first writes it.
    const BoundThreads bound(threads);
    for_each_item(threads, threads,
                  [&](Count thread) { isa.write(place(thread, 0), pieces * piece); });
  }
  Count next = 0;
  const auto read_on = [&] {
    for_each_item(threads, threads, [&](Count thread) {
      for (Count i = 0; i < per_run; ++i) isa.read(place(thread, next + i), piece);
    });
    next += per_run;
  };
  return real(threads * per_run * piece) / time_runs(read_on, threads, seconds, 2).median_s;
}

Count beyond_the_caches() {
  const HostCache& last = host().caches.back();
  return std::min(std::max(256 * MiB, 8 * last.bytes * last.count), host().memory_bytes / 4);
}

}  // namespace xsim::kernels
