#pragma once

#include <list>
#include <unordered_map>

#include "sim/serving/engine/kv_layout.hpp"
#include "sim/serving/engine/sequence.hpp"

namespace xsim::serving {

/// A rank's paged KV cache. Free blocks keep their contents until they are taken again, least
/// recently freed first. Prompts share their prefixes in spans of whole blocks.
class KvPool {
 public:
  KvPool(const KvLayout& layout, Count blocks, bool caches_prefixes, const Traffic& traffic);

  [[nodiscard]] Count used_blocks() const { return blocks_ - free_blocks_; }

  /// The sequence's first tokens that the cache has. The last known token is never among them.
  [[nodiscard]] Count cached_tokens(const Sequence& sequence) const;
  /// Sets room for `tokens` aside, and gives the sequence its cached tokens. False if there is too
  /// little room besides that of the others.
  bool admit(Sequence& sequence, Count tokens);
  /// False if there are too few free blocks for so many tokens in all.
  bool grow(Sequence& sequence, Count tokens) {
    return tokens <= sequence.holding.tokens || add_blocks(sequence, tokens);
  }
  /// Lets others find the spans of the prefix that lie within the first `tokens`.
  void publish(Sequence& sequence, Count tokens);
  void release(const Request& request, const Holding& holding) { release(request, holding, 0); }
  /// Frees the blocks, in which the sequence may find its tokens again.
  void evict(Sequence& sequence);

 private:
  /// A span's id, or for the blocks of an evicted sequence, a negative number.
  using Key = Count;
  static constexpr Key no_key = -1;

  struct FreeRun {
    Key key;
    Count blocks;
  };
  struct Content {
    Count users = 0;
    /// Without users.
    std::list<FreeRun>::iterator run{};
    /// For an evicted sequence's blocks: the spans before them.
    Count spans_before = 0;
  };
  struct Hit {
    Count spans = 0;
    Count spans_in_use = 0;
    Count own_blocks = 0;
  };

  [[nodiscard]] Key span_key(const Request& request, Count span) const;
  [[nodiscard]] Key own_key(const Request& request) const {
    return no_key - 1 - (&request - traffic_->requests.data());
  }
  [[nodiscard]] Count held(const Holding& holding) const {
    return holding.blocks + holding.spans * span_blocks_;
  }
  [[nodiscard]] Count unused_claim(const Holding& holding) const {
    return std::max<Count>(0, holding.claim - held(holding));
  }
  [[nodiscard]] Hit find(const Sequence& sequence) const;
  bool add_blocks(Sequence& sequence, Count tokens);
  void use(Content& span);
  void add_free(Key key, Count blocks);
  void release(const Request& request, const Holding& holding, Count kept_blocks);

  KvLayout layout_;
  const Traffic* traffic_;
  bool caches_prefixes_;
  Count span_tokens_;
  Count span_blocks_;
  Count blocks_;
  Count free_blocks_ = 0;
  /// The free blocks that admitted sequences have yet to take.
  Count claimed_blocks_ = 0;
  std::list<FreeRun> free_runs_;
  std::unordered_map<Key, Content> contents_;
};

}  // namespace xsim::serving
