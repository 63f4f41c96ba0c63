#include "sim/kernels/peaks.hpp"

#include <algorithm>

#include "sim/kernels/host.hpp"
#include "sim/kernels/matrix.hpp"
#include "sim/kernels/threads.hpp"
#include "sim/kernels/timing.hpp"

namespace xsim::kernels {

double core_flops(const InstructionSet& isa, Dtype input, Dtype weights, double seconds) {
  const MatmulRoutines routines =
      is_blocked(weights) ? isa.matmul(Dtype::int8, Dtype::int8) : isa.matmul(input, weights);
  const Count words = 16 * KiB / 4 / isa.panel_cols();
  const Matrix rows = Matrix::random(Dtype::bf16, isa.micro_rows, 2 * words + 32, 1, 1);
  const Matrix panel = Matrix::random(Dtype::bf16, words, 2 * isa.panel_cols(), 1, 2);
  Matrix sums(Dtype::fp32, isa.micro_rows, isa.panel_cols());
  const Product job{rows.at(0),   rows.pitch(), panel.at(0), panel.pitch(),
                    0,            sums.at(0),   sums.pitch(), sums.rows(),
                    sums.cols(),  words * routines.values_per_word};
  return real(2 * job.rows * job.cols * job.depth) /
         time_runs([&] { routines.multiply(job); }, 1, seconds).best_s;
}

double read_bandwidth(const InstructionSet& isa, Count bytes, Count threads, double seconds) {
  const Count each = round_up(bytes / threads, 512);
  // Enough passes that waking the threads takes no part of the time.
  const Count passes = ceil_div(16 * MiB, each);
  const Buffer buffer(each * threads);
  // A page lies near the thread that first writes it.
  for_each_item(threads, threads, [&](Count part) { isa.write(buffer.data() + part * each, each); });
  const auto read_all = [&] {
    for_each_item(threads, threads, [&](Count part) {
      for (Count pass = 0; pass < passes; ++pass) isa.read(buffer.data() + part * each, each);
    });
  };
  return real(each * threads * passes) / time_runs(read_all, threads, seconds).best_s;
}

Count beyond_the_caches() {
  const HostCache& last = host().caches.back();
  return std::min(std::max(256 * MiB, 8 * last.bytes * last.count), host().memory_bytes / 4);
}

}  // namespace xsim::kernels
