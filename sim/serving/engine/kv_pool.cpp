#include "sim/serving/engine/kv_pool.hpp"

#include <utility>

namespace xsim::serving {
namespace {

/// Smaller spans of a common prefix would only cost more look-ups.
constexpr Count min_span_tokens = 16;

}  // namespace

KvPool::KvPool(const KvLayout& layout, Count blocks, bool caches_prefixes, const Traffic& traffic)
    : layout_(layout),
      traffic_(&traffic),
      caches_prefixes_(caches_prefixes && layout.is_shareable()),
      span_tokens_(traffic.prefix_ids.empty() ? std::max(min_span_tokens, layout.block_tokens)
                                              : Traffic::tokens_per_id),
      span_blocks_(span_tokens_ / layout.block_tokens),
      blocks_(blocks) {
  add_free(no_key, blocks);
}

KvPool::Key KvPool::span_key(const Request& request, Count span) const {
  return traffic_->prefix_ids.empty() ? span : traffic_->prefix_ids[request.first_id + span];
}

KvPool::Hit KvPool::find(const Sequence& sequence) const {
  Hit hit;
  if (contents_.empty()) return hit;
  const Request& request = *sequence.request;
  const Count limit = sequence.known() - 1;
  for (; hit.spans < std::min(limit, request.prefix_tokens) / span_tokens_; ++hit.spans) {
    const auto span = contents_.find(span_key(request, hit.spans));
    if (span == contents_.end()) break;
    hit.spans_in_use += span->second.users > 0 ? 1 : 0;
  }
  if (const auto own = contents_.find(own_key(request));
      own != contents_.end() && own->second.spans_before == hit.spans)
    hit.own_blocks = own->second.run->blocks;
  return hit;
}

Count KvPool::cached_tokens(const Sequence& sequence) const {
  const Hit hit = find(sequence);
  return hit.spans * span_tokens_ + hit.own_blocks * layout_.block_tokens;
}

bool KvPool::admit(Sequence& sequence, Count tokens) {
  const Hit hit = find(sequence);
  const Count claim = layout_.blocks_for(tokens);
  if (claim - hit.spans_in_use * span_blocks_ > free_blocks_ - claimed_blocks_) return false;
  const Request& request = *sequence.request;
  for (Count span = 0; span < hit.spans; ++span) use(contents_.at(span_key(request, span)));
  if (const auto own = contents_.find(own_key(request)); own != contents_.end()) {
    own->second.run->key = no_key;
    if (hit.own_blocks > 0) use(own->second);
    contents_.erase(own);
  }
  sequence.cached = hit.spans * span_tokens_ + hit.own_blocks * layout_.block_tokens;
  sequence.holding = {hit.own_blocks, hit.spans, sequence.cached, claim};
  claimed_blocks_ += unused_claim(sequence.holding);
  return true;
}

bool KvPool::add_blocks(Sequence& sequence, Count tokens) {
  Holding& holding = sequence.holding;
  Count wanted = layout_.blocks_for(tokens) - held(holding);
  if (wanted > free_blocks_) return false;
  claimed_blocks_ -= std::min(wanted, unused_claim(holding));
  free_blocks_ -= wanted;
  holding.blocks += wanted;
  holding.tokens = round_up(tokens, layout_.block_tokens);
  while (wanted > 0) {
    FreeRun& oldest = free_runs_.front();
    const Count taken = std::min(wanted, oldest.blocks);
    wanted -= taken;
    oldest.blocks -= taken;
    // A span is lost with its first block. An evicted sequence loses its last tokens first.
    if (oldest.key > no_key || (oldest.key < no_key && oldest.blocks == 0))
      contents_.erase(std::exchange(oldest.key, no_key));
    if (oldest.blocks == 0) free_runs_.pop_front();
  }
  return true;
}

void KvPool::publish(Sequence& sequence, Count tokens) {
  if (!caches_prefixes_) return;
  Holding& holding = sequence.holding;
  const Count spans = std::min(tokens, sequence.request->prefix_tokens) / span_tokens_;
  for (; holding.spans < spans; ++holding.spans) {
    holding.blocks -= span_blocks_;
    const auto [span, is_new] =
        contents_.try_emplace(span_key(*sequence.request, holding.spans), Content{1});
    if (is_new) continue;
    use(span->second);
    add_free(no_key, span_blocks_);
  }
}

void KvPool::use(Content& span) {
  if (span.users++ > 0) return;
  free_blocks_ -= span.run->blocks;
  free_runs_.erase(span.run);
}

void KvPool::add_free(Key key, Count blocks) {
  if (blocks == 0) return;
  free_blocks_ += blocks;
  if (key == no_key && !free_runs_.empty() && free_runs_.back().key == no_key) {
    free_runs_.back().blocks += blocks;
    return;
  }
  free_runs_.push_back({key, blocks});
  if (key != no_key) contents_[key].run = std::prev(free_runs_.end());
}

void KvPool::release(const Request& request, const Holding& holding, Count kept_blocks) {
  claimed_blocks_ -= unused_claim(holding);
  add_free(no_key, holding.blocks - kept_blocks);
  add_free(own_key(request), kept_blocks);
  if (kept_blocks > 0) contents_.at(own_key(request)).spans_before = holding.spans;
  // The end of a prefix is useless without its start, so it is lost first.
  for (Count span = holding.spans; span-- > 0;) {
    const Key key = span_key(request, span);
    if (--contents_.at(key).users == 0) add_free(key, span_blocks_);
  }
}

void KvPool::evict(Sequence& sequence) {
  const Holding holding = std::exchange(sequence.holding, {});
  const Count own_tokens = std::exchange(sequence.cached, 0) - holding.spans * span_tokens_;
  release(*sequence.request, holding,
          caches_prefixes_ ? std::max<Count>(0, own_tokens) / layout_.block_tokens : 0);
}

}  // namespace xsim::serving
