#pragma once

#include "sim/native/routines.hpp"

// The most that this computer does, measured.
namespace xsim::kernels {

/// In the best sample, and in the median one.
struct Rate {
  double best;
  double sustained;
};

/// Of one core: the micro-kernel on operands in the first cache. q4_k counts as int8.
Rate core_flops(const InstructionSet& isa, Dtype input, Dtype weights, double seconds = 0.1);

/// Sustained bytes a second, when `threads` each go through their part of `bytes` again and again.
double read_bandwidth(const InstructionSet& isa, Count bytes, Count threads, double seconds = 0.3);

/// So many bytes that the caches hold few of them.
Count beyond_the_caches();

}  // namespace xsim::kernels
