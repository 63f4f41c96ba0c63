#include "sim/base/huge_pages.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

#include "sim/base/arithmetic.hpp"

namespace xsim {

/// The heap grows once by a large step, and only what is then used takes memory.
void prefer_huge_pages() {
  constexpr int reserve = 256 * MiB;
  constexpr int largest_from_heap = 32 * MiB;
  constexpr std::intptr_t huge_page = 2 * MiB;
  mallopt(M_MMAP_THRESHOLD, largest_from_heap);
  mallopt(M_TOP_PAD, reserve);
  mallopt(M_TRIM_THRESHOLD, 2 * reserve);
  char* const before = static_cast<char*>(sbrk(0));
  void* volatile growth = malloc(huge_page);
  const auto address = reinterpret_cast<std::intptr_t>(before);
  char* const start = before + (round_up(address, huge_page) - address);
  if (const char* end = static_cast<char*>(sbrk(0)); end > start)
    madvise(start, end - start, MADV_HUGEPAGE);
  free(growth);
}

}  // namespace xsim
