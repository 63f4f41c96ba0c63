#include "sim/runtime/step_bound.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/runtime/roofline.hpp"

namespace xsim {
namespace {

void add_reads(const Machine& machine, double bytes, Figures& figures) {
  figures.dram_read_bytes += static_cast<Count>(bytes);
  figures.dram_peak_s =
      real(figures.dram_read_bytes + figures.dram_write_bytes) / machine.peak_bandwidth();
  if (figures.dram_peak_s <= figures.time_s) return;
  figures.time_s = figures.dram_peak_s;
  figures.bottleneck = Bottleneck::memory;
  figures.cycles[Cause::memory] +=
      std::max<Cycles>(0, min_cycles_in(machine, figures.time_s) - figures.cycles.total());
}

}  // namespace

void share_caches(const Machine& machine, Count steps, std::span<const double> old_bytes,
                  std::span<OpResult> ops) {
  double missing = 0;
  for (const Component* cache : machine.caches()) missing -= real(steps) * bytes_held_by(*cache);
  for (std::size_t i = 0; i < ops.size(); ++i)
    missing += std::max(0.0, old_bytes[i] - real(ops[i].figures.dram_read_bytes));
  // First the reads that ops can make for free, while bound by something else.
  for (const bool is_free : {true, false}) {
    if (missing <= 0) return;
    std::vector<double> room;
    for (std::size_t i = 0; i < ops.size(); ++i) {
      const Figures& figures = ops[i].figures;
      const double unread = old_bytes[i] - real(figures.dram_read_bytes);
      const double idle = (figures.time_s - figures.dram_peak_s) * machine.peak_bandwidth();
      room.push_back(std::max(0.0, is_free ? std::min(unread, idle) : unread));
    }
    const double all = std::accumulate(room.begin(), room.end(), 0.0);
    const double taken = std::min(missing, all);
    for (std::size_t i = 0; i < ops.size(); ++i)
      add_reads(machine, room[i] * share(taken, all), ops[i].figures);
    missing -= taken;
  }
}

}  // namespace xsim
