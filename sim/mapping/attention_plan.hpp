#pragma once

#include "sim/mapping/target.hpp"

namespace xsim {

/// How attention is spread over the cores and cut into tiles. A work item is one KV head of one
/// sequence, with all the query heads that share it, or a split of that.
struct AttentionPlan {
  /// Tokens in a tile of queries, and in a tile of keys or values.
  Count q_tile = 1;
  Count kv_tile = 1;
  /// Items that take turns at the tiles of queries, and items that each take a range of keys.
  Count q_splits = 1;
  Count kv_splits = 1;
  /// Slots for keys and for values. If they are kept, all of an item's tiles have one.
  Count kv_slots = 1;
  bool keeps_kv = false;
  Count buffering = 1;
};

/// One plan serves all steps, over which the cache may grow to its capacity.
AttentionPlan plan_attention(const AttentionTask& task, const Op& op, const Target& target);

}  // namespace xsim
