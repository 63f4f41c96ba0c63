#include "sim/native/threads.hpp"

#include <array>

#include "sim/native/host.hpp"
#include "sim/native/matrix.hpp"

namespace xsim::kernels {

void run_on_threads(Count items, Count threads, const std::function<void(Count)>& body) {
  // All threads start even for fewer items: a pool that changes its size makes threads anew.
#pragma omp parallel for schedule(static, 1) num_threads(threads)
  for (Count item = 0; item < items; ++item) body(item);
}

BoundThreads::BoundThreads(Count threads) : threads_(threads) {
  if (threads_ > 1) run_on_threads(threads_, threads_, bind_this_thread);
}

BoundThreads::~BoundThreads() {
  if (threads_ > 1) run_on_threads(threads_, threads_, [](Count) { bind_this_thread({}); });
}

std::byte* workspace(Use use, Count bytes) {
  thread_local std::array<Buffer, 2> buffers;
  Buffer& buffer = buffers.at(static_cast<std::size_t>(use));
  if (buffer.size() < bytes) buffer = Buffer(bytes);
  return buffer.data();
}

}  // namespace xsim::kernels
