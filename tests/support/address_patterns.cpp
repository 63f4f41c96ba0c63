#include "tests/support/address_patterns.hpp"

#include <fmt/format.h>

namespace xsim::test {
namespace {

constexpr Count span = 4 * GiB;

struct Access {
  Count address;
  bool is_write;
};

Access nth_access(std::string_view name, Count n, Count bytes) {
  const auto anywhere = [](Count seed, Count grain) {
    return static_cast<Count>(scramble(seed) % (span / grain)) * grain;
  };
  const Count offset = n * bytes;
  if (name == "stream_read" || name == "stream_write") return {offset, name == "stream_write"};
  if (name == "copy") return {n / 2 * bytes + n % 2 * span / 2, n % 2 == 1};
  if (name == "random_read" || name == "random_mixed")
    return {anywhere(n, bytes), name == "random_mixed" && n % 3 == 2};
  if (name == "bank_stride") return {n * 64 * KiB % span + n * 64 * KiB / span * bytes, false};
  if (name == "pages") return {anywhere(offset / (4 * KiB), 4 * KiB) + offset % (4 * KiB), false};
  if (name == "backwards") return {span - bytes - offset, false};
  if (name == "triad") return {n / 3 * bytes + n % 3 * (GiB + 24 * KiB), n % 3 == 2};
  if (name == "transpose")
    return {n % 2 == 0 ? offset / 2 : GiB + n / 2 % 4096 * 12 * KiB + n / 8192 * bytes, n % 2 == 1};
  if (name == "hot_spot")
    return {anywhere(n, bytes) % (n % 8 == 0 ? span / 2 : 8 * MiB) + (n % 5 == 0 ? span / 2 : 0),
            n % 5 == 0};
  // Tiles of 128 rows of 256 B from matrices with 4 KiB rows; every 33rd is written.
  const Count tile = offset / (32 * KiB);
  const Count corner = tile % 2 * GiB + tile / 32 * 512 * KiB + tile / 2 % 16 * 256;
  return {corner + offset / 256 % 128 * 4 * KiB + offset % 256, tile % 33 == 32};
}

}  // namespace

std::string address_pattern(std::string_view name, Count requests, Count bytes) {
  std::string trace;
  for (Count n = 0; n < requests; ++n) {
    const Access access = nth_access(name, n, bytes);
    fmt::format_to(std::back_inserter(trace), "0x{:X} {} 0\n", access.address,
                   access.is_write ? "WRITE" : "READ");
  }
  return trace;
}

}  // namespace xsim::test
