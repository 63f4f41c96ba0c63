#pragma once

#include "sim/serving/requests/traffic.hpp"

namespace xsim::serving {

/// A sequence's share of a KvPool.
struct Holding {
  /// Those that only it uses.
  Count blocks = 0;
  /// The spans at the start of its prompt that it shares.
  Count spans = 0;
  /// The tokens that both have room for.
  Count tokens = 0;
  /// The blocks that were set aside for it when it was admitted, shared ones included.
  Count claim = 0;
};

/// A request, how far it is, and in the end how it went.
struct Sequence {
  const Request* request = nullptr;
  /// The tokens in its KV cache, and those of its output so far.
  Count cached = 0;
  Count made = 0;
  Holding holding{};
  bool is_in_step = false;
  /// It would not fit an empty cache.
  bool is_rejected = false;

  /// When its client sent it, its first step began, and its first and latest tokens came.
  double arrival_s = 0;
  double scheduled_s = -1;
  double first_token_s = 0;
  double last_token_s = 0;
  /// The tokens of its prompt that the prefix cache had.
  Count reused_tokens = 0;
  Count preemptions = 0;
  /// The worker that has it. Prefill workers have the last numbers.
  Count worker = 0;

  [[nodiscard]] Count known() const { return request->input_tokens + made; }
  [[nodiscard]] bool is_decoding() const { return made > 0 && cached + 1 == known(); }
  [[nodiscard]] bool is_done() const { return made == request->output_tokens; }

  [[nodiscard]] double ttft_s() const { return first_token_s - arrival_s; }
  /// Needs at least two tokens.
  [[nodiscard]] double tpot_s() const { return (last_token_s - first_token_s) / real(made - 1); }
  [[nodiscard]] double latency_s() const { return last_token_s - arrival_s; }
};

}  // namespace xsim::serving
