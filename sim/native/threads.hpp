#pragma once

#include <algorithm>
#include <functional>

#include "sim/base/arithmetic.hpp"

namespace xsim::kernels {

void run_on_threads(Count items, Count threads, const std::function<void(Count)>& body);

/// Calls `body` with each item's number. Of several threads, each takes the same items in every
/// call, and so finds their data in its caches. `body` must not throw.
template <class Body>
void for_each_item(Count items, Count threads, Body body) {
  if (threads > 1 && items > 1) return run_on_threads(items, threads, std::ref(body));
  for (Count item = 0; item < items; ++item) body(item);
}

/// Calls `body(first, count)` for a part of `extent` on each thread; parts start on a `grain`.
template <class Body>
void for_each_part(Count extent, Count grain, Count threads, Body body) {
  const Count each = round_up(ceil_div(extent, threads), grain);
  for_each_item(ceil_div(extent, each), threads,
                [&](Count part) { body(part * each, std::min(each, extent - part * each)); });
}

/// Pins each of several threads to its own core for this object's lifetime. Two that spin on one
/// core would wait for each other's time slice.
class BoundThreads {
 public:
  explicit BoundThreads(Count threads);
  BoundThreads(const BoundThreads&) = delete;
  BoundThreads& operator=(const BoundThreads&) = delete;
  ~BoundThreads();

 private:
  Count threads_;
};

enum class Use { thread, call };

/// Thread-local scratch memory, valid until the thread next asks for the same `use`. The `call`
/// workspace may be shared with other threads.
std::byte* workspace(Use use, Count bytes);

}  // namespace xsim::kernels
