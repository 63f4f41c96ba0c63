#pragma once

#include <functional>
#include <optional>

#include "sim/native/host.hpp"
#include "sim/native/routines.hpp"

namespace xsim::probe {

/// A cache or the memory. Bandwidths are of reads, in bytes a second.
struct Level {
  /// Load-to-use latency.
  double latency_s = 0;
  double core_bandwidth = 0;
  double total_bandwidth = 0;
};

/// Of further loops whose data is in L1, in seconds for each vector.
struct LoopTimes {
  double silu_s = 0;
  /// Of a SiLU and a softmax in bf16, together.
  double both_in_bf16_s = 0;
  /// Of a softmax of rows of four vectors.
  double short_softmax_s = 0;
  /// For each vector of unpacked q4_k weights, with one row of input and with four.
  double q4_s = 0;
  double q4_of_four_s = 0;
  /// For each row of weights, of dot products that are one vector long: of one and of four.
  double short_dot_s = 0;
  double short_dots_s = 0;
};

/// What was detected and measured, before it is turned into a machine.
struct Findings {
  kernels::Host host;
  std::string isa;
  Count lanes = 1;
  Count registers = 16;
  double clock_hz = 0;
  double fmas_per_s = 0;
  double fma_latency_s = 0;
  /// What one core's micro-kernel sustains. bf16 has 0 where it is widened to fp32.
  double fp32_flops = 0;
  double bf16_flops = 0;
  double int8_flops = 0;
  /// The time per vector of a softmax whose data is in L1.
  double softmax_s = 0;
  /// One for each cache, and last the memory.
  std::vector<Level> levels{};
  double call_s = 0;
  double fork_s = 0;
  /// The extra time of a oneDNN call over a native kernel's; none if it cannot be loaded.
  std::optional<double> library_s{};
  bool is_noisy = false;
  LoopTimes loops{};
};

/// Takes about ten seconds. `on_step` is told what comes next.
Findings probe_host(const kernels::InstructionSet& isa,
                    const std::function<void(std::string_view)>& on_step);

}  // namespace xsim::probe
