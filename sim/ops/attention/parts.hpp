#pragma once

#include "sim/ops/attention/attention.hpp"

namespace xsim {

/// Some of the queries of an attention. Each sequence's start at `first_token`, and the keys that
/// they see at `first_key`.
struct AttentionPart {
  AttentionTask task;
  Count first_token = 0;
  Count first_key = 0;
};

/// A causal attention whose queries see only the keys of their own chunk: the rest of the open
/// chunk, all whole ones as a batch, and the start of the last.
std::vector<AttentionPart> chunked_parts(const AttentionTask& whole, Count chunk);

/// A causal attention whose queries attend to `top_k` of the keys that they see: those that see no
/// more, and then the others as a batch.
std::vector<AttentionPart> sparse_parts(const AttentionTask& whole, Count top_k);

}  // namespace xsim
