#pragma once

#include "sim/native/routines.hpp"

// This computer's measured peak rates.
namespace xsim::kernels {

/// The rate of the best sample and of the median sample.
struct Rate {
  double best;
  double sustained;
};

/// One core's FLOP/s: the micro-kernel on operands in L1. q4_k counts as int8.
Rate core_flops(const InstructionSet& isa, Dtype input, Dtype weights, double seconds = 0.1);

/// Sustained bytes a second, when `threads` each go through their part of `bytes` again and again.
double read_bandwidth(const InstructionSet& isa, Count bytes, Count threads, double seconds = 0.3);

/// A working-set size much larger than the caches.
Count beyond_the_caches();

}  // namespace xsim::kernels
