#pragma once

#include "sim/base/tiling.hpp"

namespace xsim {

/// What a task declares to code that does not know its kind. Every default is safe.
struct TaskTraits {
  /// For a budget of tokens_per_s; 0 if it does not work on tokens.
  Count tokens = 0;
  /// A matmul may prefetch its weights, and the tile search trusts the estimate of a long one.
  bool is_matmul = false;
  /// A GEMV has a default budget.
  bool is_gemv = false;

  /// For an offload: the bytes of its weights or its cache, which may stay on the device.
  Count persistent_bytes = 0;
  /// For an offload: all that its op reads counts as the table that it gathers from.
  bool is_gather = false;

  /// For the tile search: its iterations differ too much for a rough sample.
  bool has_uneven_iterations = false;
  /// For the tile search: the pins under which its tiles hold whole rows, if that is worth a try.
  Tiling whole_row_pins{};

  /// For `verify`: its commands say which values they work on.
  bool is_verifiable = true;
  /// For `verify`: its kernels do exactly the multiply-accumulates of its `Work`.
  bool has_exact_macs = true;
  /// For the cost of `verify`: the values under all its windows, however often they overlap.
  double windowed_values = 0;
};

}  // namespace xsim
